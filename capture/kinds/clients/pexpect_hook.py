"""Hook pexpect. The caller gets a real `PtyProcess`, whose descriptor leads to fieldtape's PTY."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from ....cassettes.kinds.process import PROCESS
from ....cassettes.model import ProcessOutcome, ProcessRequest
from ....cassettes.settings import Settings
from ...tape import bypass, stack
from ...tape.call import Call
from ...tape.context.provenance import Provenance, popen_class
from ...tape.draft import ProcessDraft
from ...tape.patches import Patches
from ...tape.script import ProcessScript
from ..process import passthrough, stand_in
from ..process.pumping import pipes
from ..process.request import build_request, working_folder
from ..terminal import ttys
from ..terminal.pumps import TerminalRelay, TerminalStandIn

_Function = Callable[..., Any]
_Pump = TerminalRelay | TerminalStandIn


def install(patches: Patches, pexpect: Any) -> None:
    """Hook the start of a child, and the ways in which a caller sees that it still runs."""
    module = sys.modules["pexpect.pty_spawn"]
    patches.wrap(module, "which", _which)
    patches.wrap(module.spawn, "_spawnpty", _spawnpty)
    patches.wrap(module.spawn, "isalive", _isalive)
    patches.wrap(module.spawn, "read_nonblocking", partial(_read, pexpect.TIMEOUT))
    patches.wrap(pexpect.Expecter, "timeout", _timeout)


def _which(which: _Function) -> _Function:
    def hooked(name: str, env: Any = None) -> str | None:
        # A program that is not installed may still be on the tape, which decides.
        return which(name, env) or (name if stack.current() else None)

    return hooked


def _spawnpty(original: _Function) -> _Function:
    def hooked(spawn: Any, args: list[Any], **options: Any) -> Any:
        __tracebackhide__ = True
        if not (tape := stack.current()):
            return original(spawn, args, **options)
        call = _Spawn(partial(original, spawn, args, **options), args, options, tape.settings)
        if not tape.is_passthrough(PROCESS, call.request):
            return tape.answer(call)
        program = os.fsdecode(args[0])
        return call.run(
            **passthrough.options(tape, program, call.environment or None, options.get("preexec_fn"))
        )

    return hooked


def _pump_of(spawn: Any) -> _Pump | None:
    return getattr(getattr(spawn, "ptyproc", None), "_fieldtape", None)


def _isalive(original: _Function) -> _Function:
    def hooked(spawn: Any) -> bool:
        alive = original(spawn)
        if alive:
            _report_running(spawn)
        return alive

    return hooked


def _read(timed_out: type[Exception], original: _Function) -> _Function:
    def hooked(spawn: Any, *args: Any, **kwargs: Any) -> Any:
        try:
            return original(spawn, *args, **kwargs)
        except timed_out:
            _report_running(spawn)
            raise

    return hooked


def _report_running(spawn: Any) -> None:
    """Record that the caller saw the child running. pexpect's own frequent checks do not count."""
    caller = sys._getframe(2).f_globals.get("__name__", "")  # pyright: ignore[reportPrivateUsage]
    if not caller.startswith("pexpect.") and (pump := _pump_of(spawn)):
        pump.note("running", b"1")


def _timeout(original: _Function) -> _Function:
    def hooked(expecter: Any, *args: Any) -> Any:
        if pump := _pump_of(expecter.spawn):
            pump.note("running", b"1")
        return original(expecter, *args)

    return hooked


