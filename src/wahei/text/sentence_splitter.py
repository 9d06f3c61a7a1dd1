"""Sentence boundary detection: sentencex, with rules for the scripts that it has no abbreviations for."""

from collections.abc import Iterator

import regex

from wahei.text.settings import TextSettings

# Same-length substitutions, so that offsets stay valid. U+09F7 is typed for the danda, unless it is part of
# a number, and U+05C3 ends a Hebrew verse. An apostrophe is a letter in many orthographies, and sentencex
# would take it for a quotation mark.
_DANDA_LOOKALIKE = regex.compile(r"\u09f7(?!\d)|\u05c3")
_APOSTROPHE = regex.compile(r"(?<=[\p{L}\p{M}])['’]|['‘](?=\p{L})")
# A period after a title such as "Th.", or after a word in a script that has its own sentence terminator.
_ABBREVIATION = regex.compile(r"(?r)(?:\b(?:Th|Kh|Ch|Ng|Ph|Sh|Smt|Dr)|[\p{Beng}\p{Mtei}\p{Deva}])\.\s*\Z")
_QUOTATIVE = regex.compile(r"[」』]\p{Hiragana}")  # a particle continues the sentence after a quotation
_NATIVE_TERMINATOR = regex.compile("[।॥꯫]")
# sentencex never splits between quotation marks or brackets, so a long speech or two stray marks can join a
# page of sentences. A segment over this many characters is split again with these marks masked.
_MAX_ENCLOSED_LENGTH = 300
_ENCLOSING_MARK = regex.compile(r"[\p{Quotation_Mark}\p{Ps}\p{Pe}`]")
_OPENING_MARK = regex.compile(rf"(?:(?<!\S){_ENCLOSING_MARK.pattern}+|[\p{{Ps}}\p{{Pi}}]+)(?=\w)")


def split_sentences(text: str, settings: TextSettings) -> list[str]:
    """Return the sentences of `text`, without surrounding whitespace. A line break always ends a sentence.

    The language of `settings` selects the list of abbreviations.
    """
    return [sentence for line in text.splitlines() for sentence in _split_line(line, settings.rules)]


def _split_line(line: str, language: str) -> list[str]:
    masked = _APOSTROPHE.sub("ʼ", _DANDA_LOOKALIKE.sub("।", line))
    has_native_terminator = _NATIVE_TERMINATOR.search(masked) is not None
    sentences, start = [], 0
    for segment_start, end in _find_segments(masked, language):
        abbreviation = _ABBREVIATION.match(masked, segment_start, end)
        is_abbreviation = abbreviation and (has_native_terminator or abbreviation[0].isascii())
        if not is_abbreviation and not _QUOTATIVE.match(masked, end - 1):
            sentences.append(line[start:end])
            start = end
    sentences.append(line[start:])
    return list(filter(None, map(str.strip, sentences)))


def _find_segments(text: str, language: str) -> Iterator[tuple[int, int]]:
    """Yield the start and end offsets of the sentences that sentencex finds in `text`."""
    from sentencex import get_sentence_boundaries

    for boundary in get_sentence_boundaries(language, text):
        start, end = boundary["start_index"], boundary["end_index"]
        if end - start <= _MAX_ENCLOSED_LENGTH:
            yield start, end
            continue
        # An opening mark becomes a letter of the next sentence, and a closing one trailing whitespace.
        segment = _OPENING_MARK.sub(lambda match: "X" * len(match[0]), text[start:end])
        for part in get_sentence_boundaries(language, _ENCLOSING_MARK.sub(" ", segment)):
            yield start + part["start_index"], start + part["end_index"]
