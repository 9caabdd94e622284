"""Everything that the commands print passes through here, so that no cassette can drive the terminal."""

import os
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import TextIO, TypeVar

import click

from ...cassettes._base import clock
from ...cassettes._base.text import printable

T = TypeVar("T")

_COLOURS = {
    **dict.fromkeys(("fresh", "claimed", "saved", "same", "wording"), "green"),
    **dict.fromkeys(
        ("manual", "stale", "pending", "behind", "orphan", "uncovered", "pending:", "note:", "warning:"),
        "yellow",
    ),
    **dict.fromkeys(
        ("below", "shape", "failed", "edited", "typed", "broken", "secret", "unsigned", "error:"), "red"
    ),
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
    try:
        click.echo(line, err=error, color=True)
    except BrokenPipeError:  # as in `fieldtape audit | head`: the exit status must still be the command's own
        give_up(stream)


def give_up(stream: TextIO) -> None:
    """Point a stream that has failed at the null device, or its buffer would fail again at the exit."""
    with suppress(OSError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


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


def progress(what: str, items: Sequence[T]) -> Iterator[T]:
    """Give each item, and once that has taken a while, say on stderr how far it has come."""
    redraws = sys.stderr.isatty()
    due, shown = clock.ticks() + (0.5 if redraws else 3), False
    for done, item in enumerate(items):
        if clock.ticks() >= due:
            due, shown = clock.ticks() + (0.1 if redraws else 3), True
            click.echo(
                f"Reading {what}: {done:,} of {len(items):,}" + ("\r" if redraws else "\n"),
                err=True,
                nl=False,
            )
        yield item
    if shown and redraws:
        click.echo(" " * 60 + "\r", err=True, nl=False)


def stop_on_signals() -> None:
    """Take every signal to stop for Ctrl-C, so that children, listeners and the terminal are tidied up."""
    for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"):
        if number := getattr(signal, name, None):
            signal.signal(number, signal.default_int_handler)
