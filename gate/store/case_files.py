"""Writing cases as YAML that a person can review, and that every reader reads alike."""

import re
from pathlib import Path
from typing import Any

import yaml

from gate.model.values import Plain
from gate.store.files import write_whole

_TEXT = "tag:yaml.org,2002:str"
# PyYAML quotes what it would retype itself. These are retyped by other readers, ours included.
_RETYPED = re.compile(r"[yYnN]|[-+]?(0o[0-7]+|\.?\d[\d_]*(\.\d*)?([eE][-+]?\d+)?)")
_OTHER_BREAKS = re.compile("[\x85\u2028\u2029]")
_KEEPS_BREAKS = re.compile(r"\|\d?\+\n")


class _Writer(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)


def _text(writer: _Writer, text: str) -> yaml.Node:
    style = None
    if _OTHER_BREAKS.search(text):
        style = '"'
    elif "\n" in text:
        style = "|"
    elif _RETYPED.fullmatch(text):
        style = "'"
    return writer.represent_scalar(_TEXT, text, style)


def _as_typed(writer: _Writer, value: Plain) -> yaml.Node:
    """Unquoted again, so that it stays text in a text field and data in a data field."""
    tag = writer.resolve(yaml.ScalarNode, value, (True, False))
    return writer.represent_scalar(tag, str(value))


_Writer.add_representer(str, _text)
_Writer.add_representer(Plain, _as_typed)


def yaml_text(value: Any) -> str:
    return yaml.dump(value, Dumper=_Writer, sort_keys=False, allow_unicode=True, width=2**30)


def comment(text: str) -> str:
    """Whatever the text holds, no part of it leaves the comment."""
    lines = (
        "".join(each if each.isprintable() else " " for each in line).removeprefix("# ")
        for line in text.splitlines()
    )
    return "".join(f"# {line}".rstrip() + "\n" for line in lines)


def write_cases(path: Path, cases: list[dict[str, Any]], header: str = "") -> None:
    """`header` becomes a comment at the top of the file."""
    first, *rest = [yaml_text([case]).removesuffix("...\n") for case in cases] or ["[]\n"]
    parts = [comment(header), first]
    for text in rest:
        # After a block that keeps its trailing line breaks, a blank line would join the text.
        parts += ["" if _KEEPS_BREAKS.search(parts[-1]) else "\n", text]
    write_whole(path, "".join(parts))
