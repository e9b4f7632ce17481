"""The workflows that `init` writes."""

import json
from pathlib import Path, PurePosixPath

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from gate.model.errors import Mistake
from gate.model.workflow_names import workflow_name

MOST_SHARDS = 256


def workflow_files(
    config: str, *, host: bool = False, shards: int = 1, branch: str | None = None
) -> dict[str, str]:
    """Texts by their path. Paths, `config` too, start at the repository's root.

    `branch` is the default branch, where it is known.
    """
    if not 1 <= shards <= MOST_SHARDS:
        raise Mistake.of(f"{shards} shards do not fit a matrix", f"ask for 1 to {MOST_SHARDS}")
    if "${{" in config:
        raise Mistake.of("a workflow would read this path as an expression", "rename it", config)
    # GitHub's own expressions use Jinja's usual braces.
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("workflow_templates")),
        block_start_string="<%",
        block_end_string="%>",
        variable_start_string="<<",
        variable_end_string=">>",
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        undefined=StrictUndefined,
    )
    templates.filters["quoted"] = lambda value: json.dumps(value, ensure_ascii=False)
    names = {kind: workflow_name(config, kind) for kind in ("gate", "drift", "shard")}
    values = {
        "names": names,
        "config": config,
        "reference": str(PurePosixPath(config).with_name("drift.json")),
        "host": host,
        "shards": shards,
        "branches": [branch] if branch else ["main", "master"],
    }
    return {
        f".github/workflows/{names[kind]}.yml": templates.get_template(f"{kind}.j2").render(values)
        for kind in ("gate", "drift")
    }
