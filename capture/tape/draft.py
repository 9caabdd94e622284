"""An interaction while it is being recorded."""

import datetime as dt
import math
import sys
import threading
from collections.abc import Callable
from dataclasses import replace
from typing import Any, Generic, cast

from ...cassettes._base import clock
from ...cassettes._base.quantities import size
from ...cassettes._base.text import to_bytes
from ...cassettes._base.trees import texts_in
from ...cassettes.errors import FieldtapeError, NothingStored
from ...cassettes.kinds import KINDS, Kind
from ...cassettes.model import (
    Event,
    FunctionOutcome,
    FunctionRequest,
    HttpOutcome,
    HttpRequest,
    Interaction,
    ProcessOutcome,
    ProcessRequest,
    Source,
    WebSocketRequest,
)
from ...cassettes.model.records import OutcomeT, RequestT
from ...cassettes.redaction.machine_paths import MachinePaths
from ...cassettes.settings.ignore import Ignore
from ..made_values.notes import MadeValues
from .logged_call import LoggedCall


class Draft(Generic[RequestT, OutcomeT]):
    """Collects one real call's events and outcome. Any thread may add to it."""

    def __init__(self, logged: LoggedCall, kind: Kind[RequestT, OutcomeT], limit: int) -> None:
        self.logged = logged
        self.source = Source()
        self.outcome: OutcomeT | None = None
        #: Why this must not be stored.
        self.error: FieldtapeError | None = None
        #: Called when the tape ends, with the time on `clock.ticks` by which to have an outcome.
        self.on_tape_end: Callable[[float], None] | None = None
        #: Completes the outcome, at the moment when the call ends.
        self.at_end: Callable[[OutcomeT], OutcomeT] | None = None
        #: Notes what a running command has written so far, given `WrittenFolder.after`.
        self.note_files: Callable[[int], None] | None = None
        #: Completes the request, when the whole recording ends.
        self.settle: Callable[[RequestT], RequestT] | None = None
        #: Completes the outcome then.
        self.settle_outcome: Callable[[OutcomeT], OutcomeT] | None = None
        self.kind = kind
        self.limit = limit
        #: Nothing real was reached: a mock answered, or the caller's own mistake stopped the call.
        self.is_fake = False
        now, self._start = clock.seconds(), clock.ticks()
        self._captured_at = dt.datetime.fromtimestamp(int(now), dt.UTC)
        self._ticks_at_captured = self._start - now % 1
        self._lock = threading.Lock()
        self._chunks: list[tuple[float, str, bytearray]] = []
        self._sizes = dict.fromkeys(kind.streams, 0)
        self._closed = False
        self._made: MadeValues | None = None
        self._noted: tuple[RequestT, int] | None = None
        self.take = 0
        #: When it could first have begun, on `clock.ticks`.
        self.wanted = logged.began
        #: When its first output came and when it ended, on `clock.ticks`.
        self.answered: float | None = None
        self.ended: float | None = None
        #: The thread and the task that made it.
        self.lane: object = _current_lane()
        self._in_background = threading.current_thread() is not threading.main_thread()
        logged.view = self._so_far

    @property
    def request(self) -> RequestT:
        """What the caller asked for. A hook may complete it while the call goes on."""
        return cast(RequestT, self.logged.request)

    @request.setter
    def request(self, request: RequestT) -> None:
        self.logged.request = request

    def note_temporary_paths(self, machine_paths: MachinePaths, given: bytes | None) -> None:
        """Note the call's paths that have random names. This works only while they exist."""
        text = to_bytes("\0".join([*texts_in(self.request), ""])) + (given or b"")
        if paths := machine_paths.made_by_tempfile(text):
            self.request = replace(self.request, temporary=tuple(paths))

    def note_made_values(self, made: MadeValues, given: bytes | None) -> None:
        """Note the values in the call that this run made: now, and again in what the call adds to it."""
        self._made = made
        self._note_made_values(given or b"")

    def has_made_values(self, text: bytes) -> bool:
        """Whether a text holds a value that this run made."""
        return bool(self._made and self._made.notes(text, is_answered=False))

    def _note_made_values(self, given: bytes | bytearray) -> None:
        if not self._made or self._noted == (self.request, len(given)):
            return
        request, ignore = replace(self.request, made=()), Ignore()
        texts = "\0".join([*self.kind.key(request, ignore), *texts_in(request), ""])
        text = to_bytes(texts) + self.kind.input_key(request, bytes(given), ignore)
        notes = self._made.notes(text, is_answered=self._noted is not None)
        if notes:
            self.request = replace(self.request, made=tuple(dict.fromkeys((*self.request.made, *notes))))
        self._noted = self.request, len(given)

    def milliseconds(self, ticks: float) -> int:
        """Return a time on `clock.ticks` as the milliseconds after `captured_at`."""
        return math.ceil((ticks - self._ticks_at_captured) * 1000)

    def restart_clock(self) -> None:
        """Count event times from now: what went before was preparation, not the call."""
        self._start = clock.ticks()

    def add(self, channel: str, data: bytes, *, join_within: float = 0) -> bool:
        """Add an event, or extend the last if it is recent. Return False if the size limit is exceeded."""
        at = clock.ticks() - self._start
        with self._lock:
            if self._closed:
                return True
            if channel in self._sizes:
                self._sizes[channel] += len(data)
                if self._sizes[channel] > self.limit:
                    self.error = self.error or NothingStored(
                        f"{self.kind.subject(self.request)} was stopped: its {channel} passed the "
                        f"limit of {size(self.limit)}",
                        "Capture less, or raise max_stream.",
                    )
                    return False
            if self.answered is None and channel != self.kind.input:
                self.answered = self._start + at
            if channel == self.kind.input and isinstance(self.logged.sent, bytearray):
                self.logged.sent += data
            elif channel != self.kind.input and self._made:
                self._made.hear(data)
            last_at, last_channel, last = self._chunks[-1] if self._chunks else (0, "", bytearray())
            if last_channel == channel and data and last and at - last_at < join_within:
                last += data
            else:
                self._chunks.append((at, channel, bytearray(data)))
        return True

    def end(self, outcome: OutcomeT) -> None:
        """Note how the call ended, before its caller can act on that."""
        self._note_made_values(self.logged.sent)
        if self._made and isinstance(outcome, HttpOutcome):
            self._made.hear(to_bytes(outcome.headers or ""))
        self.ended = clock.ticks()
        try:
            self.outcome = self.logged.outcome = self.at_end(outcome) if self.at_end else outcome
        except FieldtapeError as error:
            self.outcome, self.error = outcome, error

    def tally(self, channel: str) -> None:
        """Add a mark, or count one more repeat of the last. Its data is the count."""
        with self._lock:
            is_repeat = self._chunks and self._chunks[-1][1] == channel
            number = int(self._chunks.pop()[2]) + 1 if is_repeat else 1
            self._chunks.append((clock.ticks() - self._start, channel, bytearray(b"%d" % number)))

    def _interaction(self, events: tuple[Event, ...]) -> Interaction[RequestT, OutcomeT]:
        outcome = self.outcome or self.kind.no_outcome
        return Interaction(self.logged.kind, self.request, events, outcome, self._captured_at, self.source)

    def _so_far(self) -> Interaction:
        with self._lock:
            offset = self._start - self.logged.began
            events = tuple(Event(offset + at, channel, bytes(data)) for at, channel, data in self._chunks)
        return self._interaction(events)

    def close(self, test: str | None = None) -> Interaction[RequestT, OutcomeT]:
        """Return the finished interaction. Later events are ignored."""
        with self._lock:
            self._closed = True
            chunks, self._chunks = self._chunks, []
        events: list[Event] = []
        needed = False  # The closing of an output matters only if the caller did something afterwards.
        while chunks:
            at, channel, data = chunks.pop()
            needed |= channel == self.kind.input or channel not in self._sizes
            if data or needed:
                events.append(Event(at, channel, bytes(data)))
        events.reverse()
        logged = self.logged
        if self.settle_outcome and self.outcome:
            self.outcome = self.settle_outcome(self.outcome)
        asked = self.request
        if self.settle:
            self.request = self.settle(asked)
        self._note_made_values(logged.sent)
        interaction = replace(
            self._interaction(tuple(events)),
            site=logged.site,
            test=test,
            take=self.take,
            in_background=self._in_background,
        )
        self.request = asked
        ended = self.ended or self._start + (events[-1].at if events else 0)
        interaction = interaction.with_outcome(ended_ms=self.milliseconds(ended))
        offset = self._start - logged.began
        logged.view = lambda: replace(
            interaction, events=tuple(event._replace(at=offset + event.at) for event in interaction.events)
        )
        return replace(interaction, source=self.kind.source(interaction))


