"""Use an audit hook to refuse spawns that cannot be patched, and to see every signal that is sent.

An audit hook cannot be removed. This one is added with the first tape, and is idle while none is open.
"""

import os
import sys
from contextlib import suppress
from functools import cache
from typing import Any

from ....cassettes._base.runtime import audit_events
from ....cassettes._base.text import shell_line
from ....cassettes.kinds.process import PROCESS, signal_name
from ....cassettes.model import ProcessRequest
from ...tape import stack
from ...tape.context import call_sites
from .pumping import pump

_ADVICE = {
    "os.system": "Write `os.system(...)` in place of `from os import system`, or use subprocess",
    "subprocess.Popen": "Use the standard Popen",
    "os.posix_spawn": "Use subprocess",
    "os.exec": "Use subprocess",
    "os.spawn": "Use subprocess",
}


@cache
def install() -> None:
    """Add the hook, once."""
    audit_events.listen((*_ADVICE, "os.kill", "os.killpg"), _audit)


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    if event in _ADVICE:
        _refuse(event, arguments)
    elif arguments[1] and pump.by_pid:
        _report_signal(-arguments[0] if event == "os.killpg" else arguments[0], arguments[1])


def _report_signal(target: int, number: int) -> None:
    for pid, child in list(pump.by_pid.items()):
        with suppress(ProcessLookupError):
            if pid == target or (target < -1 and os.getpgid(pid) == -target):
                child.note("signal", signal_name(number).encode())


def _refuse(event: str, arguments: tuple[Any, ...]) -> None:
    if not (tape := stack.current()) or call_sites.is_library_helper(sys._getframe(3)):  # pyright: ignore[reportPrivateUsage]
        return
    if event == "os.system":
        words = ["/bin/sh", "-c", arguments[0]]
    else:
        words = arguments[2 if event == "os.spawn" else 1]
    argv = [os.fsdecode(word) for word in ([words] if isinstance(words, str | bytes) else words)] or [""]
    request = ProcessRequest(tuple(argv))
    if tape.is_passthrough(PROCESS, request):
        return
    redactor = tape.new_redactor()
    redactor.learn_record(request)
    advice = "Process calls under a tape need Linux or macOS" if sys.platform == "win32" else _ADVICE[event]
    raise tape.miss(
        f"This call cannot be recorded or replayed, so it was not run: it reached {event} directly.\n\n"
        f"  {shell_line(redactor.shown(request).argv)}\n\n"
        f"{advice}. To let it run for real: passthrough=[{PROCESS.subject(request)!r}]"
    )
