"""Let the calls that overlapped finish in their recorded order.

A call is held until those before it have finished, and until the last of them has handed its result on.
The code may no longer make those calls, so every hold has a limit, which shrinks each time that it is met.
"""

import math
import threading
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from ...capture.clocks.overlaps import HANDING_ON
from ...capture.tape import stack
from ...capture.tape.active import ActiveTape
from ...capture.tape.stack import Worker
from ...cassettes._base import clock
from ..matching.pools import Recording
from . import dates

_POLL = 0.001
# For a call that has not come: while other work may yet make it, and while only the tape's opener may.
_PATIENCE, _PATIENCE_ALONE = 1.0, 0.2
# A process that uses this share of a core may be preparing the call, and gets so many times as long.
_BUSY, _WHILE_BUSY = 0.15, 4
# At most this much of the recorded time between two ends is kept, for whoever collects the results.
_SPACING = 0.02


@dataclass(eq=False)
class _Queue:
    """The overlapping calls of one recording run."""

    tape: ActiveTape
    #: The place that is next to finish. Those before it have finished, or were given up.
    head: int = 0
    held: set[int] = field(default_factory=set[int])
    #: The places that are held in work of their own, and not in the tape's opener.
    held_work: set[int] = field(default_factory=set[int])
    last: "Turn | None" = None
    #: When the head last moved, and when the last call's worker went on, on `clock.ticks`.
    moved_at: float = 0
    handed_on_at: float = 0
    patience: float = _PATIENCE
    handing_on: float = HANDING_ON
    lock: threading.RLock = field(default_factory=threading.RLock)
    #: When a call last began or finished, on `clock.ticks` and on `time.process_time`.
    progress: tuple[float, float] = (0, 0)

    def note_progress(self) -> None:
        """Start the limits anew."""
        self.progress = clock.ticks(), time.process_time()


class Turn:
    """One call's place among those that overlapped."""

    def __init__(self, queue: _Queue, place: int, duration: float, worker: Worker) -> None:
        self.duration, self.worker = duration, worker
        self._queue, self._place = queue, place
        self._since = clock.ticks()
        queue.note_progress()

    def wait(self, *, hurried: bool) -> float:
        """Return the seconds to wait before asking again, or 0 when the call may finish."""
        queue = self._queue
        with queue.lock:
            if self._place >= queue.head and not hurried and self._has_company():
                queue.held.add(self._place)
                if self.worker.origin:
                    queue.held_work.add(self._place)
                if self._place > queue.head:
                    return self._wait_for_the_head()
                if wait := self._time_for_the_last():
                    return wait
            queue.held.discard(self._place)
            queue.held_work.discard(self._place)
            if self._place >= queue.head:
                queue.head, queue.last = self._place + 1, self
                queue.moved_at, queue.handed_on_at = clock.ticks(), math.inf
                queue.note_progress()
            return 0.0

    def _has_company(self) -> bool:
        """Whether any other code can run. If not, the calls are now made one after another."""
        tape = self._queue.tape
        return stack.is_open(tape) and bool(self._queue.held or self._others())

    def _others(self) -> int:
        tape = self._queue.tape
        is_untracked = self.worker.is_trio or (tape.children and tape.children.is_used)
        return 10**9 if is_untracked else stack.work_under(tape)

    def _wait_for_the_head(self) -> float:
        queue = self._queue
        since, worked_then = queue.progress
        waited = clock.ticks() - since
        is_alone = self._others() <= len(queue.held_work)
        limit = min(queue.patience, _PATIENCE_ALONE if is_alone else self.duration + _PATIENCE / 2)
        if time.process_time() - worked_then > _BUSY * waited:
            limit *= _WHILE_BUSY
        if waited > limit and queue.head not in queue.held:
            queue.head = min(place for place in queue.held if place > queue.head)
            queue.patience = max(queue.patience / 4, _SPACING)
            queue.note_progress()
        elif waited > _PATIENCE:  # The head may have been cancelled while it was held.
            queue.held.discard(queue.head)
        return max(_POLL, _POLL * (self._place - queue.head) / 2, min(waited / 5, _SPACING))

    def _time_for_the_last(self) -> float:
        queue, now = self._queue, clock.ticks()
        last = queue.last
        if last and last.worker == self.worker:
            return 0.0
        if last and queue.handed_on_at > now:
            limit = queue.handing_on if last.worker.origin or last.worker.is_trio else _SPACING
            if not last.worker.is_done:
                if now - queue.moved_at < limit:
                    return _POLL
                queue.handing_on = max(queue.handing_on / 2, _SPACING)
            queue.handed_on_at = now
        # A crowd must not take longer than it did.
        spacing = _SPACING / (len(queue.held) + self._place // 10)
        if last and queue.moved_at > self._since:
            due = queue.handed_on_at + min(abs(self.duration - last.duration), spacing)
        else:
            due = self._since + min(self.duration, spacing)
        return max(0.0, due - now)


class FinishOrder:
    """Gives each of a player's overlapping calls its turn."""

    def __init__(self, tape: ActiveTape, recordings: Sequence[Recording]) -> None:
        runs: dict[object, list[tuple[int, int]]] = defaultdict(list)
        for order, call, cassette in recordings:
            if call.outcome.finished is not None:
                runs[cassette.path, call.test].append((call.outcome.finished, order))
        self._queues = [_Queue(tape) for _ in runs]
        self._places = {
            order: (queue, place)
            for queue, calls in zip(self._queues, runs.values(), strict=True)
            for place, (_, order) in enumerate(sorted(calls))
        }

    def begin(self, recording: Recording, worker: Worker) -> Turn | None:
        """Note that a worker makes a call, and return the call's turn if it has one."""
        for queue in self._queues:
            if queue.last and queue.last.worker == worker:
                queue.handed_on_at = min(queue.handed_on_at, clock.ticks())
        # A recording that answers again, under `repeat`, has had its turn.
        if not (found := self._places.pop(recording.order, None)):
            return None
        return Turn(*found, dates.duration(recording.interaction), worker)
