"""Both sides of a dry run's fork. The fork asks for recordings through a pipe, and ends with its result.

The test may have patched `os`, `shutil` or `open`, and must see no call of ours: hence `posix`.
"""

import pickle
import signal
import tempfile
import threading
import warnings
from collections.abc import Callable
from contextlib import suppress
from io import FileIO
from posix import (
    _exit,  # pyright: ignore[reportPrivateUsage]
    close,
    fork,
    kill,
    mkdir,
    pipe,
    read,
    rmdir,
    scandir,
    unlink,
    urandom,
    waitpid,
)
from select import PIPE_BUF, POLLIN, POLLOUT, poll
from typing import Any, NoReturn

from .....capture.clocks import sleeps
from .....capture.workers import processes
from .....cassettes._base import clock
from .....cassettes.model import Interaction
from .....cassettes.settings import load_settings
from ...observation import FindRecording, Value
from .confinement import Stop, confine, real_files
from .dry_tape import DryTape
from .results import Runner

_MAX_CALLS = 25
_TEMPORARY = tempfile.gettempdir()


def run(
    call: Callable[[], object], find: FindRecording, prepare: Callable[[Stop], None], seconds: int
) -> tuple[list[Interaction], Value | str | None]:
    """Return the calls of a function, with its result, an obstacle, or None if a recording is lacking."""
    folder = f"{_TEMPORARY}/tmp{urandom(4).hex()}"
    mkdir(folder, 0o700)
    (questions, to_parent), (from_parent, answers) = pipe(), pipe()
    pid = None
    try:
        with warnings.catch_warnings(action="ignore"), processes.without_tapes():
            pid = fork()
        if not pid:
            _Fork(from_parent, to_parent).run(call, prepare, folder, seconds)
        close(to_parent)
        to_parent = None
        return _answer(questions, answers, find, clock.ticks() + seconds)
    finally:
        if pid:
            with suppress(OSError):
                kill(pid, signal.SIGKILL)
                waitpid(pid, 0)
        for end in (questions, answers, from_parent, to_parent):
            if end is not None:
                close(end)
        with suppress(OSError):
            _remove(folder)


def _remove(folder: str) -> None:
    for entry in list(scandir(folder)):
        (_remove if entry.is_dir(follow_symlinks=False) else unlink)(entry.path)
    rmdir(folder)


def _answer(
    questions: int, answers: int, find: FindRecording, deadline: float
) -> tuple[list[Interaction], Value | str | None]:
    calls: list[Interaction] = []
    for _ in range(_MAX_CALLS):
        try:
            message = _receive(questions, deadline)
        except TimeoutError:
            return calls, "it did not end in a dry run: it may wait for a thread, a lock or an event"
        except EOFError:
            return calls, "it ended the process of its dry run"
        if isinstance(message, Value | str):
            return calls, message
        if not any((call.request, call.events) == (message.request, message.events) for call in calls):
            calls.append(message)
        began = clock.ticks()
        if not (recording := find(message)):
            return calls, None
        deadline += clock.ticks() - began
        _send(answers, recording, deadline)
    return calls, f"it makes more than {_MAX_CALLS} calls"


def _send(end: int, message: object, deadline: float | None = None) -> None:
    data = pickle.dumps(message)
    left = memoryview(len(data).to_bytes(8) + data)
    with FileIO(end, "w", closefd=False) as file:
        while left:
            _wait_for(end, POLLOUT, deadline)
            left = left[file.write(left[:PIPE_BUF]) :]


def _receive(end: int, deadline: float | None = None) -> Any:
    def take(size: int) -> bytearray:
        data = bytearray()
        while len(data) < size:
            _wait_for(end, POLLIN, deadline)
            if not (more := read(end, min(size - len(data), 2**16))):
                raise EOFError
            data += more
        return data

    return pickle.loads(take(int.from_bytes(take(8))))


def _wait_for(end: int, event: int, deadline: float | None) -> None:
    waiting = poll()
    waiting.register(end, event)
    if not waiting.poll(None if deadline is None else max(0, deadline - clock.ticks()) * 1000):
        raise TimeoutError


class _Fork:
    def __init__(self, answers: int, questions: int) -> None:
        self._answers, self._questions = answers, questions
        self._lock = threading.RLock()
        self._has_called = False

    def run(
        self,
        call: Callable[[], object],
        prepare: Callable[[Stop], None],
        folder: str,
        seconds: int,
    ) -> NoReturn:
        try:
            confine(folder, (self._answers, self._questions), 6 * seconds, self.end)
            prepare(self.end)
            with real_files():
                settings = load_settings()
            runner = Runner(lambda: self._has_called)
            DryTape(settings, self._ask, self.end).open()
            sleeps.add(lambda _: True)
            self.end(runner.result_of(call))
        except BaseException as error:
            self.end(f"its dry run could not be set up ({type(error).__name__})")
        finally:
            _exit(0)

    def end(self, message: Value | str) -> NoReturn:
        try:
            with self._lock:
                _send(self._questions, message)
        finally:
            _exit(0)

    def _ask(self, call: Interaction) -> Interaction:
        with self._lock:
            self._has_called = True
            _send(self._questions, call)
            return _receive(self._answers)
