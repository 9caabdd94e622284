"""Record or replay one `Popen`, intercepted after it has made its pipes and before it forks."""

import errno
import os
import stat
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from types import FrameType
from typing import Any

from ....cassettes.errors import FieldtapeError
from ....cassettes.kinds import process
from ....cassettes.model import ProcessOutcome, ProcessRequest
from ...tape import bypass
from ...tape.active import ActiveTape
from ...tape.call import Call
from ...tape.context.provenance import Provenance
from ...tape.draft import ProcessDraft
from ...tape.script import ProcessScript
from . import childless, next_step, passthrough, stand_in
from .pumping import pipes
from .pumping.pump import Pump
from .relay import Relay, Route, open_routes
from .request import build_request, options, working_folder
from .streams import passed, stdin

#: Popen's names for both ends of stdin, stdout and stderr. Each is -1 where there is no such end.
PIPE_ENDS = ("p2cread", "p2cwrite", "c2pread", "c2pwrite", "errread", "errwrite")
SHELL_BUILT_INS = "echo printf test true false pwd kill cd exit exec command type".split()  # noqa: SIM905
# The session, the group and preexec_fn stay the caller's, so that killpg finds the stand-in.
_STAND_IN_PARAMS: dict[str, Any] = {"shell": False, "env": {}, "close_fds": True, "pass_fds": ()}
_STAND_IN_PARAMS.update(executable=None, cwd=None, uid=None, gid=None, gids=None)


