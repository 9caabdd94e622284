"""`--fieldtape-report`: the run as JSON."""

import json
from pathlib import Path
from typing import Any

import pytest

from ...cassettes._base import clock
from ...cassettes._base.quantities import stamp


class Reporter:
    """Gathers what travels on test reports, which is how it also comes from xdist workers."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._cassettes: dict[str, Any] = {}
        self._tests: list[Any] = []
        self._rates: list[Any] = []
        self._outcomes: dict[str, str] = {}
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text("")
        except OSError as error:
            raise pytest.UsageError(f"Cannot write --fieldtape-report {path}: {error.strerror}.") from None

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        """Take in one phase of a test."""
        if not report.passed:
            self._outcomes.setdefault(
                report.nodeid, "error" if report.failed and report.when != "call" else report.outcome
            )
        if used := getattr(report, "fieldtape_used", None):
            self._cassettes |= {each["path"]: each for each in used["cassettes"]}
            paths = [each["path"] for each in used["cassettes"]]
            self._tests.append(
                {**used, "cassettes": paths, "outcome": self._outcomes.get(report.nodeid, "passed")}
            )
        self._rates += filter(None, [getattr(report, "fieldtape_rate", None)])

    def pytest_sessionfinish(self) -> None:
        """Write the file."""
        report = {
            "version": 1,
            "as_of": stamp(clock.now()),
            "cassettes": [each for _, each in sorted(self._cassettes.items())],
            **{
                key: sorted(each, key=lambda entry: entry["test"])
                for key, each in (("tests", self._tests), ("rates", self._rates))
            },
        }
        try:
            self._path.write_text(json.dumps(report, indent=2) + "\n")
        except OSError as error:
            pytest.exit(
                f"Cannot write --fieldtape-report {self._path}: {error.strerror}.",
                pytest.ExitCode.USAGE_ERROR,
            )
