"""The seam between the kinds of call and the tapes.

A hook wraps what its caller asked for in a `Call`, and hands it to the current tape, unless that lets it
through. The tape decides, once for every kind, whether the call is recorded into a `Draft` or played from
a `Script`. Drafts and scripts do no I/O and never block, so threads and event loops drive them alike.
"""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Generic, Protocol, TypeVar

from ...cassettes._base import clock
from ...cassettes._base.quantities import size
from ...cassettes._base.text import to_bytes
from ...cassettes.errors import FieldtapeError, Miss
from ...cassettes.kinds import KINDS, Kind
from ...cassettes.model import UNDATED, Event, Facts, Interaction, Requested, Source
from ...cassettes.protocols.http.headers import Headers
from ...cassettes.redaction.machine_paths import Places
from .provenance import Provenance

T = TypeVar("T")

NEVER_GAVE_UP = (
    "It hangs by a fault, and its caller did not give up within `patience`. Give the call a time-out."
)


@dataclass
class Asked(Requested):
    """A call that the code under test made: an item of `tape.calls`."""

    kind: str
    request: Facts
    #: Where it was made, as "path:line".
    site: str | None
    #: Its input so far.
    sent: bytes | bytearray = field(default=b"", repr=False)
    #: How it ended, once it has.
    outcome: Facts = field(default_factory=dict[str, Any], repr=False)

    #: When it began, on `clock.ticks`.
    began: float = field(default_factory=clock.ticks, repr=False, compare=False)
    #: Gives what has passed so far, with its times counted from `began`. Its tape sets this.
    view: Callable[[], Interaction] | None = field(default=None, repr=False, compare=False)
    #: In place of a view: the recording that answered it whole. This keeps nothing else of the call alive.
    answer: Interaction | None = field(default=None, repr=False, compare=False)

    @property
    def interaction(self) -> Interaction:
        """The call as this run has seen it: what the code sent, and what it has got so far."""
        if self.view:
            return self.view()
        answer = self.answer or Interaction(self.kind, {}, (), self.outcome, UNDATED, Source(), self.site)
        return self.answered_by(answer)

    def answered_by(self, recording: Interaction) -> Interaction:
        """A recording with this call's request, and all of its input at the start."""
        channel = KINDS[self.kind].input
        output = (each for each in recording.events if each.channel != channel)
        return replace(recording, request=self.request, events=(Event(0, channel, bytes(self.sent)), *output))

    @property
    def stdin(self) -> bytes:
        """What a process was given."""
        return bytes(self.sent)

    @property
    def headers(self) -> Headers:
        """An HTTP request's headers."""
        return Headers.parse(self.request.get("headers", ""))

    @property
    def body(self) -> bytes:
        """An HTTP request's body."""
        return bytes(self.sent)


class Script(Protocol):
    """A recording as it plays: the caller's side goes in, and the real thing's side comes out."""

    #: How the call ends. It is known at once for a call that never started, else when `receive` gives None.
    outcome: Facts | None
    #: Set when the caller's input turned out to match no recording.
    miss: Miss | None
    #: Called when the tape ends, if the hook sets it.
    wrap_up: Callable[[], None] | None

    #: 0 plays at once, and 1 in real time.
    pace: float
    #: How long to wait for what the caller did in the recording, beyond the time that it took then.
    patience: float

    @property
    def recordings(self) -> list[Interaction]:
        """The recordings that may yet serve the call."""
        ...

    def whole(self) -> Interaction:
        """The whole recording, for a call whose input was all known at its start."""
        ...

    def at_once(self) -> Interaction | None:
        """The whole recording, if nothing in it waits for the caller or the clock."""
        ...

    def overrun(self, reason: str) -> Miss:
        """The error for a caller that wants more than the recording holds."""
        ...

    def marks(self, channel: str) -> set[bytes]:
        """The marks of one channel that the recording may wait for."""
        ...

    def send(self, data: bytes) -> None:
        """Pass on input. No bytes ends it."""
        ...

    def mark(self, channel: str, data: bytes) -> None:
        """Pass on something else that the caller did, such as a signal."""
        ...

    def receive(self) -> Event | float | None:
        """The next event; or how long to wait at most before asking again; or None at the end."""
        ...

    def hurry(self) -> None:
        """Stop waiting for anything but input and marks that the recording cannot do without."""
        ...


