"""Any text, made unable to be anything but text in GitHub's Markdown.

A backslash stops markup but not mentions, references or autolinks, which GitHub finds afterwards
everywhere except in code. So whatever is not plainly a word or a number goes into a code span.
"""

import re
from itertools import groupby

from gate.report.wording import one_line

_LETTER = r"[^\s!-/:-@\[-`{-~]"
_HARMLESS = re.compile(
    # Hexadecimal may name a commit and GH-1 an issue; `_` is inert only between letters.
    r"(?!.*(?:[0-9A-Fa-f]{7}|[A-Za-z]-\d|www|\W_|_\W))"
    rf"(?:\$|[('\"]*[+-]?)(?:\d+(?:[,.]\d+)+|{_LETTER}+(?:['^_-]{_LETTER}+)*)[%)'\",.;:?]*"
)
# The gate's own sentences put a command between backticks.
_WORD = re.compile(r"`([^`\s][^`]*)`([,;.]?)(?!\S)|(\S+)")
_LIST_MARKER = re.compile(r"\d+[.)]")


def prose(text: str, length: int) -> str:
    marked = [
        (False, quoted + mark) if quoted else (bool(_HARMLESS.fullmatch(word)), word)
        for quoted, mark, word in _WORD.findall(one_line(text, length))
    ]
    if marked and _LIST_MARKER.fullmatch(marked[0][1]):
        marked[0] = (False, marked[0][1])
    runs = (
        (harmless, " ".join(word for _, word in run))
        for harmless, run in groupby(marked, key=lambda each: each[0])
    )
    return " ".join(run if harmless else _span_in_sentence(run) for harmless, run in runs)


def code_span(text: str, length: int) -> str:
    return _span(one_line(text, length)) if text.strip() else "(blank)"


def command_block(command: str) -> str:
    """One line that starts with the gate's name cannot close the fence."""
    return f"```sh\n{command}\n```"


def table_row(cells: list[str]) -> str:
    """A pipe ends a cell even inside a code span."""
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


def _span_in_sentence(words: str) -> str:
    ends_clause = len(words) > 1 and words[-1] in ",;."
    return _span(words[:-1]) + words[-1] if ends_clause else _span(words)


def _span(line: str) -> str:
    # A comment is found again by its marker in the raw text, where a code span hides nothing.
    line = line.replace("<!--", "<! --")
    if "`" not in line and not line.startswith(" "):
        return f"`{line}`"
    # GitHub's parser knows no delimiter of over 80 backticks, so long runs are broken up.
    line = line.replace("````", "``` `")
    ticks = "`" * (max(map(len, re.findall("`*", line))) + 1)
    return f"{ticks} {line} {ticks}"
