"""P@1 by exact match against human dictionaries, by kind of entry; calibration; export precision; lemmas.

A set is a directory such as `en-fi` with seeds.tsv, dev.tsv and test.tsv, whose third column is the kind.
Its texts, source.txt.xz and target.txt.xz, are in it or in the directory of the same name under `--texts`.
"""

import argparse
import lzma
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

import wahei
from benchmarks.common.matching import normalize_exact
from benchmarks.common.tables import print_header, print_row
from wahei.models.entry_dictionary import EntryDictionary

KINDS = ("word", "unseen", "phrase")
GROUPS = {
    "The six New Testaments": ("en-as", "en-ckb", "en-ee", "en-ilo", "en-lg", "en-om"),
    "en-fi, en-hi, en-it and en-tr": ("en-fi", "en-hi", "en-it", "en-tr"),
}
NO_LEMMATIZER = "qaa"  # a private-use language code


class Results(NamedTuple):
    """Each array has an item for each headword."""

    kinds: np.ndarray
    is_correct: np.ndarray
    confidences: np.ndarray

    def compute_precisions(self) -> list[float]:
        """Return P@1 in percent, overall and for each of `KINDS`."""
        masks = [np.ones(len(self.kinds), bool), *(self.kinds == kind for kind in KINDS)]
        return [100 * self.is_correct[mask].sum() / max(mask.sum(), 1) for mask in masks]

    def compute_calibration_error(self) -> float:
        """Return the mean gap between confidence and accuracy, over ten bins of equal width."""
        bins = np.minimum(self.confidences * 10, 9).astype(int)
        return np.abs(np.bincount(bins, self.confidences - self.is_correct)).sum() / len(bins)


def read_rows(path: Path) -> list[list[str]]:
    """Return the rows of the tab-separated file at `path`, which may be compressed."""
    content = lzma.decompress(path.read_bytes()) if path.suffix == ".xz" else path.read_bytes()
    return [line.split("\t") for line in content.decode().split("\n") if line]


def load_or_induce(directory: Path, language: str, options: argparse.Namespace) -> EntryDictionary:
    """Return the model of the set in `directory`, with `language` as the target language.

    A model in `options.work` is reused.
    """
    path = options.work / f"{directory.name}.{language}"
    if not path.exists():
        texts = directory if (directory / "source.txt.xz").exists() else options.texts / directory.name
        seeds = [(row[0], row[1]) for row in read_rows(directory / "seeds.tsv")]
        paths = texts / "source.txt.xz", texts / "target.txt.xz"
        wahei.induce(*paths, seeds, source_lang="en", target_lang=language, parallel=True, output=path)
    return wahei.load(path)


def score_entries(model: EntryDictionary, path: Path) -> Results:
    """Return the results of `model` on the dictionary at `path`."""
    gold, kinds = defaultdict(set), {}
    for headword, translation, kind in read_rows(path):
        gold[headword].add(normalize_exact(translation))
        kinds[headword] = kind
    best = [candidates[0] if candidates else ("", 0.0) for candidates in model.translate(list(gold), 1)]
    return Results(
        np.array(list(kinds.values())),
        np.array(
            [normalize_exact(word) in gold[headword] for headword, (word, _) in zip(gold, best, strict=True)]
        ),
        np.array([confidence for _, confidence in best]),
    )


def score_export(model: EntryDictionary, directory: Path) -> tuple[int, int]:
    """Return the default export's number of rows that the reference lists, and of all rows, less seeds.

    `model` is exported, and `directory` holds the reference.
    """
    reference = {
        (normalize_exact(row[0]), normalize_exact(row[1]))
        for row in read_rows(directory / "reference.tsv.xz")
    }
    seed_headwords = {normalize_exact(row[0]) for row in read_rows(directory / "seeds.tsv")}
    with TemporaryDirectory() as temp_directory:
        wahei.export(model, lexicon=(path := Path(temp_directory, "lexicon.tsv")))
        pairs = [(normalize_exact(row[0]), normalize_exact(row[1])) for row in read_rows(path)[1:]]
    pairs = [pair for pair in pairs if pair[0] not in seed_headwords]
    return sum(pair in reference for pair in pairs), len(pairs)


