"""Any text, made unable to be anything but text in GitHub's Markdown.

A backslash stops markup but not mentions, references or autolinks, which GitHub finds afterwards
everywhere except in code. So whatever is not plainly a word or a number goes into a code span.
"""

import re
from itertools import groupby

from gate.report.wording import one_line

_LETTER = r"[^\s!-/:-@\[-`{-~]"
_HARMLESS = re.compile(
    # Hexadecimal may name a commit, and GH-1 an issue.
    r"(?!.*(?:[0-9A-Fa-f]{7}|[A-Za-z]-\d))"
    rf"(?:\$|[('\"]*[+-]?)(?:\d+(?:[,.]\d+)+|{_LETTER}+(?:['^_-]{_LETTER}+)*)[%)'\",.;:?]*"
)
_LIST_MARKER = re.compile(r"\d+[.)]")


def prose(text: str, length: int) -> str:
    words = one_line(text, length).split()
    marked = [(bool(_HARMLESS.fullmatch(word)), word) for word in words]
    if words and _LIST_MARKER.fullmatch(words[0]):
        marked[0] = (False, words[0])
    runs = (
        (harmless, " ".join(word for _, word in run))
        for harmless, run in groupby(marked, key=lambda each: each[0])
    )
    return " ".join(run if harmless else _span(run) for harmless, run in runs)


def code_span(text: str, length: int) -> str:
    return _span(one_line(text, length)) if text.strip() else "(blank)"


def code_block(line: str) -> str:
    fence = _backticks(line, at_least=3)
    return f"{fence}sh\n{line}\n{fence}"


def table_row(cells: list[str]) -> str:
    """A pipe ends a cell even inside a code span."""
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


def _span(line: str) -> str:
    # A comment is found again by its marker in the raw text, where a code span hides nothing.
    line = line.replace("<!--", "<! --")
    ticks = _backticks(line, at_least=1)
    return f"{ticks} {line} {ticks}" if "`" in line else f"`{line}`"


def _backticks(text: str, at_least: int) -> str:
    longest = max(map(len, re.findall("`+", text))) if "`" in text else 0
    return "`" * max(at_least, longest + 1)
