"""Discovery of the benchmarks. Modules are parsed, not imported, so listing loads no heavy library."""

import ast
from pathlib import Path

type Descriptions = dict[str, dict[str, str]]  # by subject, then by benchmark name

_USAGE = "Usage: python -m benchmarks SUBJECT NAME [ARGUMENT...]   (--help after NAME shows the arguments)"


def find_benchmarks() -> Descriptions:
    """Return the first docstring line of each module that defines `main`."""
    benchmarks: Descriptions = {}
    for path in sorted(Path(__file__).parent.glob("*/*.py")):
        module = ast.parse(path.read_bytes())
        if any(isinstance(node, ast.FunctionDef) and node.name == "main" for node in module.body):
            description = (ast.get_docstring(module) or "").partition("\n")[0]
            benchmarks.setdefault(path.parent.name, {})[path.stem.replace("_", "-")] = description
    return benchmarks


def format_listing(benchmarks: Descriptions) -> str:
    """Return the usage line, and one line for each of `benchmarks` under its subject."""
    lines = [_USAGE]
    for subject, descriptions in benchmarks.items():
        lines += ["", subject, *(f"  {name:<21}{description}" for name, description in descriptions.items())]
    return "\n".join(lines)
