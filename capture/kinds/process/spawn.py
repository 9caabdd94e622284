"""One `Popen`, caught just before it would fork: after its pipes are made, and with the real class intact."""

import errno
import itertools
import os
import stat
import subprocess
from collections.abc import Callable, Mapping
from contextlib import suppress
from types import FrameType
from typing import Any

from ....cassettes.kinds import process
from ....cassettes.model import Interaction, ProcessOutcome, ProcessRequest
from ....cassettes.settings import Settings
from ...tape import bypass
from ...tape.call import Call
from ...tape.draft import ProcessDraft
from ...tape.provenance import Provenance
from ...tape.script import ProcessScript
from . import pipes, stand_in
from .relay import Relay, lanes

#: Popen's names for both ends of stdin, stdout and stderr. Each is -1 where there is no such end.
ENDS = ("p2cread", "p2cwrite", "c2pread", "c2pwrite", "errread", "errwrite")
_FITS_ANY_PIPE = 4096
_SHELL_BUILT_INS = {
    "echo",
    "printf",
    "test",
    "true",
    "false",
    "pwd",
    "kill",
    "cd",
    "exit",
    "exec",
    "command",
    "type",
}
# Beyond any real pid, so that a signal sent to one can reach no process.
_unreal_pids = itertools.count(2**30)


class Spawn(Call[None, ProcessRequest, ProcessOutcome]):
    """A call of `Popen._execute_child`, with its arguments by name."""

    kind = process.PROCESS

    def __init__(
        self,
        popen: Any,
        execute: Callable[..., None],
        given: dict[str, Any],
        opener: FrameType | None,
        settings: Settings,
    ) -> None:
        self._popen = popen
        self._execute = execute
        self._given = given
        self._settings = settings
        # `run` and `call` never show the pid, and `run` has all the input before the child starts.
        inside = opener.f_code.co_name if opener and opener.f_globals is subprocess.__dict__ else ""
        self._pid_is_hidden = inside in ("run", "call")
        self._cwd, folder = working_folder(given["cwd"], settings)
        stdout, stderr = (
            given[end] if given[end] != -1 else n for end, n in (("c2pwrite", 1), ("errwrite", 2))
        )
        self._merged = stdout == stderr != getattr(popen, "_devnull", None)
        self._outputs: dict[str, Any] = {"stdout": stdout, "stderr": stderr}
        if given["env"] is not None:
            self.environment = {os.fsdecode(name): os.fsdecode(value) for name, value in given["env"].items()}
        self.input = self._known_input(opener if inside == "run" else None)
        self.request = ProcessRequest(
            tuple(_argv(given)), cwd=folder, merged=self._merged, streamed=self.input is None
        )

    def run(self, environment: Mapping[str, str] | None) -> None:
        """Start the real child, with other variables if they are given."""
        with bypass.live():
            self._execute(
                self._popen, *(self._given | ({"env": environment} if environment else {})).values()
            )

    def record(self, draft: ProcessDraft, provenance: Provenance) -> None:
        """Start the real child on pipes of our own, and relay them."""
        argv = self.request.argv
        program = process.command(argv)[0] if self._given["shell"] else argv[0]
        draft.source = provenance.program(
            argv[0] if program in _SHELL_BUILT_INS else program, self._cwd, self.environment
        )

        stdin = self._given["p2cread"]
        theirs, feed, outputs = lanes(
            stdin if self.input is None else None, *self._outputs.values(), merged=self._merged
        )
        ends = {
            "p2cread": theirs.get("stdin", stdin),
            "c2pwrite": theirs["stdout"],
            "errwrite": theirs["stderr"],
        }
        draft.restart_clock()
        try:
            self._start(ends)
        except BaseException as error:
            for lane in [feed, *outputs] if feed else outputs:
                pipes.release(lane.source)
                lane.outlet.close()
            if isinstance(error, OSError) and error.errno and error.errno in errno.errorcode:
                at_cwd = error.filename is not None and error.filename is self._given["cwd"]
                draft.outcome = ProcessOutcome(
                    error=errno.errorcode[error.errno], at_cwd=at_cwd, input_left=bool(feed)
                )
            raise
        finally:
            for end in set(theirs.values()):
                os.close(end)
            self._close_callers_ends()
        self._popen._fieldtape = relay = Relay(self._popen.pid, draft, feed, outputs)
        relay.start()

    def play(self, script: ProcessScript) -> None:
        """Give the caller the recorded failure to start, or the recorded streams and exit."""
        given = self._given
        if script.outcome and script.outcome.error:
            number = process.error_number(script.outcome.error)
            program = self.request.argv[0]
            raise OSError(number, os.strerror(number), given["cwd"] if script.outcome.at_cwd else program)
        if self.input and given["p2cwrite"] != -1:
            self._discard_input()
        elif self.input:
            os.lseek(given["p2cread"], 0, os.SEEK_END)
        whole = script.at_once() if self._pid_is_hidden else None
        if (
            whole
            and whole.exit_code is not None
            and sum(len(e.data) for e in whole.events if e.channel != "stdin") <= _FITS_ANY_PIPE
        ):
            self._play_without_a_child(whole)
        else:
            self._play_with_a_stand_in(script)

    def _play_without_a_child(self, recording: Interaction) -> None:
        for _, channel, data in recording.events:
            if data and channel in self._outputs:
                with suppress(OSError):
                    os.write(self._outputs[channel], data)
        self._close_callers_ends()
        self._popen.pid = next(_unreal_pids)
        self._popen.returncode = recording.exit_code

    def _play_with_a_stand_in(self, script: ProcessScript) -> None:
        ignored = stand_in.signals_to_ignore(script)
        (orders, control), (is_ready, says_ready) = os.pipe(), os.pipe()
        pipes.hold(control)
        try:
            # The session, the group and preexec_fn stay the caller's, so that killpg finds the stand-in.
            own: dict[str, Any] = {
                "args": stand_in.program(ignored),
                "executable": None,
                "shell": False,
                "cwd": None,
                "env": {},
            }
            own |= {"close_fds": True, "pass_fds": (), "uid": None, "gid": None, "gids": None}
            try:
                self._start({"p2cread": orders, "c2pwrite": says_ready, "errwrite": says_ready} | own)
            finally:
                os.close(orders)
                os.close(says_ready)
            os.read(is_ready, 1)
        except BaseException:
            pipes.release(control)
            raise
        finally:
            os.close(is_ready)
        source = pipes.hold_copy(self._given["p2cread"]) if self.input is None else -1
        stdout = pipes.Outlet(pipes.hold_copy(self._outputs["stdout"]))
        stderr = stdout if self._merged else pipes.Outlet(pipes.hold_copy(self._outputs["stderr"]))
        self._close_callers_ends()
        pump = stand_in.StandIn(
            self._popen.pid, script, control, source, {"stdout": stdout, "stderr": stderr}
        )
        self._popen._fieldtape = pump
        pump.start()

    def _start(self, changes: dict[str, Any]) -> None:
        """Start a child on other descriptors than Popen made, without letting it close any."""
        arguments = self._given | dict.fromkeys(ENDS, -1) | changes
        state: dict[str, Any] = self._popen.__dict__
        null = {"_devnull": state.pop("_devnull")} if "_devnull" in state else {}
        try:
            with bypass.live():
                self._execute(self._popen, *(arguments[name] for name in self._given))
        finally:
            state.update(null, _closed_child_pipe_fds=False)

    def _close_callers_ends(self) -> None:
        self._popen._close_pipe_fds(*(self._given[end] for end in ENDS))

    def _discard_input(self) -> None:
        # `run` is about to write the input that we have already seen, and nobody would read it.
        null = os.open(os.devnull, os.O_WRONLY)
        os.dup2(null, self._given["p2cwrite"], inheritable=False)
        os.close(null)

    def _known_input(self, run: FrameType | None) -> bytes | None:
        source, popen = self._given["p2cread"], self._popen
        if self._given["p2cwrite"] != -1:
            if run is None:
                return None
            data = run.f_locals["input"] or b""
            return (
                data.encode(popen.stdin.encoding, popen.stdin.errors)
                if data and popen.text_mode
                else bytes(memoryview(data))
            )
        if source == -1:
            return b""  # inherited: to read it would be to steal it
        known = known_input(source, self._settings.max_stream)
        return b"" if known is None and source == 0 else known


