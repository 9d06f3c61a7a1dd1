"""A hash of the source code that a task runs, so that a code change invalidates its cached result."""

import ast
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from wahei.io.checkpoints import compute_fingerprint

_ROOT = Path(__file__).parents[3]


@cache
def compute_code_hash(module: str) -> str:
    """Return a hash of `module` and its transitive imports from Wahei, including those inside functions."""
    spec = find_spec(module)
    assert spec
    assert spec.origin
    files, pending = set(), [Path(spec.origin)]
    while pending:
        if (file := pending.pop()) not in files:
            files.add(file)
            pending += _parse_module(file)[1]
    return compute_fingerprint(sorted(_parse_module(file)[0] for file in files))


@cache
def _parse_module(file: Path) -> tuple[str, list[Path]]:
    """Return the text of `file`, and the paths of the Wahei modules that it imports."""
    text = file.read_text(encoding="utf-8")
    names = [
        name
        for node in ast.walk(ast.parse(text))
        if isinstance(node, ast.ImportFrom) and node.module and node.module.startswith("wahei.")
        for name in (node.module, *(f"{node.module}.{alias.name}" for alias in node.names))
    ]
    paths = (_ROOT / f"{name.replace('.', '/')}.py" for name in names)
    return text, [path for path in paths if path.is_file()]
