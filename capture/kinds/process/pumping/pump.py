"""Move a child's streams in one loop, whether the child is real or a stand-in."""

import os
import select
import signal
import threading
from abc import ABC, abstractmethod
from contextlib import ExitStack, suppress
from os import getpid  # A test may patch the attribute.

from .....cassettes._base import clock
from ....tape.patches import real_class
from ....tape.script import Script
from . import green, pipes

#: Every child that is being recorded or played, by pid, for the hooks that see only a pid.
by_pid: dict[int, "Pump"] = {}


class Pump(ABC):
    """Moves bytes in steps that never block.

    A thread takes a step whenever a descriptor is ready. The caller's own thread takes one too when it
    waits for or signals the child, so that what it sees next does not depend on the scheduler.
    """

    def __init__(self, pid: int) -> None:
        self.pid = pid
        self.lock: threading.RLock = green.original("_thread", "RLock")()
        #: For a child of `Popen`: the caller's ends of its output pipes, and the inodes of its other pipes.
        self.read_ends: tuple[int, ...] | None = None
        self.pipe_inodes: set[int] = set()
        self.has_terminal = False
        #: What to undo once all has been moved.
        self.cleanup: ExitStack | None = None
        #: Whether it has a thread, and whether that has ended.
        self.started = self._ended = False
        self._thread: threading.Thread | None = None
        self._wake = -1
        self._owner_pid = getpid()

    @abstractmethod
    def step(self) -> None:
        """Move what can be moved now."""

    @abstractmethod
    def wanted(self) -> tuple[dict[int, int], float | None] | None:
        """Return the poll events to wait for and a time-out, or None when there is no more to do."""

    @abstractmethod
    def close(self) -> None:
        """Close every descriptor. The thread calls this, if one was started."""

    @abstractmethod
    def note(self, channel: str, data: bytes) -> None:
        """Handle the caller's signalling the child, or seeing it still running."""

    @abstractmethod
    def exited(self, code: int) -> None:
        """Handle the child's exit, after the caller has collected it and before the caller goes on."""

    def note_files(self) -> None:  # noqa: B027
        """Record what the child has written so far, if its caller may have looked."""

    def check(self) -> None:  # noqa: B027
        """Raise any error that a caller who waited for the child must see."""

    @property
    def in_this_process(self) -> bool:
        """Whether this process made the pump. A fork has neither its thread nor its descriptors."""
        return getpid() == self._owner_pid

    def start(self) -> None:
        """Take the first step, and start the thread."""
        by_pid[self.pid] = self
        self.step()
        wake_reader, self._wake = map(pipes.hold, os.pipe())
        os.set_blocking(self._wake, False)
        self.started = True
        if green.threads_are_green():
            green.original("_thread", "start_new_thread")(self._loop, (wake_reader,))
            return
        name = f"fieldtape-{self.pid}"
        thread_class = real_class(threading, "Thread")  # A test may have mocked it.
        self._thread = thread = thread_class(target=self._loop, args=(wake_reader,), name=name, daemon=True)
        thread.start()

    def step_now(self) -> None:
        """Take a step in the calling thread, and wake the pump's thread."""
        with self.lock:
            if self._wake >= 0:
                self.step()
                with suppress(BlockingIOError):
                    pipes.write(self._wake, b"!")

    def join(self) -> None:
        """Wait for the thread, if it is about to end."""
        with self.lock:
            done = self.wanted() is None
        if done and self._thread:
            self._thread.join(1)
        elif done and self.started:
            deadline = clock.ticks() + 1
            while not self._ended and clock.ticks() < deadline:
                clock.sleep(0.001)

    def forget(self) -> None:
        """Remove the pump from `by_pid`, since the pid may be reused."""
        if by_pid.get(self.pid) is self:
            by_pid.pop(self.pid, None)

    def _loop(self, wake_reader: int) -> None:
        # If the program has reset SIGPIPE to its default, a write to a closed pipe would kill it.
        signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGPIPE})
        try:
            while True:
                with self.lock:
                    pipes.read_ready(wake_reader)
                    self.step()
                    wanted = self.wanted()
                if wanted is None:
                    return
                pipes.block({**wanted[0], wake_reader: select.POLLIN}, wanted[1])
        finally:
            with self.lock:
                self._wake = pipes.release(self._wake)
                pipes.release(wake_reader)
            if self.cleanup:
                self.cleanup.close()
            self.close()
            self._ended = True


class ScriptPump(Pump):
    """A pump that plays a script, which may still be under way when the tape ends."""

    def __init__(self, pid: int, script: Script) -> None:
        super().__init__(pid)
        self._script = script
        self._tape_ended = False

    def _wrap_up(self) -> None:
        with self.lock:
            self._script.hurry()
            self.step_now()
            self._tape_ended = True
            self.step_now()
        self.join()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=by_pid.clear)
