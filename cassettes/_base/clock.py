"""Read the real clocks, even while freezegun or time-machine is active."""

import datetime as dt
import sys
import threading
import time


def now() -> dt.datetime:
    """Return the real UTC time, to the second."""
    machine = sys.modules.get("time_machine")
    if machine and machine.escape_hatch.is_travelling():
        seconds = machine.escape_hatch.time.time()
    elif hasattr(time, "clock_gettime"):
        seconds = time.clock_gettime(time.CLOCK_REALTIME)  # freezegun does not patch this function.
    else:
        seconds = getattr(sys.modules.get("freezegun.api"), "real_time", time.time)()
    return dt.datetime.fromtimestamp(int(seconds), dt.UTC)


def sleep(seconds: float) -> None:
    """Wait without `time.sleep`, which the code under test may have patched."""
    threading.Event().wait(seconds)


def ticks() -> float:
    """Return the real monotonic time, in seconds."""
    if hasattr(time, "clock_gettime"):
        return time.clock_gettime(time.CLOCK_MONOTONIC)
    return getattr(sys.modules.get("freezegun.api"), "real_monotonic", time.monotonic)()
