"""Inducing the entries of both directions from a bitext and a lexicographer's decisions."""

from collections.abc import Mapping
from typing import NamedTuple

from wahei.dictionary.pairs import Dictionary, swap_pairs
from wahei.entries.assembly import Ranked, assemble_tables
from wahei.entries.bitext import Bitext
from wahei.entries.candidates import Direction
from wahei.entries.citation import respell_words
from wahei.entries.decisions import encode_pairs, encode_terms
from wahei.entries.evidence import Evidence, extract_evidence
from wahei.entries.learned_lemmas import learn_lemmas
from wahei.entries.lemma_verification import verify_lemmas
from wahei.entries.lexemes import Lemmas, Lexemes
from wahei.entries.ranking import rank_candidates, train_ranker
from wahei.entries.table import EntryTable
from wahei.entries.term_table import TermTable
from wahei.entries.text_index import TextIndex
from wahei.entries.word_table import WordTable
from wahei.phrases.ngrams import PADDING
from wahei.utils.memory import map_with_bounded_memory
from wahei.utils.parallel import limit_blas_threads

# Phrases that can be looked up, in the source language and in the target language. Time grows with them.
MAX_PHRASE_COUNTS = 90_000, 30_000


class Decisions(NamedTuple):
    """Pairs have the source language first. The mappings give the headword of a word form."""

    accepted: Dictionary = ()
    rejected: Dictionary = ()
    source_headwords: Mapping[str, str] = {}
    target_headwords: Mapping[str, str] = {}

    def reversed(self) -> Decisions:
        """Return the decisions with source and target exchanged."""
        return Decisions(
            swap_pairs(self.accepted), swap_pairs(self.rejected), self.target_headwords, self.source_headwords
        )


class RankingTask(NamedTuple):
    """One direction, with its accepted and rejected translations by query."""

    direction: Direction
    accepted: TermTable
    rejected: TermTable


class EntryInducer:
    """Extracts the evidence from a bitext once, and then induces entries for any decisions."""

    def __init__(self, bitext: Bitext) -> None:
        self._evidence = map_with_bounded_memory(
            lambda is_reversed: extract_evidence(
                bitext.reversed() if is_reversed else bitext, MAX_PHRASE_COUNTS[is_reversed]
            ),
            (False, True),
            len(bitext.source.corpus.tokens),
        )

    def induce(self, decisions: Decisions) -> tuple[EntryTable, EntryTable]:
        """Return the entry tables of the source language and of the target language.

        The rankers are trained on `decisions`.
        """
        forward, backward = self._evidence
        with limit_blas_threads():
            # A language without a lemmatizer gets its lemmas from the translations into it.
            if forward.source.lemmas is None and forward.target.lemmas is not None:
                source, target = _induce_tables(backward, forward, decisions.reversed())
                return target, source
            return _induce_tables(forward, backward, decisions)


def _induce_tables(
    forward: Evidence, backward: Evidence, decisions: Decisions
) -> tuple[EntryTable, EntryTable]:
    """Return the source and target entry tables for the evidence `forward` and `backward`."""
    source, target = build_lemma_pair(forward, backward, decisions.accepted)
    first_task = prepare_task(forward, source, target, decisions)
    if forward.target.lemmas:
        # Each task adds words only to its own target table, so the result is independent of their timing.
        tasks = first_task, prepare_task(backward, target, source, decisions.reversed())
        return assemble_tables(*map_with_bounded_memory(_run_task, tasks, len(forward.source.corpus.tokens)))
    first = _run_task(first_task)
    second = _run_task(prepare_task(backward, learn_lemmas(*first), source, decisions.reversed()))
    if forward.source.lemmas is None:
        first = _run_task(prepare_task(forward, learn_lemmas(*second), target, decisions))
    return assemble_tables(first, second)


def build_lemma_pair(forward: Evidence, backward: Evidence, seeds: Dictionary) -> tuple[Lemmas, Lemmas]:
    """Return the source and target lemmas of `forward` and `backward`, in the orthography of `seeds`."""
    source = _build_lemmas(forward.source, [pair[0] for pair in seeds])
    target = _build_lemmas(forward.target, [pair[1] for pair in seeds])
    return verify_lemmas(forward, source, target), verify_lemmas(backward, target, source)


def _build_lemmas(text: TextIndex, citations: list[str]) -> Lemmas:
    """Return the lemmas of `text`, with its words in the orthography of `citations`."""
    return Lemmas.from_lemmatizer(text, WordTable(text.corpus.vocabulary, respell_words(text, citations)))


def prepare_task(evidence: Evidence, source: Lemmas, target: Lemmas, decisions: Decisions) -> RankingTask:
    """Return the task of ranking `evidence` with the lemmas `source` and `target`, labeled by `decisions`."""
    source = _override_lemmas(source, decisions.source_headwords)
    target = _override_lemmas(target, decisions.target_headwords)
    direction = Direction(evidence, Lexemes.from_lemmas(evidence, source), source, target)
    return RankingTask(
        direction, encode_pairs(decisions.accepted, direction), encode_pairs(decisions.rejected, direction)
    )


def _run_task(task: RankingTask) -> Ranked:
    return Ranked(task.direction, rank_candidates(task.direction, train_ranker(*task)))


def _override_lemmas(lemmas: Lemmas, headwords: Mapping[str, str]) -> Lemmas:
    """Return `lemmas` with the one-word mappings of `headwords` (form to headword) applied."""
    forms, new_lemmas = (encode_terms(list(words), lemmas.table) for words in (headwords, headwords.values()))
    is_valid = (forms[:, 1] == PADDING) & (new_lemmas[:, 1] == PADDING) & (new_lemmas[:, 0] != PADDING)
    is_valid &= (forms[:, 0] != PADDING) & (forms[:, 0] < len(lemmas.ids))
    return lemmas.override(forms[is_valid, 0], new_lemmas[is_valid, 0])
