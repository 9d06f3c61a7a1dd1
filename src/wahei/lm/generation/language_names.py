"""The language names that prompts use."""

from wahei.dictionary.translator import Translator
from wahei.lm.llm_settings import PromptSettings
from wahei.text.language_codes import get_english_name
from wahei.utils.errors import WaheiError


def get_language_names(base: Translator, settings: PromptSettings) -> tuple[str, str]:
    """Return the source and target language names from `settings`, or else from the codes of `base`."""
    return (
        settings.source_name or _get_language_name(base.source_words.settings.rules),
        settings.target_name or _get_language_name(base.target_words.settings.rules),
    )


def _get_language_name(code: str) -> str:
    if (name := get_english_name(code)) is None:
        raise WaheiError(
            f"the language code {code!r} has no English name for the prompt. "
            "Set `source_name` and `target_name`."
        )
    return name
