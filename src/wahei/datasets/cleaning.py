"""Cleaning of raw lines into two corpora and a set of held-out sentence pairs."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from wahei.corpus.corpus import Corpus
from wahei.corpus.readers.dispatch import SentencePair
from wahei.datasets.hold_out import read_stored_pairs, select_held_out_rows
from wahei.datasets.line_status import (
    LineStatus,
    TextPart,
    compute_line_statuses,
    count_dropped_lines,
    find_misaligned_rows,
)
from wahei.datasets.line_store import LineStore, LineStores
from wahei.datasets.raw_text import RawText
from wahei.datasets.text_import import TextImporter
from wahei.sentence_alignment.preparation import (
    Languages,
)
from wahei.utils.arrays import Ints
from wahei.utils.errors import WaheiError
from wahei.utils.settings import NonNegative, Settings

_MAX_HELD_OUT_FRACTION = 0.1  # of the pairs, for each split


class HoldOutSettings(Settings, frozen=True):
    """The numbers of sentence pairs to hold out."""

    test: NonNegative = 1000
    dev: NonNegative = 500


@dataclass(frozen=True)
class CleanText:
    """The result of `clean_text`."""

    corpora: tuple[Corpus, Corpus]
    paired_lines: int  # the number of leading lines of the two corpora that translate each other
    held_out: dict[str, list[SentencePair]]
    dropped: dict[str, int]  # lines or line pairs, by reason
    _stores: LineStores
    _statuses: Sequence[Ints]
    _parts: Sequence[TextPart]

    def read_lines(self, side: int) -> Iterator[str]:
        """Yield the raw text of each line of the corpus of `side`."""
        return self._stores[side].read_lines(self._statuses[side] == LineStatus.KEPT)

    def read_dropped_lines(self) -> Iterator[dict[str, Any]]:
        """Yield the file, line number, reason and text of each dropped line or pair."""
        masks = [np.zeros(len(store), bool) for store in self._stores]
        for part in self._parts:
            for side in part.sides:
                masks[side][part.rows] = self._statuses[side][part.rows] != LineStatus.KEPT
        texts = [store.read_lines(mask) for store, mask in zip(self._stores, masks, strict=True)]
        for part in self._parts:
            statuses = self._statuses[part.sides[0]][part.rows]
            for row in np.flatnonzero(statuses).tolist():
                location = {"file": part.name, "line": row + 1, "reason": LineStatus(statuses[row]).reason}
                yield location | {("source", "target")[side]: next(texts[side]) for side in part.sides}


def clean_text(
    text: RawText, languages: Languages, settings: HoldOutSettings, random_seed: int, temp_directory: Path
) -> CleanText:
    """Return `text` with documents aligned, invalid lines dropped, and test and development pairs held out.

    Empty, duplicate, untranslated and misaligned lines are invalid. The raw text is stored in
    `temp_directory`, which must exist as long as the result is used. `languages` are the text settings of
    both sides. `settings` and `random_seed` determine the held-out sentences.
    """
    stores = (
        LineStore(languages[0], temp_directory / "source.txt"),
        LineStore(languages[1], temp_directory / "target.txt"),
    )
    importer = TextImporter(stores, languages)
    with closing(stores[0]), closing(stores[1]):
        for paired in text.paired:
            importer.add_pairs(paired)
        for documents in text.document_sets:
            importer.add_documents(documents)
        test_rows = importer.add_test_pairs(text.test_sentences or ())
        importer.add_unpaired_texts(text.unpaired)

    pair_rows = slice(0, test_rows.start)
    status = compute_line_statuses(stores, pair_rows)
    status[list(importer.rejected)] = list(importer.rejected.values())
    for part in importer.parts:
        if part.check_alignment:
            rows = part.rows.start + np.flatnonzero(status[part.rows] == LineStatus.KEPT)
            status[find_misaligned_rows(stores, rows, part.name)] = LineStatus.MISALIGNED

    candidates = np.flatnonzero(status == LineStatus.KEPT)
    limit = int(_MAX_HELD_OUT_FRACTION * len(candidates))
    sizes = {
        "test": min(settings.test, limit) * (text.test_sentences is None),
        "dev": min(settings.dev, limit),
    }
    splits = select_held_out_rows(
        stores, np.random.default_rng(random_seed).permutation(candidates), test_rows, sizes
    )
    held_out_rows = [*range(test_rows.start, test_rows.stop), *splits]
    leaks = [np.isin(store.fingerprints, store.fingerprints[held_out_rows]) for store in stores]
    status[(status == LineStatus.KEPT) & (leaks[0][pair_rows] | leaks[1][pair_rows])] = LineStatus.HELD_OUT

    statuses, test_status = [], np.full(test_rows.stop - test_rows.start, LineStatus.HELD_OUT, np.int8)
    for store, is_leak in zip(stores, leaks, strict=True):
        unpaired_status = compute_line_statuses([store], slice(test_rows.stop, None))
        unpaired_status[(unpaired_status == LineStatus.KEPT) & is_leak[test_rows.stop :]] = (
            LineStatus.HELD_OUT
        )
        statuses.append(np.concatenate([status, test_status, unpaired_status]))

    dropped, corpora = count_dropped_lines(importer.parts, statuses), []
    for store, side_status in zip(stores, statuses, strict=True):
        if side_status.all():
            raise WaheiError(f"no {store.settings.language} text is left after cleaning; dropped: {dropped}")
        corpora.append(store.build_corpus(np.flatnonzero(side_status == LineStatus.KEPT)))
        store.release_ids()
    held_out = {"test": list(text.test_sentences or ()), "dev": []}
    for row, pair in read_stored_pairs(stores, list(splits)):
        held_out[splits[row]].append(pair)
    paired_lines = int(np.count_nonzero(status == LineStatus.KEPT))
    return CleanText(
        (corpora[0], corpora[1]), paired_lines, held_out, dropped, stores, statuses, importer.parts
    )
