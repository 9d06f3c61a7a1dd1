"""Learning from the seeds how a dictionary cites and spells the words of a text."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wahei.entries.lexemes import Lemmas
from wahei.entries.term_table import TermTable
from wahei.entries.text_index import TextIndex
from wahei.morphology.affix_rules import PROPOSAL_COUNT, AffixRules
from wahei.morphology.rewrites import Rewrite, find_rewrite
from wahei.morphology.spelling_rules import apply_spelling_rules, learn_spelling_rules, select_variants
from wahei.phrases.ngrams import PADDING, get_last_words
from wahei.text.manipuri import detect_script
from wahei.text.tokenizer import Tokenizer
from wahei.text.vocabulary import Vocabulary
from wahei.utils.arrays import Floats, Ints

_MIN_STEM_FRACTION = 0.4
_MIN_FREQUENT_COUNT = 10


class RuleExample(NamedTuple):
    """A form that is aligned to a seed's headword, and the rewrite that gives the seed's translation."""

    headword_id: int
    form: str
    rewrite: Rewrite
    weight: float


class Citations(NamedTuple):
    """Each array has a row for each lemma, with its most likely citation form first."""

    word_ids: Ints
    probabilities: Floats


def respell_words(text: TextIndex, citations: Sequence[str]) -> list[str]:
    """Return the words of `text` in the orthography of `citations`, which come from a dictionary."""
    vocabulary = text.corpus.vocabulary
    tokenizer = Tokenizer(vocabulary.settings)
    cited_words = list(
        dict.fromkeys(word for citation in citations for word in tokenizer.split_words(citation))
    )
    pairs = [
        (word_id, citation)
        for citation in cited_words
        if (word_id := vocabulary.find(citation)) is not None
        and detect_script(vocabulary[word_id]) == detect_script(citation)
    ]
    if all(vocabulary[word_id] == citation for word_id, citation in pairs):
        return list(vocabulary.words)
    variants = {vocabulary[word_id]: spellings for word_id, spellings in text.notes.variants.items()}
    selected = select_variants(variants, [(vocabulary[word_id], citation) for word_id, citation in pairs])
    words = [selected.get(word, word) for word in vocabulary.words]
    # A frequent word would show the dictionary's spelling among its variants if the text ever used that
    # convention. So it is respelled only by rules that hold for frequent words.
    frequent_count = text.corpus.count_frequent_words(_MIN_FREQUENT_COUNT)
    for start, end in ((0, frequent_count), (frequent_count, len(words))):
        examples = [(words[word_id], citation) for word_id, citation in pairs if start <= word_id < end]
        words[start:] = apply_spelling_rules(words[start:], learn_spelling_rules(examples, cited_words))
    # A rule may choose among the spellings of a word, but not turn it into another word.
    columns = (
        vocabulary.words,
        vocabulary.keys,
        words,
        Vocabulary.from_normalized(words, vocabulary.settings).keys,
    )
    return [new if new_key == key else old for old, key, new, new_key in zip(*columns, strict=True)]


def collect_rule_examples(forms: TermTable, seeds: TermTable, lemmas: Lemmas) -> list[RuleExample]:
    """Return the rewrites that turn the forms aligned to a seed's headword into the seed's translation.

    `forms` and `seeds` are indexed by headword. The one column of `forms` is the weight of the alignment.
    `lemmas` are those of the target language.
    """
    words = lemmas.table.words
    citations: dict[int, dict[str, None]] = defaultdict(dict)
    for headword_id, term in zip(seeds.ids.tolist(), seeds.terms.tolist(), strict=True):
        # A phrase is represented by its last word, which is the light verb or the head in most languages.
        citations[headword_id][words[[word_id for word_id in term if word_id != PADDING][-1]]] = None
    forms = forms[forms.terms[:, 1] == PADDING]
    forms = TermTable.from_rows([(forms.ids, lemmas.lemmatize(forms.terms), forms.values)])
    matches: dict[tuple[int, str], list[RuleExample]] = defaultdict(list)
    rows = forms.ids.tolist(), forms.terms[:, 0].tolist(), forms.values[:, 0].tolist()
    for headword_id, word_id, weight in zip(*rows, strict=True):
        form = words[word_id]
        best, best_fraction = None, _MIN_STEM_FRACTION
        for citation in citations[headword_id]:
            if rewrite := find_rewrite(form, citation):
                fraction = 2 * rewrite.stem_length / (len(form) + len(citation))
                if fraction > best_fraction:
                    best, best_fraction = (citation, rewrite), fraction
        if best:
            matches[headword_id, best[0]].append(RuleExample(headword_id, form, best[1], min(weight, 1)))
    # The many forms of one frequent word are not independent examples.
    return [
        example._replace(weight=example.weight / max(1, sum(match.weight for match in examples)) ** 0.3)
        for examples in matches.values()
        for example in examples
    ]


def propose_citations(forms: Sequence[TermTable], rules: AffixRules, lemmas: Lemmas) -> Citations:
    """Return the citation forms that `rules` propose for the first and last words of `forms`.

    New words are added to the word table of `lemmas`.
    """
    table = lemmas.table
    word_ids = np.concatenate(
        [words for part in forms for words in (part.terms[:, 0], get_last_words(part.terms))]
    )
    lemma_ids = np.flatnonzero(np.bincount(lemmas.ids[word_ids]))
    proposals = rules.propose_citations([table.words[lemma_id] for lemma_id in lemma_ids.tolist()])
    shape, cells = (lemmas.table_size, PROPOSAL_COUNT), (lemma_ids[proposals.form_indices], proposals.ranks)
    citations = Citations(np.zeros(shape, np.int32), np.zeros(shape, np.float32))
    citations.word_ids[cells] = table.add(proposals.citations)
    citations.probabilities[cells] = proposals.probabilities
    return citations
