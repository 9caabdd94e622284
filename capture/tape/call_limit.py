"""Limit the number of calls on a tape, to stop code that loops for ever."""

import math

from ...cassettes._base.quantities import count
from ...cassettes.errors import Miss

# The limits on replay when `max_calls` is not set.
_MAX_REPEATED, _MAX_FAILED = 10_000, 200
#: Code that has caught the limit's error this often will never stop by itself.
MAX_TIMES_CAUGHT = 10


class Runaway(BaseException):
    """Escapes `except Exception`. The end of the block raises the matching `Miss`."""


def raise_runaway(miss: Miss) -> None:
    """Stop code that catches every `Exception`."""
    raise Runaway(str(miss))


def raise_runaway_in(thread: int) -> None:
    """Raise `Runaway` in another thread."""
    import ctypes

    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(Runaway))


class CallLimit:
    """Counts calls of one sort against a limit."""

    def __init__(self, limit: float, qualifier: str = "") -> None:
        self.calls = 0
        self._limit = limit
        self._qualifier = qualifier

    def count(self) -> int:
        """Count a call, and return by how many calls the limit is exceeded, or 0."""
        self.calls += 1
        return int(self.calls - self._limit) if self.calls > self._limit else 0

    def message(self, call: str) -> str:
        """Return the error message for a call over the limit."""
        return (
            f"The code made more than {count(int(self._limit), 'call')}{self._qualifier}, "
            f"so it may be in an endless loop.\n\n  {call}\n\nIf it needs that many, raise max_calls."
        )


def limits(max_calls: int | None, recordings: int) -> tuple[CallLimit, CallLimit]:
    """Return the limit on all calls, and the limit on those that missed or met a fault."""
    total = max_calls or (recordings + _MAX_REPEATED if recordings else math.inf)
    return CallLimit(total), CallLimit(math.inf if max_calls else _MAX_FAILED, " that failed")
