"""Detect a table in plain text, and its columns."""

import csv
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

_SEPARATORS = {"\t": "tabs", "|": "bars", ",": "commas", ";": "semicolons"}
_RULE = re.compile(r"[\s|+:=─━│┃┌-╋-]+|\(\d+ rows?\)")
_NUMBER = re.compile(r"[-+]?\d+(?:[.,]\d+)*(?:[KMGT]i?B?|%)?")
_MAX_ROWS = 200


class Table(NamedTuple):
    """A table's first row, and what separates its cells."""

    first: tuple[str, ...]
    separator: str
    #: Whether the first row is surely a header: in capitals, underlined, or names above other values.
    is_headed: bool
    #: Whether some column has a number in every row.
    has_numbers: bool


def of(lines: Sequence[str]) -> Table | None:
    """Parse lines as a table, or return None if they are not one."""
    is_ruled = any(_RULE.fullmatch(line) for line in lines[1:3])
    rows = [re.sub("[│┃]", "|", line) for line in lines[:_MAX_ROWS] if not _RULE.fullmatch(line)]
    if not rows:
        return None
    for separator, name in _SEPARATORS.items():
        with suppress(csv.Error):
            trimmed = [row.strip(" |") for row in rows] if separator == "|" else rows
            cells = list(csv.reader(trimmed, delimiter=separator))
            is_prose = separator in ",;" and f"{separator} " in rows[0]
            if len(rows) > 1 and len(cells[0]) > 1 and len({*map(len, cells)}) == 1 and not is_prose:
                return _table([[cell.strip() for cell in row] for row in cells], name, is_ruled)
    words = [row.split() for row in rows]
    table = _table(words, "spaces", is_ruled)
    looks_like_header = (rows[0].isupper() and len(rows) > 1) or "  " in rows[0].strip()
    if table.is_headed and len(table.first) > 1 and looks_like_header:
        return table
    has_caption = len(words[0]) < 3 < len(words[-1])  # such as the `total 12` of `ls -l`
    table = _table(words[1:] if has_caption else words, "spaces", False)
    is_table = len(words) > 2 and len(table.first) > 2 and table.has_numbers
    return table._replace(is_headed=False) if is_table else None


def _table(rows: list[list[str]], separator: str, is_ruled: bool) -> Table:
    first, body = rows[0], rows[1:]
    columns = range(min(map(len, body), default=0))
    numbers = frozenset(index for index in columns if all(_NUMBER.fullmatch(row[index]) for row in body))
    is_words = not any(_NUMBER.fullmatch(cell) or len(cell) > 40 for cell in first)
    is_unlike_body = all(re.fullmatch("[a-z_]+", cell) for cell in first) and any(
        not any(re.fullmatch("[a-z_]*", row[index]) for row in body) for index in columns
    )
    is_headed = (
        bool(numbers) or is_ruled or "".join(first).isupper() or (is_unlike_body and separator != "spaces")
    )
    return Table(tuple(first), separator, is_words and is_headed, bool(numbers))
