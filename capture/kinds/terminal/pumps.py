"""The relay and the stand-in, for a caller who holds a terminal."""

import os
import signal
import termios
from collections.abc import Callable
from contextlib import suppress

from ....cassettes.model import Event
from ....cassettes.protocols import terminal
from ...tape.draft import ProcessDraft
from ...tape.script import ProcessScript
from ..process import pipes
from ..process.relay import Lane, Relay
from ..process.stand_in import StandIn
from . import ttys


class TerminalRelay(Relay):
    """Passes bytes between the child's PTY and the caller's. It takes over both descriptors."""

    def __init__(
        self, pid: int, draft: ProcessDraft, inner: int, outer: int, *, own_child: bool = True
    ) -> None:
        for descriptor in (inner, outer):
            os.set_blocking(descriptor, False)
        feed = Lane(("stdin",), pipes.hold(outer), pipes.Outlet(pipes.hold_copy(inner)))
        output = Lane(("stdout",), pipes.hold_copy(inner), pipes.Outlet(pipes.hold_copy(outer)))
        super().__init__(pid, draft, feed, [output], own_child=own_child)
        # Held to the end: a child that has closed its streams and not yet left must not get SIGHUP.
        self._inner = pipes.hold(inner)
        self._input_ended = True  # a terminal's input has no end
        self._has_ended = False
        #: Called with whether ^C is a signal on the child's terminal, at each event.
        self.follow_signals: Callable[[bool], None] | None = None
        self._quiet = draft.request.echo_off
        self._mode = terminal.QUIET if self._quiet else terminal.ECHO

    @property
    def echo(self) -> bool:
        """Whether the child's terminal echoes."""
        with self.lock:
            self.nudge()
            self._noting(None)
            return self._mode == terminal.ECHO

    def adjust(self, channel: str, data: bytes) -> None:
        """Change the size or the echo, as the caller did."""
        with self.lock:
            self.nudge()
            self._draft.add(channel, data)
            if channel == "echo":
                self._quiet = data == b"off"
                ttys.switch(self._inner, termios.ECHO, not self._quiet)
            else:
                ttys.resize(self._inner, data)

    def type(self, keys: bytes) -> None:
        """Take keys that came by another way than the caller's terminal."""
        with self.lock:
            self.nudge()
            if self._feed and self._draft.add("stdin", keys):
                self._feed.outlet.write(keys)

    def hang_up(self) -> None:
        """The caller has closed its terminal, so the child's is closed too."""
        with self.lock:
            inner, self._inner = self._inner, -1
            if inner >= 0:
                if (
                    not self._has_ended
                ):  # else the child is leaving anyway, and a replay has nothing to wait for
                    self.note("signal", b"SIGHUP")
                self._close_lanes()
                pipes.release(inner)
                self.nudge()

    def close(self) -> None:
        """Close everything, once the child has left."""
        super().close()
        with self.lock:
            self._inner = pipes.release(self._inner)

    def _noting(self, lane: Lane | None) -> None:
        if self.follow_signals and self._inner >= 0:
            self.follow_signals(ttys.makes_signals(self._inner))
        if (now := ttys.mode(self._inner, quiet=self._quiet)) and now != self._mode:
            self._mode = now
            self._draft.add(terminal.MODE, now)

    def _dried_up(self, lane: Lane) -> None:
        if lane is self._feed:
            lane.source = pipes.release(lane.source)
            self.hang_up()
        else:
            self._has_ended = True
            super()._dried_up(lane)


class TerminalStandIn(StandIn):
    """Plays a script into the caller's terminal. It takes over the descriptor."""

    def __init__(
        self, pid: int, script: ProcessScript, control: int, outer: int, *, echo: bool = True
    ) -> None:
        os.set_blocking(outer, False)
        self._screen = pipes.Outlet(pipes.hold_copy(outer))
        super().__init__(
            pid, script, control, pipes.hold(outer), {"stdout": self._screen, "stderr": self._screen}
        )
        self._echo = echo
        self._hung_up = False
        #: Called with whether ^C was a signal on the recorded terminal.
        self.follow_signals: Callable[[bool], None] | None = None

    @property
    def echo(self) -> bool:
        """Whether the recorded terminal echoed at this point."""
        self.nudge()
        return self._echo

    def step(self) -> None:
        """The caller sees the end of the output only once nothing holds the terminal open."""
        super().step()
        if self._screen.closed:
            self._source = pipes.release(self._source)

    def adjust(self, channel: str, data: bytes) -> None:
        """Take in a change of the size or the echo.

        One that was not recorded would have changed the output.
        """
        with self.lock:
            self.nudge()
            if data not in self._script.marks(channel) and not self._played:
                what = "its echo was never turned" if channel == "echo" else "it was never resized to"
                self._script.miss = self._script.overrun(f"In the recording, {what} {data.decode()}.")
            self._echo = data == b"on" if channel == "echo" else self._echo
            self.note(channel, data)

    def type(self, keys: bytes) -> None:
        """Take keys that came by another way than the caller's terminal."""
        with self.lock:
            self.nudge()
            self._script.send(keys)
            self.nudge()

    def hang_up(self) -> None:
        """The caller has closed its terminal."""
        with self.lock:
            hung_up, self._hung_up = self._hung_up, True
            self.nudge()
            if not hung_up and self._control >= 0:
                self._screen.close()
                if not self._ends_by_itself():
                    with suppress(ProcessLookupError):
                        os.kill(self.pid, signal.SIGHUP)  # the guard tells the script
                self.nudge()

    def _heard(self, data: bytes) -> None:
        if data:
            super()._heard(data)
        else:
            self._source = pipes.release(self._source)
            self.hang_up()

    def _give(self, event: Event) -> None:
        if event.channel == terminal.MODE:
            self._echo = event.data == terminal.ECHO
            if self.follow_signals:
                self.follow_signals(event.data != terminal.RAW)
        elif event.data:
            super()._give(event)
        else:
            self._screen.finish()
