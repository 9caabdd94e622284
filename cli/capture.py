"""`fieldtape capture`."""

import os
import signal
import sys
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

import click

from ..capture.command import Command, capture_command
from ..cassettes import names, writing
from ..cassettes.protocols import KINDS
from ..cassettes.quantities import count, parse_duration
from ..cassettes.settings import Settings, load_settings, split_words
from . import options
from .terminal import say


@click.group("capture")
def command() -> None:
    """Call the real thing once, and store what it did."""


def _seconds(text: str) -> float:
    seconds = parse_duration(text if text[-1:].isalpha() else f"{'0' * text.startswith('.')}{text}s")
    if not seconds:
        raise ValueError("it must be more than 0")
    return seconds


def _prefix(text: str) -> None:
    if not split_words(text):
        raise ValueError("it is empty; write a prefix such as 'ssh host' or 'docker exec -i name'")


@command.command()
@click.argument("name")
@click.argument("argv", nargs=-1, required=True, metavar="-- COMMAND...")
@click.option(
    "--via",
    metavar="PREFIX",
    callback=options.checked(_prefix, keep_text=True),
    help="Run it in a target: a prefix such as 'ssh host', or a name from the targets setting.",
)
@click.option(
    "--stdin", type=click.File("rb"), metavar="FILE|-", help="Its input. Without this, stdin is closed."
)
@click.option(
    "--timeout",
    metavar="S",
    callback=options.checked(_seconds),
    help="Stop it after this many seconds, and store nothing.",
)
@click.option(
    "--version-args",
    metavar="ARGS",
    callback=options.checked(split_words, keep_text=True),
    help="How to ask the program for its version, as in --version-args=--version.",
)
@click.option("--add", is_flag=True, help="Append to the cassette, and keep what it holds.")
@click.option(
    "--secret", "secrets", multiple=True, metavar="VAR", help="Also redact this variable's value. Repeatable."
)
@click.option(
    "--max-age",
    metavar="AGE",
    callback=options.checked(parse_duration, keep_text=True),
    help="When this cassette goes stale, as in 30d.",
)
@click.option("--note", metavar="TEXT", help="A note to keep in the cassette.")
@options.folder
def run(
    name: str,
    argv: tuple[str, ...],
    via: str | None,
    stdin: BinaryIO | None,
    timeout: float | None,
    version_args: str | None,
    add: bool,
    secrets: tuple[str, ...],
    max_age: str | None,
    note: str | None,
    folder: str | None,
) -> None:
    """Run COMMAND once, show its output, and store it as the cassette NAME.

    \b
    Example:
      fieldtape capture run triage --via 'docker exec -i jarvis' -- hermes chat -Q 'server is down'

    Exits 0 once saved, whatever COMMAND's own status, and 1 if the capture is left pending.
    """
    settings = load_settings(folder)
    given = stdin.read(settings.max_stream + 1) if stdin else None
    for stop in (signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM)):
        signal.signal(stop, signal.default_int_handler)  # so that the command is stopped too
    echo = _Echo()
    try:
        saved = capture_command(
            _destination(name, settings),
            Command(argv, given, via, timeout, version_args, secrets),
            settings,
            head={"max_age": max_age, "note": note},
            add=add,
            show=echo.show,
        )
    finally:
        echo.end_line()
    report(saved, settings)


def _destination(name: str, settings: Settings) -> Path:
    path = Path(os.path.abspath(name))
    completed_by_the_shell = name.endswith(".yaml") and path.is_relative_to(settings.dir)
    return names.file_of(names.name_of(path, settings) if completed_by_the_shell else name, settings)


def report(saved: writing.Saved, settings: Settings) -> None:
    """Say what was stored and what will surprise a parser, and exit 1 if it is pending."""
    for interaction in saved.interactions:
        kind = KINDS[interaction.kind]
        size = sum(
            len(data)
            for _, channel, data in interaction.events
            if channel in kind.streams and channel != kind.input
        )
        facts = [kind.result(interaction), count(size, "byte"), interaction.source.label]
        if secrets := sum(each.startswith("secret:") for each in interaction.redacted):
            facts.append(f"{count(secrets, 'secret')} redacted")
        say(f"{settings.relative(saved.path)}: {', '.join(facts)}", label="saved")
        for surprise in kind.surprises(interaction):
            say(surprise, label="note")
    if saved.pending:
        say(writing.pending_notice(saved, settings), label="pending")
        sys.exit(1)


class _Echo:
    """Shows the command's output as it comes. A reader that leaves does not cut the capture short."""

    def __init__(self) -> None:
        self._mid_line = False

    def show(self, channel: str, data: bytes) -> None:
        stream = sys.stdout if channel == "stdout" else sys.stderr
        try:
            stream.buffer.write(data)
            stream.buffer.flush()
        except OSError:
            with suppress(OSError):
                os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        if channel == "stderr" or stream.isatty():
            self._mid_line = not data.endswith(b"\n")

    def end_line(self) -> None:
        if self._mid_line:
            say("")
