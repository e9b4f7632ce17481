"""What can be learnt of the user's Python without running it."""

import ast
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from gate.model.config import Config
from gate.model.errors import Mistake
from gate.suite.text import read_text


@cache
def syntax_of(file: Path, name: str) -> ast.Module:
    try:
        return ast.parse(read_text(file, name))
    except SyntaxError as error:
        fix = f"mend it; the gate reads it as Python {sys.version_info[0]}.{sys.version_info[1]}"
        raise Mistake.of(f"not valid Python: {error.msg}", fix, name, error.lineno) from None


def public_functions(module: ast.Module) -> list[str]:
    functions = (n for n in module.body if isinstance(n, ast.FunctionDef | ast.AsyncFunctionDef))
    return [function.name for function in functions if not function.name.startswith("_")]


def parameters_of(module: ast.Module, name: str) -> dict[str, str] | None:
    """A function's parameters, with their hints as written."""
    for node in module.body:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and node.name == name:
            return {
                each.arg: ast.unparse(each.annotation).removesuffix(" | None")
                if each.annotation
                else ""
                for each in (*node.args.args, *node.args.kwonlyargs)
            }
    return None


def bound_names(module: ast.Module) -> set[str]:
    """Every name that the module might define."""
    names = set()
    for node in ast.walk(module):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            names.add(node.name)
        elif isinstance(node, ast.alias):
            names.add(node.asname or node.name)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
    return names


def tool_names(root: Path, config: Config) -> list[str]:
    """The gate's own tools: the public functions of the tools file that are not hooks."""
    if not config.tools:
        return []
    hooks = config.hooks.model_dump().values() if config.hooks else ()
    functions = public_functions(syntax_of(root / config.tools, config.tools))
    return [name for name in functions if f"{config.tools}:{name}" not in hooks]


def project_imports(module: ast.Module, file: Path, root: Path) -> Iterator[tuple[int, Path]]:
    """The line of each import that names a file of the project, and that file."""
    for node in ast.walk(module):
        if isinstance(node, ast.Import):
            level, dotted = 0, [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            level, dotted = node.level, [f"{node.module or ''}.{each.name}" for each in node.names]
        else:
            continue
        for parts in (name.strip(".").split(".") for name in dotted):
            if not level and parts[0] in sys.stdlib_module_names:
                continue
            for folder in [file.parents[level - 1]] if level else [file.parent, root]:
                for length in range(1, len(parts) + 1):
                    stem = folder.joinpath(*parts[:length])
                    for found in (stem.with_suffix(".py"), stem / "__init__.py"):
                        if found.is_file() and found.stat().st_size:
                            yield node.lineno, found
