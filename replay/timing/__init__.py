"""Replay time: the recorded date, the order in which calls finished, and the waits before retries."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial

from ...capture.tape.active import ActiveTape
from ...capture.tape.stack import Worker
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
        call = recording.interaction
        is_ahead = dates.ended(call) > self._reached + _SMALLEST_JUMP
        jumps = is_ahead and dates.sets_the_clock(call, self._tape.settings)
        if jumps:
            self._reach(dates.began(call))
        return partial(self._end, recording, worker, self._order.begin(recording, worker), jumps)

    def _end(
        self, recording: Recording, worker: Worker, turn: Turn | None, jumps: bool, hurried: bool
    ) -> float:
        if turn and (wait := turn.wait(hurried=hurried)):
            return wait
        if jumps:
            self._reach(dates.ended(recording.interaction))
        if self._retries:
            self._retries.end(recording, worker)
        return 0.0

    def stop(self) -> None:
        """Skip no more sleeps."""
        if self._retries:
            self._retries.forget()

    def _reach(self, moment: float) -> None:
        if self._tape.clock:
            self._reached = max(self._reached, moment)
            self._tape.clock.reach(moment)
