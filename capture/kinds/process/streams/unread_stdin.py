"""Consume only as much of the caller's input as the command reads.

In `find | while read name; do tool "$name"; done` the tool's stdin is the loop's. A relay that read it
would end the loop. Linux's `tee` copies from a pipe without consuming, so bytes are taken from the caller
only after the command has read their copy.
"""

import ctypes
import os
import socket
import stat
import sys
from functools import cache
from typing import Any

from .....cassettes._base import clock
from ..pumping import pipes
from ..relay import JOIN_WITHIN, Relay, Route

_POLL_INTERVAL, _POLL_INTERVAL_WHILE_READING = 0.01, 0.001
_READING_LASTS = 0.1


@cache
def _tee() -> Any:
    return getattr(ctypes.CDLL(None), "tee", None) if sys.platform == "linux" else None


def can_peek(source: int) -> bool:
    """Whether input can be copied from this descriptor without consuming it."""
    mode = os.fstat(source).st_mode
    return (stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode)) and bool(_tee())


def _copy(source: int, pipe: int) -> int:
    """Copy waiting bytes into an empty pipe. Return their count: 0 at the end, and less if there are none."""
    if stat.S_ISFIFO(os.fstat(source).st_mode):
        return _tee()(source, pipe, ctypes.c_size_t(pipes.CHUNK), os.SPLICE_F_NONBLOCK)
    buffer = ctypes.create_string_buffer(4096)
    flags = int(socket.MSG_PEEK | socket.MSG_DONTWAIT)
    count = max(ctypes.CDLL(None).recv(source, buffer, ctypes.c_size_t(len(buffer)), flags), 0)
    try:
        return count and os.write(pipe, buffer.raw[:count])
    except BrokenPipeError:
        return -1


class PeekingRelay(Relay):
    """Gives the child a copy of its input, and consumes and records what it has read of that."""

    #: How many bytes in the child's pipe are still in the caller's too.
    _copied = 0
    _childs_pipe = -1
    _last_read_at = 0.0

    def wanted(self) -> tuple[dict[int, int], float | None] | None:
        """Return the poll events, with a time-out, since no event shows that the child has read its input."""
        wanted = super().wanted()
        if wanted and self._stdin and self._copied and not self._stdin.outlet.closed:
            others = {fd: events for fd, events in wanted[0].items() if fd != self._stdin.source}
            is_reading = clock.ticks() - self._last_read_at < _READING_LASTS
            return others, _POLL_INTERVAL_WHILE_READING if is_reading else _POLL_INTERVAL
        return wanted

    def close(self) -> None:
        """Close the copy of the child's input pipe, and then the routes."""
        with self.lock:
            self._childs_pipe = pipes.release(self._childs_pipe)
        super().close()

    def _move(self, route: Route) -> bool:
        self._before_chunk(route)
        if route is not self._stdin:
            return super()._move(route)
        if self._copied or route.outlet.closed or route.source < 0:
            return False
        if pipes.ready(route.source, pipes.READABLE):
            count = _copy(route.source, route.outlet.descriptor)
            if count > 0:
                self._copied, self._childs_pipe = count, pipes.hold_copy(route.outlet.descriptor)
            elif not count:
                self._on_eof(route)
        return False

    def _before_chunk(self, route: Route | None) -> None:
        if not self._stdin or self._stdin.source < 0 or self._childs_pipe < 0:
            return
        count = self._copied - pipes.waiting(self._childs_pipe)
        if count <= 0:
            return
        self._copied -= count
        self._last_read_at = clock.ticks()
        if not self._copied:
            self._childs_pipe = pipes.release(self._childs_pipe)
        taken = pipes.read_ready(self._stdin.source, count)
        if taken and not self._draft.add("stdin", taken, join_within=JOIN_WITHIN):
            self._stop_child()

    def _is_input_blocked(self) -> bool:
        return True  # Whatever the child has not read by now belongs to the next reader.
