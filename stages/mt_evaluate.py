"""Translate the held-out sentences, and score them against the control and a copy of the source."""

from wahei.corpus.readers.dispatch import read_sentence_pairs
from wahei.io.atomic import replace_directory_atomically, write_json, write_lines
from wahei.mt.experiment import score_systems
from wahei.mt.settings import MtParams
from wahei.utils.logging import log
from wahei.utils.settings import parse_settings

from .common import METRICS, SENTENCES, TRANSLATIONS, TRANSLATORS, get_params, run_stage


def evaluate_translation(name: str) -> None:
    """Write the translations and metrics of the systems trained from map `name`."""
    beam = parse_settings(MtParams, get_params().mt, "params.yaml, mt").beam
    test = read_sentence_pairs(SENTENCES / "test.tsv")
    if test and any((TRANSLATORS / name).glob("*/*")):
        report, translations = score_systems(TRANSLATORS / name, test, beam, get_params().device)
    else:
        log.warning("Translation is not scored: it needs parallel text, with test sentences.")
        report, translations = None, {}
    with replace_directory_atomically(TRANSLATIONS / name) as staging_directory:
        for system, lines in translations.items():
            write_lines(staging_directory / f"{system}.txt", lines)
    write_json(METRICS / "maps/mt" / f"{name}.json", report)


if __name__ == "__main__":
    run_stage(evaluate_translation)
