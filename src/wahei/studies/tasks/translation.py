"""Translation models initialized from a shared space."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from wahei.corpus.readers.dispatch import SentencePair
from wahei.models.shared_space import SharedSpace
from wahei.mt.experiment import score_systems, train_systems
from wahei.mt.settings import MtSettings
from wahei.text.folding import fold_spelling
from wahei.text.normalization import normalize_text
from wahei.text.settings import TextSettings
from wahei.utils.errors import import_extra

Sentences = Sequence[SentencePair]


def train_and_translate(
    space: SharedSpace, splits: tuple[Sentences, Sentences, Sentences], settings: MtSettings, system: str
) -> list[dict[str, Any]]:
    """Train a model on `splits` (training, development, test), and return its test translations as one row.

    `system` is "space" to initialize the embeddings from `space`, or "random" for the control. `settings`
    configures the model and its training.
    """
    train, dev, test = splits
    with TemporaryDirectory() as temp_directory:
        model_directory = Path(temp_directory, "models")
        train_systems(
            space, train, dev, settings, model_directory, Path(temp_directory, "checkpoints"), [system]
        )
        _, lines = score_systems(model_directory, test, device=settings.device, systems=[system])
    return [{"hypotheses": lines[system], "references": lines["reference"]}]


def score_sentences(
    hypotheses: Sequence[str], references: Sequence[str], language: TextSettings
) -> list[float]:
    """Return the chrF of each of `hypotheses` against `references`, both normalized for `language`."""
    metric = import_extra("sacrebleu", "neural").CHRF()
    hypotheses, references = (
        [fold_spelling(normalize_text(line, language), language) for line in lines]
        for lines in (hypotheses, references)
    )
    return [
        round(metric.sentence_score(hypothesis, [reference]).score, 1)
        for hypothesis, reference in zip(hypotheses, references, strict=True)
    ]
