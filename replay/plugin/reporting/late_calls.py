"""Fail the run for calls that were made after their test had ended. Every pytest run loads this file."""

import os
import threading
from typing import Any

import pytest

from ....cassettes._base.runtime import pytest_session

_WAIT_SECONDS = 5.0


class LateCalls:
    """Gathers the reports, also from xdist workers."""

    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._reports: list[str] = []

    def pytest_sessionstart(self) -> None:
        """Have the reports sent here."""
        pytest_session.late_calls.append(self._reports)

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        """Take over an xdist worker's reports."""
        self._reports += getattr(node, "workeroutput", {}).get("fieldtape_late", ())

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        """Set the exit status. A later call sets it by itself, except in an xdist worker."""
        output = getattr(self._config, "workeroutput", None)
        if output is not None:
            _wait_for_threads()
        for collect in pytest_session.late_call_collectors:
            collect()
        pytest_session.late_calls[:] = [
            each for each in pytest_session.late_calls if each is not self._reports
        ]
        if output is not None:
            output["fieldtape_late"] = self._reports
        elif self._reports and session.exitstatus == pytest.ExitCode.OK:
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        """Show each report once."""
        if self._reports:
            terminalreporter.section("fieldtape: calls after the end of a test", red=True, bold=True)
            terminalreporter.line("\n\n".join(dict.fromkeys(self._reports)))


def _wait_for_threads() -> None:
    """Wait for the tests' threads that the interpreter would wait for."""
    deadline = os.times().elapsed + _WAIT_SECONDS
    for thread in threading.enumerate():
        if hasattr(thread, "_fieldtape_first_origin") and not thread.daemon:
            thread.join(max(0, deadline - os.times().elapsed))
