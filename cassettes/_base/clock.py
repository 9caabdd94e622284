"""The real clocks, whatever freezegun or time-machine tell the code under test."""

import datetime as dt
import sys
import time


def now() -> dt.datetime:
    """The real UTC time, to the second."""
    machine = sys.modules.get("time_machine")
    if machine and machine.escape_hatch.is_travelling():
        seconds = machine.escape_hatch.time.time()
    elif hasattr(time, "clock_gettime"):
        seconds = time.clock_gettime(time.CLOCK_REALTIME)  # freezegun leaves this one alone
    else:
        seconds = getattr(sys.modules.get("freezegun.api"), "real_time", time.time)()
    return dt.datetime.fromtimestamp(int(seconds), dt.UTC)


def ticks() -> float:
    """Seconds on a clock that only moves forward."""
    if hasattr(time, "clock_gettime"):
        return time.clock_gettime(time.CLOCK_MONOTONIC)
    return getattr(sys.modules.get("freezegun.api"), "real_monotonic", time.monotonic)()
