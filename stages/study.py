"""Run one study of studies/params.yaml on the pipeline's pair."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from ruamel.yaml import YAML

from wahei.corpus.corpus import Corpus
from wahei.corpus.readers.dispatch import SentencePair, read_parallel, read_sentence_pairs
from wahei.dictionary.formats.dispatch import read_dictionary
from wahei.io.atomic import read_written_lines
from wahei.mt.settings import MtParams
from wahei.studies.configuration import StudyParams
from wahei.studies.context import PairData, StudyContext
from wahei.studies.data_selection import select_data
from wahei.studies.execution.runner import Runner
from wahei.studies.registry import STUDIES
from wahei.studies.results import write_result
from wahei.utils.errors import WaheiError
from wahei.utils.settings import parse_settings
from wahei.vectors.training import EmbedSettings

from .common import (
    CORPUS,
    DICTIONARY,
    INPUTS,
    SENTENCES,
    SIDES,
    TEXT,
    get_params,
    parse_entry,
    read_paired_line_count,
    run_stage,
)
from .vector_files import read_corpus_vectors

STUDY_DIRECTORY = Path("studies")


def run_study(name: str) -> None:
    """Run study `name`, and write its results and plot data. Raise a `WaheiError` if a task failed."""
    study_params = parse_settings(
        StudyParams, YAML(typ="safe").load(STUDY_DIRECTORY / "params.yaml"), "studies/params.yaml"
    )
    mt = parse_settings(MtParams, get_params().mt, "params.yaml, mt")
    vectors, data, settings = study_params.resolve_study(name, mt)
    pair = select_data(_load_pair_data(vectors), data) if data else _load_pair_data(vectors)
    with Runner(STUDY_DIRECTORY / "cache", study_params.cluster.with_device(get_params().device)) as runner:
        context = StudyContext(pair, runner, get_params().random_seed, get_params().device)
        result = STUDIES[name](context, settings)
    metadata = {"study": name, "pair": get_params().pair} | context.build_metadata(settings, data)
    write_result(result, metadata, STUDY_DIRECTORY / "results" / name, STUDY_DIRECTORY / "plots" / name)
    if result.failures:
        raise WaheiError(
            f"{len(result.failures)} rows of {STUDY_DIRECTORY / 'results' / name} failed, and the others are "
            f"cached. The first: {result.failures[0]['error']}"
        )


def _load_pair_data(name: str) -> PairData:
    embedding = parse_entry(EmbedSettings, "vectors", name, random_seed=get_params().random_seed)
    source, target = (Corpus.load(CORPUS / side) for side in SIDES)

    train, dev, test = (read_dictionary(DICTIONARY / f"{part}.tsv") for part in ("train", "dev", "test"))
    return PairData(
        (source, target),
        (
            read_corpus_vectors(name, "source", source.vocabulary),
            read_corpus_vectors(name, "target", target.vocabulary),
        ),
        embedding,
        train,
        dev,
        test,
        read_sentence_pairs(SENTENCES / "test.tsv"),
        read_sentence_pairs(SENTENCES / "dev.tsv"),
        _read_parallel_text,
        INPUTS / get_params().pair,
        lambda: [read_written_lines(TEXT / f"{side}.txt") for side in SIDES],
    )


def _read_parallel_text() -> Iterator[SentencePair]:
    return islice(read_parallel(TEXT / "source.txt", TEXT / "target.txt"), read_paired_line_count())


if __name__ == "__main__":
    run_stage(run_study)
