"""A table in plain text, and its columns."""

import csv
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

_SEPARATORS = {"\t": "tabs", "|": "bars", ",": "commas", ";": "semicolons"}
_RULE = re.compile(r"[\s|+:=─━│┃┌-╋-]+|\(\d+ rows?\)")
_NUMBER = re.compile(r"[-+]?\d+(?:[.,]\d+)*(?:[KMGT]i?B?|%)?")
_ROWS_LOOKED_AT = 200


class Table(NamedTuple):
    """Its first row, and what parts the cells."""

    first: tuple[str, ...]
    separator: str
    #: The first row is surely a header: it is in capitals, ruled off, or names above what are no names.
    is_headed: bool
    #: Where every row has a number.
    numbers: frozenset[int]

    @property
    def columns(self) -> str:
        """Its columns, for a message."""
        if self.is_headed:
            return f"{', '.join(self.first)} (by {self.separator})"
        places = ", ".join(str(each + 1) for each in sorted(self.numbers))
        return f"{len(self.first)} columns (by {self.separator})" + f", with numbers in {places}" * bool(
            places
        )

    def fits(self, other: "Table") -> bool:
        """Whether one parser reads both."""
        if self.separator != other.separator:
            return False
        if self.is_headed or other.is_headed:
            return self.first == other.first
        same_width = self.separator == "spaces" or len(self.first) == len(other.first)
        return same_width and (self.numbers <= other.numbers or other.numbers <= self.numbers)


def of(lines: Sequence[str]) -> Table | None:
    """The table that some lines are, if they are one."""
    is_ruled = any(_RULE.fullmatch(line) for line in lines[1:3])
    rows = [re.sub("[│┃]", "|", line) for line in lines[:_ROWS_LOOKED_AT] if not _RULE.fullmatch(line)]
    if not rows:
        return None
    for separator, name in _SEPARATORS.items():
        with suppress(csv.Error):
            cells = list(
                csv.reader(
                    (row.strip(" |") if separator == "|" else row for row in rows), delimiter=separator
                )
            )
            is_prose = separator in ",;" and f"{separator} " in rows[0]
            if len(rows) > 1 and len(cells[0]) > 1 and len({*map(len, cells)}) == 1 and not is_prose:
                return _table([[cell.strip() for cell in row] for row in cells], name, is_ruled)
    words = [row.split() for row in rows]
    table = _table(words, "spaces", is_ruled)
    if (
        table.is_headed
        and len(table.first) > 1
        and ((rows[0].isupper() and len(rows) > 1) or "  " in rows[0].strip())
    ):
        return table
    table = _table(words[len(words[0]) < 3 < len(words[-1]) :], "spaces", False)  # as after `total 12`
    return (
        table._replace(is_headed=False) if len(words) > 2 and len(table.first) > 2 and table.numbers else None
    )


def _table(rows: list[list[str]], separator: str, is_ruled: bool) -> Table:
    first, body = rows[0], rows[1:]
    places = range(min(map(len, body), default=0))
    numbers = frozenset(at for at in places if all(_NUMBER.fullmatch(row[at]) for row in body))
    is_words = not any(_NUMBER.fullmatch(cell) or len(cell) > 40 for cell in first)
    is_unlike = all(re.fullmatch("[a-z_]+", cell) for cell in first) and any(
        not any(re.fullmatch("[a-z_]*", row[at]) for row in body) for at in places
    )
    is_headed = bool(numbers) or is_ruled or "".join(first).isupper() or (is_unlike and separator != "spaces")
    return Table(tuple(first), separator, is_words and is_headed, numbers)
