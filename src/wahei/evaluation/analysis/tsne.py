"""Two-dimensional t-SNE embeddings (van der Maaten and Hinton 2008), for plots."""

import numpy as np

from wahei.utils.arrays import Floats
from wahei.utils.errors import WaheiError

MAX_POINTS = 2000


def compute_tsne(rows: Floats, perplexity: float = 30) -> Floats:
    """Return two deterministic coordinates for each of `rows`. `perplexity` is lowered for few rows."""
    if len(rows) > MAX_POINTS:
        raise WaheiError(f"t-SNE embeds at most {MAX_POINTS:,} points, got {len(rows):,}")
    if len(np.unique(rows, axis=0)) < 2:
        return np.zeros((len(rows), 2), np.float32)
    from sklearn.manifold import TSNE

    # The PCA initialization needs two columns. The exact gradient does not depend on the thread count.
    padded_rows = np.pad(rows, ((0, 0), (0, max(2 - rows.shape[1], 0))))
    perplexity = max(min(perplexity, (len(rows) - 1) / 3), 1)
    return TSNE(perplexity=perplexity, method="exact", random_state=0).fit_transform(padded_rows)