class Spawn(Call[None, ProcessRequest, ProcessOutcome]):
    """A call of `Popen._execute_child`, with its arguments by name."""

    kind = process.PROCESS

    def __init__(
        self,
        popen: Any,
        params: dict[str, Any],
        execute: Callable[..., None],
        caller: FrameType | None,
        tape: ActiveTape,
    ) -> None:
        self._popen = popen
        self._execute = execute
        self._params = params
        self._settings = settings = tape.settings
        self._inherits_stdin = self.has_terminal = False
        self._pipe_inodes: set[int] = set()
        self._can_wait = hasattr(popen, "_try_wait")  # gevent's loop collects every exit itself.
        given = next_step.whole_input(popen, caller) if caller and self._can_wait else None
        self._pid_is_hidden = given is not None
        self._cwd = working_folder(params["cwd"])
        stdout = 1 if params["c2pwrite"] == -1 else params["c2pwrite"]
        stderr = 2 if params["errwrite"] == -1 else params["errwrite"]
        self._merged = stdout == stderr != getattr(popen, "_devnull", None)
        self._outputs: dict[str, Any] = {"stdout": stdout, "stderr": stderr}
        if (env := params["env"]) is not None:
            self.environment = {os.fsdecode(name): os.fsdecode(value) for name, value in env.items()}
        self.input = self._known_input(given)
        self._argv = _argv(params)
        numbers = params["pass_fds"] if params["close_fds"] else passed.inheritable()
        descriptors = {number: number for number in numbers if number > 2}
        variables = os.environ if self.environment is None else self.environment
        self.passed = passed.Passed(descriptors, self._argv, variables, chosen=bool(params["close_fds"]))
        argv, environment, numbers = self.passed.as_recorded(tape, self._argv, self.environment)
        self.request = build_request(
            argv,
            self._cwd,
            environment,
            settings,
            descriptors=numbers,
            options=options.describe(params),
            merged=self._merged,
            streamed=self.input is None and not self._inherits_stdin,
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
        if program in SHELL_BUILT_INS:
            program = argv[0]
        draft.source = provenance.program(program, self._cwd, self.environment)

        if self._pid_is_hidden:
            draft.note_files = None
        child, relay = self._new_relay(draft)
        further_ends, routes = self.passed.record(draft)
        relay.add_outputs(routes)
        child_stdin = child.get("stdin", self._params["p2cread"])
        changes: dict[str, Any] = {
            "p2cread": child_stdin,
            "c2pwrite": child["stdout"],
            "errwrite": child["stderr"],
        }
        if further_ends:
            changes["preexec_fn"] = passthrough.in_turn(
                partial(_put_in_place, further_ends), self._params["preexec_fn"]
            )
        draft.restart_clock()
        try:
            self._start(changes)
        except BaseException as error:
            relay.abandon()
            with suppress(FieldtapeError):  # This closes the files that were kept for the child's end.
                if draft.at_end:
                    draft.at_end(ProcessOutcome(input_left=True))
            if isinstance(error, OSError) and error.errno and error.errno in errno.errorcode:
                at_cwd = error.filename is not None and error.filename is self._params["cwd"]
                name = errno.errorcode[error.errno]
                input_left = self.input is None and not self._inherits_stdin
                draft.outcome = ProcessOutcome(error=name, at_cwd=at_cwd, input_left=input_left)
            raise
        finally:
            passed.close((*child.values(), *further_ends.values()))
            self._close_callers_ends()
        relay.pid = self._popen.pid
        self._attach(relay)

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
            stdin.play_position(script, params["p2cread"], len(self.input))
        elif self._inherits_stdin and not stdin.play_inherited(script):
            self.input = b""
        is_plain = self._pid_is_hidden and not self.passed.outputs and not self.has_terminal
        recording = script.at_once() if is_plain else None
        if script.miss:
            raise script.miss
        if recording and childless.play(self._popen, recording, self._outputs):
            self._close_callers_ends()
        else:
            self._play_with_a_stand_in(script)

    def _new_relay(self, draft: ProcessDraft) -> tuple[dict[str, int], Relay]:
        """Return the real child's end for each stream, and the relay that serves them."""
        source, relay_class = self._params["p2cread"] if self.input is None else None, Relay
        if self._inherits_stdin:
            from .streams.unread_stdin import PeekingRelay

            source, relay_class = 0 if stdin.record_inherited(draft) else None, PeekingRelay
        elif self.input and self._params["p2cwrite"] == -1:
            stdin.record_position(draft, self._params["p2cread"], len(self.input))
        child, inbound, outputs = self._open_routes(source)
        return child, relay_class(0, draft, inbound, outputs, own_child=self._can_wait)

    def _open_routes(self, source: int | None) -> tuple[dict[str, int], Route | None, list[Route]]:
        return open_routes(source, *self._outputs.values(), merged=self._merged)

    def _new_stand_in(self, script: ProcessScript, control: int) -> stand_in.StandIn:
        source = pipes.hold_copy(max(self._params["p2cread"], 0)) if self.input is None else -1
        stdout = pipes.Outlet(pipes.hold_copy(self._outputs["stdout"]))
        stderr = stdout if self._merged else pipes.Outlet(pipes.hold_copy(self._outputs["stderr"]))
        pump = stand_in.StandIn(
            self._popen.pid, script, control, source, {"stdout": stdout, "stderr": stderr}
        )
        pump.shares_input = self._inherits_stdin
        return pump

    def _stand_in_changes(self) -> dict[str, Any]:
        return {}

    def _attach(self, pump: Pump) -> None:
        pump.read_ends = (self._params["c2pread"], self._params["errread"])
        pump.pipe_inodes, pump.has_terminal = self._pipe_inodes, self.has_terminal
        self._popen._fieldtape = pump
        pump.start()

    def _play_with_a_stand_in(self, script: ProcessScript) -> None:
        argv = stand_in.program(stand_in.signals_to_ignore(script))
        (control_reader, control), (ready_reader, ready_writer) = os.pipe(), os.pipe()
        pipes.hold(control)
        try:
            ends = {"p2cread": control_reader, "c2pwrite": ready_writer, "errwrite": ready_writer}
            try:
                self._start({"args": argv, **_STAND_IN_PARAMS, **self._stand_in_changes(), **ends})
            finally:
                os.close(control_reader)
                os.close(ready_writer)
            os.read(ready_reader, 1)
        except BaseException:
            pipes.release(control)
            raise
        finally:
            os.close(ready_reader)
        pump = self._new_stand_in(script, control)
        pump.add_outlets(self.passed.outlets())
        self._close_callers_ends()
        self._attach(pump)

    def _start(self, changes: dict[str, Any]) -> None:
        """Start a child on other descriptors than Popen made, without letting it close any."""
        written = (*self._outputs.values(), *self.passed.outputs)
        self._pipe_inodes = {status.st_ino for status in map(_pipe_status, written) if status}
        arguments = self._params | dict.fromkeys(PIPE_ENDS, -1) | changes
        state: dict[str, Any] = self._popen.__dict__
        null = {"_devnull": state.pop("_devnull")} if "_devnull" in state else {}
        try:
            with bypass.live():
                self._execute(self._popen, *(arguments[name] for name in self._params))
        finally:
            state.update(null, _closed_child_pipe_fds=False)

    def _close_callers_ends(self) -> None:
        """Close the child's ends of the pipes that Popen made, as it does itself after a fork."""
        params, null = self._params, getattr(self._popen, "_devnull", None)
        pairs = (("p2cread", "p2cwrite"), ("c2pwrite", "c2pread"), ("errwrite", "errread"))
        ends = {params[childs] for childs, callers in pairs if params[callers] != -1} | {null}
        passed.close(end for end in ends if end is not None and end != -1)
        self._popen._closed_child_pipe_fds = True

    def _discard_input(self) -> None:
        # `run` is about to write input that was already matched, and nobody would read it.
        null = os.open(os.devnull, os.O_WRONLY)
        os.dup2(null, self._params["p2cwrite"], inheritable=False)
        os.close(null)

    def _known_input(self, given: bytes | None) -> bytes | None:
        source = self._params["p2cread"]
        if self._params["p2cwrite"] != -1:
            return given
        known = None if source == -1 else stdin.known_input(source, self._settings.max_stream)
        if known is not None or source > 0:
            return known
        self._inherits_stdin = stdin.can_hold_input(0)
        return None if self._inherits_stdin else b""


def _pipe_status(descriptor: int) -> os.stat_result | None:
    with suppress(OSError):
        status = os.fstat(descriptor)
        return status if stat.S_ISFIFO(status.st_mode) else None
    return None


def _put_in_place(ends: dict[int, int]) -> None:
    for number, end in ends.items():
        os.dup2(end, number)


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
