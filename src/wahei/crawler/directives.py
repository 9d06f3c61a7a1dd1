"""Indexing directives in robots `<meta>` elements and `X-Robots-Tag` headers."""

import re

from wahei.crawler.http import USER_AGENT

_TOKEN = re.compile(r"([\w*./+-]+)\s*(:?)")
_DIRECTIVES_WITH_VALUE = {"max-image-preview", "max-snippet", "max-video-preview", "unavailable_after"}


def parse_directives(value: str, *, is_header: bool) -> set[str]:
    """Return the directives without a value, such as "noindex", that `value` addresses to this crawler.

    If `is_header` is set, a prefix such as "otherbot:" restricts the directives after it to that crawler.
    """
    directives = set()
    is_addressed, is_value = True, False
    for name, colon in _TOKEN.findall(value.lower()):
        if colon and not name[0].isdigit():  # a digit starts the time of `unavailable_after`
            is_value = name in _DIRECTIVES_WITH_VALUE or not is_header
            if not is_value:
                is_addressed = is_own_agent(name)
        elif is_value:
            is_value = False
        elif is_addressed:
            directives.add(name)
    return directives | {"noindex", "nofollow"} if "none" in directives else directives


def is_own_agent(name: str) -> bool:
    """Return whether the user agent `name` is `USER_AGENT` or a wildcard that matches all crawlers."""
    return name.strip().lower().partition("/")[0] in {"*", "robots", USER_AGENT.lower()}
