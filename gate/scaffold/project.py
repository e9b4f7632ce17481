"""Sets a project up. It never overwrites a file."""

from collections.abc import Iterator
from pathlib import Path

from gate.lock.file import write_lock
from gate.run.git import git_line
from gate.scaffold.workflows import workflow_files
from gate.suite.bundled import bundled
from gate.suite.config import Layout
from gate.suite.load import load_suite

_SAMPLE = Path(__file__).with_name("sample")
_CODEOWNERS = """\
# A pull request runs its own copy of the workflow, so only a required review can protect it.
# Name the owners, uncomment the lines, and require code-owner review in the branch rules.
# /.github/ @your-team
# /{evals}/ @your-team
"""


def _sample(layout: Layout, solo: bool) -> Iterator[tuple[Path, str]]:
    evals = layout.name(layout.config.parent)
    for template in sorted(_SAMPLE.rglob("*.in")):
        name = template.relative_to(_SAMPLE).with_suffix("").as_posix()
        text = template.read_text(encoding="utf-8").replace("evals/", f"{evals}/")
        if name == "evals/gate.yaml":
            yield layout.config, text.replace("approval: true", "approval: false") if solo else text
        else:
            yield layout.root / name.replace("evals/", f"{evals}/"), text
    for name in ("config.schema.json", "cases.schema.json"):
        yield (
            layout.config.parent / ".schemas" / name,
            (bundled("schemas") / name).read_text("utf-8"),
        )


def _for_github(layout: Layout, host: bool, shards: int) -> Iterator[tuple[Path, str]]:
    root = layout.root.resolve()
    top = Path(git_line(root, "rev-parse", "--show-toplevel") or _top_without_git(root))
    config = (root / layout.name(layout.config)).relative_to(top)
    default = git_line(root, "symbolic-ref", "--short", "refs/remotes/origin/HEAD")
    branch = default and default.removeprefix("origin/")
    for name, text in workflow_files(
        config.as_posix(), host=host, shards=shards, branch=branch
    ).items():
        yield top / name, text
    # A new CODEOWNERS in .github/ would replace one in either of the other places.
    places = [top / folder / "CODEOWNERS" for folder in (".github", ".", "docs")]
    owners = next(filter(Path.exists, places), places[0])
    yield owners, _CODEOWNERS.format(evals=config.parent.as_posix())


def _top_without_git(root: Path) -> Path:
    here = Path.cwd().resolve()
    return here if here in root.parents else root


def set_up(config: Path, *, solo: bool, host: bool, shards: int) -> dict[Path, bool]:
    """Each file, and whether it was written. A project that has a suite gets no sample."""
    layout = Layout.around(config)
    layout.root.mkdir(parents=True, exist_ok=True)
    files = [] if layout.config.exists() else list(_sample(layout, solo))
    written = {}
    for file, text in (*files, *_for_github(layout, host, shards)):
        written[file] = not (file.exists() or file.is_symlink())
        if written[file]:
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text, encoding="utf-8")
    written[layout.lock] = not layout.lock.exists()
    if written[layout.lock]:
        write_lock(load_suite(config))
    return written
