"""Decide which sleeps are waits that a recorded failure, or its `Retry-After`, caused.

Such a wait is slept by the thread or task that got the answer, before it sends the request again.
"""

import inspect
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ...capture.clocks import sleeps
from ...capture.tape.active import ActiveTape
from ...capture.tape.stack import Worker
from ...cassettes.model import HttpOutcome, Interaction
from ...cassettes.protocols.http.headers import Headers
from ...cassettes.protocols.http.response import retry_after
from ..matching.pools import Recording
from . import dates

# Code that retried until it gave up may have done so at a deadline, which only real waits bring nearer.
# These count their attempts, or in tenacity's case can be told of the time.
_COUNTING_LIBRARIES = ("anthropic", "botocore", "openai", "stripe", "tenacity", "urllib3")
_FRAMES_TO_THE_LIBRARY = 14


@dataclass(eq=False)
class _Wait:
    call: Interaction
    worker: Worker
    #: What the server asked for, and what is left of that.
    asked: float
    left: float
    #: The recording holds another attempt, and one that went well.
    is_retried: bool
    succeeds: bool

    def is_as_asked(self, seconds: float) -> bool:
        """Whether a sleep is as long as the server asked, give or take rounding and jitter."""
        return bool(self.asked) and max(self.asked / 2, self.asked - 1) <= seconds <= 2 * self.asked + 1

    def is_owed_by(self, worker: Worker, seconds: float = 0) -> bool:
        """Whether a worker made the call, or has been handed its answer."""
        is_near = worker.thread == self.worker.thread or self.is_as_asked(seconds)
        return worker == self.worker or (self.worker.is_done and is_near)


class Retries:
    """The waits that one player's answers have caused, and that are yet to be slept."""

    def __init__(self, tape: ActiveTape, recordings: Sequence[Recording]) -> None:
        self._tape, self._recordings = tape, recordings
        self._waits: list[_Wait] = []

    @cached_property
    def _last(self) -> dict[tuple[str | None, str | None, bool], int]:
        """The place of the last recording of each request, that failed and that did not."""
        return {(call.method, call.url, _failed(call)): order for order, call, _ in self._recordings}

    def begin(self, call: Interaction, worker: Worker) -> None:
        """Expect no more waiting before a request that is now sent again."""
        for wait in list(self._waits):
            if wait.call.url == call.url and wait.is_owed_by(worker):
                self._drop(wait)
                return

    def end(self, recording: Recording, worker: Worker) -> None:
        """Expect a wait, if this answer calls for one."""
        order, call, _ = recording
        if not isinstance(call.outcome, HttpOutcome) or call.outcome.fault:
            return
        if not (asked := _asked(call, call.outcome)) and not _failed(call):
            return
        succeeds = _failed(call) and self._last.get((call.method, call.url, False), -1) > order
        is_retried = succeeds or self._last.get((call.method, call.url, True), -1) > order
        if asked or is_retried:
            self._waits.append(_Wait(call, worker, asked, asked, is_retried, succeeds))
            sleeps.add(self._skips)

    def forget(self) -> None:
        """Expect no waits."""
        self._waits = []
        sleeps.remove(self._skips)

    def _drop(self, wait: _Wait) -> None:
        with suppress(ValueError):
            self._waits.remove(wait)
        if not self._waits:
            sleeps.remove(self._skips)
        if self._waits:  # Another thread may have just added one.
            sleeps.add(self._skips)

    def _skips(self, seconds: float) -> bool:
        worker, frames = Worker.here(), _library_frames()
        owed = [wait for wait in self._waits if wait.is_owed_by(worker, seconds)]
        for wait in sorted(owed, key=lambda wait: wait.worker != worker):
            if wait.succeeds or wait.is_as_asked(seconds) or (wait.is_retried and frames):
                wait.left -= seconds
                if wait.left < 0.001 or wait.is_as_asked(seconds):
                    self._drop(wait)
                if self._tape.clock:
                    self._tape.clock.reach(self._tape.clock.now() + seconds)
                _tell_tenacity(frames, seconds)
                return True
        return False


def _failed(call: Interaction) -> bool:
    status = call.status or 0
    return bool(call.outcome.error) or status in (408, 429) or status >= 500


def _asked(call: Interaction, outcome: HttpOutcome) -> float:
    """Return the seconds that the server asked its client to wait, or 0."""
    if "retry-after" not in (outcome.headers or "").lower():
        return 0
    return retry_after(Headers.parse(outcome.headers), dates.ended(call)) or 0


def _library_frames() -> list[Any]:
    """Return the frames of counting libraries among those that are about to sleep."""
    found: list[Any] = []
    frame = inspect.currentframe()
    for _ in range(_FRAMES_TO_THE_LIBRARY):
        if frame and str(frame.f_globals.get("__name__")).partition(".")[0] in _COUNTING_LIBRARIES:
            found.append(frame)
        frame = frame and frame.f_back
    return found


def _tell_tenacity(frames: Sequence[Any], seconds: float) -> None:
    """Count a skipped wait towards `stop_after_delay`, which reads the monotonic clock."""
    for frame in frames:
        state = frame.f_locals.get("retry_state") or getattr(frame.f_locals.get("self"), "_retry_state", None)
        if state and hasattr(state, "start_time"):
            state.start_time -= seconds
            return
