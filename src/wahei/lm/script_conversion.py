"""Conversion of text to a script that a model's tokenizer covers."""

from collections.abc import Callable
from unicodedata import normalize

from wahei.lm.loading import LanguageModel
from wahei.lm.tokenization import tokenize_vocabulary
from wahei.text.manipuri import to_script
from wahei.text.vocabulary import Vocabulary


def create_script_converter(model: LanguageModel, vocabulary: Vocabulary) -> Callable[[str], str]:
    """Return a function that converts text as `tokenize_vocabulary` converts `vocabulary` for `model`."""
    is_transliterated = tokenize_vocabulary(model, vocabulary).is_transliterated
    return lambda text: normalize("NFC", to_script(text, "Beng") if is_transliterated else text)
