"""Record or replay one `Popen`, intercepted after it has made its pipes and before it forks."""

import errno
import itertools
import os
import stat
import subprocess
from collections.abc import Callable
from contextlib import suppress
from types import FrameType
from typing import Any

from ....cassettes.kinds import process
from ....cassettes.model import Interaction, ProcessOutcome, ProcessRequest
from ....cassettes.settings import Settings
from ...tape import bypass
from ...tape.active import ActiveTape
from ...tape.call import Call
from ...tape.draft import ProcessDraft
from ...tape.provenance import Provenance
from ...tape.script import ProcessScript
from . import passthrough, pipes, stand_in
from .relay import Relay, open_routes
from .request import build_request, working_folder

#: Popen's names for both ends of stdin, stdout and stderr. Each is -1 where there is no such end.
PIPE_ENDS = ("p2cread", "p2cwrite", "c2pread", "c2pwrite", "errread", "errwrite")
_FITS_ANY_PIPE = 4096
_SHELL_BUILT_INS = "echo printf test true false pwd kill cd exit exec command type".split()  # noqa: SIM905
# The session, the group and preexec_fn stay the caller's, so that killpg finds the stand-in.
_STAND_IN_PARAMS: dict[str, Any] = {"shell": False, "env": {}, "close_fds": True, "pass_fds": ()}
_STAND_IN_PARAMS.update(executable=None, cwd=None, uid=None, gid=None, gids=None)
# Beyond any real pid, so that a signal sent to one can reach no process.
_fake_pids = itertools.count(2**30)


