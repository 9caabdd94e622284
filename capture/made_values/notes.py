"""Note which texts of a call this run made, and judge what a later run has in their place.

A note is a sort and a text, as in "id 3f2a…". That of a time may list the seconds that were added to the
clock, as in "time-86400 2026-12-29". A "?" after the sort says that the project's source had it too.
"""

import os
import re
import time
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from ...cassettes._base import clock
from ...cassettes._base.runtime import draw_watch, this_run
from ...cassettes._base.text import to_bytes
from . import drawn, ports, project_source, spellings
from .clocks import Clocks
from .sorts import SORTS

_NOTE = re.compile(rf"({'|'.join(SORTS)})(\??)((?:[+-]\d{{1,9}}){{0,20}}) ([\w+/-][ -~]{{0,199}})")
_LONGEST_SEARCHED = 2**20  # At each end of a text.
_MOST_ANSWERS, _LONGEST_ANSWER = 1000, 2**14
#: An answer does not have a value of these sorts by chance. A time needs a fraction of a second for that.
_UNIQUE = (*this_run.IDS, "time")
_FRACTION = re.compile(rb":\d\d\.\d{3}|\A\d{10}\.?\d{3}")
_NEAR, _NEAR_IF_SHIFTED = 60, 20


class Note(NamedTuple):
    """A text that a run made."""

    sort: str
    text: bytes
    shifts: tuple[int, ...] = (0,)
    may_be_typed: bool = False

    def __str__(self) -> str:
        shifts = "" if self.shifts == (0,) else "".join(f"{shift:+}" for shift in self.shifts)
        return f"{self.sort}{'?' if self.may_be_typed else ''}{shifts} {self.text.decode()}"


def parse(stored: Iterable[str]) -> Iterator[Note]:
    """Yield the notes of a request, but for those of a sort that only a later release knows."""
    for found in filter(None, map(_NOTE.fullmatch, stored)):
        shifts = tuple(map(int, re.findall(r"[+-]\d+", found[3])))
        yield Note(found[1], to_bytes(found[4]), shifts or (0,), bool(found[2]))


class MadeValues:
    """Judges the values in one tape's calls. One that was made stays so, wherever the clock goes next."""

    def __init__(self) -> None:
        draw_watch.begin(keeper=self)
        self._began = clock.ticks()
        self._noted: dict[bytes, Note] = {}
        self._accepted: set[Note] = set()
        self._answers: deque[bytes] = deque(maxlen=_MOST_ANSWERS)
        self._answered: set[bytes] = set()
        self._given: set[bytes] = set()

    def hear(self, answer: bytes) -> None:
        """Take note of part of an answer. What a server made may pass for this run's, but must come back."""
        self._answers.append(answer[:_LONGEST_ANSWER])

    def _was_given(self, note: Note) -> bool:
        if note.sort not in _UNIQUE or (note.sort == "time" and not _FRACTION.search(note.text)):
            return False
        if len(note.text) < drawn.SHORTEST:
            return False
        with suppress(IndexError):
            while True:
                answer = self._answers.popleft()
                self._answered.update(
                    value for name in _UNIQUE for _, value in SORTS[name].find(answer, new=True)
                )
        return note.text in self._answered

    def notes(self, text: bytes, *, is_answered: bool) -> list[str]:
        """Return a note for each value that this run made in a call's text. Its answer may have come."""
        if len(text) > 2 * _LONGEST_SEARCHED:
            text = text[:_LONGEST_SEARCHED] + b"\0" + text[-_LONGEST_SEARCHED:]
        clocks = Clocks(self._began)
        found: list[tuple[int, int, Note]] = []
        for name, sort in SORTS.items():
            refused: set[bytes] = set()
            for at, value in sort.find(text, new=True):
                if value not in refused:
                    note = self._noted.get(value)
                    if not note and (note := _note(name, value, clocks)):
                        self._noted[value] = note
                        if not is_answered and self._was_given(note):
                            self._given.add(value)
                    if note:
                        found.append((at, -len(value), note))
                    else:
                        refused.add(value)
        notes: dict[Note, None] = {}
        start, end, whole = 0, 0, None
        for at, _, note in sorted(found):
            if at >= end:  # Otherwise it is a part of another value.
                start, end, whole = at, at + len(note.text), note
                notes[note] = None
            elif at == start and whole and 0 not in whole.shifts:
                notes[note] = None  # It may as well be today's date with a typed time.
        return [str(note) for note in notes if note.text not in self._given]

    def accepts(self, note: Note, value: bytes) -> bool:
        """Whether this run has made a value in the way in which the recorded run made a note's."""
        key = note._replace(text=value)
        if key in self._accepted:
            return True
        clocks = Clocks(self._began)
        if note.sort == "time":
            is_made = _is_twin_reading(note, value, clocks)
        elif note.sort == "port" and note.text.isdigit() and ports.listens_on(int(note.text)):
            is_made = False  # The recorded server is still there, and the call went to another.
        elif note.sort == "token":
            is_made = any(map(drawn.is_token, _without_shared_ends(note.text, value)))
        else:
            is_made = SORTS[note.sort].is_made(value, clocks)
        if is_made:
            self._accepted.add(key)
        return is_made


