"""Record or replay a command that another program called through a shim."""

import os
import shutil
import signal
import socket
import stat
import termios
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial

from ...cassettes._base.text import to_bytes
from ...cassettes.kinds import process
from ...cassettes.model import ProcessOutcome, ProcessRequest
from ...cassettes.protocols import terminal
from ..kinds.process import stand_in
from ..kinds.process.pumping import pipes
from ..kinds.process.pumping.pump import Pump
from ..kinds.process.relay import Relay, open_routes
from ..kinds.process.request import build_request, working_folder
from ..kinds.process.streams import passed, unread_stdin
from ..kinds.process.streams.stdin import known_input, play_position, record_position
from ..kinds.terminal import ttys
from ..kinds.terminal.pumps import TerminalRelay, TerminalStandIn
from ..tape.active import ActiveTape
from ..tape.call import Call
from ..tape.context.provenance import Provenance
from ..tape.draft import ProcessDraft
from ..tape.script import ProcessScript
from . import shim_program

_NOT_FOUND = 127


def identity(descriptor: int) -> tuple[int, int] | None:
    """Return a descriptor's device and inode, or None if it is closed."""
    with suppress(OSError):
        status = os.fstat(descriptor)
        return status.st_dev, status.st_ino
    return None


def which(name: str, cwd: str, environment: Mapping[str, str], mode: int = os.X_OK) -> str | None:
    """Find a program as a child in that folder and environment would."""
    folders = (os.path.join(cwd, entry) for entry in os.get_exec_path(environment))
    return shutil.which(os.path.join(cwd, name) if os.sep in name else name, mode, os.pathsep.join(folders))


