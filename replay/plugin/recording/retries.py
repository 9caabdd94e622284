"""Run a test a second time, live, when its replay has missed. Only one of the runs is reported.

`--fieldtape=changed` does this for every test. `missing` does it for a test that has no cassette and may need
none, so that its recorded fixtures go live only if it does make a call.
"""

from collections.abc import Callable, Generator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import pytest

from ....capture.tape.logged_call import LoggedCall
from ..once import plugin_once
from ..reporting import reports

#: The definitions of the wider fixtures that a test with a tape is known to use.
USED = pytest.StashKey[set[Any]]()

_HELD = ("pytest_runtest_logreport", "pytest_runtest_logfinish", "pytest_warning_recorded")


class Retries:
    """Knows which run of a test this is, and what has missed. Tests, fixtures and blocks all ask it."""

    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._outbox = reports.outbox_of(config)
        #: Whether a test gets a second run if it misses.
        self.applies_to: Callable[[pytest.Item], bool] = lambda _: False
        #: The request of each wider fixture that is now set up on recordings, by its definition.
        self.replaying: dict[Any, Any] = {}
        #: The cassettes of fixtures, and the owners of blocks, that have missed.
        self.changed: set[object] = set()
        #: The test that is in its first run, and the one in its second.
        self.first: pytest.Item | None = None
        self.second: pytest.Item | None = None
        #: The last test that began to record. Fixtures that it asks for later go live too.
        self.recording: pytest.Item | None = None
        #: What the test asked its tape for in the first run.
        self.first_calls: Sequence[LoggedCall] = ()
        #: Sees the reports of a first run as they come.
        self.on_report: Callable[[pytest.TestReport], None] = lambda _: None
        self._to_run: list[pytest.Item] = []
        self._to_tear_down: list[Any] = []

    @property
    def discards(self) -> bool:
        """Whether the running test will run again, so that nothing of this run counts."""
        return self.first in self._to_run

    def ask(self, fixture_request: Any = None) -> None:
        """Ask for a second run. If the test does not use the fixture that missed, one that does is run."""
        if not (item := self.first):
            return
        if fixture_request and not _uses(item, fixture_request):
            item = fixture_request._pyfuncitem
        if item not in self._to_run:
            self._to_run.append(item)
        self._to_tear_down += self.replayed_for(item)

    def replayed_for(self, item: pytest.Item) -> list[Any]:
        """Return the requests of a test's wider fixtures that are set up on recordings."""
        return [request for request in self.replaying.values() if _uses(item, request)]

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_protocol(
        self, item: pytest.Item, nextitem: pytest.Item | None
    ) -> Generator[None, object, object]:
        """Hold back the reports of a first run, until it is known whether they count."""
        if self.second or not self.applies_to(item):
            return (yield)
        reset, held = _resetter(item), list[tuple[str, Any]]()
        self.first, self._to_run, self._to_tear_down, self.first_calls = item, [], [], ()
        try:
            with self._holding(_HELD, held):
                result = yield
            self.first = None
            for again in self._to_run:
                if again is item:
                    self._keep_notices(held)
                    held.clear()
                    reset()
                    self._run(item, nextitem, held)
                else:
                    self._run_for_fixture(again, nextitem, held)
            return result
        finally:
            self.first = self.second = None
            for name, arguments in held:
                hook = getattr(item.ihook, name)
                hook.call_historic(kwargs=arguments) if hook.is_historic() else hook(**arguments)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_setup(self) -> Generator[None]:
        """End the replayed fixtures, so that the second run sets them up live."""
        while self.second and self._to_tear_down:
            request = self._to_tear_down.pop()
            if self.replaying.get(request._fixturedef) is request:
                with suppress(Exception, pytest.fail.Exception):  # It may have missed.
                    request._fixturedef.finish(request)
        return (yield)

    def pytest_fixture_post_finalizer(self, fixturedef: Any) -> None:
        """Forget a fixture that has ended."""
        self.replaying.pop(fixturedef, None)

    def _run(self, item: pytest.Item, nextitem: pytest.Item | None, held: list[tuple[str, Any]]) -> None:
        self.second = item
        with self._holding(("pytest_runtest_logstart",), []), self._holding(_HELD, held):
            item.ihook.pytest_runtest_protocol(item=item, nextitem=nextitem)

    def _run_for_fixture(
        self, item: pytest.Item, nextitem: pytest.Item | None, shown: list[tuple[str, Any]]
    ) -> None:
        """Run a test that is already reported. If it passes, so does the teardown that missed."""
        held: list[tuple[str, Any]] = []
        reports.reset_item(item)
        self.first_calls = ()
        self._run(item, nextitem, held)
        self._keep_notices(held)
        teardown = _reports(shown)[-1]
        if hasattr(teardown, "fieldtape_missed") and not any(report.failed for report in _reports(held)):
            teardown.outcome, teardown.longrepr = "passed", None
            del vars(teardown)["fieldtape_missed"]
        self._outbox.attach(teardown)

    def _keep_notices(self, held: list[tuple[str, Any]]) -> None:
        for report in _reports(held):
            self._outbox.notices += getattr(report, "fieldtape", ())
            self._outbox.cassettes += getattr(report, "fieldtape_cassettes", ())

    @contextmanager
    def _holding(self, hooks: tuple[str, ...], held: list[tuple[str, Any]]) -> Generator[None]:
        """Put calls of these hooks aside. To run the test here would shut out other plugins that run it."""
        manager: Any = self._config.pluginmanager
        real = manager._inner_hookexec

        def hold(name: str, methods: object, arguments: Any, first_result: bool) -> object:
            if name not in hooks:
                return real(name, methods, arguments, first_result)
            held.append((name, arguments))
            if "report" in arguments:
                self.on_report(arguments["report"])
            return []

        manager._inner_hookexec = hold
        try:
            yield
        finally:
            manager._inner_hookexec = real


def retries_of(config: pytest.Config) -> Retries:
    """Return the run's retries."""
    return plugin_once(config, Retries, config)


def _reports(held: list[tuple[str, Any]]) -> list[pytest.TestReport]:
    return [arguments["report"] for _, arguments in held if "report" in arguments]


def _uses(item: pytest.Item, request: Any) -> bool:
    used = getattr(getattr(item, "_request", None), "_fixture_defs", {})
    definition = request._fixturedef
    return (
        request._pyfuncitem is item or definition in used.values() or definition in item.stash.get(USED, ())
    )


def _resetter(item: Any) -> Callable[[], None]:
    """Return a function that makes a test as it is now, before it has run."""
    properties = list(item.user_properties)
    doctest = getattr(item, "dtest", None)
    names = dict(doctest.globs) if doctest else {}

    def reset() -> None:
        reports.reset_item(item)
        item.user_properties[:] = properties
        if doctest:
            doctest.globs.update(names)

    return reset
