"""Run a real program in the foreground, with the calls that it makes on a tape."""

import os
import re
import shutil
import signal
import subprocess
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from ...cassettes._base import clock, posix
from ..kinds.process.child import cannot_run, timed_out
from ..tape.active import ActiveTape
from ..tape.context import baseline
from ..tape.context.provenance import Popen
from .environment import ChildEnvironment

_EXIT_GRACE = 3


class RunResult(NamedTuple):
    """How a program ended."""

    #: As a shell reports it: 128 plus the signal's number, if a signal ended it.
    status: int
    child_env: ChildEnvironment


def run(argv: Sequence[str], tape: ActiveTape, timeout: float | None = None) -> RunResult:
    """Run a program on this process's streams. A stop signal is forwarded, and raised after the exit."""
    posix.require("Serving another program's calls")
    tape.children = child_env = ChildEnvironment(tape, strict=True)
    received: list[int] = []
    children: list[subprocess.Popen[bytes]] = []

    def forward(number: int, _: Any) -> None:
        received.append(number)
        # The terminal sends these to the whole foreground group, so the child has them already.
        sent_by_terminal = number in (signal.SIGINT, signal.SIGQUIT) and _is_in_foreground()
        for child in children:
            if len(received) > 2:
                child.kill()
            elif not sent_by_terminal:
                child.send_signal(number)

    numbers = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT)
    old_handlers = {number: signal.signal(number, forward) for number in numbers}
    tape.on_runaway = lambda _: children[0].kill()
    baseline.begin_program()
    try:
        environment = child_env.environment(os.environ)
        prepare = child_env.guard(argv[0], os.environ)
        try:  # The program itself is always real, so it is looked up on PATH without the shims.
            children.append(
                Popen(argv, executable=shutil.which(argv[0]), env=environment, preexec_fn=prepare)
            )
        except OSError as error:
            raise cannot_run(argv[0], error) from None
        if received:
            children[0].terminate()
        code = _wait(children[0], timeout)
        survivors = _wait_for_survivors(child_env, received)
        if tape.offline and not received:
            child_env.fail_if_left_running(survivors)
    finally:
        tape.stop()
        child_env.close()
        for number, handler in old_handlers.items():
            signal.signal(number, handler)
    if set(received) - {signal.SIGINT}:  # Ctrl-C is how a server is stopped, and loses nothing
        raise KeyboardInterrupt
    return RunResult(code if code >= 0 else 128 - code, child_env)


def advice_as_flags(report: str) -> str:
    """Rewrite the Python options that a miss report suggests as a command's flags."""
    report = re.sub(r"(?m): (passthrough|ignore)=\[['\"](.{0,1000})['\"]\]$", r": --\1 \2", report)
    return report.replace(": repeat=True", ": --repeat")


def _wait(child: "subprocess.Popen[bytes]", timeout: float | None) -> int:
    with suppress(subprocess.TimeoutExpired):
        return child.wait(timeout)
    child.terminate()
    with suppress(subprocess.TimeoutExpired):
        child.wait(_EXIT_GRACE)
    child.kill()
    child.wait()
    raise timed_out(timeout or 0)


def _wait_for_survivors(child_env: ChildEnvironment, received: list[int]) -> list[int]:
    """Give background jobs time to end, since nothing serves their calls once the shims are gone."""
    deadline = clock.ticks() + _EXIT_GRACE
    while (survivors := child_env.survivors()) and not received and clock.ticks() < deadline:
        time.sleep(0.05)
    return survivors


def _is_in_foreground() -> bool:
    with suppress(OSError), open("/dev/tty", "rb", 0) as terminal:
        return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    return False
