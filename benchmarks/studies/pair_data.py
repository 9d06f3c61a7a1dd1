"""A benchmark set as the input of a study, cleaned as in the pipeline and with cached vectors."""

from functools import lru_cache, partial
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.common.sets import get_languages
from wahei.corpus.corpus import Corpus
from wahei.corpus.readers.dispatch import read_parallel, read_sentence_pairs, write_sentence_pairs
from wahei.datasets.cleaning import HoldOutSettings, clean_text
from wahei.datasets.raw_text import Paired, RawText, Unpaired
from wahei.dictionary.formats.dispatch import read_dictionary
from wahei.io.checkpoints import compute_fingerprint
from wahei.io.text_files import read_lines
from wahei.studies.context import PairData
from wahei.studies.execution.cache import Cache
from wahei.text.settings import TextSettings
from wahei.vectors.training import EmbedSettings, train_vector_pair

_SIDES = ("source", "target")


@lru_cache(maxsize=8)
def load_pair_data(
    set_directory: Path, cache_directory: Path, embedding: EmbedSettings, line_step: int = 1
) -> PairData:
    """Return the data of `set_directory` with vectors trained by `embedding`, cached in `cache_directory`.

    Of a parallel text, every `line_step`-th line is used.
    """
    if not (cache_directory / "train.tsv").exists():
        _clean_set(set_directory, cache_directory, line_step)
    corpora = tuple(Corpus.load(cache_directory / side) for side in _SIDES)
    vector_cache, key = Cache(cache_directory), f"{embedding.model}-{compute_fingerprint(embedding)}"
    if key not in vector_cache:
        vector_cache[key] = tuple(train_vector_pair(corpora, embedding))
    read_parallel_pairs = partial(read_sentence_pairs, cache_directory / "train.tsv")
    return PairData(
        corpora,
        vector_cache[key],
        embedding,
        *(read_dictionary(set_directory / f"{part}.tsv") for part in ("train", "dev", "test")),
        read_sentence_pairs(cache_directory / "test.tsv"),
        read_sentence_pairs(cache_directory / "dev.tsv"),
        read_parallel_pairs,
        read_texts=lambda: zip(*read_parallel_pairs(), strict=True),
    )


def _clean_set(set_directory: Path, cache_directory: Path, line_step: int) -> None:
    name, paths = set_directory.name, [set_directory / f"{side}.txt.xz" for side in _SIDES]
    if name.endswith("-mono"):
        raw = RawText(unpaired=[Unpaired(name, side, read_lines(path)) for side, path in enumerate(paths)])
    else:
        raw = RawText([Paired(name, islice(read_parallel(*paths), 0, None, line_step))])
    languages = tuple(map(TextSettings, get_languages(set_directory)))
    with TemporaryDirectory() as temp_directory:
        text = clean_text(raw, languages, HoldOutSettings(), 0, Path(temp_directory))
        for side, corpus in zip(_SIDES, text.corpora, strict=True):
            corpus.save(cache_directory / side)
        for part, sentences in text.held_out.items():
            write_sentence_pairs(sentences, cache_directory / f"{part}.tsv")
        pairs = islice(zip(text.read_lines(0), text.read_lines(1), strict=False), text.paired_lines)
        write_sentence_pairs(list(pairs), cache_directory / "train.tsv")
