"""Tell whether a date or a time was read from a clock in this run, and what was added to it.

There are two clocks: the real one, and the one that the code sees, which may be frozen or set back.
"""

import datetime as dt
import time
from collections.abc import Iterator
from contextlib import suppress

from ...cassettes._base import clock
from ...cassettes._base.runtime import this_run
from ..clocks import travel
from . import project_source
from .spellings import DAY, Reading

# A reading may be older than our import, or than its tape.
_BEFORE_THE_RUN, _BEFORE_THE_TAPE = 60, 5
#: What code adds to a reading is a whole number of one of these units, and at most so many.
_UNITS = {DAY: 400, 3600: 31 * 24, 60: 24 * 60}
#: Any date is a whole number of days from today, so only the usual distances count.
_USUAL_DAYS = {*range(32), 45, 60, 90, 120, 180, 365}


class Clocks:
    """The clocks as they are at one moment."""

    def __init__(self, tape_began: float) -> None:
        """`tape_began` is on `clock.ticks`."""
        # Not `time.time`: a test's mock of that would count the call.
        seen = dt.datetime.now(dt.UTC)
        self._nows = {int(seen.timestamp()), int(clock.seconds()), int(travel.before_any_jump())}
        self._run_age = int(clock.ticks() - this_run.BEGAN) + _BEFORE_THE_RUN
        self._tape_age = int(clock.ticks() - tape_began) + _BEFORE_THE_TAPE
        #: The code sees another time than the real one.
        self.is_moved = max(self._nows) - min(self._nows) > 1

    def shifts(self, reading: Reading) -> set[int]:
        """Return each number of seconds that may have been added to the clock to get a reading."""
        shifts = {0}
        if reading.time is not None and self.showed(reading, just_now=True):
            return shifts
        if (start := reading.start) is not None:
            for now in self._wall_times(reading):
                for unit, most in _UNITS.items():
                    units = -((now + 1 - start) // unit)
                    if abs(units) <= most if reading.time is not None else unit == DAY:
                        shifts.add(units * unit)
        if reading.time is None:
            shifts = {shift for shift in shifts if abs(shift) // DAY in _USUAL_DAYS}
        return {shift for shift in shifts if self.showed(reading, shift)}

    def showed(self, reading: Reading, shift: int = 0, *, just_now: bool = False) -> bool:
        """Whether a clock has shown a reading in this run, less some seconds."""
        # In a long run, any time at all is a whole number of minutes from some moment of it.
        age = self._tape_age if just_now or shift % DAY else self._run_age
        start = reading.start
        for now in self._wall_times(reading):
            if start is not None:
                is_shown = now - age - reading.lasts < start - shift <= now + 1
            elif reading.time is not None:
                is_shown = (now + 1 - reading.time) % DAY <= age + reading.lasts
            else:
                is_shown = any(_is_on_day(reading, time.gmtime(at)) for at in (now, now - age))
            if is_shown:
                return True
        return False

    def _wall_times(self, reading: Reading) -> Iterator[int]:
        """Yield what the clocks show in a reading's zone, or in each zone that it may be in."""
        for now in self._nows:
            zones = _zones(now) if reading.zone is None else (reading.zone,)
            yield from (now + zone for zone in zones)


def _zones(now: int) -> set[int]:
    zones = {0, time.localtime(now).tm_gmtoff}
    for name in project_source.zone_names():
        from zoneinfo import ZoneInfo

        with suppress(KeyError, ValueError, OSError):
            offset = dt.datetime.fromtimestamp(now, ZoneInfo(name)).utcoffset()
            zones.add(int(offset.total_seconds()) if offset else 0)
    return zones


def _is_on_day(reading: Reading, day: time.struct_time) -> bool:
    shown = (day.tm_year, day.tm_mon, day.tm_mday, day.tm_wday)
    return all(part in (None, other) for part, other in zip(reading, shown, strict=False))
