"""Record or replay a child of Node, through the shim that Node has started in its place."""

import os
import socket
import threading
from contextlib import suppress
from dataclasses import dataclass, field

from ...capture.child_programs import shim_program
from ...capture.child_programs.shim_call import ShimmedCall, which
from ...capture.kinds.process.pumping import pipes
from ...capture.kinds.process.relay import Relay, Route, open_routes
from ...capture.kinds.process.streams.passed import Passed
from ...capture.kinds.process.streams.stdin import known_input
from ...capture.tape.active import ActiveTape
from ...capture.tape.context.provenance import Provenance
from ...capture.tape.draft import ProcessDraft
from ...capture.tape.script import ProcessScript
from ...capture.tape.stack import Origin
from ...cassettes.errors import FieldtapeError
from ...cassettes.model import ProcessOutcome
from .messages import Spawn


@dataclass(eq=False)
class Ticket:
    """A child that Node has asked for, and what became of it."""

    spawn: Spawn
    tape: ActiveTape
    work: Origin
    #: Set when it runs, or when `code` or `error` says why it does not.
    decided: threading.Event = field(default_factory=threading.Event)
    ended: threading.Event = field(default_factory=threading.Event)
    #: Such as "ENOENT".
    code: str | None = None
    error: FieldtapeError | None = None


class _HalfOutlet(pipes.Outlet):
    """The sending half of a socket that is read too, so that closing a copy would tell its reader nothing."""

    def close(self) -> None:
        if not self.closed:
            with suppress(OSError), socket.socket(fileno=os.dup(self.descriptor)) as sock:
                sock.shutdown(socket.SHUT_WR)
        super().close()


class _Channels(Passed):
    """Node's further descriptors. Its pipes are sockets, and Node itself refuses input on them."""

    def __init__(self, descriptors: dict[int, int], spawn: Spawn) -> None:
        kinds = dict(enumerate(spawn.stdio))
        sockets = {
            number: ours for number, ours in descriptors.items() if kinds.get(number) in ("pipe", "ipc")
        }
        given = {number: descriptors[number] for number in (kinds.keys() & descriptors) - sockets.keys()}
        super().__init__(given, spawn.argv, {}, chosen=True)
        self.outputs |= sockets
        #: The number of the channel for messages, and while recording, both ends of the real child's.
        self.ipc = next((number for number in sockets if kinds[number] == "ipc"), None)
        self.real_ipc: tuple[int, int] = (-1, -1)

    def _new_pipe(self, number: int) -> tuple[int, int]:
        return self.real_ipc if number == self.ipc else super()._new_pipe(number)

    def _outlet(self, number: int, descriptor: int) -> pipes.Outlet:
        return _HalfOutlet(descriptor) if number == self.ipc else super()._outlet(number, descriptor)


class ChildCall(ShimmedCall):
    """One child. If it has a channel for messages, as after `fork`, those that it gets are its input."""

    def __init__(
        self, sock: socket.socket, pid: int, streams: list[int], further: dict[int, int], ticket: Ticket
    ) -> None:
        self._ticket, self._spawn = ticket, (spawn := ticket.spawn)
        self.site = spawn.site
        inherited = [kind == "inherit" for kind in spawn.stdio[:3]]
        super().__init__(
            sock, pid, spawn.args, spawn.cwd, spawn.environment, streams, inherited, further, ticket.tape
        )

    def __exit__(self, *_: object) -> None:
        if not self._ticket.decided.is_set():  # Without any word, the shim would complain on stderr.
            with suppress(OSError):
                shim_program.send(self._socket, ((), None))
        super().__exit__()

    def _describe(self, tape: ActiveTape, further: dict[int, int]) -> None:
        self._on_terminal = False  # As for `Popen`, a terminal that is merely inherited does not count.
        self.passed = self._channels = channels = _Channels(further, self._spawn)
        self.input = self._spawn.input
        if channels.ipc is not None:
            pipes.release(self._streams[0])
            self._streams[0], self._inherited[0] = pipes.hold_copy(further[channels.ipc]), False
        elif self.input is None:
            self.input = known_input(self._streams[0], tape.settings.max_stream)
        self.request = self._spawn.request(
            tape.settings,
            descriptors=tuple(map(str, channels.outputs)),
            merged=self._merged,
            streamed=self.input is None,
        )

    def play(self, script: ProcessScript) -> None:
        """Play the recording, or have Node report the recorded failure to start."""
        if script.outcome and script.outcome.error:
            self._ticket.code = script.outcome.error
        else:
            super().play(script)

    def _source(self, script: ProcessScript) -> int:
        return super()._source(script) if self._spawn.input is None else -1

    def _find_program(self, draft: ProcessDraft, provenance: Provenance) -> str | None:
        file, folder, variables = self._spawn.file, self._cwd, self._spawn.environment
        draft.source = provenance.program(self._spawn.program, folder, variables)
        at_cwd = not (os.path.isdir(folder) and os.access(folder, os.X_OK))
        if at_cwd:
            code = "EACCES" if os.path.isdir(folder) else "ENOTDIR" if os.path.exists(folder) else "ENOENT"
        elif path := which(file, folder, variables):
            return path
        else:
            is_folder = os.sep in file and os.path.isdir(os.path.join(folder, file))
            code = "EACCES" if is_folder or which(file, folder, variables, os.F_OK) else "ENOENT"
        draft.outcome = ProcessOutcome(error=code, at_cwd=at_cwd, input_left=self.input is None)
        self._ticket.code = code
        return None

    def _relay_on_pipes(self, draft: ProcessDraft) -> tuple[Relay, tuple[int, ...]]:
        if self._channels.ipc is None:
            return super()._relay_on_pipes(draft)
        ours, childs = (end.detach() for end in socket.socketpair())
        self._channels.real_ipc = ours, childs
        ends, _, outputs = open_routes(None, *self._streams[1:3], merged=self._merged)
        messages = Route(("stdin",), pipes.hold_copy(self._streams[0]), _HalfOutlet(pipes.hold_copy(ours)))
        relay = Relay(self._pid, draft, messages, outputs, own_child=False)
        return relay, (os.open(os.devnull, os.O_RDONLY), ends["stdout"], ends["stderr"])

    def _on_ready(self) -> None:
        self._ticket.decided.set()
