"""`result.json`."""

from pathlib import Path
from typing import TypeVar

from pydantic import TypeAdapter, ValidationError

from gate.model import wire
from gate.model.decision import Decision
from gate.model.errors import Mistake
from gate.store.files import write_whole

RESULT = "result.json"


T = TypeVar("T")


def write_result(decision: Decision, out: Path) -> None:
    write_whole(out / RESULT, wire.dump(decision))
    if out.name == ".gate":
        write_whole(out / ".gitignore", "*\n")


def parse_stored(kind: type[T], data: bytes, name: str, noun: str, fix: str) -> T:
    """Reads any of the JSON files that the gate writes and users keep."""
    try:
        return TypeAdapter(kind).validate_json(data.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise Mistake.of("not UTF-8", fix, name) from None
    except ValidationError as error:
        if any(e["loc"] == ("version",) and e["type"] != "missing" for e in error.errors()):
            raise Mistake.of("a newer release wrote this", "upgrade the gate", name) from None
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        raise Mistake.of(f"not a {noun}: {place} {first['msg']}", fix, name) from None


def parse_result(data: bytes, name: str) -> Decision:
    return parse_stored(Decision, data, name, "result", f"give the {RESULT} of a run")


def read_result(path: Path) -> Decision:
    """Takes the file, or the folder that holds it."""
    file = path / RESULT if path.is_dir() else path
    if not file.is_file():
        raise Mistake.of("no such result", f"give the {RESULT} of a run", file)
    return parse_result(file.read_bytes(), str(file))
