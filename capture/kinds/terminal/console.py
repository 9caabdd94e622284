"""Run a program on a terminal for `capture run --pty`, with a person or a script at the keyboard."""

import os
import select
import signal
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from typing import Any

import pexpect

from ....cassettes._base import clock
from ....cassettes.protocols import terminal
from ...tape import bypass
from ..process.child import STOP_GRACE, cannot_run, timed_out
from ..process.pumping import pipes
from . import ttys
from .scripted_input import ScriptedInput

_POLL_INTERVAL = 0.02
_MAX_READS_AFTER_EXIT = 256  # A daemon that keeps the terminal may write for ever.
# Leave the alternate screen, show the cursor, and turn off colours, mouse reports and bracketed paste.
_RESET = b"\x1b[?1047l\x1b[?25h\x1b[0m\x1b[?1000l\x1b[?1002l\x1b[?1003l\x1b[?2004l"


def initial_terminal_size(script: bytes | None) -> str:
    """Return the child's terminal size: the person's own if one is typing, or else the default."""
    return ttys.size(0) if script is None and os.isatty(0) else ttys.DEFAULT_SIZE


class _Spawn(pexpect.spawn):  # pyright: ignore[reportMissingTypeArgument]
    # This hides pexpect's property, which makes `isalive` block once the output has ended.
    # A program may close its terminal and keep running, and must still time out.
    flag_eof = False  # pyright: ignore


def _spawn(argv: Sequence[str], size: str) -> Any:
    def execute() -> None:
        # pexpect's own exec would turn argv[0] into a full path, which many programs print,
        # and would leave Python's ignored signals ignored. So its `sh` below never runs.
        for number in (signal.SIGPIPE, signal.SIGXFSZ):
            signal.signal(number, signal.SIG_DFL)
        try:
            os.execvp(argv[0], list(argv))
        except OSError as error:
            raise OSError(error.errno) from None  # Only the message reaches the parent.

    columns, rows = terminal.size_of(size)
    try:
        with bypass.live():
            child: Any = _Spawn("/bin/sh", preexec_fn=execute, dimensions=(rows, columns), use_poll=True)
    except OSError as error:
        if error.errno == 0:  # This is how pexpect passes on an error from `execute`.
            error = OSError(int(error.args[0]), os.strerror(int(error.args[0])))
        raise cannot_run(argv[0], error) from None
    child.delaybeforesend = None
    child.ptyproc.delayafterclose = 0
    os.set_blocking(child.child_fd, False)  # A program that does not read must not block `send`.
    return child


class Console:
    """A running command. Leaving the `with` block stops it, and restores the person's terminal."""

    def __init__(self, argv: Sequence[str], script: bytes | None, timeout: float | None) -> None:
        #: No script is typed while this is set, because a `--via` prefix is still connecting.
        self.script_paused = False
        self._timeout = timeout
        self._size = initial_terminal_size(script)
        self._keyboard = 0 if script is None and os.isatty(0) else -1
        self._child = _spawn(argv, self._size)
        self._script = None if self._keyboard >= 0 else ScriptedInput(script or b"", self._child.pid)
        self._unsent = b""
        self._output_ended = False
        self._mode = terminal.ECHO
        self._cleanup = ExitStack()

    def __enter__(self) -> "Console":
        if self._keyboard >= 0:
            self._cleanup.enter_context(ttys.raw_mode(self._keyboard))
        return self

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        with self._cleanup:
            self._stop()
            if (error_type or self._child.signalstatus) and os.isatty(1):
                with suppress(OSError):
                    os.write(1, _RESET)  # The program had no chance to do this itself.

    @property
    def exit_code(self) -> int | None:
        """The exit code once `events` has ended, negative for a signal."""
        return -self._child.signalstatus if self._child.signalstatus else self._child.exitstatus

    def resume_script(self, output: bytes) -> None:
        """Go on with the script. The prefix's own output was no prompt: only `output` is the command's."""
        self.script_paused = False
        if self._script:
            self._script.add_output(b"\n" + output)

    def send(self, keys: bytes) -> None:
        """Type keys that are not part of the recording."""
        self._unsent += keys

    def events(self) -> Iterator[tuple[str, bytes]]:
        """Yield output, input and terminal changes, each with its channel, until the command ends."""
        start = clock.ticks()
        while self._child.isalive():
            yield from self._read(1)
            if self._timeout is not None and clock.ticks() - start > self._timeout:
                raise timed_out(self._timeout)
            yield from self._terminal_changes()
            yield from self._take_keys()
            if self._unsent:
                with suppress(OSError):  # The terminal is full, or the program has closed it.
                    self._unsent = self._unsent[self._child.send(self._unsent) :]
            output = -1 if self._output_ended else self._child.child_fd
            pipes.wait(dict.fromkeys((output, self._keyboard), select.POLLIN), _POLL_INTERVAL)
        yield from self._read(_MAX_READS_AFTER_EXIT)

    def _read(self, max_reads: int) -> Iterator[tuple[str, bytes]]:
        for _ in range(max_reads):
            try:
                data = self._child.read_nonblocking(pipes.CHUNK, timeout=0)
            except (pexpect.EOF, pexpect.TIMEOUT, BlockingIOError) as error:
                self._output_ended = isinstance(error, pexpect.EOF)
                return
            yield from self._terminal_changes()
            if self._script:
                self._script.add_output(data)
            yield "stdout", data

    def _terminal_changes(self) -> Iterator[tuple[str, bytes]]:
        mode = ttys.mode(self._child.child_fd)
        if mode and mode != self._mode:
            self._mode = mode
            yield terminal.MODE, mode
        if self._keyboard >= 0 and (size := ttys.size(self._keyboard)) != self._size:
            columns, rows = terminal.size_of(size)
            with suppress(OSError):
                self._child.setwinsize(rows, columns)
            self._size = size
            yield terminal.WINDOW, size.encode()

    def _take_keys(self) -> Iterator[tuple[str, bytes]]:
        if not self._script:
            keys = recorded = pipes.read_ready(self._keyboard)
            if keys == b"":
                raise KeyboardInterrupt  # The person's terminal is gone.
        elif self.script_paused or self._unsent:
            return
        else:
            keys, recorded = self._script.next_keys(raw=self._mode == terminal.RAW)
        if recorded is not None:
            yield "stdin", recorded
        self._unsent += keys or b""

    def _stop(self) -> None:
        was_running = self._child.isalive()
        self._child.ptyproc.fileobj.close()  # Hang up first, so that a shell ends its jobs.
        if was_running:
            for number in (signal.SIGTERM, signal.SIGKILL):  # pexpect would signal only the group's leader.
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(self._child.pid, number)
                deadline = clock.ticks() + STOP_GRACE
                while self._child.isalive() and clock.ticks() < deadline:
                    time.sleep(_POLL_INTERVAL)
        with suppress(pexpect.ExceptionPexpect):  # It could not be killed, as under sudo.
            self._child.close()