class _Spawn(Call[Any, ProcessRequest, ProcessOutcome]):
    kind = PROCESS

    def __init__(
        self, start: _Function, args: list[Any], options: dict[str, Any], settings: Settings
    ) -> None:
        self._start = start
        self._echo = bool(options.get("echo", True))
        if (env := options.get("env")) is not None:
            self.environment = {os.fsdecode(name): os.fsdecode(value) for name, value in env.items()}
        self._program, *arguments = map(os.fsdecode, args)
        name = os.path.basename(self._program)
        self._cwd = working_folder(options.get("cwd"))
        rows, columns = options.get("dimensions") or (24, 80)
        self.input = None
        self._size = f"{columns}x{rows}"
        self.request = build_request(
            (name if self._find_program(name) == self._program else self._program, *arguments),
            self._cwd,
            self.environment,
            settings,
            terminal=self._size,
            sized="dimensions" in options,
            echo_off=not self._echo,
            merged=True,
            streamed=True,
        )

    def run(self, **options: Any) -> Any:
        if not self._find_program(self._program):
            raise self._not_found()
        with bypass.live():
            return self._start(**options)

    def record(self, draft: ProcessDraft, provenance: Provenance) -> Any:
        draft.source = provenance.program(self._program, self._cwd, self.environment)
        if not self._find_program(self._program):
            draft.outcome = ProcessOutcome(error="ENOENT")
        draft.restart_clock()
        child = self.run()
        inner = os.dup(child.fd)
        master, outer = ttys.open_pair(self._size, raw=True)
        os.dup2(master, child.fd, inheritable=False)
        os.close(master)
        return _attach_pump(child, TerminalRelay(child.pid, draft, inner, outer))

    def play(self, script: ProcessScript) -> Any:
        if script.outcome and script.outcome.error:
            raise self._not_found()
        control_reader, control = os.pipe()
        argv = stand_in.program(stand_in.signals_to_ignore(script))
        # A background job ignores these, and an `sh` that inherited that could not end by ^C.
        ignores_keys = signal.SIG_IGN in map(signal.getsignal, (signal.SIGINT, signal.SIGQUIT))
        with bypass.live():
            shell = popen_class()(
                argv,
                stdin=control_reader,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env={},
                start_new_session=True,
                preexec_fn=_reset_keyboard_signals if ignores_keys else None,
            )
        os.close(control_reader)
        assert shell.stdout
        with shell.stdout as ready:
            ready.readline()
        shell.returncode = 0  # its exit is for pexpect to collect
        master, outer = ttys.open_pair(self._size, raw=True)
        child = sys.modules["ptyprocess"].PtyProcess(shell.pid, master)
        child.argv, child.env, child.launch_dir = list(self.request.argv), self.environment, self._cwd
        pump = TerminalStandIn(shell.pid, script, pipes.hold(control), outer, echo=self._echo)
        return _attach_pump(child, pump)

    def _find_program(self, program: str) -> str | None:
        return sys.modules["pexpect.utils"].which(program, self.environment)

    def _not_found(self) -> Exception:
        message = f"The command was not found or was not executable: {self._program}."
        return sys.modules["pexpect"].ExceptionPexpect(message)


def _reset_keyboard_signals() -> None:
    for number in (signal.SIGINT, signal.SIGQUIT):
        signal.signal(number, signal.SIG_DFL)


def _attach_pump(child: Any, pump: _Pump) -> Any:
    child.__class__ = type(type(child).__name__, (_PumpedProcess, child.__class__), {})
    child._fieldtape = pump
    pump.start()
    return child


class _PumpedProcess:
    """A `PtyProcess` mixin that sends terminal queries and changes to the pump."""

    _fieldtape: _Pump

    def getecho(self) -> bool:
        return self._fieldtape.echo

    def setecho(self, state: bool) -> None:
        self._fieldtape.adjust("echo", b"on" if state else b"off")

    def setwinsize(self, rows: int, cols: int) -> None:
        self._call_original("setwinsize", rows, cols)
        self._fieldtape.adjust("resize", b"%dx%d" % (cols, rows))

    def isalive(self) -> bool:
        alive = self._call_original("isalive")
        if not alive:
            self._fieldtape.step_now()  # pexpect would report EOF if the last output were not there yet.
            self._fieldtape.check()
        return alive

    def close(self, force: bool = True) -> None:
        if self._fieldtape.in_this_process:
            with suppress(OSError):
                self._fieldtape.hang_up()
        self._call_original("close", force)

    def _call_original(self, method: str, *args: Any) -> Any:
        return getattr(super(), method)(*args)