def known_input(source: int, limit: int) -> bytes | None:
    """All that a child can read from a descriptor, or None if that will arrive bit by bit."""
    status = os.fstat(source)
    if stat.S_ISREG(status.st_mode):
        start = os.lseek(source, 0, os.SEEK_CUR)
        with suppress(OSError):
            return os.pread(source, min(max(status.st_size - start, 0), limit + 1), start)
    return None if stat.S_ISFIFO(status.st_mode) or stat.S_ISSOCK(status.st_mode) else b""


def working_folder(given: Any, settings: Settings) -> tuple[str, str | None]:
    """Return a child's working folder: in full, and as its request holds it."""
    try:
        folder = os.getcwd() if given is None else os.path.abspath(os.fsdecode(given))
    except FileNotFoundError:
        folder = "/"
    return folder, None if folder == str(settings.root) else settings.relative(folder)


def _argv(given: dict[str, Any]) -> list[str]:
    args: Any = given["args"]
    argv = [os.fsdecode(word) for word in ([args] if isinstance(args, str | bytes | os.PathLike) else args)]  # pyright: ignore
    if given["shell"]:
        argv = ["/bin/sh", "-c", *argv]
    if given["executable"] is not None:
        argv[:1] = [os.fsdecode(given["executable"])]
    if "\0" in argv[0] or "\0" in "".join(argv):
        raise ValueError("embedded null byte")
    return argv