class Spawn(Call[None, ProcessRequest, ProcessOutcome]):
    """A call of `Popen._execute_child`, with its arguments by name."""

    kind = process.PROCESS

    def __init__(
        self,
        popen: Any,
        execute: Callable[..., None],
        params: dict[str, Any],
        caller: FrameType | None,
        settings: Settings,
    ) -> None:
        self._popen = popen
        self._execute = execute
        self._params = params
        self._settings = settings
        # `run` and `call` never show the pid, and `run` has all the input before the child starts.
        wrapper = caller.f_code.co_name if caller and caller.f_globals is subprocess.__dict__ else ""
        self._pid_is_hidden = wrapper in ("run", "call")
        self._cwd = working_folder(params["cwd"])
        stdout = 1 if params["c2pwrite"] == -1 else params["c2pwrite"]
        stderr = 2 if params["errwrite"] == -1 else params["errwrite"]
        self._merged = stdout == stderr != getattr(popen, "_devnull", None)
        self._outputs: dict[str, Any] = {"stdout": stdout, "stderr": stderr}
        if (env := params["env"]) is not None:
            self.environment = {os.fsdecode(name): os.fsdecode(value) for name, value in env.items()}
        self.input = self._known_input(caller if wrapper == "run" else None)
        argv = tuple(_argv(params))
        self.request = build_request(
            argv, self._cwd, self.environment, settings, merged=self._merged, streamed=self.input is None
        )

    def run(self, tape: ActiveTape) -> None:
        """Start the real child, and send its own calls to the tape."""
        params, program = self._params, self.request.argv[0]
        program = os.path.join(self._cwd, program) if os.sep in program else program
        same_user = params.get("uid") is None
        changes = passthrough.options(
            tape, program, self.environment, params["preexec_fn"], may_bind=same_user
        )
        with bypass.live():
            self._execute(self._popen, *(params | changes).values())

    def record(self, draft: ProcessDraft, provenance: Provenance) -> None:
        """Start the real child on new pipes, and relay them to the caller's."""
        argv = self.request.argv
        program = process.command(argv)[0] if self._params["shell"] else argv[0]
        if program in _SHELL_BUILT_INS:
            program = argv[0]
        draft.source = provenance.program(program, self._cwd, self.environment)

        stdin = self._params["p2cread"]
        relayed_stdin = stdin if self.input is None else None
        child, inbound, outputs = open_routes(relayed_stdin, *self._outputs.values(), merged=self._merged)
        child_stdin = child.get("stdin", stdin)
        ends = {"p2cread": child_stdin, "c2pwrite": child["stdout"], "errwrite": child["stderr"]}
        draft.restart_clock()
        try:
            self._start(ends)
        except BaseException as error:
            for route in [inbound, *outputs] if inbound else outputs:
                pipes.release(route.source)
                route.outlet.close()
            if isinstance(error, OSError) and error.errno and error.errno in errno.errorcode:
                at_cwd = error.filename is not None and error.filename is self._params["cwd"]
                name = errno.errorcode[error.errno]
                draft.outcome = ProcessOutcome(error=name, at_cwd=at_cwd, input_left=bool(inbound))
            raise
        finally:
            for end in set(child.values()):
                os.close(end)
            self._close_callers_ends()
        self._popen._fieldtape = relay = Relay(self._popen.pid, draft, inbound, outputs)
        relay.start()

    def play(self, script: ProcessScript) -> None:
        """Give the caller the recorded failure to start, or the recorded streams and exit."""
        params = self._params
        if script.outcome and script.outcome.error:
            number = process.error_number(script.outcome.error)
            filename = params["cwd"] if script.outcome.at_cwd else self.request.argv[0]
            raise OSError(number, os.strerror(number), filename)
        if self.input and params["p2cwrite"] != -1:
            self._discard_input()
        elif self.input:
            os.lseek(params["p2cread"], 0, os.SEEK_END)
        recording = script.at_once() if self._pid_is_hidden else None
        if recording and recording.exit_code is not None and _output_size(recording) <= _FITS_ANY_PIPE:
            self._play_without_a_child(recording)
        else:
            self._play_with_a_stand_in(script)

    def _play_without_a_child(self, recording: Interaction) -> None:
        for _, channel, data in recording.events:
            if data and channel in self._outputs:
                with suppress(OSError):
                    os.write(self._outputs[channel], data)
        self._close_callers_ends()
        self._popen.pid = next(_fake_pids)
        self._popen.returncode = recording.exit_code

    def _play_with_a_stand_in(self, script: ProcessScript) -> None:
        argv = stand_in.program(stand_in.signals_to_ignore(script))
        (control_reader, control), (ready_reader, ready_writer) = os.pipe(), os.pipe()
        pipes.hold(control)
        try:
            ends = {"p2cread": control_reader, "c2pwrite": ready_writer, "errwrite": ready_writer}
            try:
                self._start({"args": argv, **_STAND_IN_PARAMS, **ends})
            finally:
                os.close(control_reader)
                os.close(ready_writer)
            os.read(ready_reader, 1)
        except BaseException:
            pipes.release(control)
            raise
        finally:
            os.close(ready_reader)
        source = pipes.hold_copy(self._params["p2cread"]) if self.input is None else -1
        stdout = pipes.Outlet(pipes.hold_copy(self._outputs["stdout"]))
        stderr = stdout if self._merged else pipes.Outlet(pipes.hold_copy(self._outputs["stderr"]))
        self._close_callers_ends()
        outlets = {"stdout": stdout, "stderr": stderr}
        self._popen._fieldtape = pump = stand_in.StandIn(self._popen.pid, script, control, source, outlets)
        pump.start()

    def _start(self, changes: dict[str, Any]) -> None:
        """Start a child on other descriptors than Popen made, without letting it close any."""
        arguments = self._params | dict.fromkeys(PIPE_ENDS, -1) | changes
        state: dict[str, Any] = self._popen.__dict__
        null = {"_devnull": state.pop("_devnull")} if "_devnull" in state else {}
        try:
            with bypass.live():
                self._execute(self._popen, *(arguments[name] for name in self._params))
        finally:
            state.update(null, _closed_child_pipe_fds=False)

    def _close_callers_ends(self) -> None:
        self._popen._close_pipe_fds(*(self._params[end] for end in PIPE_ENDS))

    def _discard_input(self) -> None:
        # `run` is about to write input that was already matched, and nobody would read it.
        null = os.open(os.devnull, os.O_WRONLY)
        os.dup2(null, self._params["p2cwrite"], inheritable=False)
        os.close(null)

    def _known_input(self, run: FrameType | None) -> bytes | None:
        source, popen = self._params["p2cread"], self._popen
        if self._params["p2cwrite"] != -1:
            if run is None:
                return None
            data = run.f_locals["input"] or b""
            if data and popen.text_mode:
                return data.encode(popen.stdin.encoding, popen.stdin.errors)
            return bytes(memoryview(data))
        if source == -1:
            return b""  # Reading inherited input would take it from its owner.
        known = known_input(source, self._settings.max_stream)
        return b"" if known is None and source == 0 else known


def known_input(source: int, limit: int) -> bytes | None:
    """Return all that a child can read from a descriptor, or None if it is a stream."""
    status = os.fstat(source)
    if stat.S_ISREG(status.st_mode):
        start = os.lseek(source, 0, os.SEEK_CUR)
        with suppress(OSError):
            return os.pread(source, min(max(status.st_size - start, 0), limit + 1), start)
    return None if stat.S_ISFIFO(status.st_mode) or stat.S_ISSOCK(status.st_mode) else b""


def _output_size(recording: Interaction) -> int:
    return sum(len(event.data) for event in recording.events if event.channel != "stdin")


def _argv(params: dict[str, Any]) -> list[str]:
    args: Any = params["args"]
    argv = [os.fsdecode(word) for word in ([args] if isinstance(args, str | bytes | os.PathLike) else args)]  # pyright: ignore
    if params["shell"]:
        argv = ["/bin/sh", "-c", *argv]
    if params["executable"] is not None:
        argv[:1] = [os.fsdecode(params["executable"])]
    if "\0" in argv[0] or "\0" in "".join(argv):
        raise ValueError("embedded null byte")
    return argv
