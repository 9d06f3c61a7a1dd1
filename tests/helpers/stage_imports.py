"""The code that a pipeline stage imports, as paths for the `deps` of dvc.yaml."""

import ast
from pathlib import Path

import grimp

ROOT = Path(__file__).parents[2]


def build_import_graph():
    return grimp.build_graph("wahei", exclude_type_checking_imports=True, cache_dir=None)


def find_code_dependencies(module, graph):
    """Return the stage `module`, the stage modules that it imports, and the library packages they reach."""
    paths = {f"stages/{module}.py"}
    for node in ast.walk(ast.parse((ROOT / "stages" / f"{module}.py").read_bytes())):
        if isinstance(node, ast.ImportFrom) and node.level:
            paths |= find_code_dependencies(node.module, graph)
        elif isinstance(node, ast.ImportFrom) and node.module.startswith("wahei."):
            names = {node.module, *(f"{node.module}.{alias.name}" for alias in node.names)} & graph.modules
            assert names, f"stages/{module}.py imports {node.module}, which does not exist"
            names = names.union(*map(graph.find_upstream_modules, names))
            paths |= {f"src/wahei/{name.split('.')[1]}" for name in names - {"wahei"}}
    return paths
