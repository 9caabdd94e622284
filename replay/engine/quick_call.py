"""Replay a plain command with a line of `sh`, which starts in a tenth of the time that a shim takes."""

import re

from ...capture.tape.active import ActiveTape
from ...capture.tape.call import Call
from ...capture.tape.context.provenance import Provenance
from ...capture.tape.draft import ProcessDraft
from ...capture.tape.script import ProcessScript
from ...cassettes._base import clock
from ...cassettes.kinds import PROCESS
from ...cassettes.model import Event, Interaction, ProcessOutcome, ProcessRequest
from .messages import Spawn

# With four characters for a byte, the line must still fit in one argument.
_MAX_BYTES, _MAX_EVENTS = 16_000, 200
_REDIRECTS = {"stdout": "", "stderr": " >&2"}
_NEEDS_ESCAPE = re.compile(rb"[^A-Za-z0-9 ]")


class QuickCalls:
    """Knows which of a tape's calls can be played so."""

    def __init__(self, tape: ActiveTape) -> None:
        calls = [call for cassette in tape.cassettes for call in PROCESS.among(cassette.interactions)]
        self._are_plain = tape.offline and not tape.options.get("pace") and all(map(_is_plain, calls))
        inputs = [event.data for call in calls for event in call.events if event.channel == "stdin"]
        self._read_input, self._got_input = bool(inputs), any(inputs)

    def fits(self, spawn: Spawn) -> bool:
        """Whether no recording can wait for the caller, for another call or for the clock."""
        has_plain_streams = len(spawn.stdio) == 3 and {*spawn.stdio} <= {"pipe", "ignore", "inherit"}
        is_input_known = spawn.input is not None or spawn.stdio[0] == "ignore"
        needs_no_input = not (self._got_input if spawn.stdio[0] == "pipe" else self._read_input)
        return self._are_plain and has_plain_streams and (is_input_known or needs_no_input)


def _is_plain(call: Interaction[ProcessRequest, ProcessOutcome]) -> bool:
    request, outcome = call.request, call.outcome
    events = [event for event in call.events if event.channel != "stdin"]
    has_exited = outcome.exit_code is not None and outcome.exit_code >= 0 and outcome.finished is None
    is_small = len(events) <= _MAX_EVENTS and sum(len(event.data) for event in events) <= _MAX_BYTES
    only_writes = all(event.channel in _REDIRECTS for event in events)
    return has_exited and is_small and only_writes and not request.terminal


class QuickCall(Call[str, ProcessRequest, ProcessOutcome]):
    """A command that `QuickCalls.fits`. Its result is the line that acts like it."""

    kind = PROCESS

    def __init__(self, spawn: Spawn, request: ProcessRequest) -> None:
        self.request, self.environment, self.site = request, spawn.environment, spawn.site
        self.input = spawn.input or b""
        self._is_input_open = spawn.input is None and spawn.stdio[0] == "pipe"

    def record(self, draft: ProcessDraft, provenance: Provenance) -> str:
        """Never happens: only a player gets this call."""
        raise NotImplementedError

    def play(self, script: ProcessScript) -> str:
        """Return the line. Every byte of the recording is escaped, since a cassette is untrusted."""
        steps: list[str] = []
        events = script.recordings[0].events if self._is_input_open else ()
        channels = [event.channel for event in events if event.data or event.channel == "stdin"]
        script.hurry()
        while (due := script.receive()) is not None:
            if not isinstance(due, Event):
                clock.sleep(min(due, 0.01))
            elif due.data and due.channel in _REDIRECTS:
                text = _NEEDS_ESCAPE.sub(lambda found: b"\\%03o" % found[0][0], due.data).decode()
                steps.append(f"printf '{text}'{_REDIRECTS[due.channel]}")
        if script.miss:
            raise script.miss
        if "stdin" in channels:  # What came after the caller had closed it waits for that.
            steps.insert(channels.index("stdin"), "read _")
        return "\n".join([*steps, f"exit {int((script.outcome or PROCESS.no_outcome).exit_code or 0)}"])
