"""Show the code under test another date, through time-machine.

There is one journey for the whole process. It stays at the bottom of time-machine's stack, and freezegun
patches names above it, so a clock of the user's own always wins and may end before or after ours.
"""

import datetime as dt
import os
import sys
import threading
import time
from contextlib import ExitStack
from types import BuiltinFunctionType
from typing import Any

from ...cassettes._base import clock
from . import file_times

_READERS = ("time", "time_ns", "gmtime", "localtime", "strftime", "clock_gettime", "clock_gettime_ns")


class Clock:
    """The time under one tape. It ticks, and never runs backwards."""

    def __init__(self, start: float | None = None) -> None:
        """Without `start`, it is the real clock."""
        #: Seconds ahead of the real clock, or None for the real clock itself.
        self.offset = None if start is None else start - clock.seconds()
        #: The offset that its tape began with.
        self.first_offset = self.offset

    def now(self) -> float:
        """Return its time, in seconds since 1970."""
        return clock.seconds() + (self.offset or 0)

    def left(self) -> "Clock":
        """Return the real clock, as the one that follows this."""
        real = Clock()
        real.first_offset = self.first_offset
        return real

    def reach(self, moment: float) -> None:
        """Jump forward to a moment, unless that has passed."""
        with _lock:
            if self.offset is not None and (offset := moment - clock.seconds()) > self.offset:
                self.offset = offset
                _follow()


class _Journey:
    def __init__(self, offset: float) -> None:
        import time_machine

        self._offset = offset
        self._stack = time_machine.traveller_stack
        self._travel = time_machine.travel(clock.seconds() + offset)
        self._traveller = self._travel.start()
        self._traveller.time_ns()  # It starts to tick when it is first read.
        self._undo = ExitStack()
        self._file_times = self._undo.enter_context(file_times.Shifted(offset))
        timing: Any = sys.modules.get("_pytest.timing")
        if timing and timing.time is time.time:  # pytest dates its reports with this.
            self._undo.callback(setattr, timing, "time", timing.time)
            timing.time = clock.seconds

    def move(self, offset: float) -> None:
        if offset != self._offset and "FakeDatetime" not in repr(dt.datetime):  # freezegun ticks by ours.
            self._traveller.shift(offset - self._offset)
            self._file_times.move(offset)
            self._offset = offset

    def end(self) -> None:
        self._undo.close()
        if self._stack == [self._traveller]:
            self._travel.stop()
        elif self._traveller in self._stack:  # The user's last journey will take the patches away.
            self._stack.remove(self._traveller)


_lock = threading.RLock()
_shown: Clock | None = None
_journey: _Journey | None = None


def show(wanted: Clock | None) -> None:
    """Let the process see a clock, or the real one."""
    global _shown
    with _lock:
        _shown = wanted
        _follow(may_start=True)


def before_any_jump() -> float:
    """Return the time that the innermost tape would show, had its clock only ticked."""
    return clock.seconds() + ((_shown and _shown.first_offset) or 0)


def _follow(*, may_start: bool = False) -> None:
    global _journey
    offset = _shown.offset if _shown else None
    if _journey and offset is None:
        journey, _journey = _journey, None
        journey.end()
    elif _journey and offset is not None:
        _journey.move(offset)
    elif may_start and offset is not None and not _user_has_a_clock():
        _journey = _Journey(offset)


def _user_has_a_clock() -> bool:
    """Whether the time is already moved or mocked. Importing time-machine over a mock would crash Python."""
    machine = sys.modules.get("time_machine")
    if machine and machine.escape_hatch.is_travelling():
        return True
    readers = (getattr(time, name, len) for name in _READERS)
    is_real = all(type(reader) is BuiltinFunctionType for reader in readers)
    return not is_real or repr(dt.datetime) != "<class 'datetime.datetime'>"


def _after_fork() -> None:
    global _lock
    _lock = threading.RLock()  # its holder may be a thread that the fork did not copy


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
