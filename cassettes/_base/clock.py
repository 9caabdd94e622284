"""Read the real clocks, even while freezegun or time-machine is active."""

import datetime as dt
import sys
import threading
import time
from contextlib import suppress


def now() -> dt.datetime:
    """Return the real UTC time, to the second."""
    return dt.datetime.fromtimestamp(int(seconds()), dt.UTC)


def seconds() -> float:
    """Return the real time, in seconds since 1970."""
    machine = sys.modules.get("time_machine")
    if machine and machine.escape_hatch.is_travelling():
        with suppress(ValueError):  # Another thread has just ended the journey.
            return machine.escape_hatch.time.time()
    if hasattr(time, "clock_gettime"):
        return time.clock_gettime(time.CLOCK_REALTIME)  # freezegun does not patch this function.
    return getattr(sys.modules.get("freezegun.api"), "real_time", time.time)()


def sleep(seconds: float) -> None:
    """Wait without `time.sleep`, which the code under test may have patched."""
    threading.Event().wait(seconds)


def ticks() -> float:
    """Return the real monotonic time, in seconds."""
    if hasattr(time, "clock_gettime"):
        return time.clock_gettime(time.CLOCK_MONOTONIC)
    return getattr(sys.modules.get("freezegun.api"), "real_monotonic", time.monotonic)()
