"""Record and replay a child whose caller holds a terminal."""

import os
import signal
import termios
from collections.abc import Callable
from contextlib import suppress

from ....cassettes.model import Event
from ....cassettes.protocols import terminal
from ...tape.draft import ProcessDraft
from ...tape.script import ProcessScript
from ..process.pumping import pipes
from ..process.relay import Relay, Route
from ..process.stand_in import StandIn
from . import ttys


class TerminalRelay(Relay):
    """Passes bytes between the child's PTY and the caller's. It takes over both descriptors."""

    def __init__(
        self, pid: int, draft: ProcessDraft, inner: int, outer: int, *, own_child: bool = True
    ) -> None:
        for descriptor in (inner, outer):
            os.set_blocking(descriptor, False)
        stdin = Route(("stdin",), pipes.hold(outer), pipes.Outlet(pipes.hold_copy(inner)))
        output = Route(("stdout",), pipes.hold_copy(inner), pipes.Outlet(pipes.hold_copy(outer)))
        super().__init__(pid, draft, stdin, [output], own_child=own_child)
        # Keep this open, or a child that closes its streams before it exits would get SIGHUP.
        self._inner = pipes.hold(inner)
        self._input_ended = True  # a terminal's input has no end
        self._output_ended = False
        #: Called with whether ^C is a signal on the child's terminal, at each event.
        self.follow_signals: Callable[[bool], None] | None = None
        self._quiet = draft.request.echo_off
        self._mode = terminal.QUIET if self._quiet else terminal.ECHO

    @property
    def echo(self) -> bool:
        """Whether the child's terminal echoes."""
        with self.lock:
            self.step_now()
            self._before_chunk(None)
            return self._mode == terminal.ECHO

    def adjust(self, channel: str, data: bytes) -> None:
        """Record the caller's change of size or echo, and apply it to the child's terminal."""
        with self.lock:
            self.step_now()
            self._draft.add(channel, data)
            if channel == "echo":
                self._quiet = data == b"off"
                ttys.set_flag(self._inner, termios.ECHO, not self._quiet)
            else:
                ttys.resize(self._inner, data)

    def type(self, keys: bytes) -> None:
        """Record and send keys that did not come through the caller's terminal."""
        with self.lock:
            self.step_now()
            if self._stdin and self._draft.add("stdin", keys):
                self._stdin.outlet.write(keys)

    def hang_up(self) -> None:
        """Close the child's terminal, because the caller has closed its own."""
        with self.lock:
            inner, self._inner = self._inner, -1
            if inner >= 0:
                if not self._output_ended:  # A child that is exiting anyway needs no signal on replay.
                    self.note("signal", b"SIGHUP")
                self._close_routes()
                pipes.release(inner)
                self.step_now()

    def close(self) -> None:
        """Close both terminals once the child has exited."""
        super().close()
        with self.lock:
            self._inner = pipes.release(self._inner)

    def _before_chunk(self, route: Route | None) -> None:
        if self.follow_signals and self._inner >= 0:
            self.follow_signals(ttys.makes_signals(self._inner))
        if (mode := ttys.mode(self._inner, quiet=self._quiet)) and mode != self._mode:
            self._mode = mode
            self._draft.add(terminal.MODE, mode)

    def _on_eof(self, route: Route) -> None:
        if route is self._stdin:
            route.source = pipes.release(route.source)
            self.hang_up()
        else:
            self._output_ended |= route.channels == ("stdout",)
            super()._on_eof(route)


class TerminalStandIn(StandIn):
    """Plays a script into the caller's terminal. It takes over the descriptor."""

    def __init__(
        self, pid: int, script: ProcessScript, control: int, outer: int, *, echo: bool = True
    ) -> None:
        os.set_blocking(outer, False)
        self._screen = pipes.Outlet(pipes.hold_copy(outer))
        outlets = {"stdout": self._screen, "stderr": self._screen}
        super().__init__(pid, script, control, pipes.hold(outer), outlets)
        self._echo = echo
        self._hung_up = False
        #: Called with whether ^C was a signal on the recorded terminal.
        self.follow_signals: Callable[[bool], None] | None = None

    @property
    def echo(self) -> bool:
        """Whether the recorded terminal echoed at this point."""
        self.step_now()
        return self._echo

    def step(self) -> None:
        """Play what is due, and close the terminal after the last output so that the caller sees EOF."""
        super().step()
        if self._screen.closed:
            self._source = pipes.release(self._source)

    def adjust(self, channel: str, data: bytes) -> None:
        """Apply a change of size or echo. An unrecorded one is a miss, as it could change the output."""
        with self.lock:
            self.step_now()
            if data not in self._script.marks(channel) and not self._played:
                what = "its echo was never turned" if channel == "echo" else "it was never resized to"
                self._script.miss = self._script.overrun(f"In the recording, {what} {data.decode()}.")
            if channel == "echo":
                self._echo = data == b"on"
            self.note(channel, data)

    def type(self, keys: bytes) -> None:
        """Send the script keys that did not come through the caller's terminal."""
        with self.lock:
            self.step_now()
            self._script.send(keys)
            self.step_now()

    def hang_up(self) -> None:
        """Stop the output and send SIGHUP, because the caller has closed its terminal."""
        with self.lock:
            hung_up, self._hung_up = self._hung_up, True
            self.step_now()
            if not hung_up and self._control >= 0:
                self._screen.close()
                if not self._ends_by_itself():
                    with suppress(ProcessLookupError):
                        os.kill(self.pid, signal.SIGHUP)  # The audit hook reports this to the script.
                self.step_now()

    def _on_input(self, data: bytes) -> None:
        if data:
            super()._on_input(data)
        else:
            self._source = pipes.release(self._source)
            self.hang_up()

    def _emit(self, event: Event) -> None:
        if event.channel == terminal.MODE:
            self._echo = event.data == terminal.ECHO
            if self.follow_signals:
                self.follow_signals(event.data != terminal.RAW)
        elif event.data or self._outlets.get(event.channel, self._screen) is not self._screen:
            super()._emit(event)
        else:
            self._screen.finish()
