"""Replay time: the recorded date, the order in which calls finished, and the waits before retries."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial

from ...capture.tape.active import ActiveTape
from ...capture.tape.stack import Worker
from ...cassettes.model import Interaction
from ..matching.pools import Recording
from . import dates
from .finish_order import FinishOrder, Turn
from .retries import Retries

# Moving the clock costs more than a quick call takes.
_SMALLEST_JUMP = 0.02


class Timing:
    """Keeps the time of one player."""

    def __init__(self, tape: ActiveTape, recordings: Sequence[Recording], *, is_paced: bool) -> None:
        self._tape, self._recordings = tape, recordings
        self._reached = 0.0
        self._retries = None if is_paced else Retries(tape, recordings)

    @cached_property
    def _order(self) -> FinishOrder:
        return FinishOrder(self._tape, self._recordings)

    def begin(self, recording: Recording, worker: Worker) -> Callable[[bool], float]:
        """Note that a recording starts to play. Return its `Script.turn`, which is told whether to hurry."""
        if self._retries:
            self._retries.begin(recording.interaction, worker)
        self._reach(recording.interaction, dates.began)
        return partial(self._end, recording, worker, self._order.begin(recording, worker))

    def _end(self, recording: Recording, worker: Worker, turn: Turn | None, hurried: bool) -> float:
        if turn and (wait := turn.wait(hurried=hurried)):
            return wait
        self._reach(recording.interaction, dates.ended)
        if self._retries:
            self._retries.end(recording, worker)
        return 0.0

    def stop(self) -> None:
        """Skip no more sleeps."""
        if self._retries:
            self._retries.forget()

    def _reach(self, call: Interaction, moment_of: Callable[[Interaction], float]) -> None:
        is_ahead = dates.ended(call) > self._reached + _SMALLEST_JUMP
        if is_ahead and self._tape.clock and dates.sets_the_clock(call, self._tape.settings):
            self._reached = moment_of(call)
            self._tape.clock.reach(self._reached)
