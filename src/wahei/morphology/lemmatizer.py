"""Lemmas from simplemma, for the languages that it covers, corrected by the case and counts in a text."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from wahei.text.apostrophes import APOSTROPHES, has_clitic_apostrophes
from wahei.text.language_codes import normalize_language_code
from wahei.text.tokenizer import Tokenizer
from wahei.text.vocabulary import Vocabulary

# simplemma's code, where it differs from the canonical one.
_SIMPLEMMA_CODES = {"bs": "hbs", "hr": "hbs", "sr": "hbs", "no": "nb", "fil": "tl"}
_MIN_HOMOGRAPH_COUNT, _MAX_LEMMA_RATIO = 3, 0.03  # the ratio is of the lemma's count to the homograph's
_MIN_LEXICALIZED_COUNT = 10
_SAMPLED_WORD_COUNT, _SUFFIX_EDIT_COUNT = 5000, 20

type WordLemmas = list[str | None]  # None for a word that the lemmatizer does not know


class Lemmatizer(NamedTuple):
    """Both functions return None for an unknown word."""

    lemmatize: Callable[[str], str | None]
    look_up: Callable[[str], str | None]  # only in the word list, and case-sensitive


def load_lemmatizer(language: str) -> Lemmatizer | None:
    """Return the lemmatizer of `language`, or None if it has none."""
    from simplemma.strategies import DefaultStrategy, DictionaryLookupStrategy
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES
    from simplemma.strategies.dictionaries.trie_dictionary_factory import TrieDictionaryFactory

    code = normalize_language_code(language)
    code = _SIMPLEMMA_CODES.get(code, code)
    if code not in SUPPORTED_LANGUAGES:
        return None
    # simplemma caches the trie on disk, so only the first use of a language decodes its dictionary.
    factory = TrieDictionaryFactory()
    return Lemmatizer(
        partial(DefaultStrategy(dictionary_factory=factory).get_lemma, lang=code),
        partial(DictionaryLookupStrategy(factory).exact_lemma, lang=code),
    )


def lemmatize_vocabulary(
    lemmatizer: Lemmatizer, vocabulary: Vocabulary, counts: Sequence[int], capitalized: Mapping[int, str]
) -> WordLemmas:
    """Return the normalized lemma of each word of `vocabulary`, starting from those of `lemmatizer`.

    `counts` has the count of each word ID, and `capitalized` the spelling of each usually capitalized word.
    """
    words, settings = vocabulary.words, vocabulary.settings
    lemmas = list(map(lemmatizer.lemmatize, words))
    word_counts = dict(zip(words, counts, strict=True))
    corrections = _find_homographs(lemmatizer, word_counts, lemmas)
    corrections |= _lemmatize_capitalized_words(lemmatizer, capitalized, word_counts, lemmas)
    for word_id, corrected_lemma in corrections.items():
        lemmas[word_id] = corrected_lemma

    tokenizer = Tokenizer(settings)
    normalized: dict[str | None, str | None] = dict(zip(words, words, strict=True)) | {None: None}
    for lemma in set(lemmas) - normalized.keys():
        tokens = tokenizer.split_words(lemma or "")
        normalized[lemma] = tokens[0] if len(tokens) == 1 else None
    # A contraction, such as "don't", is an entry of its own, and so is "e-mail".
    joiners = set(APOSTROPHES + "-" if has_clitic_apostrophes(settings) else "")
    return [
        normalized[lemma] if joiners.isdisjoint(word) else word
        for word, lemma in zip(words, lemmas, strict=True)
    ]


def _lemmatize_capitalized_words(
    lemmatizer: Lemmatizer, capitalized: Mapping[int, str], counts: Mapping[str, int], lemmas: WordLemmas
) -> dict[int, str]:
    """Return by word ID the lemmas that replace the `lemmas` of the `capitalized` words in lower case.

    `counts` has all words, in the order of their IDs.
    """
    words = list(counts)
    common_lemmas = {lemma for word_id, lemma in enumerate(lemmas) if word_id not in capitalized}
    corrections = {}
    for word_id, spelling in capitalized.items():
        word, lemma = words[word_id], lemmas[word_id]
        # An unlisted German compound is decomposed only if it is capitalized.
        cased_lemma = lemmatizer.look_up(spelling) if lemma else lemmatizer.lemmatize(spelling)
        if cased_lemma and cased_lemma.istitle():
            # German "Reise" is not a form of "reisen", and a frequent "Daten" is not one of "Datum".
            min_count = max(2 * counts.get(cased_lemma.lower(), 0), _MIN_LEXICALIZED_COUNT)
            if lemma != word or counts[word] < min_count:
                corrections[word_id] = cased_lemma
        elif lemma and len(lemma) > len(word) and lemma not in common_lemmas:
            corrections[word_id] = word  # Italian "Damasco" is a name, not the only form of "damascare"
    return corrections


def _find_homographs(lemmatizer: Lemmatizer, counts: Mapping[str, int], lemmas: WordLemmas) -> dict[int, str]:
    """Return by ID the words of `counts` that are lemmas themselves, although `lemmas` has a longer one.

    Italian "martello" (hammer) is also a form of "martellare". It is taken for a lemma if it has most of that
    lexeme's count, "martellare" is rare, and the word list has a form of it, such as "martelli".
    """
    lexeme_counts: Counter[str | None] = Counter()
    for lemma, count in zip(lemmas, counts.values(), strict=True):
        lexeme_counts[lemma] += count
    edits = _find_suffix_edits(list(counts), lemmas)
    return {
        word_id: word
        for word_id, ((word, count), lemma) in enumerate(zip(counts.items(), lemmas, strict=True))
        if count >= _MIN_HOMOGRAPH_COUNT
        and lemma
        and len(lemma) > len(word)
        and 2 * count >= lexeme_counts[lemma]
        and counts.get(lemma, 0) <= _MAX_LEMMA_RATIO * count
        and any(lemmatizer.look_up(word.removesuffix(removed) + added) == word for removed, added in edits)
    }


def _find_suffix_edits(words: Sequence[str], lemmas: WordLemmas) -> list[tuple[str, str]]:
    """Return the most frequent removed and added suffixes that turn `lemmas` into the first `words`."""
    from rapidfuzz.distance import Prefix

    edits: Counter[tuple[str, str]] = Counter()
    for word, lemma in zip(words[:_SAMPLED_WORD_COUNT], lemmas, strict=False):
        if lemma and lemma != word:
            stem_length = Prefix.similarity(word, lemma)
            edits[lemma[stem_length:], word[stem_length:]] += 1
    return [edit for edit, _ in edits.most_common(_SUFFIX_EDIT_COUNT)]
