"""The cap on a tape's calls, which ends code that loops for ever."""

import math

from ...cassettes._base.quantities import count
from ...cassettes.errors import Miss

# The caps on replay where `max_calls` is not set.
_MOST_REPEATED, _MOST_FUTILE = 10_000, 200
#: Code that has caught the cap's error this often will never stop by itself.
CAUGHT_AT_MOST = 10


class Runaway(BaseException):
    """Gets past `except Exception`. The end of the block raises the `Miss` that it stands for."""


def break_out(miss: Miss) -> None:
    """End code that catches every error."""
    raise Runaway(str(miss))


def break_out_in(thread: int) -> None:
    """The same for code that runs in another thread."""
    import ctypes

    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(Runaway))


class Cap:
    """Counts calls of one sort against a limit."""

    def __init__(self, limit: float, sort: str = "") -> None:
        self.made = 0
        self._limit = limit
        self._sort = sort

    def count(self) -> int:
        """Count a call, and say how far past the limit that is, if at all."""
        self.made += 1
        return int(self.made - self._limit) if self.made > self._limit else 0

    def message(self, call: str) -> str:
        """Why a call is refused."""
        return (
            f"The code made more than {count(int(self._limit), 'call')}{self._sort}, "
            f"so it may be in an endless loop.\n\n  {call}\n\nIf it needs that many, raise max_calls."
        )


def caps(max_calls: int | None, recordings: int) -> tuple[Cap, Cap]:
    """The cap on all calls, and that on futile ones: those that missed or met a fault."""
    every = max_calls or (recordings + _MOST_REPEATED if recordings else math.inf)
    return Cap(every), Cap(math.inf if max_calls else _MOST_FUTILE, " that failed")
