"""`fieldtape capture calls`."""

from typing import Any

import click

from ....capture.commands.common import CaptureSession
from ....cassettes.store.writing import Saved
from ... import options
from ...output.terminal import say
from .shared import capture_options, destination


@click.command("calls")
@destination
@options.program("PROGRAM")
@options.intercept
@options.watch("Also record what each command does to this file or folder. Repeatable.")
@capture_options(refuses=["via"])
def command(capture: CaptureSession, **given: Any) -> Saved:
    """Run PROGRAM, in any language, and store the commands and requests that it makes as the cassette NAME.

    \b
    Example:
      fieldtape capture calls triage --command hermes --upstream OPENAI_BASE_URL -- node app.js
      fieldtape replay run triage -- node app.js

    Exits 0 once saved, whatever PROGRAM's own status, and 1 if the capture is left pending.
    """
    from ....capture.commands.calls import Calls, capture_calls

    saved, status = capture_calls(capture, Calls(**given))
    if status and not saved.pending:
        say(f"{given['argv'][0]} ended with exit {status}", label="note")
    return saved
