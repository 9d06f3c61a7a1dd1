"""The edits of the prefix, infix and suffix that turn a word form into its citation form."""

from typing import NamedTuple

# In a prefix edit this stands for the stem's first letter, so ("\0um", "\0") removes the infix -um-.
FIRST_LETTER = "\0"

_MAX_AFFIX_LENGTH = 8

type Edit = tuple[str, str]  # the removed and the added letters


class Rewrite(NamedTuple):
    """The edits at both ends of a stem that turn a form into its citation form."""

    prefix: Edit
    suffix: Edit
    stem_length: int


def find_rewrite(form: str, citation: str) -> Rewrite | None:
    """Return the edits around the longest common substring of `form` and `citation`.

    Return None if that substring is too short or an affix exceeds `_MAX_AFFIX_LENGTH`.
    """
    start = length = 0
    for index in range(len(form)):
        while index + length < len(form) and form[index : index + length + 1] in citation:
            start, length = index, length + 1
    if form != citation and (length < 2 or 3 * length < len(citation) or 4 * length < len(form)):
        return None
    citation_start = citation.find(form[start : start + length])
    removed, added = form[:start], citation[:citation_start]
    suffix = form[start + length :], citation[citation_start + length :]
    if max(map(len, (removed, added, *suffix))) > _MAX_AFFIX_LENGTH:
        return None
    if start > 1 and citation[0] == form[0] and len(added) <= 3:
        removed, added = FIRST_LETTER + removed[1:], FIRST_LETTER + added[1:]
    elif start > 2 and added.endswith(form[0]):
        removed, added = FIRST_LETTER + removed[1:], added[:-1] + FIRST_LETTER
    elif start == 1 and len(added) > 2 and added[0] == form[0]:
        removed, added = FIRST_LETTER, FIRST_LETTER + added[1:]
    return Rewrite((removed, added), suffix, length + (FIRST_LETTER in removed))
