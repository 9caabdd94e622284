"""`fieldtape capture run`."""

from typing import Any, BinaryIO

import click

from ....capture.commands.common import CaptureSession
from ....capture.commands.run import Command, capture_command
from ....cassettes.settings.values import split_words
from ....cassettes.store.writing import Saved
from ... import options
from .output import Echo
from .shared import capture_options, destination


@click.command("run")
@destination
@options.program("COMMAND")
@click.option(
    "--stdin",
    type=click.File("rb"),
    metavar="FILE|-",
    help="Give it this input. Without this, stdin is closed.",
)
@click.option(
    "--version-args",
    metavar="ARGS",
    callback=options.checked(split_words, keep_text=True),
    help="How to ask the program for its version, as in --version-args=--version.",
)
@click.option("--cwd", metavar="DIR", help="Run it in this folder. With --via, that is the target's.")
@click.option(
    "--env",
    multiple=True,
    metavar="NAME=VALUE",
    help="Run it with this variable. Repeatable.",
)
@click.option("--pty", is_flag=True, help="Run it on a terminal, with you or --stdin at the keyboard.")
@options.watch("Also record what it does to this file or folder. Repeatable.")
@capture_options()
def command(capture: CaptureSession, stdin: BinaryIO | None, **given: Any) -> Saved:
    """Run COMMAND once, show its output, and store it as the cassette NAME.

    \b
    Example:
      fieldtape capture run triage --via 'docker exec -i jarvis' -- hermes chat -Q 'server is down'

    Exits 0 once saved, whatever COMMAND's own status, and 1 if the capture is left pending.
    """
    data = stdin.read(capture.settings.max_stream + 1) if stdin else None
    with Echo() as echo:
        return capture_command(capture, Command(stdin=data, **given), echo.show)
