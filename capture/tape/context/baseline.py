"""The folder and the variables that the machine supplied. What differs from them, the caller chose."""

import os
import sys
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, NamedTuple

from ....cassettes._base.runtime import audit_events, environ, pytest_session, start_folder
from ....cassettes.model.process_records import Variables


class Baseline(NamedTuple):
    """Where a run began, and with which variables."""

    folder: str
    environment: Variables


_current: list[Baseline] = []
_last_test: list[object] = [None]
#: What `os.putenv` and `os.unsetenv` have done since the baseline. Children get it, unlike `os.environ`.
_put: dict[str, str | None] = {}
#: While the caller has its own umask: the machine's, and the caller's.
_umasks: list[int] = []


def here() -> Baseline:
    """Return this process's folder and variables as they are now."""
    return Baseline(start_folder.current(), Variables(environ.current()))


def begin_tape(*, is_outermost: bool) -> None:
    """Note the baseline for an outermost tape, or a test's first. In a test, it precedes the fixtures."""
    test = pytest_session.test_starts[-1] if pytest_session.test_starts else None
    if not is_outermost and test is _last_test[0]:
        return
    _last_test[0] = test
    _put.clear()
    _umasks.clear()
    now = here()._replace(folder=start_folder.FIRST)
    if test:
        variables = Variables(test)
        folder = variables.pop(pytest_session.FOLDER, now.folder)
        if "PATH" in now.environment:  # What a test installs before its tape begins counts as installed.
            variables["PATH"] = now.environment["PATH"]
        now = Baseline(folder, variables)
    _current[:] = [now]


def begin_program() -> None:
    """Note the baseline for a program whose calls are about to be served."""
    _current[:] = [here()]


def begin_worker(parents: Baseline, *, inherits_variables: bool) -> None:
    """Note the baseline for a worker process. Variables that it did not get from this test are its own."""
    _current[:] = [parents if inherits_variables else here()._replace(folder=parents.folder)]


def current() -> Baseline:
    """Return the baseline of the open tapes."""
    return _current[0] if _current else here()


def variables_now() -> Mapping[str, str]:
    """Return the variables that a child would inherit."""
    if not _put:
        return environ.current()
    return {name: value for name, value in {**environ.current(), **_put}.items() if value is not None}


@cache
def watch_putenv() -> None:
    """Note the variables that are set behind the back of `os.environ`, from now on."""
    audit_events.listen(("os.putenv", "os.unsetenv"), _note_putenv)


def _note_putenv(event: str, arguments: tuple[Any, ...]) -> None:
    name = os.fsdecode(arguments[0])
    if sys._getframe(2).f_globals.get("__name__") == "os":  # pyright: ignore[reportPrivateUsage]
        _put.pop(name, None)
    else:
        _put[name] = os.fsdecode(arguments[1]) if event == "os.putenv" else None


def chosen_umask() -> int | None:
    """Return the umask that the caller has set for this process, unless it has put the machine's back."""
    return _umasks[1] if _umasks else None


def noting_umask(umask: Callable[[int], int]) -> Callable[[int], int]:
    """Hook `os.umask`."""

    def hooked(mask: int, /) -> int:
        before = umask(mask)
        _umasks[:] = [] if _umasks[:1] == [mask] else [_umasks[0] if _umasks else before, mask]
        return before

    return hooked
