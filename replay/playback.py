"""Play one call: choose the recording that serves it, and decide when each event is due.

An output waits for what preceded it in the recording: input, a signal, or a poll that found the call
still running. While input is still arriving, several recordings may fit. Output on which they agree is
played, and the choice between them is put off until they differ.
"""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace

from ..capture.tape.logged_call import LoggedCall
from ..capture.tape.script import NEVER_GAVE_UP
from ..capture.tape.stack import Worker
from ..cassettes._base import clock
from ..cassettes.errors import FieldtapeError, Miss
from ..cassettes.kinds import KINDS, process
from ..cassettes.model import UNDATED, Event, Interaction, Outcome, Source
from .dialogs import Cursor, follow
from .dialogs.stream import Dialog
from .faults.fault import Fault
from .matching.index import Candidate, Index
from .matching.pools import Recording
from .timing import Timing

# A caller that has been silent this long is taken to be waiting for an answer.
_SILENCE = 0.2
_SILENCE_WITHOUT_INPUT = 0.02
_SILENCE_BEFORE_CHOOSING = 1.0
_POLL = ("running", b"1")


class Playback:
    """The `Script` that a `Player` hands to a hook."""

    def __init__(
        self,
        logged: LoggedCall,
        candidates: list[Candidate],
        index: Index,
        report: Callable[[str | None], Miss],
        fault_at_tool: Callable[[str], Fault | None],
        timing: Timing,
        *,
        pace: float,
        patience: float,
        write_files: Callable[[Interaction, int | None], None] | None = None,
    ) -> None:
        """`write_files` gets the recording and the number of the caller's actions, or None at the end."""
        self.outcome: Outcome | None = None
        self.miss: Miss | None = None
        self.on_tape_end: Callable[[], None] | None = None
        self._logged = logged
        self._kind = KINDS[logged.kind]
        self._index = index
        self._report = report
        self._write_files = write_files
        self._lines_and_signals = 0
        self._timing, self._worker = timing, Worker.here()
        self._turn: Callable[[bool], float] | None = None
        self.pace = pace
        self.patience = patience
        self._input_ended = not isinstance(logged.sent, bytearray)
        self._marks: dict[tuple[str, bytes], int] = defaultdict(int)
        self._start = self._last_input_at = clock.ticks()
        self._output_count = 0
        self._dialog = Dialog(self._kind, logged.request, index, fault_at_tool)
        self._history: list[Event] = []
        logged.view = self._so_far
        self._signalled = self._hurried = self._silence_passed = self._chosen = False
        if self._input_ended or candidates[0].recording.interaction.outcome.never_started:
            candidates = candidates[:1]
        self._cursors = [follow(candidate, self._dialog) for candidate in candidates]
        if self._input_ended:
            self._cursors[0].take_all_input(bytes(logged.sent))
        if len(self._cursors) == 1:
            self._choose(self._cursors[0])
            if self._cursors[0].interaction.outcome.never_started:
                self.outcome = self._cursors[0].outcome

    @property
    def recordings(self) -> list[Interaction]:
        """The recordings that may yet serve the call."""
        return [cursor.interaction for cursor in self._cursors]

    @property
    def likely_outcome(self) -> Outcome:
        """The outcome of the recording that fits best so far, as this run should see it."""
        return self._cursors[0].outcome

    @property
    def input_wanted(self) -> int | None:
        """How many more bytes of input may be taken from a shared stdin, or None for all."""
        readers = [cursor for cursor in self._cursors if cursor.has_input]
        # A line with a wildcard seems to differ until it is whole.
        following = (cursor for cursor in readers if not cursor.diverged or cursor.has_wildcards)
        cursor = next(following, None)
        return cursor.input_wanted if cursor else None

    @property
    def unsent_requests(self) -> tuple[Recording, str] | None:
        """A dialog's recording, with the requests in it that were never sent."""
        if not self._chosen or self.miss or not self._cursors[0].unsent_requests:
            return None
        return self._cursors[0].candidate.recording, self._cursors[0].unsent_requests

    def whole(self) -> Interaction:
        """Return the whole recording, for a call whose input was all known at its start."""
        cursor = self._cursors[0]
        if cursor.refusal:
            raise self._report(cursor.refusal)
        recording, events = cursor.interaction, cursor.events
        self._end(cursor)
        if events is not recording.events or cursor.outcome is not recording.outcome:
            recording = replace(recording, events=events, outcome=cursor.outcome)
        self._logged.view, self._logged.answer = None, recording
        return recording

    def _so_far(self) -> Interaction:
        logged = self._logged
        recording = next(iter(self.recordings), None) or Interaction(
            logged.kind, logged.request, (), self._kind.no_outcome, UNDATED, Source()
        )
        so_far = replace(recording, request=logged.request, events=tuple(self._history))
        return so_far if isinstance(logged.sent, bytearray) else logged.answered_by(so_far)

    def overrun(self, reason: str) -> Miss:
        """Return the error for a caller that wants more than the recording holds."""
        return self._report(reason)

    def at_once(self) -> Interaction | None:
        """Return the whole recording, if nothing in it waits for the caller or the clock."""
        if not self._input_ended or self.pace:
            return None
        if self._cursors[0].diverged or not self._chosen:
            return None
        has_marks = any(event.channel not in self._kind.streams for event in self._cursors[0].events)
        return None if has_marks or self.turn() else self.whole()

    def turn(self) -> float:
        """Return the seconds to wait before asking again, or 0 when the call may finish."""
        if self._turn and (wait := self._turn(self._hurried)):
            return wait
        self._turn = None
        return 0.0

    def marks(self, channel: str) -> set[bytes]:
        """Return the marks of one channel that the recording may wait for."""
        return {event.data for cursor in self._cursors for event in cursor.events if event.channel == channel}

    def send(self, data: bytes) -> None:
        """Take the caller's input. Empty `data` ends the input."""
        sent = self._logged.sent
        if isinstance(sent, bytearray) and not self.miss:
            sent += data
            self._lines_and_signals += data.count(b"\n")
            self._input_ended = not data
            self._last_input_at = clock.ticks()
            self._history.append(Event(self._last_input_at - self._logged.began, self._kind.input, data))
            for cursor in self._cursors:
                cursor.feed(sent, ended=self._input_ended)

    def mark(self, channel: str, data: bytes) -> None:
        """Note a signal, or a poll that found the call still running."""
        self._marks[channel, data] += 1
        self._signalled |= channel == "signal"
        self._lines_and_signals += channel == "signal"

    def hurry(self) -> None:
        """Stop waiting for silence, polls and the pace."""
        self._hurried = True

    def receive(self) -> Event | float | None:
        """Return the next event, or the seconds to wait at most before asking again, or None at the end."""
        if self.miss:
            return None
        matching = sorted((each for each in self._cursors if not each.diverged), key=lambda each: each.cost)
        if not matching:
            # Let the caller finish first: the whole input may yet match, and the report should show it.
            if wait := self._silence_left(_SILENCE):
                return wait
            return self._fail(None)
        if not self._chosen and (self._input_ended or len(matching) == 1):
            self._choose(matching[0])
            return self.receive()
        if self._chosen and not self._write(matching[0], self._lines_and_signals + self._input_ended):
            return None
        due = [self._due(cursor) for cursor in matching]
        ready = [index for index, each in enumerate(due) if not isinstance(each, float)]
        if not ready:
            wait = max(each for each in due if isinstance(each, float))
            if wait:
                return wait
            return self._fail(self._why_stuck(matching[0]))
        event = due[ready[0]]
        agreeing = [matching[index] for index in ready if _same_output(due[index], event)]
        if len(agreeing) < len(matching) and (wait := self._silence_left(_SILENCE_BEFORE_CHOOSING)):
            return wait
        self._cursors = agreeing
        if isinstance(event, Event):
            for cursor in agreeing:
                cursor.advance()
            self._output_count += 1
            self._history.append(event)
            return event
        if not self._chosen:
            self._choose(agreeing[0])
            return self.receive()
        if wait := self.turn():
            return wait
        self._end(agreeing[0])
        return None

    def _end(self, cursor: Cursor) -> None:
        self.outcome = self._logged.outcome = cursor.outcome
        self._write(cursor, None)
        self._write_files = None

    def _write(self, cursor: Cursor, actions: int | None) -> bool:
        """Write the files that are due. Return False if that failed the call."""
        try:
            if self._write_files:
                self._write_files(cursor.interaction, actions)
        except FieldtapeError as error:
            self._fail(str(error))
        return not self.miss

    def _choose(self, cursor: Cursor) -> None:
        with self._index.lock:
            next_up = self._index.take(cursor.candidate, self._kind, self._logged.request)
            if next_up is None:  # a concurrent call was first
                self._cursors = [other for other in self._cursors if other is not cursor]
                return
        if next_up.recording is not cursor.candidate.recording:
            cursor = follow(next_up, self._dialog)
            cursor.feed(bytearray(self._logged.sent), ended=self._input_ended)
            for _ in range(self._output_count):
                cursor.next_event(ended=self._input_ended)
                cursor.advance()
        cursor.choose()
        self._cursors, self._chosen = [cursor], True
        self._turn = self._timing.begin(cursor.candidate.recording, self._worker)

    def _due(self, cursor: Cursor) -> Event | float | None:
        """Return a cursor's next output, or the seconds left to wait for it, or None at its end."""
        while True:
            event = cursor.next_event(ended=self._input_ended)
            if event and event.channel == self._kind.input:
                if event.data or cursor.awaits_end:
                    return self._patience_left(event)
                if wait := self._silence_left(_SILENCE_BEFORE_CHOOSING):
                    return wait
                cursor.advance()
                continue
            # The recorded output answers the whole input, so wait until the caller has stopped sending.
            if not cursor.interaction.request.streamed and not self._silence_passed:
                has_input = bool(self._logged.sent or cursor.candidate.group.input)
                if wait := self._silence_left(_SILENCE if has_input else _SILENCE_WITHOUT_INPUT):
                    return wait
                self._silence_passed = self._chosen
            if event is None:
                return None
            if event.channel in self._kind.streams or event.channel in self._kind.output_marks:
                return self._time_until(event.at * self.pace) or event
            if event.channel == "running":
                polls = int(event.data) if event.data.isdigit() else 1
                expects_polls = self._marks[_POLL] < polls and not self._signalled
                if expects_polls and (wait := self._time_until(2 * event.at + 1)):
                    return wait
                self._marks[_POLL] = max(0, self._marks[_POLL] - polls)
            elif self._marks[event.channel, event.data]:
                self._marks[event.channel, event.data] -= 1
            else:
                return self._patience_left(event)
            cursor.advance()

    def _time_until(self, at: float) -> float:
        return 0.0 if self._hurried or not at else max(0.0, self._start + at - clock.ticks())

    def _silence_left(self, silence: float) -> float:
        if self._input_ended or self._hurried:
            return 0.0
        return max(0.0, self._last_input_at + silence - clock.ticks())

    def _patience_left(self, event: Event) -> float:
        return max(0.0, self._last_input_at + 2 * event.at + self.patience - clock.ticks())

    def _why_stuck(self, cursor: Cursor) -> str | None:
        """Say what the recording waited for in vain. None means input, which the miss report shows."""
        event = cursor.next_event(ended=self._input_ended)
        if event is None or (event.channel == self._kind.input and event.data):
            return None
        if event[1:] == process.LEFT_RUNNING:
            if cursor.interaction.outcome.fault:
                return NEVER_GAVE_UP
            return "It still ran when the recording ended, so there is no end to wait for."
        if event.channel == "close":
            return "The server had no more to say: the recording goes on only when the client closes."
        is_input = event.channel == self._kind.input
        awaited = f"the end of its {event.channel}" if is_input else event.data.decode(errors="replace")
        return f"The recording goes on only after {awaited}, which never came."

    def _fail(self, reason: str | None) -> None:
        self.miss = self._report(reason)


def _same_output(one: Event | float | None, other: Event | float | None) -> bool:
    if isinstance(one, Event) and isinstance(other, Event):
        return one[1:] == other[1:]
    return one is other