def score_lemmas(model: EntryDictionary, path: Path) -> list[float]:
    """Return the accuracy of the source side's headwords and of the forms themselves, by type and by token.

    Only the forms of the treebank at `path` that occur in the text of `model` count. Any lemma of an
    ambiguous form is correct.
    """
    lemmas, counts = defaultdict(set), defaultdict(int)
    for form, lemma, part_of_speech, count in read_rows(path):
        if part_of_speech not in ("PUNCT", "NUM", "SYM", "X") and model.source_words.find(form) is not None:
            lemmas[form].add(normalize_exact(lemma.replace("#", "")))
            counts[form] += int(count)
    weights = list(counts.values())
    predicted = [normalize_exact(model.find_headword(form) or form) in lemmas[form] for form in lemmas]
    unchanged = [normalize_exact(form) in lemmas[form] for form in lemmas]
    return [100 * np.average(hits, weights=by) for by in (None, weights) for hits in (predicted, unchanged)]


def main() -> None:
    """Print the tables for the sets that the command line names."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path, nargs="+")
    parser.add_argument("--texts", type=Path, help="the directory of the sets that hold the longer texts")
    parser.add_argument("--lemmas", type=Path, help="a directory of files such as fi.tsv.xz")
    parser.add_argument("--work", type=Path, required=True, help="where models are kept")
    parser.add_argument("--part", choices=("dev", "test"), default="dev")
    parser.add_argument(
        "--no-lemmatizer", nargs="*", default=["en-fi"], metavar="SET", help="also run these as qaa"
    )
    options = parser.parse_args()

    results, export_rows, lemma_rows = {}, [], []
    print_header("Set", "Headwords", "P@1", *KINDS, "Calibration error")
    for directory in options.sets:
        language = directory.name.split("-")[1]
        for code in [language, *[NO_LEMMATIZER] * (directory.name in options.no_lemmatizer)]:
            name = directory.name if code == language else f"{directory.name} as {code}"
            model = load_or_induce(directory, code, options)
            result = results[name] = score_entries(model, directory / f"{options.part}.tsv")
            print_row(
                name,
                len(result.kinds),
                *result.compute_precisions(),
                f"{result.compute_calibration_error():.3f}",
            )
            if (directory / "reference.tsv.xz").exists():
                listed_count, row_count = score_export(model, directory)
                export_rows.append((name, row_count, listed_count, 100 * listed_count / row_count))
            if options.lemmas and (path := options.lemmas / f"{language}.tsv.xz").exists():
                lemma_rows.append((f"{language} in {name}", *score_lemmas(model.reversed(), path)))
            if options.lemmas and name == "en-fi":
                lemma_rows.append((f"en in {name}", *score_lemmas(model, options.lemmas / "en.tsv.xz")))
    for group, names in GROUPS.items():
        if results.keys() >= set(names):
            print_row(
                f"{group}, mean",
                "",
                *np.mean([results[name].compute_precisions() for name in names], axis=0),
                "",
            )
    pooled = Results(*map(np.concatenate, zip(*results.values(), strict=True)))
    print_row(
        "Pooled", len(pooled.kinds), *pooled.compute_precisions(), f"{pooled.compute_calibration_error():.3f}"
    )

    for header, rows in (
        (("Default export", "Rows", "In the reference", "Share"), export_rows),
        (("Lemmas", "By type", "Form as lemma", "By token", "Form as lemma"), lemma_rows),
    ):
        if rows:
            print()
            print_header(*header)
        for row in rows:
            print_row(*row)


if __name__ == "__main__":
    main()
