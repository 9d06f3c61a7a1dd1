"""Types shared by the readers of multilingual files."""

from collections.abc import Sequence

from wahei.utils.errors import WaheiError

Languages = Sequence[str]  # source code, target code


class OtherLanguageError(WaheiError):
    """A file contains no text in the requested language. It is skipped if it is one of several inputs."""
