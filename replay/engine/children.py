"""Tell Node what to start in a child's place, and serve the shims that it starts."""

import itertools
import os
import socket
import sys
from dataclasses import replace
from pathlib import Path

from ...capture.child_programs import shim_program
from ...capture.child_programs.node import made
from ...capture.child_programs.shims import shim_code
from ...capture.kinds import listener
from ...capture.kinds.process import passthrough
from ...capture.kinds.process.streams import passed
from ...capture.recording.recorder import Recorder
from ...capture.tape import stack
from ...cassettes._base import clock
from ...cassettes.errors import FieldtapeError
from ...cassettes.kinds import PROCESS
from ...cassettes.model import ProcessRequest
from .child_call import ChildCall, Ticket
from .messages import Message, Spawn
from .quick_call import QuickCall
from .tapes import NodeTape

_START = (
    "import marshal; exec(marshal.loads(open({code!r}, 'rb').read())); "
    "main({address!r}, {name!r}, '', holds_signals=True)"
)
_START_WITHIN = 60


class Children:
    """The children of all tapes. A shim says which it stands for by the name that it was given."""

    def __init__(self, folder: Path) -> None:
        self._address, self._code = str(folder / "shims"), folder / "shim"
        self._code.write_bytes(shim_code())
        self._numbers = itertools.count(1)
        self._tickets: dict[str, Ticket] = {}
        #: The tickets whose shims have not come yet.
        self._expected: dict[str, Ticket] = {}
        self._listener = listener.Listener(listener.at_path(self._address), self._serve)

    def plan(self, spawn: Spawn, tape: NodeTape) -> Message:
        """Return what Node must start: the real child, a line of `sh`, or a shim with a ticket."""
        active = tape.active
        if active.is_passthrough(PROCESS, ProcessRequest(tuple(spawn.argv))):
            # A replay may have written files that no real command is to meet, and that guard listens here.
            sys.audit("subprocess.Popen", spawn.file, spawn.args, spawn.cwd, spawn.environment)
            changes = passthrough.options(active, spawn.file, spawn.environment, None, may_bind=False)
            variables = changes.get("env", spawn.environment)
            return {"live": [f"{name}={value}" for name, value in variables.items()]}
        if spawn.site:
            spawn = replace(spawn, site=made.note_site(spawn.site, active.settings))
        if tape.quick_calls.fits(spawn):
            line = active.answer(QuickCall(spawn, spawn.request(active.settings)))
            return {"args": ["/bin/sh", "-c", line]}
        if isinstance(active, Recorder):  # Asking for a version must not use up the child's time-out.
            active.provenance.program(spawn.program, spawn.cwd, spawn.environment)
        name = str(next(self._numbers))
        self._tickets[name] = self._expected[name] = Ticket(spawn, active, stack.Origin(active))
        start = _START.format(code=str(self._code), address=self._address, name=name)
        can_enter = not active.offline and os.path.isdir(spawn.cwd) and os.access(spawn.cwd, os.X_OK)
        return {
            "args": [os.path.realpath(sys.executable), "-IS", "-c", start],
            "cwd": spawn.cwd if can_enter else "/",
            "ticket": name,
        }

    def started(self, name: str) -> Message:
        """Wait until a shim can be signalled, or for a sync call until it has ended. Say how it began."""
        ticket = self._tickets[name]
        if not ticket.spawn.is_sync:
            ticket.decided.wait(_START_WITHIN)
        if self._expected.pop(name, None):
            return {"absent": True}
        (ticket.ended if ticket.spawn.is_sync else ticket.decided).wait()
        if ticket.error:
            raise ticket.error
        return {"code": ticket.code}

    def ended(self, name: str) -> Message:
        """Note that Node has handed on a child's end, or its failure to start."""
        self._tickets.pop(name).work.done_at = clock.ticks()
        return {}

    def _serve(self, sock: socket.socket) -> None:
        message, descriptors = shim_program.receive(sock)
        if not message or not (ticket := self._expected.pop(message[0][0], None)):
            passed.close(descriptors)
            return
        further = dict(zip(message[4], descriptors[3:], strict=False))
        # As work of its own, a child holds back the next in the recorded order until Node has seen it end.
        stack.context_origin.set(ticket.work)
        release = stack.hold(ticket.tape, ticket)
        try:
            with ChildCall(sock, message[3], descriptors[:3], further, ticket) as call:
                call.passed.check(ticket.tape, call.request)
                ticket.tape.answer(call)
        except FieldtapeError as error:
            ticket.error = error
        finally:
            release()
            ticket.decided.set()
            ticket.ended.set()
