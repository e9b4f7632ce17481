import json

import pytest

from gate.importers.promptfoo.suite import import_promptfoo
from gate.importers.runs import read_runs
from gate.model.values import typed
from gate.suite.yaml_reader import parse_yaml


@pytest.fixture
def read(tmp_path):
    """Reads records, written one a line, or a file's bytes. Gives the runs and the problems."""

    def read(*records, name="runs.jsonl"):
        lines = (each if isinstance(each, bytes) else json.dumps(each).encode() for each in records)
        (tmp_path / name).write_bytes(b"\n".join(lines))
        problems = []
        return list(read_runs([tmp_path / name], problems.append)), problems

    return read


@pytest.fixture
def one(read):
    def one(*records):
        [run], problems = read(*records)
        assert problems == []
        return run

    return one


@pytest.fixture
def move(project):
    """Imports a promptfoo config. Gives the cases as they were written, and the leftovers."""

    def move(config):
        source = project.write("promptfooconfig.yaml", config)
        moved = import_promptfoo(source, project.root / "evals/gate.yaml")
        cases = project.read("evals/cases/promptfoo.yaml") if moved.cases.written else "[]"
        return typed(parse_yaml(cases, "cases").value), moved.leftovers

    return move
