"""Note each test's folder and variables before its fixtures run, to tell what it chose for a command.

What other tests and imports left behind is thus not the test's, so that it replays in any order.
"""

from collections.abc import Generator
from typing import Any

import pytest

from ...cassettes._base.runtime import environ, pytest_session, start_folder


def _state() -> dict[str, str]:
    return {**environ.current(), pytest_session.FOLDER: start_folder.current()}


class StartWatcher:
    """A plugin that keeps `pytest_session.test_starts` and `wide_fixtures`."""

    def __init__(self) -> None:
        #: For each fixture that outlives a test, the values that it replaced. None is an unset variable.
        self._replaced: dict[str, dict[str, str | None]] = {}

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, object, object]:
        """Note the state, less the changes of the wider fixtures that this test uses."""
        state = _state()
        for fixture in reversed(getattr(item, "fixturenames", ())):
            for name, value in self._replaced.get(fixture, {}).items():
                if value is None:
                    state.pop(name, None)
                else:
                    state[name] = value
        pytest_session.test_starts.append(state)
        try:
            return (yield)
        finally:
            pytest_session.test_starts.pop()

    @pytest.hookimpl(wrapper=True)
    def pytest_fixture_setup(self, fixturedef: Any, request: Any) -> Generator[None, object, object]:
        """Note what a class, module or session fixture changes, and that one is being set up."""
        __tracebackhide__ = True
        if request.scope == "function":
            return (yield)
        before = _state()
        pytest_session.wide_fixtures.append(request)
        try:
            return (yield)
        finally:
            pytest_session.wide_fixtures.pop()
            changed = {name for name, _ in before.items() ^ _state().items()}
            self._replaced[fixturedef.argname] = {name: before.get(name) for name in changed}

    def pytest_fixture_post_finalizer(self, fixturedef: Any, request: Any) -> None:
        """Forget the changes of a fixture that has ended."""
        if request.scope != "function":
            self._replaced.pop(fixturedef.argname, None)
