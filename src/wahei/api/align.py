"""`wahei align`."""

from collections.abc import Iterator
from typing import Any

import msgspec

from wahei.api.arguments import DictionaryInput, Language, resolve_dictionary, resolve_vector_pair
from wahei.api.corpora import resolve_corpus
from wahei.api.texts import LineInput, name_input
from wahei.corpus.word_scores import WordScores
from wahei.dictionary.pairs import Dictionary, match_pairs
from wahei.dictionary.seed_selection import rank_seeds, select_seed_ids
from wahei.io.text_files import DEFAULT_ENCODING, FilePath
from wahei.mapping.settings import AlignSettings
from wahei.mapping.space_training import fit_space, log_convergence
from wahei.models.serialization.manifest import check_model_output, save_model
from wahei.models.shared_space import SharedSpace
from wahei.utils.errors import WaheiError
from wahei.utils.settings import parse_settings
from wahei.vectors.formats.dispatch import DEFAULT_MAX_WORDS
from wahei.vectors.vectors import Vectors

_MIN_SUPERVISED_SEEDS_PER_DIMENSION = 8
_MIN_SELF_LEARNING_WORDS = 200


def align(
    source: FilePath | Vectors,
    target: FilePath | Vectors,
    dictionary: DictionaryInput | None = None,
    *,
    method: str | None = None,
    output: FilePath | None = None,
    force: bool = False,
    source_lang: Language | None = None,
    target_lang: Language | None = None,
    source_text: LineInput | None = None,
    target_text: LineInput | None = None,
    max_words: int = DEFAULT_MAX_WORDS,
    encoding: str = DEFAULT_ENCODING,
    vector_encoding: str = DEFAULT_ENCODING,
    keep_unconverged: bool = False,
    **settings: Any,
) -> SharedSpace:
    """Return a model that maps the vectors `source` and `target` (paths or `Vectors`) into one space.

    `dictionary` is a path or a list of seed pairs. `method` names a mapping method, by default the VecMap
    variant that suits the number of seeds. `source_lang` and `target_lang` are codes or `TextSettings`.
    `max_words` vectors per side are read, with `vector_encoding`; other files are read with `encoding`. A map
    that does not converge raises an error, unless `keep_unconverged` is set.

    `settings` are `seeds`, `select`, `ridge`, `lambda_delta`, `polar`, `weights`, `mace`, `random_seed` and
    `device`. `seeds` selects from a one-to-one subset of `dictionary`. Centrality measures and stem variants
    come from `source_text` and `target_text`, the vectors' training texts, as paths or lists of lines.

    The model is also saved to `output`, if it is set. `force` replaces an `output` that Wahei did not write,
    or that was edited since.
    """
    default_method = "vecmap-unsupervised" if dictionary is None else "vecmap-semi-supervised"
    align_settings = parse_settings(AlignSettings, {"method": method or default_method, **settings})
    if align_settings.preset.takes_seeds == (dictionary is None):
        requirement = "needs a" if dictionary is None else "takes no"
        raise WaheiError(f"{align_settings.method} {requirement} seed dictionary (`dictionary`)")
    if align_settings.needs_scores and (source_text is None or target_text is None):
        raise WaheiError(
            "`select`, `ridge` and `weights` are computed from text: set `source_text` and `target_text`"
        )
    if output is not None:
        check_model_output(output, inputs=(source, target, dictionary, source_text, target_text), force=force)

    # A text may be read twice.
    source_text, target_text = (
        list(text) if isinstance(text, Iterator) else text for text in (source_text, target_text)
    )
    languages = _resolve_language(source, source_lang), _resolve_language(target, target_lang)
    pairs = () if dictionary is None else resolve_dictionary(dictionary, encoding, languages)
    if dictionary is not None and not pairs:
        raise WaheiError("the dictionary contains no word pairs")
    x, z = resolve_vector_pair((source, target), languages, max_words, vector_encoding)
    x = _restore_stem_variants(x, source_text, "source_text", encoding)
    z = _restore_stem_variants(z, target_text, "target_text", encoding)
    if (
        method is None
        and pairs
        and not (align_settings.ridge or align_settings.polar)
        and _has_enough_seeds(pairs, x, z, align_settings.seeds)
    ):
        align_settings = msgspec.structs.replace(align_settings, method="vecmap-supervised")
    scores = None
    if align_settings.needs_scores and source_text is not None and target_text is not None:
        scores = (
            _compute_text_scores(source_text, "source_text", x, encoding),
            _compute_text_scores(target_text, "target_text", z, encoding),
        )
    model = fit_space(
        x,
        z,
        _rank_seed_pairs(pairs, x, z, align_settings, scores) if align_settings.seeds else pairs,
        align_settings,
        scores,
    )

    if model.training["converged"] is False and not keep_unconverged:
        raise WaheiError(
            f"{align_settings.method} did not converge: {model.training['evidence']}. "
            "Try more seed pairs or more text; `keep_unconverged` keeps the map anyway."
        )
    log_convergence(model)
    if output is not None:
        save_model(model, output, force=force)
    return model


