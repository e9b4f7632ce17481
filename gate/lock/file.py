"""`gate.lock`: YAML with one line an entry, laid out so that branches merge."""

from typing import Annotated, Literal
from zlib import crc32

from pydantic import BeforeValidator, Field, ValidationError

from gate.lock.entries import Entries, entries_of
from gate.model.errors import Mistake
from gate.model.values import Spec, typed
from gate.store.files import write_whole
from gate.suite.config import Layout
from gate.suite.suite import Suite
from gate.suite.text import read_text
from gate.suite.yaml_reader import parse_yaml

_HEADER = """\
# Written by `agent-eval-gate lock`: the SHA-256 of each case, file and section of the config.
# The numbered lines keep entries apart, so that branches which add cases merge cleanly.
version: 1
entries:
"""
_BUCKETS = 256


class LockFile(Spec):
    version: Annotated[Literal[1], BeforeValidator(typed)]
    entries: dict[str, Annotated[str, Field(pattern=r"^([0-9a-f]{64})?$")]]


def render(entries: Entries) -> str:
    buckets: list[list[str]] = [[f"  # {number:02x}\n"] for number in range(_BUCKETS)]
    for entry, digest in sorted(entries.items()):
        key = entry.encode("unicode_escape").replace(b'"', b'\\"')
        buckets[crc32(key) % _BUCKETS].append(f'  "{key.decode()}": "{digest}"\n')
    return _HEADER + "".join(line for bucket in buckets for line in bucket)


def parse_lock(text: str, name: str) -> Entries:
    fix = "restore it from git, or delete it and run `agent-eval-gate lock`"
    try:
        return LockFile.model_validate(parse_yaml(text, name, line_depth=0).value).entries
    except Mistake as mistake:
        problem = mistake.problems[0]
        raise Mistake(problem._replace(fix=fix)) from None
    except ValidationError as error:
        if error.errors()[0]["type"] == "literal_error":
            raise Mistake.of("a newer release wrote this", "upgrade the gate", name) from None
        raise Mistake.of("not a lock", fix, name) from None


def lock_text(layout: Layout) -> str | None:
    return read_text(layout.lock, layout.shown(layout.lock)) if layout.lock.exists() else None


def read_lock(layout: Layout) -> Entries | None:
    text = lock_text(layout)
    return None if text is None else parse_lock(text, layout.shown(layout.lock))


def current_entries(suite: Suite) -> Entries:
    return entries_of(suite, (read_lock(suite.layout) or {}) if suite.sealed_absent else {})


def write_lock(suite: Suite) -> Entries:
    entries = current_entries(suite)
    write_whole(suite.layout.lock, render(entries))
    return entries
