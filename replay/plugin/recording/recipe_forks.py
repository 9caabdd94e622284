"""Let the recipes that are tests share one pytest. `verify` and `refresh` load this with `-p`.

The tests are collected once. For each cassette a fork goes on from there, as a pytest run of its own tests.
A project whose set-up a fork cannot inherit gets no answer here, and then a pytest for each cassette.
"""

import atexit
import gc
import os
import random
import signal
import sys
import threading
from collections.abc import Callable, Generator
from importlib import import_module
from typing import Any

import pytest

from ....capture.made_values import spellings
from ....cassettes._base.runtime import pytest_session
from ....cassettes.redaction.redactor import Redactor
from ....cassettes.settings import Settings, load_settings
from ...drift.children import Jobs
from ...drift.trial.blame import function_of
from .. import cassette_names

_HOOKS = ("process.spawn", "clients.http_client_hook", "clients.httpx_hook", "socket_guard.native")
_jobs = Jobs()  # before pytest captures the streams


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> Generator[None]:
    """Begin before any conftest.py."""
    early_config.pluginmanager.register(Forks())
    return (yield)


class Forks:
    """Starts a fork for each job."""

    def __init__(self) -> None:
        self._random = random.getstate()
        self._session: pytest.Session | None = None
        #: What the project cleans up at exit. That is left to the first process.
        self._at_exit: list[Callable[..., object]] = []
        atexit.register(self._end_fork)
        self._register, atexit.register = atexit.register, self._note_at_exit

    def _note_at_exit(self, function: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        if not str(getattr(function, "__module__", "")).startswith("fieldtape."):
            self._at_exit.append(function)
        return self._register(function, *args, **kwargs)

    def _end_fork(self) -> None:
        if self._session:
            sys.stdout.flush()
            os._exit(int(self._session.exitstatus))

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_cmdline_main(self, config: pytest.Config) -> Generator[None, object, object]:
        """Start no xdist workers."""
        vars(config.option).update(numprocesses=0, dist="no", tx=[])
        return (yield)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(
        self, session: pytest.Session, items: list[pytest.Item]
    ) -> Generator[None]:
        """Return only in a fork, with the tests of its job."""
        atexit.register = self._register
        if not session.testsfailed and threading.active_count() == 1 and not _has_end_hooks(session.config):
            self._serve(session, items)
        if not self._session:
            pytest.exit("", 0)
        return (yield)

    def _serve(self, session: pytest.Session, items: list[pytest.Item]) -> None:
        settings = load_settings()
        ids = [(cassette_names.test_id(item, settings), item) for item in items]
        _warm_up(settings)
        seeded, late_calls = random.getstate(), list(pytest_session.late_calls)
        on_term = signal.signal(signal.SIGTERM, signal.default_int_handler)
        gc.freeze()
        for again, tests, all_tests in _jobs:
            if pid := os.fork():
                _jobs.answer(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
                continue
            self._session = session
            signal.signal(signal.SIGTERM, on_term)
            for function in self._at_exit:
                atexit.unregister(function)
            if seeded != self._random:
                random.setstate(seeded)
            pytest_session.late_calls[:] = late_calls
            os.environ[pytest_session.RERECORD_VARIABLE] = again
            session.config.args = tests
            session.config.option.fieldtape_all |= all_tests
            chosen = [[item for each, item in ids if test in (each, function_of(each))] for test in tests]
            if not all(chosen):
                raise pytest.UsageError(f"not found: {tests[chosen.index([])]}")
            items[:] = dict.fromkeys(item for group in chosen for item in group)
            return


def _warm_up(settings: Settings) -> None:
    """Import and compile once what each fork would."""
    for name in ("replay.plugin.runner", *(f"capture.kinds.{hook}" for hook in _HOOKS)):
        import_module(f"fieldtape.{name}")
    spellings.find(b"")
    Redactor(settings).shown_text("some text")


def _has_end_hooks(config: pytest.Config) -> bool:
    """Whether a conftest.py acts as the run ends. It might stop a server that the next fork needs."""
    hooks = (config.hook.pytest_sessionfinish, config.hook.pytest_unconfigure)
    return any(each.plugin_name.endswith("conftest.py") for hook in hooks for each in hook.get_hookimpls())
