"""Hook `subprocess`, `os` and `shutil`. Each hook calls the original when no tape is open."""

from __future__ import annotations

import inspect
import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from functools import cache, partial
from typing import Any

from ....cassettes.errors import FieldtapeError
from ...tape import bypass, stack
from ...tape.context import baseline, call_sites
from ...tape.context.provenance import Popen, popen_class
from ...tape.patches import Patches
from . import spawn_guard, timeouts
from .pumping import pump
from .spawn import PIPE_ENDS, Spawn

_REQUIRED_PARAMETERS = {"args", "executable", "cwd", "env", "shell", *PIPE_ENDS}
_Function = Callable[..., Any]


def install(patches: Patches, new_spawn: Callable[..., Spawn]) -> None:
    """Intercept every way to start a process. Where that cannot be done, the guard refuses the call."""
    spawn_guard.install()
    baseline.watch_putenv()
    if sys.platform == "win32":
        return
    patches.wrap(Popen, "_execute_child", partial(execute_child, new_spawn))
    patches.wrap(Popen, "poll", _poll)
    patches.wrap(Popen, "wait", wait)
    patches.wrap(Popen, "_check_timeout", _check_timeout)
    patches.wrap(Popen, "_handle_exitstatus", then_report_status)
    patches.wrap(os, "system", _system)
    patches.wrap(os, "umask", baseline.noting_umask)
    for name in ("waitpid", "wait4"):
        patches.wrap(os, name, _waitpid)
    patches.wrap(shutil, "which", _which)
    patches.wrap(shutil, "_access_check", _access_check)
    timeouts.install(patches)


@cache
def _parameters(execute: _Function) -> list[str]:
    names = list(inspect.signature(execute).parameters)[1:]  # they vary from one Python to the next
    if not _REQUIRED_PARAMETERS.issubset(names):
        raise FieldtapeError(
            "fieldtape cannot intercept processes here: Popen._execute_child is not the function it knows. "
            "Remove other patches of it, or upgrade fieldtape."
        )
    return names


def execute_child(new_spawn: Callable[..., Spawn], execute: _Function) -> _Function:
    """Hook the method that starts a child."""
    names = _parameters(execute)

    def hooked(popen: Any, *arguments: Any) -> None:
        __tracebackhide__ = True
        tape = stack.current()
        constructor = sys._getframe(1)  # pyright: ignore[reportPrivateUsage]
        if tape is None or call_sites.is_library_helper(constructor):
            with bypass.live():
                return execute(popen, *arguments)
        parameters = dict(zip(names, arguments, strict=True))
        if not isinstance(parameters["args"], str | bytes | os.PathLike):
            parameters["args"] = list(parameters["args"])  # it may be a generator, and is read twice
        spawn = new_spawn(popen, parameters, execute, constructor.f_back, tape)
        if not tape.is_passthrough(spawn.kind, spawn.request):
            spawn.passed.check(tape, spawn.request)
            return tape.answer(spawn)
        return spawn.run(tape)

    hooked.__wrapped__ = execute  # pyright: ignore[reportFunctionMemberAccess]
    return hooked


def _pump_of(popen: Any) -> pump.Pump | None:
    child: pump.Pump | None = getattr(popen, "_fieldtape", None)
    return child if child and child.in_this_process else None


def report_status(popen: Any) -> None:
    """Tell the pump what the caller has just learnt: that the child still runs, or how it ended."""
    if child := _pump_of(popen):
        if popen.returncode is None:
            child.note("running", b"1")
        else:
            child.exited(popen.returncode)


def _poll(poll: _Function) -> _Function:
    def hooked(popen: Any) -> int | None:
        code = poll(popen)
        # The poll that guards `send_signal` tells the caller nothing, and must not release the exit.
        if code is not None or sys._getframe(1).f_globals is not subprocess.__dict__:  # pyright: ignore[reportPrivateUsage]
            report_status(popen)
        return code

    return hooked


def wait(original: _Function) -> _Function:
    """Hook the method that waits for a child's exit."""

    def hooked(popen: Any, timeout: float | None = None, **more: Any) -> int:
        __tracebackhide__ = True
        try:
            code = original(popen, timeout, **more)
        except subprocess.TimeoutExpired:
            report_status(popen)
            raise
        report_status(popen)
        if child := _pump_of(popen):
            if child.cleanup:
                child.join()
            child.check()
        return code

    return hooked


def _check_timeout(check: _Function) -> _Function:
    def hooked(popen: Any, *args: Any, **kwargs: Any) -> None:
        try:
            check(popen, *args, **kwargs)
        except subprocess.TimeoutExpired:
            report_status(popen)
            raise

    return hooked


def then_report_status(original: _Function) -> _Function:
    """Hook a method that may learn of the exit, as subprocess does for a Popen that nobody waits for."""

    def hooked(popen: Any, *args: Any, **kwargs: Any) -> Any:
        result = original(popen, *args, **kwargs)
        report_status(popen)
        return result

    return hooked


def _waitpid(wait: _Function) -> _Function:
    def hooked(pid: int, options: int) -> Any:
        result = wait(pid, options)
        child, status = pump.by_pid.get(result[0]), result[1]
        if child and (os.WIFEXITED(status) or os.WIFSIGNALED(status)):
            child.exited(os.waitstatus_to_exitcode(status))
        return result

    return hooked


def _system(system: _Function) -> _Function:
    def hooked(command: Any) -> int:
        __tracebackhide__ = True
        if stack.current() is None:
            return system(command)
        code = popen_class()(command, shell=True, close_fds=False).wait()
        return code << 8 if code >= 0 else -code  # `system` returns a wait status.

    return hooked


def _which(which: _Function) -> _Function:
    def hooked(cmd: Any, mode: int = os.F_OK | os.X_OK, path: Any = None) -> Any:
        with bypass.live():
            found = which(cmd, mode, path)
        name = os.fsdecode(cmd)
        tape = stack.current()
        if found or not tape or not (recorded := tape.executable(name)):
            return found
        if os.sep in name:
            return cmd
        folders = os.get_exec_path() if path is None else os.fsdecode(path).split(os.pathsep)
        if folders != os.get_exec_path() and os.path.dirname(recorded) not in folders:
            return None
        return os.fsencode(recorded) if isinstance(cmd, bytes) else recorded

    return hooked


def _access_check(check: _Function) -> _Function:
    # A `which` that was imported before the tape began can only be reached through its helper.
    def hooked(path: Any, mode: int) -> bool:
        if check(path, mode):
            return True
        folder, name = os.path.split(os.fsdecode(path))
        tape = stack.current()
        if not tape or not tape.executable(name) or folder not in os.get_exec_path():
            return False
        return not any(check(os.path.join(folder, name), mode) for folder in os.get_exec_path())

    return hooked
