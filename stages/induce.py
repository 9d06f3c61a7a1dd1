"""Induce a dictionary from all the evidence at once, as `wahei induce` does."""

from wahei.datasets.config import LanguagePairConfig
from wahei.dictionary.formats.dispatch import read_dictionary
from wahei.dictionary.review_decisions import ReviewDecisions
from wahei.induction.inducer import induce_dictionary
from wahei.io.atomic import read_written_lines
from wahei.models.serialization.manifest import save_model
from wahei.sentence_alignment.tokenized_text import TokenizedText

from .common import DICTIONARY, MAPS, SIDES, TEXT, get_params, parse_entry, read_paired_line_count, run_stage


def induce_model() -> None:
    """Induce a dictionary from the cleaned texts and the training pairs, and save it."""
    pair = parse_entry(LanguagePairConfig, "pairs", get_params().pair)
    paired_line_count = read_paired_line_count()
    lines = [read_written_lines(TEXT / f"{side}.txt") for side in SIDES]
    source, target = (
        TokenizedText.from_lines(side[:paired_line_count], side[paired_line_count:], settings)
        for side, settings in zip(lines, (pair.source, pair.target), strict=True)
    )
    seeds = ReviewDecisions(read_dictionary(DICTIONARY / "train.tsv"))
    model = induce_dictionary(source, target, paired_line_count, seeds, random_seed=get_params().random_seed)
    save_model(model, MAPS / "induce")


if __name__ == "__main__":
    run_stage(induce_model)
