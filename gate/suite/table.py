"""CSV as people and spreadsheets save it."""

import csv
import io
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import islice

from gate.model import limits
from gate.model.errors import Mistake

SEPARATORS = ",;\t|"
TITLE_ROWS = 20

Row = tuple[int, list[str]]


@dataclass(slots=True)
class Table:
    """Every row has its line number and one cell for each column."""

    columns: list[str]
    header_line: int
    rows: list[Row]


def column_name(cell: str) -> str:
    return re.sub(r"[\s-]+", "_", cell.strip().lower())


def _rows(text: str, separator: str, name: str, is_padded: bool) -> Iterator[Row]:
    csv.field_size_limit(limits.FILE_BYTES)
    reader = csv.reader(
        io.StringIO(text, newline=None),
        delimiter=separator,
        strict=True,
        skipinitialspace=is_padded,
    )
    line = 1
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        fix = 'close the quote, and write a quote inside a cell as ""'
        raise Mistake.of(f"not valid CSV: {error}", fix, name, line) from None


def _find_header(text: str, name: str, known: Collection[str]) -> tuple[str, int]:
    """The separator and the line on which most cells are known column names."""
    best = 0, ",", 0
    for separator in SEPARATORS:
        for line, row in enumerate(islice(io.StringIO(text, newline=None), TITLE_ROWS), start=1):
            cells = next(csv.reader([row[:10_000]], delimiter=separator, skipinitialspace=True), [])
            score = len({column_name(cell) for cell in cells} & set(known))
            if score > best[0]:
                best = score, separator, line
    if not best[0]:
        fix = f"start with a row of column names, such as {', '.join(list(known)[:4])}"
        raise Mistake.of("no header row found, or none of its names is known", fix, name, 1)
    return best[1:]


def read_table(text: str, name: str, known: Collection[str]) -> Table:
    """`known` holds column names that mark the header, in lower case."""
    separator, header_line = _find_header(text, name, known)
    skipped = header_line - 1
    body = "\n" * skipped + "".join(islice(io.StringIO(text, newline=None), skipped, None))
    # Where the header has a space after its separators, a space there is no part of any cell.
    is_padded = f"{separator} " in body.lstrip("\n").partition("\n")[0]
    (_, header), *rows = _rows(body, separator, name, is_padded)
    named = [place for place, cell in enumerate(header) if cell.strip()]
    table = Table([column_name(header[place]) for place in named], header_line, [])
    for line, cells in rows:
        if cells == header:
            continue
        if any(cell.strip() for place, cell in enumerate(cells) if place not in named):
            fix = f"name the column, or put quotes around a cell that holds {separator!r}"
            raise Mistake.of("a value under no column name", fix, name, line)
        table.rows.append((line, [cells[at] if at < len(cells) else "" for at in named]))
    return table
