"""Embedded fonts, for scripts that the reader's system may not support."""

import base64
import io
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from fontTools import unicodedata
from fontTools.ttLib import TTFont, TTLibError

from wahei.utils.logging import log

FONT_DIRECTORIES = (
    "~/.local/share/fonts",
    "~/.fonts",
    "/usr/local/share/fonts",
    "/usr/share/fonts",
    "~/Library/Fonts",
    "/Library/Fonts",
    "/System/Library/Fonts",
    "~/AppData/Local/Microsoft/Windows/Fonts",
    "C:/Windows/Fonts",
)

# All systems support the first three, and an East Asian font would be many times the page's size.
_SYSTEM_FONT_SCRIPTS = {"Latn", "Grek", "Cyrl", "Hani", "Hira", "Kana", "Hang", "Zyyy", "Zinh", "Zzzz"}
_MIN_SCRIPT_FRACTION = 0.02  # of all characters; rarer scripts are quotations from other languages


def load_embedded_fonts(words: Iterable[str]) -> dict[str, str]:
    """Return the installed Noto Sans font of each script in `words`, as WOFF in base64.

    The license allows embedding. Fonts are not subset, because shaping needs glyphs that no character maps
    to.
    """
    script_counts: Counter[str] = Counter()
    for character, count in Counter("".join(words)).items():
        script_counts[unicodedata.script(character)] += count
    fonts = {}
    for script in sorted(script_counts.keys() - _SYSTEM_FONT_SCRIPTS):
        if script_counts[script] < _MIN_SCRIPT_FRACTION * script_counts.total():
            continue
        name = unicodedata.script_name(script)
        if font := _find_installed_font(f"NotoSans{name.replace(' ', '')}"):
            fonts[script] = base64.b64encode(font).decode()
        else:
            log.warning(
                f"Noto Sans {name} is not installed, so the page relies on its reader's fonts for that "
                "script. On Debian or Ubuntu: apt-get install fonts-noto-core"
            )
    return fonts


def _find_installed_font(family: str) -> bytes | None:
    """Return the regular or variable font of `family` as WOFF, or None if it is not installed."""
    for directory in FONT_DIRECTORIES:
        for path in sorted(Path(directory).expanduser().rglob(f"{family}[-[]*.[ot]tf")):
            if path.stem.removeprefix(family).startswith(("-Regular", "-Variable", "[")):
                try:
                    return _convert_to_woff(path)
                except (OSError, TTLibError) as error:
                    log.warning(f"Cannot read the font {path}: {error}")
    return None


def _convert_to_woff(path: Path) -> bytes:
    with TTFont(path, recalcTimestamp=False) as font:
        font.flavor = "woff"
        font.save(buffer := io.BytesIO())
    return buffer.getvalue()