class ShimmedCall(Call[None, ProcessRequest, ProcessOutcome]):
    """One call of a shim. It owns the descriptors that the shim sent, until the shim exits."""

    kind = process.PROCESS

    def __init__(
        self,
        sock: socket.socket,
        pid: int,
        argv: list[str],
        cwd: str,
        environment: dict[str, str],
        streams: list[int],
        inherited: list[bool],
        further: dict[int, int],
        tape: ActiveTape,
    ) -> None:
        """`inherited` says, for each stream, whether it is also this process's own stream.

        `further` has our copy of each of the shim's other descriptors, by its number there.
        """
        self._argv = argv
        self.environment = environment
        #: The shim that is bound over each real executable, for the real command to take away.
        self.bound: dict[str, str] = {}
        self._socket, self._pid, self._inherited = sock, pid, inherited
        self._streams = [pipes.hold(fd) for fd in (*streams, *further.values())]
        self._cleanup = ExitStack()
        self._cwd = working_folder(cwd)
        stdin_id, stdout_id, stderr_id = map(identity, streams)
        is_same_file = stdout_id == stderr_id
        self._on_terminal = is_same_file and stdin_id == stdout_id and os.isatty(streams[1])
        self._merged = is_same_file and not inherited[1] and not stat.S_ISCHR(os.fstat(streams[1]).st_mode)
        self._describe(tape, further)

    def _describe(self, tape: ActiveTape, further: dict[int, int]) -> None:
        """Set `input`, `passed` and `request`."""
        settings, streams, inherited = tape.settings, self._streams, self._inherited
        argv, environment = self._argv, self.environment or {}
        self.input = None if self._on_terminal else known_input(streams[0], settings.max_stream)
        self.passed = passed.Passed(further, argv, environment, chosen=False)
        recorded_argv, variables, numbers = self.passed.as_recorded(tape, argv, environment)
        self.request = build_request(
            recorded_argv,
            self._cwd,
            variables,
            settings,
            descriptors=numbers,
            by_shim=True,
            merged=self._merged or self._on_terminal,
            streamed=self.input is None,
            terminal=ttys.size(streams[0]) if self._on_terminal else None,
            inherited=inherited[1] and inherited[2],
        )

    def __enter__(self) -> "ShimmedCall":
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()
        self._release()

    def refuse(self, message: str, code: int) -> None:
        """End the shim, with a line on its stderr."""
        with suppress(OSError):
            os.write(self._streams[2], to_bytes(f"{message}\n"))
        shim_program.send(self._socket, ((), None))
        self._socket.sendall(b"%d\n" % code)
        self._release()
        self._socket.makefile("rb").read()

    def record(self, draft: ProcessDraft, provenance: Provenance) -> None:
        """Have the shim start the real command, and relay its streams."""
        argv = self._argv
        environment = self.environment or {}
        draft.request = replace(draft.request, inherited=False)
        if not (path := self._find_program(draft, provenance)):
            return
        draft.restart_clock()
        relay, ends = self._relay_on_a_terminal(draft) if self._on_terminal else self._relay_on_pipes(draft)
        further_ends, routes = self.passed.record(draft)
        relay.add_outputs(routes)
        numbers, ends = [0, 1, 2, *further_ends], (*ends, *further_ends.values())
        code = -signal.SIGKILL  # Only SIGKILL ends a shim before it reports an exit.
        try:
            try:
                command = (numbers, path, argv, environment, self._on_terminal, self.bound)
                shim_program.send(self._socket, ((), command), ends)
            finally:
                passed.close(ends)
            code = self._serve_shim(relay, is_real=True)
        finally:
            relay.exited(code)
            relay.finish_writing()
            if not relay.started:
                relay.close()
        self._cleanup.close()  # the terminal is restored before its owner goes on
        self._socket.sendall(b"%d\n" % code)
        return

    def play(self, script: ProcessScript) -> None:
        """Play the recording into the shim's streams."""
        if script.outcome and script.outcome.error:
            failure = self.kind.result(script.recordings[0])
            return self.refuse(f"{self.request.argv[0]}: {failure}", _NOT_FOUND)
        is_dialog = bool(self._on_terminal and script.recordings[0].request.terminal)
        signals = stand_in.signals_to_ignore(script)
        if is_dialog:
            signals.append(int(signal.SIGINT))
        shim_program.send(self._socket, (signals, None))
        if is_dialog:
            self._cleanup.enter_context(ttys.raw_mode(self._keep_terminal()))
            control, writer = os.pipe()  # The exit code comes here first, so that the terminal is restored.
            self._cleanup.callback(pipes.release, pipes.hold(control))
            pump = TerminalStandIn(self._pid, script, pipes.hold(writer), self._reopen_terminal())
        else:
            control = -1
            stdout = pipes.Outlet(pipes.hold_copy(self._streams[1]))
            stderr = stdout if self._merged else pipes.Outlet(pipes.hold_copy(self._streams[2]))
            outlets = {"stdout": stdout, "stderr": stderr}
            to_shim = pipes.hold_copy(self._socket.fileno())
            pump = stand_in.StandIn(self._pid, script, to_shim, self._source(script), outlets)
            pump.shares_input = self._inherited[0] or stat.S_ISFIFO(os.fstat(self._streams[0]).st_mode)
        pump.add_outlets(self.passed.outlets())
        self._serve_shim(pump, is_real=False, control=control)
        return None

    def _find_program(self, draft: ProcessDraft, provenance: Provenance) -> str | None:
        """Return the real program's path. Without one, record that and end the shim."""
        name, environment = self._argv[0], self.environment or {}
        draft.source = provenance.program(name, self._cwd, environment)
        if not (path := which(name, self._cwd, environment)):
            draft.outcome = ProcessOutcome(error="ENOENT", input_left=self.input is None)
            self.refuse(f"{name}: command not found", _NOT_FOUND)
        return path

    def _on_ready(self) -> None:
        """Act once the shim can be signalled in the command's place."""

    def _source(self, script: ProcessScript) -> int:
        """Return the input to read, or -1. Input that the real command left is kept for the next reader."""
        if self.input:
            play_position(script, self._streams[0], len(self.input))
        elif self.input is None:
            is_shared = self._inherited[0] or all(call.outcome.input_left for call in script.recordings)
            if not self._on_terminal and (any(call.stdin for call in script.recordings) or not is_shared):
                return pipes.hold_copy(self._streams[0])
            script.send(b"")
        return -1

    def _relay_on_pipes(self, draft: ProcessDraft) -> tuple[Relay, tuple[int, ...]]:
        stdin, stdout, stderr = self._streams[:3]
        source = stdin if self.input is None else None
        child, inbound, outputs = open_routes(source, stdout, stderr, merged=self._merged)
        if self.input and stat.S_ISREG(os.fstat(stdin).st_mode):
            record_position(draft, stdin, len(self.input))
        is_shared = self._inherited[0] or stat.S_ISFIFO(os.fstat(stdin).st_mode)
        relay_class = (
            unread_stdin.PeekingRelay if inbound and is_shared and unread_stdin.can_peek(stdin) else Relay
        )
        ends = (child["stdin"] if inbound else os.dup(stdin), child["stdout"], child["stderr"])
        return relay_class(self._pid, draft, inbound, outputs, own_child=False), ends

    def _relay_on_a_terminal(self, draft: ProcessDraft) -> tuple[Relay, tuple[int, ...]]:
        inner, slave = ttys.open_pair(ttys.size(self._streams[0]))
        settings = self._cleanup.enter_context(ttys.raw_mode(self._keep_terminal()))
        termios.tcsetattr(slave, termios.TCSANOW, settings)
        draft.request = replace(draft.request, echo_off=not settings[3] & termios.ECHO)
        return TerminalRelay(self._pid, draft, inner, self._reopen_terminal(), own_child=False), (slave,) * 3

    def _keep_terminal(self) -> int:
        self._terminal = pipes.hold_copy(self._streams[0])
        self._cleanup.callback(pipes.release, self._terminal)
        return self._terminal

    def _reopen_terminal(self) -> int:
        """Open the terminal again, so that making it non-blocking does not affect its other users."""
        return os.open(os.ttyname(self._streams[0]), os.O_RDWR | os.O_NOCTTY)

    def _serve_shim(self, pump: Pump, *, is_real: bool, control: int = -1) -> int:
        """Handle the shim's messages until it exits, and return the real command's exit code."""
        self._release()
        is_terminal = isinstance(pump, TerminalRelay | TerminalStandIn)
        if is_terminal:  # ^C must reach the calling program too, unless the command takes it as a key
            pump.follow_signals = partial(ttys.set_flag, self._terminal, termios.ISIG)
            pump.follow_signals(True)
        for word, number in self._messages(control):
            if word == "ready":
                pump.pid = number or self._pid
                pump.start()
                pump.forget()  # its signals come from the shim
                self._on_ready()
            elif word == "exit":
                if is_terminal:
                    pump.follow_signals = None
                return number
            elif number == signal.SIGINT and is_terminal:
                pump.type(b"\x03")
            elif number != signal.SIGWINCH:
                self._signal(pump, number, is_real=is_real)
            elif isinstance(pump, TerminalRelay):
                pump.adjust(terminal.WINDOW, ttys.size(self._terminal).encode())
        if is_terminal:
            pump.follow_signals = None
        if is_real and pump.started:
            self._signal(pump, signal.SIGKILL, is_real=True)
        elif pump.started:
            pump.note("signal", b"SIGKILL")
        elif not is_real:
            pump.close()
        return -signal.SIGKILL

    @staticmethod
    def _signal(pump: Pump, number: int, *, is_real: bool) -> None:
        pump.note("signal", process.signal_name(number).encode())
        if is_real:
            with suppress(ProcessLookupError):
                os.kill(pump.pid, number)

    def _messages(self, control: int) -> Iterator[tuple[str, int]]:
        partial_line = b""
        while True:
            pipes.wait(dict.fromkeys((self._socket.fileno(), control), pipes.READABLE), None)
            if (code := pipes.read_ready(control)) is not None:
                control = -1
                self._cleanup.close()
                self._socket.sendall(code or b"%d\n" % stand_in.MISS_EXIT_CODE)
            if (data := pipes.read_ready(self._socket.fileno())) == b"":
                return
            *lines, partial_line = (partial_line + (data or b"")).split(b"\n")
            yield from ((word.decode(), int(number)) for word, number in map(bytes.split, lines))

    def _release(self) -> None:
        self._streams = [pipes.release(fd) for fd in self._streams]
