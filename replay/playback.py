"""A call as it is played: which recording serves it, and when each of its events is due.

An output waits for what preceded it in the recording: input, a signal, or the caller seeing that the
call still ran. While the input is still arriving, several recordings may fit; what they agree on is
played, and the choice is put off until they part.
"""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace

from ..capture.tape.logged_call import LoggedCall
from ..capture.tape.script import NEVER_GAVE_UP
from ..cassettes._base import clock
from ..cassettes.errors import FieldtapeError, Miss
from ..cassettes.kinds import KINDS, process
from ..cassettes.model import UNDATED, Event, Interaction, Outcome, Source
from .dialogs import Cursor, follow
from .dialogs.stream import Dialog
from .faults.fault import Fault
from .matching.index import Candidate, Index, Recording

# A caller that has been silent this long is taken to be waiting for an answer.
_SILENCE = 0.2
_SILENCE_WITHOUT_INPUT = 0.02
_SILENCE_BEFORE_CHOOSING = 1.0


class Playback:
    """The player's `Script`."""

    def __init__(
        self,
        asked: LoggedCall,
        candidates: list[Candidate],
        index: Index,
        report: Callable[[str | None], Miss],
        fault_at_tool: Callable[[str], Fault | None],
        *,
        pace: float,
        patience: float,
        at_end: Callable[[Interaction], None] | None = None,
    ) -> None:
        """`at_end` gets the recording when it has been played, before the caller can learn of that."""
        self.outcome: Outcome | None = None
        self.miss: Miss | None = None
        self.on_tape_end: Callable[[], None] | None = None
        self._asked = asked
        self._kind = KINDS[asked.kind]
        self._index = index
        self._report = report
        self._at_end = at_end
        self.pace = pace
        self.patience = patience
        self._ended = not isinstance(asked.sent, bytearray)
        self._marks: dict[tuple[str, bytes], int] = defaultdict(int)
        self._start = self._last_heard = clock.ticks()
        self._given = 0
        self._dialog = Dialog(self._kind, asked.request, index, fault_at_tool)
        self._passed: list[Event] = []
        asked.view = self._so_far
        self._signalled = self._hurried = self._silence_passed = self._chosen = False
        if self._ended or candidates[0].recording.interaction.outcome.never_started:
            candidates = candidates[:1]
        self._cursors = [follow(candidate, self._dialog) for candidate in candidates]
        if self._ended:
            self._cursors[0].take_all_input(bytes(asked.sent))
        if len(self._cursors) == 1:
            self._choose(self._cursors[0])
            if self._cursors[0].interaction.outcome.never_started:
                self.outcome = self._cursors[0].interaction.outcome

    @property
    def recordings(self) -> list[Interaction]:
        """The recordings that may yet serve the call."""
        return [cursor.interaction for cursor in self._cursors]

    @property
    def leftover(self) -> tuple[Recording, str] | None:
        """A dialog's recording, with the requests in it that were never sent."""
        cursor = self._cursors[0] if self._chosen and not self.miss else None
        return (cursor.candidate.recording, left) if cursor and (left := cursor.leftover) else None

    def whole(self) -> Interaction:
        """The whole recording, for a call whose input was all known at its start."""
        cursor = self._cursors[0]
        recording, events = cursor.interaction, cursor.events
        self._end(recording)
        recording = recording if events is recording.events else replace(recording, events=events)
        self._asked.view, self._asked.answer = None, recording
        return recording

    def _so_far(self) -> Interaction:
        asked = self._asked
        recording = next(iter(self.recordings), None) or Interaction(
            asked.kind, asked.request, (), self._kind.no_outcome, UNDATED, Source()
        )
        so_far = replace(recording, request=asked.request, events=tuple(self._passed))
        return so_far if isinstance(asked.sent, bytearray) else asked.answered_by(so_far)

    def overrun(self, reason: str) -> Miss:
        """The error for a caller that wants more than the recording holds."""
        return self._report(reason)

    def at_once(self) -> Interaction | None:
        """The whole recording, if nothing in it waits for the caller or the clock."""
        cursor = self._cursors[0]
        if (
            not self._ended
            or self.pace
            or self._at_end
            or any(event.channel not in self._kind.streams for event in cursor.events)
        ):
            return None
        return self.whole()

    def marks(self, channel: str) -> set[bytes]:
        """The marks of one channel that the recording may wait for."""
        return {event.data for cursor in self._cursors for event in cursor.events if event.channel == channel}

    def send(self, data: bytes) -> None:
        """Take input. No bytes ends it."""
        sent = self._asked.sent
        if isinstance(sent, bytearray) and not self.miss:
            sent += data
            self._ended = not data
            self._last_heard = clock.ticks()
            self._passed.append(Event(self._last_heard - self._asked.began, self._kind.input, data))
            for cursor in self._cursors:
                cursor.hear(sent, ended=self._ended)

    def mark(self, channel: str, data: bytes) -> None:
        """Take a signal, or a look that found the call still running."""
        self._marks[channel, data] += 1
        self._signalled |= channel == "signal"

    def hurry(self) -> None:
        """Stop waiting for silence, looks and the pace."""
        self._hurried = True

    def receive(self) -> Event | float | None:
        """The next event; or how long to wait at most before asking again; or None at the end."""
        if self.miss:
            return None
        following = [cursor for cursor in self._cursors if not cursor.lost]
        if not following:
            # Hear the caller out first: the whole may yet match, and the report should show it.
            return self._silence_left(_SILENCE) or self._fail(None)
        if not self._chosen and (self._ended or len(following) == 1):
            self._choose(following[0])
            return self.receive()
        due = [self._due(cursor) for cursor in following]
        ready = [index for index, each in enumerate(due) if not isinstance(each, float)]
        if not ready:
            return max(each for each in due if isinstance(each, float)) or self._give_up(following[0])
        event = due[ready[0]]
        agreeing = [following[index] for index in ready if _same(due[index], event)]
        if len(agreeing) < len(following) and (wait := self._silence_left(_SILENCE_BEFORE_CHOOSING)):
            return wait
        self._cursors = agreeing
        if isinstance(event, Event):
            for cursor in agreeing:
                cursor.advance()
            self._given += 1
            self._passed.append(event)
            return event
        if not self._chosen:
            self._choose(agreeing[0])
            return self.receive()
        self._end(agreeing[0].interaction)
        return None

    def _end(self, recording: Interaction) -> None:
        at_end, self._at_end = self._at_end, None
        self.outcome = self._asked.outcome = recording.outcome
        try:
            if at_end:
                at_end(recording)
        except FieldtapeError as error:
            self._fail(str(error))

    def _choose(self, cursor: Cursor) -> None:
        group = cursor.candidate.group
        with self._index.lock:
            recording = self._index.next_in(group, self._kind, self._asked.request)
            if recording is None:  # a concurrent call was first
                self._cursors = [other for other in self._cursors if other is not cursor]
                return
            self._index.take(group, recording)
        if recording is not cursor.candidate.recording:
            cursor = follow(
                cursor.candidate._replace(recording=recording),
                self._dialog,
            )
            cursor.hear(bytearray(self._asked.sent), ended=self._ended)
            for _ in range(self._given):
                cursor.next_event(ended=self._ended)
                cursor.advance()
        cursor.choose()
        self._cursors, self._chosen = [cursor], True

    def _due(self, cursor: Cursor) -> Event | float | None:
        """A follower's next output, its end, or how much longer it may be waited for."""
        while True:
            event = cursor.next_event(ended=self._ended)
            if event and event.channel == self._kind.input:
                if event.data or cursor.awaits_end:
                    return self._patience_left(event)
                if wait := self._silence_left(_SILENCE_BEFORE_CHOOSING):
                    return wait
                cursor.advance()
                continue
            # Its input was given all at once, so the answer is to all of it: be sure that this is all.
            if not cursor.interaction.request.streamed and not self._silence_passed:
                has_input = bool(self._asked.sent or cursor.candidate.group.input)
                if wait := self._silence_left(_SILENCE if has_input else _SILENCE_WITHOUT_INPUT):
                    return wait
                self._silence_passed = self._chosen
            if event is None:
                return None
            if event.channel in self._kind.streams or event.channel in self._kind.output_marks:
                return self._time_until(event.at * self.pace) or event
            if event.channel == "running":
                looks = int(event.data) if event.data.isdigit() else 1
                if (
                    self._marks["running", b"1"] < looks
                    and not self._signalled
                    and (wait := self._time_until(2 * event.at + 1))
                ):
                    return wait
                self._marks["running", b"1"] = max(0, self._marks["running", b"1"] - looks)
            elif self._marks[event.channel, event.data]:
                self._marks[event.channel, event.data] -= 1
            else:
                return self._patience_left(event)
            cursor.advance()

    def _time_until(self, at: float) -> float:
        return 0.0 if self._hurried or not at else max(0.0, self._start + at - clock.ticks())

    def _silence_left(self, silence: float) -> float:
        return 0.0 if self._ended or self._hurried else max(0.0, self._last_heard + silence - clock.ticks())

    def _patience_left(self, event: Event) -> float:
        return max(0.0, self._last_heard + 2 * event.at + self.patience - clock.ticks())

    def _give_up(self, cursor: Cursor) -> None:
        event = cursor.next_event(ended=self._ended)
        if event is None or (event.channel == self._kind.input and event.data):
            return self._fail(None)
        if cursor.interaction.outcome.fault and event[1:] == process.LEFT_RUNNING:
            return self._fail(NEVER_GAVE_UP)
        if event[1:] == process.LEFT_RUNNING:
            return self._fail("It still ran when the recording ended, so there is no end to wait for.")
        if event.channel == "close":
            return self._fail(
                "The server had no more to say: the recording goes on only when the client closes."
            )
        awaited = (
            f"the end of its {event.channel}"
            if event.channel == self._kind.input
            else event.data.decode(errors="replace")
        )
        return self._fail(f"The recording goes on only after {awaited}, which never came.")

    def _fail(self, reason: str | None) -> None:
        self.miss = self._report(reason)


def _same(one: Event | float | None, other: Event | float | None) -> bool:
    if isinstance(one, Event) and isinstance(other, Event):
        return one[1:] == other[1:]
    return one is other
