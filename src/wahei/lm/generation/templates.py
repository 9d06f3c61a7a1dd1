"""Prompt templates (thesis table 6.2)."""

from collections.abc import Sequence
from string import Formatter
from typing import NamedTuple

from wahei.utils.errors import WaheiError

INSTRUCTION = "instruction"


class Template(NamedTuple):
    """Format strings for the text that precedes a translation."""

    zero_shot: str
    few_shot: str
    instruction: str = ""  # if set, it is a chat model's user turn, and no span is masked

    def get_pattern(self, shots: int) -> str:
        """Return the format string for a prompt with `shots` examples."""
        return self.few_shot if shots else self.zero_shot

    def format_prompt(self, word: str, examples: Sequence[tuple[str, str]], source: str, target: str) -> str:
        """Return the prompt for `word` after `examples`, with the language names `source` and `target`."""
        format_query = self.get_pattern(len(examples)).format
        example_texts = [f"{format_query(word=x, source=source, target=target)} {z}." for x, z in examples]
        return " ".join([*example_texts, format_query(word=word, source=source, target=target)])


TEMPLATES = {
    "mt5-small": Template("The word '{word}' in {target} is:", "The word {word} in {target} is"),
    "mt5-base": Template("Translate the word '{word}' into {target}:", "The word {word} in {target} is"),
    "xglm": Template("The {source} word {word} in {target} is:", "The word {word} in {target} is"),
    "mgpt": Template(
        "Translate the {source} word {word} into {target}:", "The {source} word {word} in {target} is"
    ),
    "llama": Template(
        "The {source} word {word} in {target} is:", "The {source} word '{word}' in {target} is"
    ),
    INSTRUCTION: Template(
        "{source}: {word}. {target}:", "{source}: {word}. {target}:", "Translate {source} to {target}."
    ),
}


def get_template(name: str) -> Template:
    """Return the entry `name` of `TEMPLATES`, or else a template with `name` as its pattern."""
    if name in TEMPLATES:
        return TEMPLATES[name]
    try:
        fields = {tuple(field) for _, *field in Formatter().parse(name) if field[0] is not None}
    except ValueError:
        fields = set()
    word, source, target = ((field, "", None) for field in ("word", "source", "target"))
    if word not in fields or not fields <= {word, source, target}:
        raise WaheiError(
            f"unknown template {name!r}: use one of {', '.join(TEMPLATES)}, "
            "or a pattern with {word} and optionally {source} and {target}"
        )
    return Template(name.rstrip(), name.rstrip())
