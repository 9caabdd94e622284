"""Match input as a byte stream, and release the output that was recorded after it."""

from collections.abc import Callable
from dataclasses import dataclass, field

from ...cassettes.kinds import Kind
from ...cassettes.model import Event, Outcome, Request
from ..faults.fault import Fault
from ..matching.index import Candidate, Index
from ..matching.templates import Bindings

_CHUNK_SIZE = 4096


@dataclass
class Dialog:
    """The state that all the cursors of one call share."""

    kind: Kind
    request: Request
    index: Index
    #: Called for each call of an MCP tool. Returns the fault to inject there, if any.
    fault_at_tool: Callable[[str], Fault | None]
    #: Those faults, by the input offset at which their calls end, since all cursors read the same calls.
    tool_faults: dict[int, Fault | None] = field(default_factory=dict[int, Fault | None])


class Cursor:
    """Tracks a position in one recording's events, and in its input."""

    #: Whether a recorded end of input must arrive. If not, a pause in the input counts as the end.
    awaits_end = True
    #: Why the chosen recording cannot serve the call after all, if it cannot.
    refusal: str | None = None

    def __init__(self, candidate: Candidate, dialog: Dialog) -> None:
        kind = dialog.kind
        self.candidate = candidate
        self._dialog = dialog
        self.interaction = candidate.recording.interaction
        #: The recording's outcome, as this run should see it.
        self.outcome: Outcome = self.interaction.outcome
        #: The caller's input differs from the recording's. It may still match as a whole, once it has ended.
        self.diverged = False
        #: How unlikely it is that the secrets in the caller's input are this recording's.
        self.cost = 0
        self._position = 0
        self._kind = kind
        self._request = dialog.request
        self._index = dialog.index
        self._events = self.interaction.events
        self._expected = self.interaction.stream(kind.input)
        self._bindings: Bindings = dict(candidate.bindings)
        self._chosen = False
        self._read = 0  # Bytes of the caller's input that have matched.
        self._matched = 0  # Bytes of recorded input that they matched.
        self._consumed = 0  # Bytes of recorded input in the events before the position.

    @property
    def events(self) -> tuple[Event, ...]:
        """The recording's events, as this run should see them."""
        return self._events

    @property
    def has_all_input(self) -> bool:
        """Whether the caller has sent all that was recorded."""
        return self._matched >= len(self._expected)

    @property
    def has_wildcards(self) -> bool:
        """Whether the recording has secrets, paths or made values, which may be others in this run."""
        return bool(self.interaction.redacted or self.interaction.request.made)

    @property
    def has_input(self) -> bool:
        """Whether any input was recorded."""
        return bool(self._expected)

    @property
    def input_wanted(self) -> int | None:
        """How many bytes can be read without passing the place where the real program stopped, if it did."""
        if not self.interaction.outcome.input_left:
            return None
        left = len(self._expected) - self._matched
        return min(left, 1) if self.has_wildcards else left  # A wildcard's length says nothing.

    @property
    def unsent_requests(self) -> str | None:
        """The recorded requests that were never sent, for a protocol in which that is no miss."""
        return None

    def advance(self) -> None:
        """Step over the event that `next_event` gave."""
        self._position += 1

    def choose(self) -> None:
        """Commit to this recording, and apply this run's paths and secrets to its output."""
        self._chosen = True
        wildcards = self._index.wildcards
        if self.has_wildcards or wildcards.made.has_changes:
            if self.interaction.request.made:
                wildcards.bind_headers(self.interaction, self._request)
            folder = getattr(self.interaction.request, "cwd", None)
            here = getattr(self._request, "cwd", None)
            if folder and here:
                template = wildcards.template(folder.encode(errors="replace"), self.interaction)
                if template:
                    in_folder = template.match(here.encode(errors="replace")) or {}
                    wildcards.bind(in_folder, self.interaction, as_twins=False)
            if self._bindings:
                wildcards.bind(self._bindings, self.interaction)
            self.outcome = wildcards.substitute_outcome(self.interaction)
            # Start again from the recording, since a secret that has a stand-in by now may have been sent.
            recorded = self.interaction.events
            rest = (recorded if len(recorded) == len(self._events) else self._events)[self._position :]
            if (changed := wildcards.substitute_events(rest, self.interaction)) is not rest:
                self._events = (*self._events[: self._position], *changed)

    def take_all_input(self, sent: bytes) -> None:
        """Accept a whole input that is already known to match."""
        self.diverged, self._matched = False, len(self._expected)

    def feed(self, sent: bytearray, *, ended: bool) -> None:
        """Match the caller's input so far: byte by byte while it is the same, else line by line."""
        self.diverged = False  # a line that seemed wrong may only have been incomplete
        while not self.diverged and self._read < len(sent):
            if self.has_all_input and self.interaction.outcome.input_left:
                break
            chunk = sent[self._read : self._read + min(_CHUNK_SIZE, len(self._expected) - self._matched or 1)]
            if self._expected.startswith(chunk, self._matched):
                self._read += len(chunk)
                self._matched += len(chunk)
            else:
                self.diverged = not self._match_line(sent)
        if ended and (self.diverged or not self.has_all_input):
            key = self._kind.input_key(self._request, bytes(sent), self._index.ignore)
            bindings = self.candidate.group.match(key)
            self.diverged = bindings is None
            if bindings is not None:
                self.take_all_input(b"")
                self._bind(bindings)

    def next_event(self, *, ended: bool) -> Event | None:
        """Return the next event other than input that has already arrived, or None at the end."""
        while self._position < len(self._events):
            event = self._events[self._position]
            has_come = self._matched >= self._consumed + len(event.data) if event.data else ended
            if event.channel != self._kind.input or not has_come:
                return event
            self._consumed += len(event.data)
            self._position += 1
        return None

    def _match_line(self, sent: bytearray) -> bool:
        start = sent.rfind(b"\n", 0, self._read) + 1
        expected_start = self._expected.rfind(b"\n", 0, self._matched) + 1
        end = sent.find(b"\n", start) + 1 or len(sent)
        expected_end = self._expected.find(b"\n", expected_start) + 1 or len(self._expected)
        ignore = self._index.ignore
        line = self._kind.input_key(self._request, bytes(sent[start:end]), ignore)
        expected = self._kind.input_key(self._request, self._expected[expected_start:expected_end], ignore)
        if sent.endswith(b"\n", start, end) != self._expected.endswith(b"\n", expected_start, expected_end):
            return False
        if line != expected:
            template = self._index.wildcards.template(expected, self.interaction)
            bindings = template.match(line) if template else None
            if bindings is None:
                return False
            self._bind(bindings)
        self._read, self._matched = end, expected_end
        return True

    def _bind(self, bindings: Bindings) -> None:
        self._bindings |= bindings
        secrets = {old: new for old, new in bindings.items() if old.startswith(b"<secret:")}
        self.cost += self._index.wildcards.cost(secrets, self.interaction)
        if self._chosen and bindings:
            self.choose()
