"""Print the real thing's output during a capture, and then what was stored."""

import sys

from ....cassettes._base.quantities import count
from ....cassettes.kinds import KINDS
from ....cassettes.settings import Settings
from ....cassettes.store import writing
from ....cassettes.store.editing import pending_captures
from ...output.terminal import discard_output, say

_MAX_LISTED = 10


def report(saved: writing.Saved, settings: Settings) -> None:
    """Say what was stored and what will surprise a parser, and exit 1 if it is pending."""
    shown = settings.relative(saved.path)
    notes: list[str] = []
    for number, interaction in enumerate(saved.interactions):
        kind = KINDS[interaction.kind]
        size = sum(len(interaction.stream(channel)) for channel in kind.outputs)
        details = [kind.result(interaction), count(size, "byte"), interaction.source.label]
        if interaction.watched:
            rows = f" ({count(len(interaction.rows), 'row')})" if interaction.rows else ""
            details.append(f"{count(len(interaction.files), 'watched file')} changed{rows}")
        if secrets := sum(name.startswith("secret:") for name in interaction.redacted):
            details.append(f"{count(secrets, 'secret')} redacted")
        if number < _MAX_LISTED:
            say(f"{shown}: {', '.join(details)}", label="saved")
        for surprise in kind.surprises(interaction):
            if surprise not in notes and len(notes) < _MAX_LISTED:
                notes.append(surprise)
                say(surprise, label="note")
    if len(saved.interactions) > _MAX_LISTED:
        say(f"{shown}: {count(len(saved.interactions), 'call')} in all", label="saved")
    if saved.pending:
        say(pending_captures.pending_notice(saved, settings), label="pending")
        sys.exit(1)


class Echo:
    """Shows output as it comes. The capture goes on even if the reader closes the pipe."""

    def __init__(self) -> None:
        self._mid_line = False

    def __enter__(self) -> "Echo":
        return self

    def __exit__(self, *_: object) -> None:
        if self._mid_line:
            say("")

    def show(self, channel: str, data: bytes) -> None:
        """Write to stdout or stderr."""
        if not data:
            return
        stream = sys.stdout if channel == "stdout" else sys.stderr
        try:
            stream.buffer.write(data)
            stream.buffer.flush()
        except OSError:
            discard_output(stream)
        if channel == "stderr" or stream.isatty():
            self._mid_line = not data.endswith(b"\n")
