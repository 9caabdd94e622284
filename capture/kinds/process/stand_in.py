"""Replay a child: a real `sh` provides the pid and the exit, and a pump plays the streams.

Because the pid is real, asyncio, trio, psutil, `killpg` and `waitpid` all work without a patch.
"""

import os
import select
import signal
from collections.abc import Iterable
from contextlib import suppress

from ....cassettes._base import clock
from ....cassettes.kinds import PROCESS
from ....cassettes.model import Event
from ...tape.script import ProcessScript
from .pumping import pipes
from .pumping.pump import ScriptPump

MISS_EXIT_CODE = 125
_TAPE_ENDED = -15  # The exit code for SIGTERM.
_MAX_READS_PER_STEP = 16
# The audit hook reports a signal just before it is sent, so the process must live a little longer.
_SIGNAL_IN_FLIGHT = 0.03
_CANNOT_BE_IGNORED = {"SIGKILL", "SIGSTOP", "SIGTSTP", "SIGCONT", "SIGCHLD"}


def signals_to_ignore(script: ProcessScript) -> list[int]:
    """Return the recorded signals. The stand-in ignores them, so that the script decides their effect."""
    names = {name.decode(errors="replace") for name in script.marks("signal")} - _CANNOT_BE_IGNORED
    return [int(number) for name, number in signal.Signals.__members__.items() if name in names]


def program(ignored: Iterable[int]) -> list[str]:
    """Return the stand-in's command, which prints a line when ready and reads its exit code from stdin."""
    traps = "".join(f"trap '' {number}; " for number in ignored)
    by_signal = "ulimit -c 0; trap - ${code#-}; kill $code $$; exit $((128 - code))"
    ending = f'case $code in -*) {by_signal};; esac; exit "$code"'
    script = f"{traps}echo; read -r code || exit {MISS_EXIT_CODE}; {ending}"
    return ["/bin/sh", "-c", script, "fieldtape-stand-in"]


class StandIn(ScriptPump):
    """Plays a script into the caller's descriptors, then tells the `sh` how to end."""

    def __init__(
        self, pid: int, script: ProcessScript, control: int, source: int, outlets: dict[str, pipes.Outlet]
    ) -> None:
        super().__init__(pid, script)
        self._control = control
        self._source = source
        #: Others read the same input, so no more may be taken than the real child took.
        self.shares_input = False
        self._has_enough_input = False
        self._outlets = outlets
        self._open_channels = set(outlets)
        self._pause: float | None = None
        self._played = False
        self._signalled = False
        self._not_before = 0.0
        self._miss_raised = False
        script.on_tape_end = self._wrap_up

    def add_outlets(self, outlets: dict[str, pipes.Outlet]) -> None:
        """Play more channels. Call this before `start`."""
        self._outlets |= outlets
        self._open_channels.update(outlets)

    def step(self) -> None:
        """Send the caller's input to the script, and write the output that is then due."""
        self._read_input()
        while isinstance(due := self._script.receive(), Event):
            self._emit(due)
        self._pause, self._played = due, due is None
        killed = self._control >= 0 and pipes.ready(self._control, 0)
        for outlet in self._outlets.values():
            outlet.flush()
            if self._ends_by_itself() or killed or self._tape_ended:
                outlet.finish()
        outcome = self._script.outcome or PROCESS.no_outcome
        if killed or self._script.miss or self._tape_ended or (self._played and outcome.input_left):
            self._source = pipes.release(self._source)
        if killed:
            self._control = pipes.release(self._control)
        elif (wait := self._not_before - clock.ticks()) > 0 and not self._tape_ended:
            self._pause = wait
        elif self._ends_by_itself():
            # A real child cannot exit before its output is taken, unless a signal makes it.
            if self._signalled or all(outlet.closed for outlet in self._outlets.values()):
                self._exit(MISS_EXIT_CODE if self._script.miss else outcome.exit_code or 0)
        elif self._tape_ended:
            self._exit(_TAPE_ENDED)

    def wanted(self) -> tuple[dict[int, int], float | None] | None:
        """Return the poll events. Input is read even after the script ends, since extra input is a miss."""
        wanted = {self._control: 0, -1 if self._has_enough_input else self._source: select.POLLIN}
        for outlet in self._outlets.values():
            wanted |= outlet.wanted
        return (wanted, self._pause) if max(wanted) >= 0 else None

    def close(self) -> None:
        """Close every descriptor."""
        with self.lock:
            self._control = pipes.release(self._control)
            self._source = pipes.release(self._source)
            for outlet in self._outlets.values():
                outlet.close()
        self.forget()

    def note(self, channel: str, data: bytes) -> None:
        """Tell the script of a signal, or that the caller saw the child running."""
        with self.lock:
            if channel == "signal":
                self._signalled |= data in self._script.marks(channel)
                self._not_before = clock.ticks() + _SIGNAL_IN_FLIGHT
            self._script.mark(channel, data)
            self.step_now()

    def exited(self, code: int) -> None:
        """Read the last of the input, which may still turn out to be a miss."""
        self.step_now()
        self.forget()

    def check(self) -> None:
        """Raise the miss that ended the child, if there was one, once only."""
        if self._script.miss and not self._miss_raised:
            self._miss_raised = True
            raise self._script.miss

    def _read_input(self) -> None:
        for _ in range(_MAX_READS_PER_STEP):
            if self._has_enough_input or self._source < 0:
                return
            limit = self._script.input_wanted if self.shares_input else None
            if limit == 0:
                self._has_enough_input = True
                self._script.send(b"")
            elif (data := pipes.read_ready(self._source, limit)) is None:
                return
            else:
                self._on_input(data)

    def _on_input(self, data: bytes) -> None:
        self._script.send(data)
        if not data:
            self._source = pipes.release(self._source)

    def _ends_by_itself(self) -> bool:
        has_exit_code = bool(self._script.outcome and self._script.outcome.exit_code is not None)
        return self._played and (bool(self._script.miss) or has_exit_code)

    def _emit(self, event: Event) -> None:
        if not (outlet := self._outlets.get(event.channel)):
            return
        if event.data:
            outlet.write(event.data)
            return
        self._open_channels.discard(event.channel)
        if all(self._outlets[channel] is not outlet for channel in self._open_channels):
            outlet.finish()

    def _exit(self, code: int) -> None:
        if self._control >= 0:
            with suppress(OSError):
                os.write(self._control, b"%d\n" % code)
            self._control = pipes.release(self._control)
