"""Everything that the commands print passes through here, so that no cassette can drive the terminal."""

import os
import sys
from collections.abc import Sequence

import click

from ..cassettes.text import printable

_COLOURS = {
    **dict.fromkeys(("fresh", "saved"), "green"),
    **dict.fromkeys(("stale", "pending", "pending:", "note:", "warning:"), "yellow"),
    **dict.fromkeys(("edited", "typed", "broken", "error:"), "red"),
}


def _write(word: str, rest: str, *, error: bool) -> None:
    stream = sys.stderr if error else sys.stdout
    word = printable(word)
    if (
        word in _COLOURS
        and stream.isatty()
        and not os.environ.get("NO_COLOR")
        and os.environ.get("TERM") != "dumb"
    ):
        word = click.style(word, fg=_COLOURS[word])
    encoding = stream.encoding or "utf-8"
    line = (word + printable(rest, keep="\n\t")).encode(encoding, "backslashreplace").decode(encoding)
    click.echo(line, err=error, color=True)


def out(text: str = "") -> None:
    """Print a result."""
    _write("", text, error=False)


def say(text: str, *, label: str = "") -> None:
    """Print a message, after a label such as "error" or "note"."""
    _write(label if label in ("", "saved") else f"{label}:", f" {text}" if label else text, error=True)


def table(rows: Sequence[Sequence[str]]) -> None:
    """Print rows in columns. A status in the first gets its colour."""
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [min(60, max(map(len, column))) for column in zip(*cells, strict=True)]
    for row in cells:
        line = "   ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip()
        _write(row[0], line[len(row[0]) :], error=False)
