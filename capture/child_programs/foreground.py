"""A real program in the foreground, with its own calls on a tape."""

import os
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
from ..tape.provenance import Popen
from .environment import ChildEnvironment

_TIME_TO_LEAVE = 3


class Ran(NamedTuple):
    """How a program ended."""

    #: As a shell gives it: 128 and the number, for a signal.
    status: int
    reach: ChildEnvironment
    #: What it left running, whose later calls no tape sees.
    survivors: list[int]


def run(argv: Sequence[str], tape: ActiveTape, timeout: float | None = None) -> Ran:
    """Run a program on our own streams. A signal to stop is passed on, and raised once it has left."""
    posix.require("Serving another program's calls")
    tape.children = reach = ChildEnvironment(tape, strict=True)
    stops: list[int] = []
    children: list[subprocess.Popen[bytes]] = []

    def pass_on(number: int, _: Any) -> None:
        stops.append(number)
        for child in children:
            if len(stops) > 2:
                child.kill()
            elif (
                number not in (signal.SIGINT, signal.SIGQUIT) or not _is_in_foreground()
            ):  # else it has it too
                child.send_signal(number)

    numbers = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT)
    before = {number: signal.signal(number, pass_on) for number in numbers}
    tape.stop_the_loop = lambda _: children[0].kill()
    try:
        environment = reach.environment(os.environ)
        try:  # found on the PATH without the shims, since the program itself is always real
            children.append(Popen(argv, executable=shutil.which(argv[0]), env=environment))
        except OSError as error:
            raise cannot_run(argv[0], error) from None
        if stops:
            children[0].terminate()
        code = _wait(children[0], timeout)
        survivors = _wait_for_survivors(reach, stops)
    finally:
        tape.stop()
        reach.close()
        for number, handler in before.items():
            signal.signal(number, handler)
    if set(stops) - {signal.SIGINT}:  # Ctrl-C is how a server is stopped, and loses nothing
        raise KeyboardInterrupt
    return Ran(code if code >= 0 else 128 - code, reach, survivors)


def _wait(child: "subprocess.Popen[bytes]", timeout: float | None) -> int:
    with suppress(subprocess.TimeoutExpired):
        return child.wait(timeout)
    child.terminate()
    with suppress(subprocess.TimeoutExpired):
        child.wait(_TIME_TO_LEAVE)
    child.kill()
    child.wait()
    raise timed_out(timeout or 0)


def _wait_for_survivors(reach: ChildEnvironment, stops: list[int]) -> list[int]:
    """Once the shims are gone, a background job's commands are real."""
    deadline = clock.ticks() + _TIME_TO_LEAVE
    while (survivors := reach.survivors()) and not stops and clock.ticks() < deadline:
        time.sleep(0.05)
    return survivors


def _is_in_foreground() -> bool:
    with suppress(OSError), open("/dev/tty", "rb", 0) as terminal:
        return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    return False
