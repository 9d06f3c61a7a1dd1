"""Score one model on dictionary induction and sentence retrieval."""

from dataclasses import replace

from wahei.corpus.readers.dispatch import read_sentence_pairs
from wahei.dictionary.formats.dispatch import read_dictionary
from wahei.evaluation.bidirectional import score_model
from wahei.io.atomic import write_json
from wahei.models.serialization.manifest import load_model

from .common import DICTIONARY, MAPS, METRICS, SENTENCES, run_stage


def evaluate_model(name: str) -> None:
    """Write the metrics of model `name`."""
    train, dev, test = (read_dictionary(DICTIONARY / f"{part}.tsv") for part in ("train", "dev", "test"))
    # Exclude all training words, whichever seeds the model used, so that every model has the same test set.
    model = replace(load_model(MAPS / name), seeds=train)
    scores = score_model(model, dev, test, read_sentence_pairs(SENTENCES / "test.tsv"))
    write_json(METRICS / "maps" / f"{name}.json", scores)


if __name__ == "__main__":
    run_stage(evaluate_model)
