"""Import of raw texts into the line stores, with sentence alignment of documents."""

from collections.abc import Iterable, Iterator, Sequence

from wahei.corpus.readers.dispatch import SentencePair
from wahei.corpus.readers.tables import UnsplitRow
from wahei.datasets.column_order import ColumnOrderValidator
from wahei.datasets.line_status import (
    LineStatus,
    TextPart,
)
from wahei.datasets.line_store import LineStores
from wahei.datasets.raw_text import DocumentSet, Paired, Unpaired
from wahei.sentence_alignment.preparation import (
    Languages,
    SplitText,
    align_document_pairs,
    are_documents_common,
    is_document_pair,
    prepare_documents,
)
from wahei.sentence_alignment.validation import is_untranslated
from wahei.utils.logging import track_progress

_MIN_LINK_PROBABILITY = 0.7


class TextImporter:
    """Writes texts to the line stores, sentence pairs first, and sentence-aligns documents."""

    def __init__(self, stores: LineStores, languages: Languages) -> None:
        self.parts: list[TextPart] = []
        self.rejected: dict[int, LineStatus] = {}  # by row, for errors detected in the raw text
        self._stores, self._languages = stores, languages
        self._column_order = ColumnOrderValidator()
        self._unpaired: list[Unpaired] = []

    def add_pairs(self, text: Paired) -> None:
        """Store the pairs of `text`, and sentence-align them if they are mostly documents."""
        start, character_count, documents = len(self._stores[0]), 0, {}
        for row, pair in enumerate(self._store_pairs(text.name, text.pairs), start):
            character_count += len(pair[0])
            if isinstance(pair, UnsplitRow):
                self.rejected[row] = LineStatus.NOT_TWO_COLUMNS
            elif text.check_alignment and is_untranslated(*pair):
                self.rejected[row] = LineStatus.UNTRANSLATED
            elif text.check_alignment and is_document_pair(pair, self._languages):
                documents[row] = pair
        self.parts.append(
            TextPart(text.name, (0, 1), slice(start, len(self._stores[0])), text.check_alignment)
        )
        if are_documents_common(list(documents.values()), character_count):
            self.rejected |= dict.fromkeys(documents, LineStatus.SPLIT_INTO_SENTENCES)
            self._add_aligned_text(
                text.name, align_document_pairs(list(documents.values()), self._languages, [])
            )

    def add_documents(self, documents: DocumentSet) -> None:
        """Sentence-align `documents`, and store the resulting pairs."""
        aligned = prepare_documents(
            list(documents.source),
            list(documents.target),
            self._languages,
            [],
            mine_remainder=True,
            min_probability=_MIN_LINK_PROBABILITY,
        )
        self._add_aligned_text(documents.name, aligned)

    def add_test_pairs(self, pairs: Iterable[SentencePair]) -> slice:
        """Store `pairs` without adding them to `parts`, and return their row range."""
        start = len(self._stores[0])
        return slice(start, start + sum(1 for _ in self._store_pairs("`sentences`", pairs)))

    def add_unpaired_texts(self, texts: Sequence[Unpaired]) -> None:
        """Store `texts`, followed by the unaligned sentences of the documents."""
        for text in (*texts, *self._unpaired):
            store, start = self._stores[text.side], len(self._stores[text.side])
            for line in track_progress(text.lines, f"reading {text.name}", unit="line", unit_scale=True):
                store.add_line(line)
            self.parts.append(TextPart(text.name, (text.side,), slice(start, len(store))))

    def _add_aligned_text(self, name: str, text: SplitText) -> None:
        self.add_pairs(Paired(f"{name} (aligned sentences)", text.pairs, check_alignment=False))
        for side, label in enumerate(("source", "target")):
            self._unpaired.append(Unpaired(f"{name} (unaligned {label})", side, text.unpaired[side]))

    def _store_pairs(self, name: str, pairs: Iterable[SentencePair]) -> Iterator[SentencePair]:
        for pair in track_progress(
            self._column_order.validate_pairs(name, pairs), f"reading {name}", unit="line", unit_scale=True
        ):
            self._stores[0].add_line(pair[0])
            self._stores[1].add_line(pair[1])
            yield pair