def _resolve_language(vectors: FilePath | Vectors, language: Language | None) -> Language | None:
    return vectors.vocabulary.settings if language is None and isinstance(vectors, Vectors) else language


def _restore_stem_variants(
    vectors: Vectors, text: LineInput | None, parameter: str, encoding: str
) -> Vectors:
    """Return `vectors` with the stem variants from `text`, or unchanged if they need no variants.

    A vector file contains only the most frequent form of each stem. `parameter` names `text` in errors.
    """
    vocabulary = vectors.vocabulary
    if not vocabulary.settings.stem or (text is None and vocabulary.variants):
        return vectors
    if text is None:
        raise WaheiError(
            f"stemmed vectors need their training text to restore stem variants: set `{parameter}`"
        )
    return vectors.with_variants(resolve_corpus(text, parameter, vocabulary.settings, encoding).vocabulary)


def _has_enough_seeds(pairs: Dictionary, x: Vectors, z: Vectors, max_seed_count: int | None) -> bool:
    """Return whether supervised mapping suits up to `max_seed_count` of the `pairs` that match `x` and `z`.

    Whitening overfits with few seeds. The result is always true if a vocabulary is too small for
    self-learning.
    """
    if min(len(x), len(z)) < _MIN_SELF_LEARNING_WORDS:
        return True
    matched_ids = select_seed_ids(match_pairs(pairs, x.vocabulary, z.vocabulary).ids, max_seed_count)
    return len(matched_ids) >= _MIN_SUPERVISED_SEEDS_PER_DIMENSION * max(x.dimensions, z.dimensions)


def _compute_text_scores(text: LineInput, parameter: str, vectors: Vectors, encoding: str) -> WordScores:
    """Return the centrality scores of the words in `text`, which must contain the frequent words of
    `vectors`.
    """
    from wahei.corpus.centrality import compute_word_scores

    scores = compute_word_scores(resolve_corpus(text, parameter, vectors.vocabulary.settings, encoding))
    frequent_words = vectors.vocabulary.words[:1000]
    if 2 * sum(scores.vocabulary.find(word) is None for word in frequent_words) > len(frequent_words):
        raise WaheiError(
            f"{name_input(text, parameter)} lacks most of its vectors' most frequent words. "
            "Check that it is in the right language."
        )
    return scores


def _rank_seed_pairs(
    pairs: Dictionary,
    x: Vectors,
    z: Vectors,
    settings: AlignSettings,
    scores: tuple[WordScores, WordScores] | None,
) -> Dictionary:
    # Without text scores, the row order of the vectors approximates the frequency rank.
    scores = scores or (WordScores.from_order(x.vocabulary), WordScores.from_order(z.vocabulary))
    return rank_seeds(pairs, scores, settings.select)
