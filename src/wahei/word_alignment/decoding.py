"""From posteriors to the links of an alignment."""

from collections.abc import Callable
from functools import partial

from wahei.utils.arrays import Floats
from wahei.word_alignment.classifier import WordFeatures, classify_links
from wahei.word_alignment.links import Links
from wahei.word_alignment.methods import Method
from wahei.word_alignment.model import AlignmentModel
from wahei.word_alignment.sentences import EncodedSentences
from wahei.word_alignment.symmetrization import select_directional_links, symmetrize_links

Decoder = Callable[[Links], tuple[Links, Floats]]


def create_decoder(
    model: AlignmentModel, source: EncodedSentences, target: EncodedSentences, method: Method
) -> Decoder:
    """Return a function from one batch's posteriors to the links that `method` selects, and their scores.

    `model` is the alignment model of the sentences `source` and `target`.
    """
    if method != "classifier":
        return partial(_decode_with_heuristic, method=method)
    return partial(
        classify_links,
        source=WordFeatures.from_sentences(source, model.source.profiles),
        target=WordFeatures.from_sentences(target, model.target.profiles),
    )


def _decode_with_heuristic(links: Links, method: Method) -> tuple[Links, Floats]:
    selected = links.select(symmetrize_links(links, *select_directional_links(links), method))
    return selected, (selected.forward + selected.backward) / 2
