"""Consume the caller's input only if the command reads it.

In `find | while read name; do tool "$name"; done` the tool's stdin is the loop's. A relay that read it
would end the loop. Linux's `tee` copies from a pipe without consuming, so the first bytes are only copied.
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

_POLL_INTERVAL = 0.01


@cache
def _tee() -> Any:
    return getattr(ctypes.CDLL(None), "tee", None) if sys.platform == "linux" else None


def can_peek(source: int) -> bool:
    """Whether input can be copied from this descriptor without consuming it."""
    return stat.S_ISFIFO(os.fstat(source).st_mode) and bool(_tee())


class PeekingRelay(Relay):
    """Copies input without consuming it until the child reads a byte, and then relays it as usual."""

    _copied = 0
    _child_reads = False
    _copy = -1

    def wanted(self) -> tuple[dict[int, int], float | None] | None:
        """Return the poll events, with a time-out, since no event shows that the child has read its input."""
        wanted = super().wanted()
        if wanted and self._stdin and self._copied and not self._stdin.outlet.closed:
            others = {fd: events for fd, events in wanted[0].items() if fd != self._stdin.source}
            return others, _POLL_INTERVAL
        return wanted

    def close(self) -> None:
        """Close the copy of the child's input pipe, and then the routes."""
        self._copy = pipes.release(self._copy)
        super().close()

    def _move(self, route: Route) -> bool:
        self._before_chunk(route)
        if route is not self._stdin or self._child_reads:
            return super()._move(route)
        if not self._copied and not route.outlet.closed and pipes.ready(route.source, pipes.READABLE):
            count = _tee()(route.source, route.outlet.descriptor, ctypes.c_size_t(4096), os.SPLICE_F_NONBLOCK)
            if count > 0:
                self._copied, self._copy = count, pipes.hold_copy(route.outlet.descriptor)
            elif not count:
                self._child_reads = True
                return super()._move(route)
        return False

    def _before_chunk(self, route: Route | None) -> None:
        if self._stdin and self._copied and self._stdin.source >= 0 and self._copy >= 0:
            unread = int.from_bytes(fcntl.ioctl(self._copy, termios.FIONREAD, bytes(4)), sys.byteorder)
            if unread < self._copied:
                source = self._stdin.source
                taken = os.read(source, self._copied) if pipes.ready(source, pipes.READABLE) else b""
                self._copied, self._child_reads = 0, True
                self._copy = pipes.release(self._copy)
                if taken:
                    self._draft.add("stdin", taken)
