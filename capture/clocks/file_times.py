"""Date the files that are written under a moved clock by that clock, so that their age comes out right.

The attributes of `os.stat_result` are replaced, which covers every way to get one. Those in nanoseconds stay
real: fieldtape and `shutil` compare and copy them among files.
"""

import os
from bisect import bisect_right
from functools import partial
from typing import Any, Self

from ...cassettes._base import clock

_REAL = {name: vars(os.stat_result)[name] for name in ("st_atime", "st_mtime", "st_ctime")}
# The kernel dates files by a coarse clock, which lags.
_LAG = 0.011


class Shifted:
    """A context in which a new file's times are shifted by the offset that held when it was written."""

    def __init__(self, offset: float) -> None:
        self._offsets = [offset]
        self._since = [clock.seconds() - _LAG]
        #: A time that has been read stays as it is, even if the clock jumps within the lag.
        self._shown: dict[float, float] = {}

    def move(self, offset: float) -> None:
        """Use another offset for the files to come."""
        self._offsets.append(offset)
        self._since.append(clock.seconds() - _LAG)

    def _read(self, real: Any, status: os.stat_result) -> float:
        moment: float = real.__get__(status)
        if isinstance(moment, float) and self._since[0] <= moment <= clock.seconds():
            offset = self._offsets[bisect_right(self._since, moment) - 1]
            return self._shown.setdefault(moment, moment + offset)
        return moment

    def __enter__(self) -> Self:
        for name, real in _REAL.items():
            setattr(os.stat_result, name, property(partial(self._read, real)))
        return self

    def __exit__(self, *_: object) -> None:
        for name, real in _REAL.items():
            setattr(os.stat_result, name, real)
