"""Print results and messages. All text is escaped here, so that a cassette cannot control the terminal."""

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

_GREEN = ("fresh", "claimed", "confirmed", "saved", "same", "wording", "additive")
_YELLOW = ("manual", "stale", "pending", "behind", "orphan", "uncovered", "pending:", "note:", "warning:")
_RED = (
    "contradicted",
    "below",
    "breaks",
    "shape",
    "failed",
    "edited",
    "typed",
    "broken",
    "secret",
    "unsigned",
    "error:",
)
_COLOURS = dict.fromkeys(_GREEN, "green") | dict.fromkeys(_YELLOW, "yellow") | dict.fromkeys(_RED, "red")
_MAX_WIDTH = 72


def _write(word: str, rest: str, *, error: bool) -> None:
    stream = sys.stderr if error else sys.stdout
    word = printable(word)
    wants_colour = not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    if word in _COLOURS and wants_colour and stream.isatty():
        word = click.style(word, fg=_COLOURS[word])
    encoding = stream.encoding or "utf-8"
    line = (word + printable(rest, keep="\n\t")).encode(encoding, "backslashreplace").decode(encoding)
    try:
        click.echo(line, err=error, color=True)
    except BrokenPipeError:  # `fieldtape audit | head` must still exit with the audit's own status.
        discard_output(stream)


def discard_output(stream: TextIO) -> None:
    """Point a failed stream at the null device, so that flushing it at exit does not fail again."""
    with suppress(OSError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def out(text: str = "") -> None:
    """Print a result."""
    _write("", text, error=False)


def labelled(status: str, text: str) -> None:
    """Print one line of a result, after a status in its colour."""
    _write(status, printable(text), error=False)


def say(text: str, *, label: str = "") -> None:
    """Print a message, after a label such as "error" or "note"."""
    prefix = label if label in ("", "saved") else f"{label}:"
    _write(prefix, f" {text}" if label else text, error=True)


def table(rows: Sequence[Sequence[str]]) -> None:
    """Print rows in columns. A status in the first gets its colour."""
    for line in columns(rows):
        print_row(line)


def columns(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    """Lay rows out in columns."""
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [min(_MAX_WIDTH, max(map(len, column))) for column in zip(*cells, strict=True)]
    for row in cells:
        yield "   ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip()


def print_row(line: str) -> None:
    """Print one line. A status in its first column gets its colour."""
    word, gap, rest = printable(line).partition("   ")
    _write(word, gap + rest, error=False)


def progress(what: str, items: Sequence[T]) -> Iterator[T]:
    """Yield each item, and report progress on stderr if that takes a while."""
    redraws = sys.stderr.isatty()
    delay, interval, ending = (0.5, 0.1, "\r") if redraws else (3, 3, "\n")
    due = clock.ticks() + delay
    shown = False
    for done, item in enumerate(items):
        if clock.ticks() >= due:
            due = clock.ticks() + interval
            shown = True
            click.echo(f"Reading {what}: {done:,} of {len(items):,}{ending}", err=True, nl=False)
        yield item
    if shown and redraws:
        click.echo(" " * _MAX_WIDTH + "\r", err=True, nl=False)


def stop_on_signals() -> None:
    """Treat every stop signal as Ctrl-C, so that children, listeners and the terminal are cleaned up."""
    for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"):
        if number := getattr(signal, name, None):
            signal.signal(number, signal.default_int_handler)
