"""`result.json`."""

from functools import cache
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from gate.model import wire
from gate.model.decision import Decision
from gate.model.errors import Mistake
from gate.store.files import write_whole

RESULT = "result.json"


@cache
def _adapter() -> TypeAdapter[Decision]:
    return TypeAdapter(Decision)


def write_result(decision: Decision, out: Path) -> None:
    write_whole(out / RESULT, wire.dump(decision))


def parse_result(data: bytes, name: str) -> Decision:
    try:
        return _adapter().validate_json(data.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise Mistake.of("not UTF-8", "use the file as the gate wrote it", name) from None
    except ValidationError as error:
        first = error.errors()[0]
        if first["loc"] == ("version",):
            raise Mistake.of("a newer release wrote this", "upgrade the gate", name) from None
        cause = f"not a result: {'.'.join(map(str, first['loc']))} {first['msg']}"
        raise Mistake.of(cause, f"give the {RESULT} of a run", name) from None


def read_result(path: Path) -> Decision:
    """Takes the file, or the folder that holds it."""
    file = path / RESULT if path.is_dir() else path
    if not file.is_file():
        raise Mistake.of("no such result", f"give the {RESULT} of a run", file)
    return parse_result(file.read_bytes(), str(file))
