"""A folder for the front of PATH, with a shim for each command, and the socket that they call."""

import marshal
import os
import socket
import sys
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from pathlib import Path

from ...cassettes.errors import FieldtapeError
from ..kinds import listener
from ..tape.active import ActiveTape
from . import shim_program
from .shim_call import ShimmedCall, identity

# Compiled once, since compiling the source at each call would cost a fifth of its start.
_STUB = """#!{python} -IS
import marshal
with open({code!r}, "rb") as file:
    exec(marshal.loads(file.read()))
main({address!r}, {name!r})
"""
_LONGEST_INTERPRETER = 120


@cache
def _code() -> bytes:
    return marshal.dumps(
        compile(Path(shim_program.__file__).read_bytes(), "fieldtape-shim", "exec", optimize=2)
    )


class Shims:
    """Serves the calls of some commands from a tape."""

    def __init__(
        self,
        tape: ActiveTape,
        folder: Path,
        names: Iterable[str],
        as_without_us: Callable[[list[str], Mapping[str, str]], tuple[list[str], dict[str, str]]],
    ) -> None:
        """`as_without_us` gives a real command's arguments and variables, since its calls are its own."""
        self.bin = folder / "bin"
        self._tape = tape
        self._as_without_us = as_without_us
        self._own_streams = [identity(number) for number in range(3)]
        address, code, python = str(folder / "socket"), folder / "shim", os.path.realpath(sys.executable)
        if len(python) > _LONGEST_INTERPRETER or len(python.split()) > 1:  # more than a #! line can hold
            (folder / "python").symlink_to(python)
            python = str(folder / "python")
        code.write_bytes(_code())
        self.bin.mkdir()
        for name in names:
            stub = self.bin / name
            stub.write_text(_STUB.format(python=python, code=str(code), address=address, name=name), "utf-8")
            stub.chmod(0o700)
            if not os.access(stub, os.X_OK):  # a PATH search would pass over it, and find the real command
                raise FieldtapeError(
                    f"Programs cannot run from {folder.parent}. Set TMPDIR to a folder where they can."
                )
        line = socket.socket(socket.AF_UNIX)
        line.bind(address)
        line.listen(1024)
        self._listener = listener.Listener(line, self._serve)

    def close(self) -> None:
        """Take no more calls. A real command that still runs is left to do so."""
        self._listener.close(hang_up=False)

    def _serve(self, line: socket.socket) -> None:
        message, streams = shim_program.receive(line)
        if not message or len(streams) != 3:
            for each in streams:
                os.close(each)
            return
        argv, cwd, variables, pid = message
        given = {os.fsdecode(name): os.fsdecode(value) for name, value in variables.items()}
        argv, given = self._as_without_us(argv, given)
        inherited = [identity(each) == own for each, own in zip(streams, self._own_streams, strict=True)]
        with ShimmedCall(line, pid, argv, cwd, given, streams, inherited, self._tape.settings) as call:
            try:
                self._tape.answer(call)
            except FieldtapeError as error:
                call.refuse(f"fieldtape: {str(error).splitlines()[0]}", 125)
