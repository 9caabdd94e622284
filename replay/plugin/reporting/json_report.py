"""`--fieldtape-report`: write a run's cassettes, tests and rates as JSON."""

import json
from operator import itemgetter
from pathlib import Path
from typing import Any, TypedDict

import pytest

from ....cassettes._base import clock
from ....cassettes._base.quantities import stamp
from ....cassettes.model import Cassette
from ....cassettes.settings import Settings
from ....cassettes.store import freshness


class Rate(TypedDict):
    """The result of a test with takes."""

    test: str
    passed: int
    takes: int
    at_least: int
    holds: bool
    failing: list[int]
    source: str
    date: str
    models: list[str]


class Usage(TypedDict):
    """The cassettes and models that a test used. `source` is None if it got no tape."""

    test: str
    source: str | None
    models: list[str]
    cassettes: list[dict[str, object]]


def entry(cassette: Cassette, settings: Settings) -> dict[str, object]:
    """Return what the report says of a cassette."""
    now = clock.now()
    return {
        "path": settings.relative(cassette.path),
        "status": freshness.status(cassette, settings, now),
        "replaces": cassette.replaces,
        "captured_at": stamp(cassette.captured_at) if cassette.captured_at else None,
        "age_days": (now - cassette.captured_at).days if cassette.captured_at else None,
        "takes": cassette.takes,
    }


def new_entry(path: Path, settings: Settings, takes: int = 1) -> dict[str, object]:
    """Return the entry of a cassette that this run records. Its file may be written only at the run's end."""
    return entry(Cassette(path.stem, path, (), clock.now(), (), "sealed", takes=takes), settings)


class Reporter:
    """Collects the data attached to test reports, which also arrive from xdist workers."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._cassettes: dict[str, Any] = {}
        self._tests: list[Any] = []
        self._rates: list[Rate] = []
        self._outcomes: dict[str, str] = {}
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text("")
        except OSError as error:
            raise pytest.UsageError(f"Cannot write --fieldtape-report {path}: {error.strerror}.") from None

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        """Take in one phase of a test."""
        if not report.passed:
            is_error = report.failed and report.when != "call"
            self._outcomes.setdefault(report.nodeid, "error" if is_error else report.outcome)
        self._cassettes |= {each["path"]: each for each in getattr(report, "fieldtape_cassettes", ())}
        if used := getattr(report, "fieldtape_used", None):
            self._cassettes |= {cassette["path"]: cassette for cassette in used["cassettes"]}
            paths = [cassette["path"] for cassette in used["cassettes"]]
            outcome = self._outcomes.get(report.nodeid, "passed")
            self._tests.append({**used, "cassettes": paths, "outcome": outcome})
        if rate := getattr(report, "fieldtape_rate", None):
            self._rates.append(rate)

    def pytest_sessionfinish(self) -> None:
        """Write the file."""
        report = {
            "version": 1,
            "as_of": stamp(clock.now()),
            "cassettes": [cassette for _, cassette in sorted(self._cassettes.items())],
            "tests": sorted(self._tests, key=itemgetter("test")),
            "rates": sorted(self._rates, key=itemgetter("test")),
        }
        try:
            self._path.write_text(json.dumps(report, indent=2) + "\n")
        except OSError as error:
            message = f"Cannot write --fieldtape-report {self._path}: {error.strerror}."
            pytest.exit(message, pytest.ExitCode.USAGE_ERROR)