def _note(sort: str, value: bytes, clocks: Clocks) -> Note | None:
    if not SORTS[sort].is_made(value, clocks):
        return None
    if sort != "time":
        return Note(sort, value)
    shifts = {shift for reading in spellings.read(value) for shift in clocks.shifts(reading)}
    if 0 not in shifts and re.search(rb"\D%d\Z" % os.getpid(), value):  # A date and a pid.
        return None
    if _is_typed(value):
        return Note(sort, value, may_be_typed=True) if 0 in shifts else None
    dates = (reading for reading in spellings.read(value) if reading.time is None)
    if any(clocks.showed(date._replace(zone=time.localtime().tm_gmtoff)) for date in dates):
        shifts = {0}  # Today is yesterday in some other zone.
    return Note(sort, value, tuple(sorted(shifts)))


def _without_shared_ends(recorded: bytes, value: bytes) -> Iterator[bytes]:
    """A typed letter beside a token may have been, by chance, the one that was drawn before or after it."""
    starts = [at for at in range(3) if recorded[:at] == value[:at]]
    ends = [at for at in range(len(value), len(value) - 3, -1) if recorded[at:] == value[at:]]
    return (value[start:end] for start in starts for end in ends)


def _is_twin_reading(note: Note, value: bytes, clocks: Clocks) -> bool:
    if (note.may_be_typed or 0 not in note.shifts) and _is_typed(value):
        return False
    readings = spellings.read(value)
    if any(clocks.showed(reading, shift) for reading in readings for shift in note.shifts):
        return True
    # A replayed clock leaps over slow calls, and from one tape to the next, so it has shown more than that.
    near = _NEAR if 0 in note.shifts else _NEAR_IF_SHIFTED
    pairs = zip(spellings.read(note.text), readings, strict=False)
    return clocks.is_moved and any(a.start and b.start and abs(a.start - b.start) <= near for a, b in pairs)


def _is_typed(value: bytes) -> bool:
    """Whether the source has a date or a time: as it is spelled, or as the arguments of `date`."""
    forms: list[bytes] = []  # A weekday or a year alone is in most sources.
    for reading in spellings.read(value):
        year, month, day = reading[:3]
        if year and month and day and reading.time is None:
            forms += value, b"%d, %d, %d" % (year, month, day), b"%d-%02d-%02d" % (year, month, day)
        elif year and month and day and reading.time is not None:
            arguments = b"%d, %d, %d, %d, %d" % (year, month, day, *divmod(reading.time // 60, 60))
            forms += value, arguments.removesuffix(b", 0")
    return project_source.has(*forms)
