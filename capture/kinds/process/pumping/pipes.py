"""Own, poll and write the file descriptors between a caller and a child."""

import math
import os
import select
import stat
import sys
from collections import deque
from contextlib import suppress

from .....cassettes._base import clock
from ....tape import bypass
from ....tape.context.provenance import popen_class
from . import green

CHUNK = 2**16
#: A pipe holds at most 1 MiB, so this many reads empty it.
READS_TO_DRAIN = 2**20 // CHUNK
READABLE: int = getattr(select, "POLLIN", 1)

_new_poll = green.original("select", "poll")
_read, write, _close = (green.original("os", name) for name in ("read", "write", "close"))
# These are closed in a fork, or a reader would never see the end of its stream.
_held: set[int] = set()


def hold(descriptor: int) -> int:
    """Take ownership of a descriptor. Close it with `release`."""
    _held.add(descriptor)
    return descriptor


def hold_copy(descriptor: int) -> int:
    """Return an owned copy of a descriptor, or of the null device if the descriptor is closed."""
    import fcntl

    try:
        return hold(fcntl.fcntl(descriptor, fcntl.F_DUPFD_CLOEXEC, 3))
    except OSError:
        return hold(os.open(os.devnull, os.O_RDWR))


def release(descriptor: int) -> int:
    """Close an owned descriptor, and return -1 to store in its place."""
    if descriptor in _held:
        _held.remove(descriptor)
        _close(descriptor)
    return -1


def waiting(descriptor: int) -> int:
    """Return how many bytes can be read from a pipe, a socket or a file right now."""
    import fcntl
    import termios

    status = os.fstat(descriptor)
    if stat.S_ISREG(status.st_mode):
        return status.st_size - os.lseek(descriptor, 0, os.SEEK_CUR)
    with suppress(OSError):
        return int.from_bytes(fcntl.ioctl(descriptor, termios.FIONREAD, bytes(4)), sys.byteorder)
    return 0


def ready(descriptor: int, wanted: int) -> int:
    """Return the poll events that a descriptor has right now."""
    poll = _new_poll()
    poll.register(descriptor, wanted)
    return next((events for _, events in poll.poll(0)), 0)


def wait(wanted: dict[int, int], seconds: float | None) -> None:
    """Wait until a descriptor has one of its wanted events, or has lost its other end."""
    if not green.threads_are_green():
        block(wanted, seconds)
        return
    deadline = clock.ticks() + (math.inf if seconds is None else seconds)
    while not block(wanted, 0) and clock.ticks() < deadline:
        clock.sleep(0.002)  # This lets the other greenlets run.


def block(wanted: dict[int, int], seconds: float | None) -> bool:
    """Wait like `wait`, but stop the whole thread. Return whether anything happened."""
    poll = _new_poll()
    for descriptor, events in wanted.items():
        if descriptor >= 0:
            poll.register(descriptor, events)
    return bool(poll.poll(None if seconds is None else min(seconds, 3600) * 1000))


def read_ready(descriptor: int, limit: int | None = None) -> bytes | None:
    """Read without waiting. Return None if nothing is ready, and no bytes at the end of the stream."""
    if descriptor < 0 or not ready(descriptor, select.POLLIN):
        return None
    try:
        return _read(descriptor, min(limit or CHUNK, CHUNK))
    except BlockingIOError:
        return None
    except OSError:
        return b""


class Outlet:
    """A queue in front of a descriptor, written without ever blocking.

    The descriptor shares its flags with the caller's, so it cannot be made non-blocking. Instead,
    no more is written at a time than a pipe that polls as writable is sure to take.
    """

    def __init__(self, descriptor: int) -> None:
        self.descriptor = descriptor
        self._queue: deque[memoryview] = deque()
        self._finishing = False
        self._is_file = descriptor >= 0 and stat.S_ISREG(os.fstat(descriptor).st_mode)

    @property
    def closed(self) -> bool:
        """Whether it was finished, or its reader has gone."""
        return self.descriptor < 0

    @property
    def pending(self) -> bool:
        """Whether bytes wait to be written."""
        return bool(self._queue)

    @property
    def wanted(self) -> dict[int, int]:
        """The poll events to wait for. With nothing queued, only the reader's closing matters."""
        return {self.descriptor: select.POLLOUT if self._queue else 0}

    def write(self, data: bytes) -> None:
        """Queue bytes, and write what fits."""
        if data and not self.closed:
            self._queue.append(memoryview(data))
        self.flush()

    def finish(self) -> None:
        """Close once the queue is written."""
        self._finishing = True
        self.flush()

    def flush(self) -> None:
        """Write what fits."""
        while not self.closed:
            state = select.POLLOUT if self._is_file else ready(self.descriptor, select.POLLOUT)
            if state & (select.POLLERR | select.POLLHUP) or (self._finishing and not self._queue):
                self.close()
            elif not state or not self._queue:
                return
            else:
                head = self._queue[0]
                try:
                    written = write(self.descriptor, head if self._is_file else head[: select.PIPE_BUF])
                except BlockingIOError:
                    return
                except OSError:
                    self.close()
                    return
                if written == len(head):
                    self._queue.popleft()
                else:
                    self._queue[0] = head[written:]

    def close(self) -> None:
        """Close now, dropping the queue."""
        self._queue.clear()
        self.descriptor = release(self.descriptor)


def hand_over_to_cat(source: int, destination: int) -> None:
    """Let a detached `cat` keep a pipe flowing, so that a daemon which holds it neither blocks nor dies."""
    with bypass.live(), suppress(OSError):
        popen_class()(
            ["/bin/sh", "-c", "exec 3<&0; cat <&3 2>&- &"],
            stdin=source,
            stdout=destination,
            stderr=destination,
            env={"PATH": os.defpath},
            cwd="/",
            start_new_session=True,
        ).wait()


def _close_in_fork() -> None:
    for descriptor in list(_held):
        with suppress(OSError):
            release(descriptor)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_close_in_fork)
