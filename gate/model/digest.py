"""SHA-256 of values and of files. Locks hold these, so the encoding must never change."""

import json
from hashlib import sha256
from typing import Any

from gate.model.values import Plain

_canonical = json.JSONEncoder(sort_keys=True, separators=(",", ":"), check_circular=False).encode


def _spelled(value: Any) -> Any:
    """Keeps `1` apart from `"1"`, and `1.1` from `1.10`."""
    kind = type(value)
    if kind is dict:
        return {key: item if type(item) is str else _spelled(item) for key, item in value.items()}
    if kind is list:
        return [_spelled(item) for item in value]
    return {"\0": value} if kind is Plain else value


def digest_of(value: Any) -> str:
    return sha256(_canonical(_spelled(value)).encode()).hexdigest()


def digest_of_file(content: bytes) -> str:
    """Git may check text out with either line ending."""
    return sha256(content if b"\0" in content else content.replace(b"\r\n", b"\n")).hexdigest()
