"""Input that is taken from the caller only if the command reads it.

In `find | while read name; do tool "$name"; done` the tool's stdin is the loop's. A relay that read it
would end the loop. Linux can copy from a pipe without taking, so the first bytes are only offered.
"""

import ctypes
import fcntl
import os
import stat
import sys
import termios
from functools import cache
from typing import Any

from ..kinds.process import pipes
from ..kinds.process.relay import Relay, Route

_LOOK_EVERY = 0.01


@cache
def _tee() -> Any:
    return getattr(ctypes.CDLL(None), "tee", None) if sys.platform == "linux" else None


def is_possible(source: int) -> bool:
    """Whether input from this descriptor can be offered."""
    return stat.S_ISFIFO(os.fstat(source).st_mode) and bool(_tee())


class OfferingRelay(Relay):
    """An ordinary relay, from the moment when the child has read its first byte."""

    _offered = 0
    _accepted = False
    _copy = -1

    def wanted(self) -> tuple[dict[int, int], float | None] | None:
        """No event tells that a pipe has been read."""
        wanted = super().wanted()
        if wanted and self._stdin and self._offered and not self._stdin.outlet.closed:
            return {
                end: events for end, events in wanted[0].items() if end != self._stdin.source
            }, _LOOK_EVERY
        return wanted

    def close(self) -> None:
        """Close the copy too."""
        self._copy = pipes.release(self._copy)
        super().close()

    def _move(self, route: Route) -> bool:
        self._before_chunk(route)
        if route is not self._stdin or self._accepted:
            return super()._move(route)
        if not self._offered and not route.outlet.closed and pipes.ready(route.source, pipes.READABLE):
            count = _tee()(route.source, route.outlet.descriptor, ctypes.c_size_t(4096), os.SPLICE_F_NONBLOCK)
            if count > 0:
                self._offered, self._copy = count, pipes.hold_copy(route.outlet.descriptor)
            elif not count:
                self._accepted = True
                return super()._move(route)
        return False

    def _before_chunk(self, route: Route | None) -> None:
        if self._stdin and self._offered and self._stdin.source >= 0 and self._copy >= 0:
            unread = int.from_bytes(fcntl.ioctl(self._copy, termios.FIONREAD, bytes(4)), sys.byteorder)
            if unread < self._offered:
                taken = (
                    os.read(self._stdin.source, self._offered)
                    if pipes.ready(self._stdin.source, pipes.READABLE)
                    else b""
                )
                self._offered, self._accepted, self._copy = 0, True, pipes.release(self._copy)
                if taken:
                    self._draft.add("stdin", taken)
