"""Hook gevent's `Popen`, which is no subclass of the standard one, and whose loop collects the exits."""

import subprocess
from collections.abc import Callable
from typing import Any

from ...tape.patches import Patches
from ..process import hooks
from ..terminal.popen import new_spawn

_Function = Callable[..., Any]


def install(patches: Patches, module: Any) -> None:
    """Hook the start of a child, and the ways in which a caller learns how it stands."""
    patches.wrap(module.Popen, "_execute_child", _execute_child)
    patches.wrap(module.Popen, "_on_child", hooks.then_report_status)
    patches.wrap(module.Popen, "poll", hooks.then_report_status)
    patches.wrap(module.Popen, "wait", hooks.wait)
    patches.wrap(module.Popen, "communicate", _communicate)


def _execute_child(original: _Function) -> _Function:
    execute = hooks.execute_child(new_spawn, original)

    def hooked(popen: Any, *arguments: Any) -> None:
        __tracebackhide__ = True
        execute(popen, *arguments)
        if popen.returncode is not None:  # The loop ran meanwhile.
            hooks.report_status(popen)

    return hooked


def _communicate(original: _Function) -> _Function:
    def hooked(popen: Any, *args: Any, **kwargs: Any) -> Any:
        __tracebackhide__ = True
        try:
            return original(popen, *args, **kwargs)
        except subprocess.TimeoutExpired:
            hooks.report_status(popen)
            raise

    return hooked
