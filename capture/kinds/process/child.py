"""Run a real child for `capture run`: write its input, read its output, and stop it on a time-out."""

import os
import select
import signal
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import suppress
from io import FileIO

from ....cassettes._base import clock
from ....cassettes.errors import FieldtapeError, NothingStored
from ...tape.context.provenance import Popen
from .pumping import pipes

# After the exit, a background job has this long to finish its output before it counts as a daemon.
_LINGER = 1.0
#: Seconds that a command has to exit after each signal.
STOP_GRACE = 1.0


class TimedOut(NothingStored):
    """A command was still running when its time was up."""


def timed_out(seconds: float) -> TimedOut:
    """Return the error for a command that ran out of time."""
    return TimedOut(
        f"The command timed out: it was still running after {seconds:g} s, and was stopped",
        "Raise --timeout, or give it the input it waits for with --stdin.",
    )


def cannot_run(program: str, error: OSError) -> FieldtapeError:
    """Return the error for a command that did not start."""
    missing = isinstance(error, FileNotFoundError) and not os.path.exists(program)
    cause = "it was not found" if missing else (error.strerror or "").lower()
    return NothingStored(
        f"Cannot run {program}: {cause}",
        "Check its name and PATH." if missing else "Check that it is executable, and its #! line.",
    )


class Child:
    """A running command. Leaving the `with` block early stops it and all that it started."""

    def __init__(self, argv: Sequence[str], *, has_input: bool, timeout: float | None) -> None:
        self._timeout = timeout
        self._deadline = None if timeout is None else clock.ticks() + timeout
        # A separate process group can be killed as a whole, but cannot prompt on the terminal as ssh does.
        self._own_group = timeout is not None or not _has_terminal()
        (stdout, child_stdout), (stderr, child_stderr) = os.pipe(), os.pipe()
        child_stdin, stdin = os.pipe() if has_input else (os.open(os.devnull, os.O_RDONLY), -1)
        self._sources = {"stdout": pipes.hold(stdout), "stderr": pipes.hold(stderr)}
        self.stdin = pipes.Outlet(pipes.hold(stdin) if has_input else -1)
        try:
            self._process = Popen(
                argv,
                stdin=child_stdin,
                stdout=child_stdout,
                stderr=child_stderr,
                process_group=0 if self._own_group else None,
            )
        except OSError as error:
            self._close()
            raise cannot_run(argv[0], error) from None
        finally:
            for end in (child_stdin, child_stdout, child_stderr):
                os.close(end)

    def __enter__(self) -> "Child":
        return self

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        if error_type or self._process.poll() is None:
            self._stop(whole_group=bool(error_type))
        else:
            for source in self._sources.values():
                pipes.hand_over_to_cat(source, subprocess.DEVNULL)
        self._close()

    @property
    def exit_code(self) -> int | None:
        """The exit code, once `output` has ended."""
        return self._process.returncode

    def stop_waiting_after(self, seconds: float) -> None:
        """Wait at most this much longer for the exit, and do not treat that as a time-out."""
        self._deadline, self._timeout = clock.ticks() + seconds, None

    def output(self) -> Iterator[tuple[str, bytes]]:
        """Yield each chunk with its channel, until the command has ended."""
        exited = False
        while self._sources or not exited:
            if not exited and self._process.poll() is not None:
                exited = True
                self.stop_waiting_after(_LINGER)
                for channel in list(self._sources):  # Drain the pipes, however slow the consumer is.
                    for _ in range(pipes.READS_TO_DRAIN):
                        yield from self._read(channel)
                continue
            if self._deadline is not None and clock.ticks() >= self._deadline:
                if self._timeout is None:
                    return
                raise timed_out(self._timeout)
            wanted = dict.fromkeys(self._sources.values(), select.POLLIN) | self.stdin.wanted
            pipes.wait(wanted, 0.05 if self._sources else 0.002)
            self.stdin.flush()
            for channel in list(self._sources):
                yield from self._read(channel)

    def _read(self, channel: str) -> Iterator[tuple[str, bytes]]:
        data = pipes.read_ready(self._sources.get(channel, -1))
        if data:
            yield channel, data
        elif data is not None:
            pipes.release(self._sources.pop(channel))

    def _stop(self, *, whole_group: bool) -> None:
        self._close()
        for number in (signal.SIGTERM, signal.SIGKILL):
            with suppress(ProcessLookupError, PermissionError):
                if self._own_group and whole_group:
                    os.killpg(self._process.pid, number)
                else:
                    self._process.send_signal(number)
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(STOP_GRACE)

    def _close(self) -> None:
        self.stdin.close()
        while self._sources:
            pipes.release(self._sources.popitem()[1])


def _has_terminal() -> bool:
    with suppress(OSError), FileIO("/dev/tty"):
        return True
    return False
