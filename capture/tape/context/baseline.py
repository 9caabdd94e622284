"""The folder and the variables that the machine supplied. What differs from them, the caller chose."""

from typing import NamedTuple

from ....cassettes._base import environ, pytest_session, start_folder
from ....cassettes.model.records import Variables


class Baseline(NamedTuple):
    """Where a run began, and with which variables."""

    folder: str
    environment: Variables


_current: list[Baseline] = []
_last_test: list[object] = [None]


def here() -> Baseline:
    """Return this process's folder and variables as they are now."""
    return Baseline(start_folder.current(), Variables(environ.current()))


def begin_tape(*, is_outermost: bool) -> None:
    """Note the baseline for an outermost tape, or a test's first. In a test, it precedes the fixtures."""
    test = pytest_session.test_starts[-1] if pytest_session.test_starts else None
    if not is_outermost and test is _last_test[0]:
        return
    _last_test[0] = test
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
