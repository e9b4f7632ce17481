"""Finding and matching the paths that a config names."""

import glob
import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

CACHES = frozenset(
    {"__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".DS_Store", "Thumbs.db"}
)


def walk(path: Path, above: tuple[Path, ...] = ()) -> Iterator[Path]:
    """Every file and link at or below a path, in a fixed order, without caches."""
    if not path.is_dir() or path.is_symlink():
        yield path
    if path.is_dir() and (real := path.resolve()) not in above:
        for name in sorted(os.listdir(path)):
            if name not in CACHES:
                yield from walk(path / name, (*above, real))


def expand(root: Path, pattern: str) -> list[Path]:
    """The files that a file name, a folder name or a glob stands for."""
    names = [pattern]
    if not os.path.lexists(root / pattern):
        names = sorted(glob.glob(pattern, root_dir=root, recursive=True, include_hidden=True))
    # For `gone/**`, glob gives `gone/` even where there is no such folder.
    real = (n for n in names if os.path.lexists(root / n) and CACHES.isdisjoint(n.split("/")))
    tops = (Path(os.path.abspath(root / name)) for name in real)
    return list(dict.fromkeys(file for top in tops for file in walk(top)))


def matcher(patterns: Iterable[str]) -> Callable[[str], bool]:
    """Tests a path from the project root, which need not exist any more."""
    from pathspec import GitIgnoreSpec

    anchored = (f"/{name}" if name != "." else "**" for name in map(os.path.normpath, patterns))
    return GitIgnoreSpec.from_lines(anchored).match_file
