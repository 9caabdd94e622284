"""Record or replay a `Popen` that was handed a terminal. The real child gets a PTY of fieldtape's.

This process's own terminal does not count, or a recording made at a desk would not play in CI.
"""

import os
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

from ...tape.draft import ProcessDraft
from ...tape.script import ProcessScript
from ..process.pumping import pipes
from ..process.relay import Relay, Route
from ..process.spawn import Spawn
from ..process.stand_in import StandIn

_ENDS = {"stdin": "p2cread", "stdout": "c2pwrite", "stderr": "errwrite"}


def new_spawn(popen: Any, params: dict[str, Any], *more: Any) -> Spawn:
    """Make the right kind of `Spawn` for the streams that a child is given."""
    devices = {stream: device for stream, end in _ENDS.items() if (device := _handed_terminal(params[end]))}
    if not devices:
        return Spawn(popen, params, *more)
    is_dialog = "stdin" in devices and devices["stdin"] == devices.get("stdout")
    return (_Dialog if is_dialog else _SomeTerminals)(devices, popen, params, *more)


def _handed_terminal(descriptor: int) -> int | None:
    if descriptor <= 2 or not os.isatty(descriptor):
        return None
    device = os.fstat(descriptor).st_rdev
    return None if any(os.isatty(own) and os.fstat(own).st_rdev == device for own in range(3)) else device


def _open_like(descriptor: int, *, cooked: bool) -> tuple[int, int]:
    """Open a PTY with another's size and settings. Unless `cooked`, the other echoes and ends lines."""
    import termios

    master, slave = os.openpty()
    termios.tcsetwinsize(master, termios.tcgetwinsize(descriptor))
    settings = termios.tcgetattr(descriptor)
    if not cooked:
        settings[1] &= ~termios.OPOST
        settings[3] &= ~termios.ECHO
    termios.tcsetattr(slave, termios.TCSANOW, settings)
    return master, slave


class _Keyboard(pipes.Outlet):
    """The input of a terminal, which ends with ^D and stays open."""

    def finish(self) -> None:
        self.write(b"\x04")


class _SomeTerminals(Spawn):
    """A child with a terminal that it only reads or only writes."""

    def __init__(self, devices: dict[str, int], *arguments: Any) -> None:
        super().__init__(*arguments)
        self._devices = devices
        self.has_terminal = True
        if "stdin" in devices:
            self.input = None
        if "stdout" in devices and devices["stdout"] == devices.get("stderr"):
            self._merged = True
        self.request = replace(
            self.request, ttys=tuple(devices), streamed=self.input is None, merged=self._merged
        )

    def _open_routes(self, source: int | None) -> tuple[dict[str, int], Route | None, list[Route]]:
        child, inbound, outputs = super()._open_routes(source)
        for route in filter(None, (inbound, *outputs)):
            stream = route.channels[0]
            if stream not in self._devices:
                continue
            master, slave = _open_like(self._params[_ENDS[stream]], cooked=False)
            os.close(child[stream])
            child |= dict.fromkeys(route.channels, slave)
            if route is inbound:
                route.outlet.close()
                route.outlet = _Keyboard(pipes.hold(master))
            else:
                pipes.release(route.source)
                route.source = pipes.hold(master)
        return child, inbound, outputs

    def _stand_in_changes(self) -> dict[str, Any]:
        # The caller's function may set up the terminal, which the stand-in lacks, and a session for it.
        return {"preexec_fn": None, "start_new_session": True} if self._params["preexec_fn"] else {}


class _Dialog(_SomeTerminals):
    """A child that reads and writes one terminal, and so may change how it echoes and edits."""

    def __init__(self, devices: dict[str, int], *arguments: Any) -> None:
        import termios

        from . import ttys

        super().__init__(devices, *arguments)
        self._terminal = self._params["p2cread"]
        self.request = replace(
            self.request,
            terminal=ttys.size(self._terminal),
            sized=all(termios.tcgetwinsize(self._terminal)),
            echo_off=not termios.tcgetattr(self._terminal)[3] & termios.ECHO,
            merged=self._merged,
        )

    def _new_relay(self, draft: ProcessDraft) -> tuple[dict[str, int], Relay]:
        from .pumps import TerminalRelay

        inner, slave = _open_like(self._terminal, cooked=True)
        child = dict.fromkeys(_ENDS, slave)
        relay = TerminalRelay(0, draft, inner, self._reopen(), own_child=self._can_wait)
        if not self._merged:
            reader, child["stderr"] = os.pipe()
            outlet = pipes.Outlet(pipes.hold_copy(self._outputs["stderr"]))
            relay.add_outputs([Route(("stderr",), pipes.hold(reader), outlet)])
        relay.cleanup = self._raw_mode()
        return child, relay

    def _new_stand_in(self, script: ProcessScript, control: int) -> StandIn:
        from .pumps import TerminalStandIn

        if not script.recordings[0].request.terminal:  # An older recording had pipes, and no input.
            script.send(b"")
            self.input = b""
            return super()._new_stand_in(script, control)
        pump = TerminalStandIn(self._popen.pid, script, control, self._reopen())
        if not self._merged:
            pump.add_outlets({"stderr": pipes.Outlet(pipes.hold_copy(self._outputs["stderr"]))})
        pump.cleanup = self._raw_mode()
        return pump

    def _reopen(self) -> int:
        """Open the terminal again, so that making it non-blocking does not affect its other users."""
        return os.open(os.ttyname(self._terminal), os.O_RDWR | os.O_NOCTTY)

    def _raw_mode(self) -> ExitStack:
        from . import ttys

        cleanup, terminal = ExitStack(), pipes.hold_copy(self._terminal)
        cleanup.callback(pipes.release, terminal)
        cleanup.enter_context(ttys.raw_mode(terminal))
        return cleanup
