"""Reading a user's file as text."""

from pathlib import Path

from gate.model import limits
from gate.model.errors import Mistake


def decode(data: bytes, name: object) -> str:
    try:
        return data.decode("utf-8-sig").replace("\r\n", "\n")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        cause = f"not UTF-8: it holds the byte 0x{data[error.start]:02x}"
        raise Mistake.of(cause, "save the file as UTF-8", name, line) from None


def read_text(path: Path, name: object = None) -> str:
    """`name` is how messages call the file."""
    name = name or path
    try:
        if path.stat().st_size > limits.FILE_BYTES:
            cause = f"larger than {limits.FILE_BYTES // limits.MEBIBYTE} MiB"
            raise Mistake.of(cause, "split it into several files", name)
        return decode(path.read_bytes(), name)
    except OSError as error:
        raise Mistake.of(f"cannot be read: {error.strerror}", "check the path", name) from None
