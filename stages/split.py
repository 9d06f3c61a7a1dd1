"""Split the dictionary into training, development and test words, or validate the pair's own splits."""

import msgspec

from wahei.corpus.corpus import Corpus
from wahei.corpus.readers.dispatch import read_sentence_pairs
from wahei.datasets.config import File, LanguagePairConfig, to_file_list
from wahei.datasets.loader import DatasetLoader
from wahei.dictionary.formats.dispatch import read_dictionary, write_dictionary
from wahei.dictionary.pairs import Dictionary
from wahei.dictionary.split import SplitSettings, check_splits, split_dictionary
from wahei.utils.settings import NonNegative, parse_settings

from .common import (
    CATALOG_WORDS,
    CORPUS,
    DICTIONARY,
    FETCHED,
    INPUTS,
    SIDES,
    get_params,
    parse_entry,
    run_stage,
)


class SplitParams(SplitSettings, frozen=True):
    """The `split` group of params.yaml."""

    random_seed: NonNegative = 0


def write_splits() -> None:
    """Write the selected pair's training, development and test dictionaries."""
    pair = parse_entry(LanguagePairConfig, "pairs", get_params().pair)
    settings = parse_settings(SplitParams, get_params().split, "params.yaml, split")
    loader = DatasetLoader(pair, INPUTS / get_params().pair, FETCHED)
    source, target = (Corpus.load(CORPUS / side) for side in SIDES)

    def read_file(file: File) -> Dictionary:
        return read_dictionary(loader.get_path(file), pair.encoding, pair.languages)

    if pair.splits:
        split_files = msgspec.structs.asdict(pair.splits)
        splits = {part: read_file(file) for part, file in split_files.items()}
        check_splits(splits, source.vocabulary, target.vocabulary)
    else:
        dictionary_pairs = [
            word_pair for file in to_file_list(pair.dictionary) for word_pair in read_file(file)
        ]
        all_pairs = [*dictionary_pairs, *read_sentence_pairs(CATALOG_WORDS)]
        splits = split_dictionary(all_pairs, source, target, settings, settings.random_seed)
    for part, dictionary in splits.items():
        write_dictionary(dictionary, DICTIONARY / f"{part}.tsv")


if __name__ == "__main__":
    run_stage(write_splits)
