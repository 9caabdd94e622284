"""Render terminal output as a person would have read it."""

import re
from itertools import groupby

ESCAPE = (
    r"\x1b(?:\[(?P<numbers>[0-?]*)[ -/]*(?P<verb>[@-~])|[\]P_^X][^\x07\x1b]*(?:\x07|\x1b\\)?|[ -/]*[0-~]|)"
)
TAIL = 2000

_TOKEN = re.compile(rf"{ESCAPE}|(?P<text>[^\x00-\x08\x0a-\x1f\x7f-\x9f]+)|(?s:.)")
# A cursor move costs memory, so it may not go further than any real screen reaches.
_MAX_COLUMN, _MAX_ROW = 500, 100
_MAX_REDRAWN_LENGTH = 10_000
_ALTERNATE_SCREEN = ("?1049", "?1047", "?47")


def cleaned(output: bytes | str, *, fold: bool = True) -> str:
    """Return the output without escapes, with redraws applied and repeated lines folded."""
    screen = _Screen()
    for token in _TOKEN.finditer(output if isinstance(output, str) else output.decode(errors="replace")):
        if token["text"]:
            screen.write(token["text"])
        elif token["verb"] and token["verb"] not in "su":
            screen.apply_escape(token["verb"], token["numbers"])
        else:
            screen.control(token[0])
    lines: list[str] = []
    for line, run in groupby(line.rstrip() for line in screen.lines):
        repeats = list(run)
        if fold and len(repeats) >= 3:
            repeats = [line, f"[repeated {len(repeats):,} times]"] if line else [line]
        lines += repeats
    return "\n".join(lines).strip("\n")


def tail(output: bytes | str) -> str:
    """Return the last 2,000 characters of the cleaned output, for a failure message."""
    return cleaned(output)[-TAIL:]


class _Screen:
    """A screen of unlimited height. Clearing it starts a new page below, so that no output is lost."""

    def __init__(self) -> None:
        self.lines = [""]
        self._top = self._row = self._column = 0
        self._saved: tuple[int, int] | None = None

    def write(self, text: str) -> None:
        self._break_long_line()
        line, column = self.lines[self._row], self._column
        self.lines[self._row] = line[:column].ljust(column) + text + line[column + len(text) :]
        self._column += len(text)

    def control(self, character: str) -> None:
        if character == "\n":
            self._move_to(self._row + 1, 0)
        elif character in "\r\b":
            self._move_to(self._row, 0 if character == "\r" else self._column - 1)
        elif character == "\x1bM":
            self._move_to(self._row - 1, self._column)
        elif character in ("\x1b7", "\x1b[s"):
            self._saved = self._row, self._column
        elif character in ("\x1b8", "\x1b[u") and self._saved:
            self._move_to(min(self._saved[0], len(self.lines) - 1), self._saved[1])

    def apply_escape(self, verb: str, numbers: str) -> None:
        if verb in "P@X" or (verb in "JK" and (self._column or numbers.startswith("1"))):
            self._break_long_line()
        arguments = [
            int(number[:5]) if number.isdecimal() else 0 for number in f"{numbers};".split(";", 2)[:2]
        ]
        rows, columns = min(arguments[0] or 1, _MAX_ROW), min(arguments[0] or 1, _MAX_COLUMN)
        row, column, line = self._row, self._column, self.lines[self._row]
        moves = {
            "A": (row - rows, column),
            "B": (row + rows, column),
            "C": (row, min(column + columns, max(len(line), column, _MAX_COLUMN))),
            "D": (row, column - columns),
            "E": (row + rows, 0),
            "F": (row - rows, 0),
            "G": (row, columns - 1),
            "d": (self._top + rows - 1, column),
            **dict.fromkeys("Hf", (self._top + rows - 1, min(arguments[1] or 1, _MAX_COLUMN) - 1)),
        }
        if verb in moves:
            self._move_to(*moves[verb])
        elif verb == "K":  # Erase to the end of the line, to its start, or all of it.
            erased = {0: line[:column], 1: " " * (column + 1) + line[column + 1 :]}
            self.lines[row] = erased.get(arguments[0], "")
        elif verb == "P":  # Delete characters.
            self.lines[row] = line[:column] + line[column + columns :]
        elif verb == "X":  # Blank characters.
            self.lines[row] = line[:column] + " " * columns + line[column + columns :]
        elif verb == "M" and len(self.lines) - row <= _MAX_ROW:  # Delete lines.
            del self.lines[row : row + rows]
            self._move_to(row, 0)
        elif verb == "@":  # Insert blanks.
            self.lines[row] = line[:column] + " " * columns + line[column:]
        elif (verb == "J" and (arguments[0] > 1 or row == self._top)) or numbers in _ALTERNATE_SCREEN:
            if arguments[0] or verb != "J" or (not column and len(self.lines) > row + 1):
                self._top = len(self.lines) if self.lines[-1] else len(self.lines) - 1
                self._move_to(self._top, 0)
            else:
                self.lines[row:] = [line[:column]]
        elif verb == "J" and not arguments[0]:
            self.lines[row:] = [line[:column]]

    def _break_long_line(self) -> None:
        if len(self.lines[self._row]) > _MAX_REDRAWN_LENGTH:  # Every edit copies the whole line.
            self._move_to(self._row + 1, 0)

    def _move_to(self, row: int, column: int) -> None:
        self._row, self._column = max(row, self._top), max(column, 0)
        self.lines += [""] * (self._row + 1 - len(self.lines))
