"""pexpect. The caller keeps a real `PtyProcess`, whose descriptor leads to our PTY."""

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
from ...tape.draft import ProcessDraft
from ...tape.patches import Patches
from ...tape.provenance import Popen, Provenance
from ...tape.script import ProcessScript
from ..process import pipes, stand_in
from ..process.spawn import working_folder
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
        return call.run(env=tape.child_environment(call.environment or os.environ) or options.get("env"))

    return hooked


def _pump_of(spawn: Any) -> _Pump | None:
    return getattr(getattr(spawn, "ptyproc", None), "_fieldtape", None)


def _isalive(original: _Function) -> _Function:
    def hooked(spawn: Any) -> bool:
        alive = original(spawn)
        if alive:
            _seen_running(spawn)
        return alive

    return hooked


def _read(timed_out: type[Exception], original: _Function) -> _Function:
    def hooked(spawn: Any, *args: Any, **kwargs: Any) -> Any:
        try:
            return original(spawn, *args, **kwargs)
        except timed_out:
            _seen_running(spawn)
            raise

    return hooked


def _seen_running(spawn: Any) -> None:
    """Note a look, unless it is one of the many that pexpect takes for itself."""
    asker = sys._getframe(2).f_globals.get("__name__", "")  # pyright: ignore[reportPrivateUsage]
    if not asker.startswith("pexpect.") and (pump := _pump_of(spawn)):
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
        if options.get("env") is not None:
            self.environment = {
                os.fsdecode(name): os.fsdecode(value) for name, value in options["env"].items()
            }
        self._program, *arguments = map(os.fsdecode, args)
        name = os.path.basename(self._program)
        self._cwd, folder = working_folder(options.get("cwd"), settings)
        rows, columns = options.get("dimensions") or (24, 80)
        self.input = None
        self._size = f"{columns}x{rows}"
        self.request = ProcessRequest(
            (name if self._found(name) == self._program else self._program, *arguments),
            cwd=folder,
            terminal=self._size,
            sized="dimensions" in options,
            echo_off=not self._echo,
            merged=True,
            streamed=True,
        )

    def run(self, **options: Any) -> Any:
        if not self._found(self._program):
            raise self._not_found()
        with bypass.live():
            return self._start(**options)

    def record(self, draft: ProcessDraft, provenance: Provenance) -> Any:
        draft.source = provenance.program(self._program, self._cwd, self.environment)
        if not self._found(self._program):
            draft.outcome = ProcessOutcome(error="ENOENT")
        draft.restart_clock()
        child = self.run()
        inner = os.dup(child.fd)
        master, outer = ttys.open_pair(self._size, raw=True)
        os.dup2(master, child.fd, inheritable=False)
        os.close(master)
        return _taped(child, TerminalRelay(child.pid, draft, inner, outer))

    def play(self, script: ProcessScript) -> Any:
        if script.outcome and script.outcome.error:
            raise self._not_found()
        orders, control = os.pipe()
        argv = stand_in.program(stand_in.signals_to_ignore(script))
        with bypass.live():
            holder = Popen(
                argv,
                stdin=orders,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env={},
                start_new_session=True,
                preexec_fn=_heed_the_keys if _ignores_the_keys() else None,
            )
        os.close(orders)
        assert holder.stdout
        with holder.stdout as ready:
            ready.readline()
        holder.returncode = 0  # its exit is for pexpect to collect
        master, outer = ttys.open_pair(self._size, raw=True)
        child = sys.modules["ptyprocess"].PtyProcess(holder.pid, master)
        child.argv, child.env, child.launch_dir = list(self.request.argv), self.environment, self._cwd
        return _taped(child, TerminalStandIn(holder.pid, script, pipes.hold(control), outer, echo=self._echo))

    def _found(self, program: str) -> str | None:
        return sys.modules["pexpect.utils"].which(program, self.environment)

    def _not_found(self) -> Exception:
        return sys.modules["pexpect"].ExceptionPexpect(
            f"The command was not found or was not executable: {self._program}."
        )


def _ignores_the_keys() -> bool:
    """A run in the background does, and an `sh` that inherited that could not end by ^C as recorded."""
    return signal.SIG_IGN in (signal.getsignal(signal.SIGINT), signal.getsignal(signal.SIGQUIT))


def _heed_the_keys() -> None:
    for number in (signal.SIGINT, signal.SIGQUIT):
        signal.signal(number, signal.SIG_DFL)


def _taped(child: Any, pump: _Pump) -> Any:
    child.__class__ = type(type(child).__name__, (_Taped, child.__class__), {})
    child._fieldtape = pump
    pump.start()
    return child


class _Taped:
    """What a `PtyProcess` asks of its terminal, it must ask of the child's."""

    _fieldtape: _Pump

    def getecho(self) -> bool:
        return self._fieldtape.echo

    def setecho(self, state: bool) -> None:
        self._fieldtape.adjust("echo", b"on" if state else b"off")

    def setwinsize(self, rows: int, cols: int) -> None:
        self._real("setwinsize", rows, cols)
        self._fieldtape.adjust("resize", b"%dx%d" % (cols, rows))

    def isalive(self) -> bool:
        if not (alive := self._real("isalive")):
            self._fieldtape.nudge()  # pexpect takes a dead child with nothing to read for the end
            self._fieldtape.check()
        return alive

    def close(self, force: bool = True) -> None:
        if self._fieldtape.ours:
            with suppress(OSError):
                self._fieldtape.hang_up()
        self._real("close", force)

    def _real(self, method: str, *args: Any) -> Any:
        return getattr(super(), method)(*args)
