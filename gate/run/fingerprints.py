"""Digests that say which runs compare, and what differs between them."""

import re
from pathlib import Path
from typing import Any

from gate.lock.entries import CASE_PREFIXES, Entries
from gate.model.digest import digest_of, digest_of_file
from gate.run.git import git_paths
from gate.suite.paths import expand, matcher, walk
from gate.suite.suite import Entry, Suite

_READS_FILES = frozenset({"python", "pytest", "json_schema"})
# Locked, but no check reads them.
_RECORDS = re.compile(r".*(/\.[^/]+(/.*)?|\.md|(baseline|reference|drift|calibration)[^/]*\.json)")
_SOURCE = (".py", ".js", ".mjs", ".cjs", ".ts", ".sh", ".rb", ".go")


def _short(value: Any) -> str:
    return digest_of(value)[:16]


class Yardsticks:
    """A digest of each case with as much of the evaluator as can bear on it."""

    def __init__(self, suite: Suite, lock: Entries, *, judged: bool) -> None:
        config = suite.config
        pinned = f"file:{config.policy.reference.file}" if config.policy.reference else None
        files = {
            key: digest
            for key, digest in lock.items()
            if key.startswith(("file:", "protect:"))
            and not (_RECORDS.fullmatch(key) or key == pinned)
        }
        always = [lock.get(f"config:{name}") for name in ("checks", "tools", "hooks", "user")]
        always.append(_short(suite.source.raw["agent"].get("response_schema")))
        self._always = _short([always, files if config.tools or config.hooks else None])
        self._files = _short(files)
        self._judge = _short(lock.get("config:judge") if judged else None)

    def of(self, entry: Entry) -> str:
        files = "" if entry.kinds.isdisjoint(_READS_FILES) else self._files
        judge = self._judge if "judge" in entry.kinds else ""
        return digest_of_file(f"{entry.digest} {self._always} {files} {judge}".encode())[:16]


def _contents(files: list[Path]) -> list[str]:
    return [digest_of_file(file.read_bytes()) for file in files if file.is_file()]


def _code(suite: Suite, prompts: list[Path], out: Path) -> str:
    """What git tracks under the root, or without git the folder of the agent's own file."""
    root = suite.root
    own = [root / name for name in suite.config.agent.launch_words if name.endswith(_SOURCE)]
    tracked = git_paths(root, "ls-files", "--stage") or []
    if not tracked:
        own = [file for each in own for file in sorted(each.parent.glob(f"*{each.suffix}"))]
    skipped = tuple(f"{suite.layout.name(path)}/" for path in (suite.layout.evals, out, *prompts))
    is_watched = matcher(suite.config.watch) if suite.config.watch else bool

    def is_code(name: str) -> bool:
        return not f"{name}/".startswith((*skipped, ".github/")) and bool(is_watched(name))

    listed = {name: line for line in tracked if is_code(name := line.partition("\t")[2])}
    options = "--modified", "--others", "--exclude-standard"
    unsaved = (git_paths(root, "ls-files", *options) or []) if tracked else []
    edited = [n for n in unsaved if n in listed or (n.endswith(_SOURCE) and is_code(n))]
    return _short([list(listed.values()), _contents([*own, *(root / name for name in edited)])])


def fingerprints(
    suite: Suite, lock: Entries, tools: list[dict[str, Any]], out: Path
) -> dict[str, str]:
    config, model = suite.config, suite.config.agent.openai
    names = [*config.agent.prompts, config.canary.system_prompt_file]
    prompts = [file for name in dict.fromkeys(names) if name for file in expand(suite.root, name)]
    cases = sorted(digest for key, digest in lock.items() if key.startswith(CASE_PREFIXES))
    found = {
        "model": _short([model.model, model.params, model.base_url] if model else None),
        "prompt": _short(_contents(prompts)),
        "tools": _short([tools, config.agent.tools]),
        "judge": _short(lock.get("config:judge")),
        "suite": _short(["".join(cases), lock.get("config:checks")]),
    }
    return found if model else found | {"code": _code(suite, prompts, out)}


def on_disk(suite: Suite) -> dict[Path, str]:
    """The yardstick's bytes, to see whether anything touched it during the run."""
    files = {*walk(suite.layout.evals), *suite.locked_files, *suite.case_files}
    return {file: "".join(_contents([file])) for file in files}