def _current_lane() -> tuple[int, int]:
    asyncio = sys.modules.get("asyncio")
    task = asyncio.current_task() if asyncio and asyncio._get_running_loop() else None
    return threading.get_ident(), id(task)


class FinishedDraft(Draft[Any, Any]):
    """A call that a worker process has recorded."""

    def __init__(self, interaction: Interaction, began: float) -> None:
        logged = LoggedCall(interaction.kind, interaction.request, interaction.site, began=began)
        super().__init__(logged, KINDS[interaction.kind], 0)
        self.outcome = interaction.outcome
        outputs = (event.at for event in interaction.events if event.channel != self.kind.input)
        self.answered, self.lane = began + next(outputs, 0), object()
        self._ticks_at_captured += (interaction.captured_at - self._captured_at).total_seconds()
        self._finished = interaction.with_outcome(finished=None, tape_ms=None)
        logged.view = lambda: interaction

    def close(self, test: str | None = None) -> Interaction:
        """Return the interaction."""
        return replace(self._finished, test=test, in_background=True)


ProcessDraft = Draft[ProcessRequest, ProcessOutcome]
HttpDraft = Draft[HttpRequest, HttpOutcome]
WebSocketDraft = Draft[WebSocketRequest, HttpOutcome]
FunctionDraft = Draft[FunctionRequest, FunctionOutcome]
