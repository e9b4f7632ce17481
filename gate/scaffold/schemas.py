"""Generates `schemas/` from the models: `python -m gate.scaffold.schemas schemas`."""

import json
import sys
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from gate.lock.file import LockFile
from gate.model.case import Case
from gate.model.config import Config
from gate.model.decision import Decision
from gate.model.trace import Trace
from gate.store.files import write_whole

_SHAPES: dict[str, Any] = {
    "config": Config,
    "case": Case,
    "cases": list[Case],
    "lock": LockFile,
    "trace": Trace,
    "result": Decision,
}


def schema_files() -> dict[str, str]:
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return {
        f"{name}.schema.json": json.dumps(dialect | TypeAdapter(shape).json_schema(), indent=1)
        + "\n"
        for name, shape in _SHAPES.items()
    }


if __name__ == "__main__":
    for file, text in schema_files().items():
        write_whole(Path(sys.argv[1]) / file, text)
