"""A real child on a terminal for `capture run --pty`, with a person or a script at the keyboard."""

import fcntl
import os
import select
import signal
import subprocess
import termios
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress

from ....cassettes._base import clock
from ....cassettes.protocols import terminal
from ...tape.provenance import Popen
from ..process import pipes
from ..process.child import cannot_run, timed_out
from . import ttys
from .scripted_input import Typist

# Leave the alternate screen, show the cursor, and turn off colours, mouse reports and bracketed paste.
_RESET = b"\x1b[?1047l\x1b[?25h\x1b[0m\x1b[?1000l\x1b[?1002l\x1b[?1003l\x1b[?2004l"


def size_here(script: bytes | None) -> str:
    """The size to give the child: the person's own, if one is typing."""
    return ttys.size(0) if script is None and os.isatty(0) else ttys.USUAL_SIZE


class Console:
    """A running command. Leaving the `with` block stops it, and restores the person's terminal."""

    def __init__(self, argv: Sequence[str], script: bytes | None, timeout: float | None) -> None:
        #: A script is not typed while this is set: a prefix is still on its way to the target.
        self.holds_script = False
        self._timeout = timeout
        self._size = size_here(script)
        self._keyboard = 0 if script is None and os.isatty(0) else -1
        self._master, slave = ttys.open_pair(self._size)
        try:
            self._process = Popen(
                argv,
                stdin=slave,
                stdout=slave,
                stderr=slave,
                start_new_session=True,
                preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
            )
        except OSError as error:
            os.close(self._master)
            raise cannot_run(argv[0], error) from None
        finally:
            os.close(slave)
        os.set_blocking(self._master, False)
        self._input = pipes.Outlet(pipes.hold_copy(self._master))
        self._typist = None if self._keyboard >= 0 else Typist(script or b"", self._process.pid)
        self._mode = terminal.ECHO
        self._undo = ExitStack()

    def __enter__(self) -> "Console":
        if self._keyboard >= 0:
            self._undo.enter_context(ttys.made_raw(self._keyboard))
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        with self._undo:
            self._input.close()
            os.close(self._master)
            for number in (signal.SIGTERM, signal.SIGKILL) if self._process.poll() is None else ():
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(self._process.pid, number)
                with suppress(subprocess.TimeoutExpired):
                    self._process.wait(1)
            if (kind or (self.exit_code or 0) < 0) and os.isatty(1):  # it had no chance to tidy up
                with suppress(OSError):
                    os.write(1, _RESET)

    @property
    def exit_code(self) -> int | None:
        """The exit code, once `events` has ended."""
        return self._process.returncode

    def events(self) -> Iterator[tuple[str, bytes]]:
        """All that happens, each with its channel, until the command has ended."""
        start, open_ = clock.ticks(), True
        while True:
            exited = self._process.poll() is not None
            for _ in range(2**20 // 4096 if exited else 1):
                if not (data := pipes.read_ready(self._master)):
                    open_ = data is None
                    break
                yield from self._state()
                if self._typist:
                    self._typist.saw(data)
                yield "stdout", data
            if exited:
                return
            if self._timeout is not None and clock.ticks() - start > self._timeout:
                raise timed_out(self._timeout)
            yield from self._state()
            yield from self._keys()
            self._input.flush()
            pipes.wait({self._master if open_ else -1: select.POLLIN, self._keyboard: select.POLLIN}, 0.02)

    def _state(self) -> Iterator[tuple[str, bytes]]:
        if (mode := ttys.mode(self._master)) and mode != self._mode:
            self._mode = mode
            yield terminal.MODE, mode
        if self._keyboard >= 0 and (size := ttys.size(self._keyboard)) != self._size:
            ttys.resize(self._master, size)
            self._size = size
            yield terminal.WINDOW, size.encode()

    def _keys(self) -> Iterator[tuple[str, bytes]]:
        if not self._typist:
            if (keys := pipes.read_ready(self._keyboard)) == b"":
                raise KeyboardInterrupt  # the person's terminal is gone
            noted = keys
        elif self.holds_script or self._input.pending:
            return
        else:
            keys, noted = self._typist.next_keys(raw=self._mode == terminal.RAW)
        if noted is not None:
            yield "stdin", noted
        self._input.write(keys or b"")
