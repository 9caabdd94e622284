"""Input as a stream: how far the caller's has come, and what that releases."""

from collections.abc import Callable
from dataclasses import dataclass, field

from ...cassettes.kinds import Kind
from ...cassettes.model import Event, Request
from ..faults.fault import Fault
from ..matching.index import Candidate, Index
from ..matching.templates import Bindings

_STRIDE = 4096


@dataclass
class Dialog:
    """What all the followers of one call share."""

    kind: Kind
    request: Request
    index: Index
    #: Is told of each call of an MCP tool, and gives the fault to inject there, if any.
    fault_at_tool: Callable[[str], Fault | None]
    #: Those faults, by where their calls end in the input. Each follower reads the same calls.
    tool_faults: dict[int, Fault | None] = field(default_factory=dict[int, Fault | None])


class Cursor:
    """A cursor on a candidate's events, and one on its input."""

    #: A recorded end of input must come. Otherwise silence will do.
    awaits_end = True

    def __init__(self, candidate: Candidate, dialog: Dialog) -> None:
        kind = dialog.kind
        self.candidate = candidate
        self._dialog = dialog
        self.interaction = candidate.recording.interaction
        #: The caller's input has left the recording's. It may still match as a whole, once it has ended.
        self.lost = False
        self._cursor = 0
        self._kind = kind
        self._request = dialog.request
        self._index = dialog.index
        self._events = self.interaction.events
        self._expected = self.interaction.stream(kind.input)
        self._fillings: Bindings = dict(candidate.bindings)
        self._chosen = False
        self._read = 0  # of the caller's input
        self._reached = 0  # of the recorded input
        self._passed = 0  # of the recorded input, by the cursor

    @property
    def events(self) -> tuple[Event, ...]:
        """The recording's events, as this run should see them."""
        return self._events

    @property
    def has_all_input(self) -> bool:
        """Whether the caller has sent all that was recorded."""
        return self._reached >= len(self._expected)

    @property
    def leftover(self) -> str | None:
        """What was recorded and never asked for, where that is no miss."""
        return None

    def advance(self) -> None:
        """Step over the event that `next_event` gave."""
        self._cursor += 1

    def choose(self) -> None:
        """This recording serves the call, so its output takes on this run's paths and secrets."""
        self._chosen = True
        if self.interaction.redacted:
            wildcards = self._index.wildcards
            folder, here = (getattr(each, "cwd", None) for each in (self.interaction.request, self._request))
            if folder and here:
                template = wildcards.template(folder.encode(errors="replace"), self.interaction)
                wildcards.fill((template and template.match(here.encode(errors="replace"))) or {})
            wildcards.fill(self._fillings)
            if not wildcards.are_filled:
                return
            outputs = [channel for channel in self._kind.streams if channel != self._kind.input]
            self._events = (
                *self._events[: self._cursor],
                *wildcards.filled_in(self._events[self._cursor :], outputs),
            )

    def take_all_input(self, sent: bytes) -> None:
        """The whole input is known to match."""
        self.lost, self._reached = False, len(self._expected)

    def hear(self, sent: bytearray, *, ended: bool) -> None:
        """Follow the caller's input: byte by byte while it is the same, else line by line."""
        self.lost = False  # a line that seemed wrong may only have been incomplete
        while not self.lost and self._read < len(sent):
            if self.has_all_input and self.interaction.outcome.input_left:
                break
            fresh = sent[self._read : self._read + min(_STRIDE, len(self._expected) - self._reached or 1)]
            if self._expected.startswith(fresh, self._reached):
                self._read += len(fresh)
                self._reached += len(fresh)
            else:
                self.lost = not self._match_line(sent)
        if ended and (self.lost or not self.has_all_input):
            key = self._kind.input_key(self._request, bytes(sent), self._index.ignore)
            bindings = self.candidate.group.fit(key)
            self.lost = bindings is None
            if bindings is not None:
                self.take_all_input(b"")
                self._fill(bindings)

    def next_event(self, *, ended: bool) -> Event | None:
        """The first event that the input so far does not settle, or None at the end."""
        while self._cursor < len(self._events):
            event = self._events[self._cursor]
            has_come = self._reached >= self._passed + len(event.data) if event.data else ended
            if event.channel != self._kind.input or not has_come:
                return event
            self._passed += len(event.data)
            self._cursor += 1
        return None

    def _match_line(self, sent: bytearray) -> bool:
        start, expected_start = (
            sent.rfind(b"\n", 0, self._read) + 1,
            self._expected.rfind(b"\n", 0, self._reached) + 1,
        )
        end = sent.find(b"\n", start) + 1 or len(sent)
        expected_end = self._expected.find(b"\n", expected_start) + 1 or len(self._expected)
        ignore = self._index.ignore
        line = self._kind.input_key(self._request, bytes(sent[start:end]), ignore)
        expected = self._kind.input_key(self._request, self._expected[expected_start:expected_end], ignore)
        if sent.endswith(b"\n", start, end) != self._expected.endswith(b"\n", expected_start, expected_end):
            return False
        if line != expected:
            template = self._index.wildcards.template(expected, self.interaction)
            if (bindings := template and template.match(line)) is None:
                return False
            self._fill(bindings)
        self._read, self._reached = end, expected_end
        return True

    def _fill(self, bindings: Bindings) -> None:
        self._fillings |= bindings
        if self._chosen and bindings:
            self.choose()
