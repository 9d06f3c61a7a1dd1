"""Makes the repository's `stages/` importable as `wahei.stages` in an editable install.

The wheel contains that directory as a package, and omits this module.
"""

from pathlib import Path

__path__ = [str(Path(__file__).parents[2] / "stages")]
