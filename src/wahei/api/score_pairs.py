"""`wahei score-pairs`."""

from collections.abc import Iterable

import numpy as np

from wahei.api.arguments import Language, resolve_dictionary, resolve_text_settings
from wahei.api.texts import LineInput, load_line_pairs
from wahei.corpus.corpus import Corpus
from wahei.corpus.index import CorpusIndex as CorpusIndex
from wahei.io.text_files import DEFAULT_ENCODING, FilePath
from wahei.sentence_alignment.document_aligner import look_up_dictionary
from wahei.sentence_alignment.translation_table import build_prior, find_cognates
from wahei.sentence_alignment.validation import is_untranslated, score_line_pairs


def score_pairs(
    source: LineInput,
    target: LineInput,
    dictionary: FilePath | Iterable[tuple[str, str]] | None = None,
    *,
    source_lang: Language | None = None,
    target_lang: Language | None = None,
    encoding: str = DEFAULT_ENCODING,
) -> list[float]:
    """Return the probability that each line of `target` translates the same line of `source`.

    Each is a path or a list of strings. If both are the same path, that file holds the pairs. The model is
    trained on these lines and the optional word pairs of `dictionary`. An untranslated copy scores 0, as does
    a pair with a side that has no words. `source_lang` and `target_lang` are language codes or
    `TextSettings`. Files are read with `encoding`.
    """
    settings = resolve_text_settings(source_lang), resolve_text_settings(target_lang)
    word_pairs = resolve_dictionary(dictionary or (), encoding, settings)
    pairs = load_line_pairs(source, target, encoding, (settings[0].language, settings[1].language))
    rows = [row for row, pair in enumerate(pairs) if not is_untranslated(*pair)]
    source_index, target_index = (
        CorpusIndex(Corpus.from_lines((pairs[row][side] for row in rows), settings[side])) for side in (0, 1)
    )
    probabilities = np.zeros(len(pairs))
    if len(source_index) and len(target_index):
        prior = build_prior(
            find_cognates(source_index, target_index),
            look_up_dictionary(word_pairs, source_index, target_index),
        )
        probabilities[rows] = score_line_pairs(
            source_index, target_index, np.arange(len(rows)), prior
        ).probabilities
    return probabilities.tolist()
