"""Write a shim for each command into a folder for PATH, and serve the shims over a Unix socket."""

import marshal
import os
import socket
import sys
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from pathlib import Path

from ...cassettes.errors import FieldtapeError
from ..kinds import listener
from ..kinds.process.stand_in import MISS_EXIT_CODE
from ..tape.active import ActiveTape
from . import shim_program
from .real_commands.guard import Guard
from .shim_call import ShimmedCall, identity

# Compiled once, since compiling the source at each call would cost a fifth of its start.
# The second line is for `sh path/to/command`. To Python it is only a string.
_STUB = """#!{python} -IS
"exec" {python!r} "-IS" {stub!r} "$@"
import marshal, sys
try:
    with open({code!r}, "rb") as file:
        exec(marshal.loads(file.read()))
except FileNotFoundError:
    sys.exit("fieldtape: the tape that stood in for this command has ended")
main({address!r}, {name!r}, {stub!r})
"""
_LONGEST_INTERPRETER = 120
_RestoreCall = Callable[[list[str], Mapping[str, str]], tuple[list[str], dict[str, str]]]


@cache
def shim_code() -> bytes:
    """Return the shim's program, compiled."""
    source = Path(shim_program.__file__).read_bytes()
    return marshal.dumps(compile(source, "fieldtape-shim", "exec", optimize=2))


class Shims:
    """Serves the calls of some commands from a tape."""

    def __init__(
        self, tape: ActiveTape, folder: Path, names: Iterable[str], restore_call: _RestoreCall, guard: Guard
    ) -> None:
        """`restore_call` removes the shims and the proxy from a real command's arguments and variables."""
        self.bin = folder / "bin"
        self._tape = tape
        self._guard = guard
        self._restore_call = restore_call
        self._own_streams = [identity(number) for number in range(3)]
        address, code, python = str(folder / "socket"), folder / "shim", os.path.realpath(sys.executable)
        if len(python) > _LONGEST_INTERPRETER or len(python.split()) > 1:  # more than a #! line can hold
            (folder / "python").symlink_to(python)
            python = str(folder / "python")
        code.write_bytes(shim_code())
        self.bin.mkdir()
        for name in names:
            stub = self.bin / name
            text = _STUB.format(python=python, code=str(code), address=address, name=name, stub=str(stub))
            stub.write_text(text, "utf-8")
            stub.chmod(0o700)
            if not os.access(stub, os.X_OK):  # a PATH search would pass over it, and find the real command
                advice = "Set TMPDIR to a folder where they can."
                raise FieldtapeError(f"Programs cannot run from {folder.parent}. {advice}")
        self._listener = listener.Listener(listener.at_path(address), self._serve)

    def close(self) -> None:
        """Stop accepting calls. A real command that is still running carries on."""
        self._listener.close(hang_up=False)

    def _serve(self, sock: socket.socket) -> None:
        message, streams = shim_program.receive(sock)
        if not message or len(streams) != 3 + len(message[4]):
            for stream in streams:
                os.close(stream)
            return
        argv, cwd, variables, pid, numbers = message
        streams, further = streams[:3], dict(zip(numbers, streams[3:], strict=True))
        env = {os.fsdecode(name): os.fsdecode(value) for name, value in variables.items()}
        argv, env = self._restore_call(argv, env)
        inherited = [identity(stream) == own for stream, own in zip(streams, self._own_streams, strict=True)]
        with ShimmedCall(sock, pid, argv, cwd, env, streams, inherited, further, self._tape) as call:
            call.bound = self._guard.bound
            try:
                call.passed.check(self._tape, call.request)
                with self._guard.real_call():
                    self._tape.answer(call)
            except FieldtapeError as error:
                call.refuse(f"fieldtape: {str(error).splitlines()[0]}", MISS_EXIT_CODE)