class Draft:
    """An interaction while it is recorded."""

    def __init__(self, asked: Asked, kind: Kind, limit: int) -> None:
        self.asked = asked
        self.source = Source()
        self.outcome: Facts | None = None
        #: Why this must not be stored.
        self.error: FieldtapeError | None = None
        #: Called when the tape ends, with the time on `clock.ticks` by which to have an outcome.
        self.wrap_up: Callable[[float], None] | None = None
        #: Gives more facts for the outcome, at the moment when the call ends.
        self.at_end: Callable[[], Facts] | None = None
        self.kind = kind
        self.limit = limit
        #: Nothing real was reached: a mock answered, or the caller's own mistake stopped the call.
        self.unreal = False
        #: The caller must get the real thing's bytes untouched, even where a replay would differ.
        self.verbatim = False
        self._captured_at = clock.now()
        self._start = clock.ticks()
        self._lock = threading.Lock()
        self._chunks: list[tuple[float, str, bytearray]] = []
        self._sizes = dict.fromkeys(kind.streams, 0)
        self._closed = False
        self.take = 0
        asked.view = self._so_far

    def note_temporary_paths(self, places: Places, given: bytes | None) -> None:
        """Note which paths in the call have random names. That can only be told while they exist."""
        if paths := places.made_by_tempfile(to_bytes(repr(self.asked.request)) + (given or b"")):
            self.asked.request = {**self.asked.request, "temporary": paths}

    def restart_clock(self) -> None:
        """Count event times from now: what went before was preparation, not the call."""
        self._start = clock.ticks()

    def add(self, channel: str, data: bytes, *, join_within: float = 0) -> bool:
        """Note an event, as part of the last if that is recent. False means that the limit is passed."""
        at = clock.ticks() - self._start
        with self._lock:
            if self._closed:
                return True
            if channel in self._sizes:
                self._sizes[channel] += len(data)
                if self._sizes[channel] > self.limit:
                    self.error = self.error or FieldtapeError(
                        f"{self.kind.subject(self.asked.request)} was stopped: its {channel} passed the "
                        f"limit of {size(self.limit)}. Nothing was stored.\n"
                        "Capture less, or raise max_stream."
                    )
                    return False
            if channel == self.kind.input and isinstance(self.asked.sent, bytearray):
                self.asked.sent += data
            last_at, last_channel, last = self._chunks[-1] if self._chunks else (0, "", bytearray())
            if last_channel == channel and data and last and at - last_at < join_within:
                last += data
            else:
                self._chunks.append((at, channel, bytearray(data)))
        return True

    def end(self, outcome: Facts) -> None:
        """Note how the call ended, before its caller can act on that."""
        try:
            self.outcome = self.asked.outcome = {**outcome, **(self.at_end() if self.at_end else {})}
        except FieldtapeError as error:
            self.outcome, self.error = outcome, error

    def tally(self, channel: str) -> None:
        """Note a mark whose data is the number of times in a row that it came."""
        with self._lock:
            again = self._chunks and self._chunks[-1][1] == channel
            number = int(self._chunks.pop()[2]) + 1 if again else 1
            self._chunks.append((clock.ticks() - self._start, channel, bytearray(b"%d" % number)))

    def _so_far(self) -> Interaction:
        with self._lock:
            late = self._start - self.asked.began
            events = tuple(Event(late + at, channel, bytes(data)) for at, channel, data in self._chunks)
        return Interaction(
            self.asked.kind, self.asked.request, events, self.outcome or {}, self._captured_at, self.source
        )

    def close(self, test: str | None = None) -> Interaction:
        """The finished interaction. Later events are passed over."""
        with self._lock:
            self._closed = True
            chunks, self._chunks = self._chunks, []
        events: list[Event] = []
        needed = False  # that an output closed matters only if the caller did something afterwards
        while chunks:
            at, channel, data = chunks.pop()
            needed |= channel == self.kind.input or channel not in self._sizes
            if data or needed:
                events.append(Event(at, channel, bytes(data)))
        events.reverse()
        asked = self.asked
        interaction = Interaction(
            asked.kind,
            asked.request,
            tuple(events),
            self.outcome or {},
            self._captured_at,
            self.source,
            asked.site,
            test,
            take=self.take,
        )
        late = self._start - asked.began
        asked.view = lambda: replace(
            interaction, events=tuple(each._replace(at=late + each.at) for each in interaction.events)
        )
        return replace(interaction, source=self.kind.source(interaction))


class Call(ABC, Generic[T]):
    """The live half of a kind: one intercepted call, and the two ways in which a tape can serve it."""

    kind: Kind
    request: Facts
    #: All of the input, or None if it will arrive bit by bit.
    input: bytes | None
    #: Variables given to this call alone, which may hold secrets.
    environment: Mapping[str, str] | None = None
    #: Where it was made, if that is no longer on the stack.
    site: str | None = None

    @abstractmethod
    def record(self, draft: Draft, provenance: Provenance) -> T:
        """Make the real call, and note its source and all that passes."""

    @abstractmethod
    def play(self, script: Script) -> T:
        """Give the caller what the script says, and run nothing real."""
