"""Read and change pytest's reports, and carry notices on them to the summary."""

from collections.abc import Generator
from pathlib import Path
from typing import Any

import pytest

from ....cassettes._base.quantities import count
from ....cassettes.errors import FieldtapeError
from ....cassettes.settings import Settings
from ....cassettes.store.editing import additions, pending_captures
from ....cassettes.store.writing import Saved
from ..once import plugin_once

#: A heading of the summary, and a line under it.
Notice = tuple[str, str]

# pytest and unittest mark a test that passed against expectation only by this text.
_UNEXPECTED_PASSES = ("[XPASS(strict)]", "Unexpected success", "Failed: Unexpected success")


def saved_notice(saved: Saved, by: str, settings: Settings, noun: str = "call", takes: int = 1) -> Notice:
    """Return the summary's line for a recording."""
    if saved.pending:
        return "pending", pending_captures.pending_notice(saved, settings)
    calls = count(len(saved.interactions), noun) + (f" in {takes} takes" if takes > 1 else "")
    return "recorded", f"{settings.relative(saved.path)}: {calls} from {by}"


def skip_notice(by: str) -> Notice:
    """Return the summary's line for a skip that a failed call caused, and that is now recorded."""
    return "skipped", f"{by} skipped after a call failed, and will on replay too, until it is recorded again"


class Outcome:
    """How a test went, as far as its recording is concerned."""

    def __init__(self) -> None:
        self._has_failed = False
        self._last = "passed"

    def take_in(self, report: pytest.TestReport) -> None:
        """Note a phase or a subtest. The test's own report comes after those of its subtests."""
        is_unexpected_pass = report.failed and report.longreprtext.startswith(_UNEXPECTED_PASSES)
        if is_unexpected_pass and not hasattr(report, "fieldtape_missed"):
            self._last = "passed"
        elif report.failed:
            self._has_failed = True
        elif report.when != "teardown":
            self._last = "xfailed" if report.skipped and hasattr(report, "wasxfail") else report.outcome

    @property
    def word(self) -> str:
        """One of passed, xfailed, skipped and failed."""
        return "failed" if self._has_failed else self._last


class Outbox:
    """Holds what is not yet delivered: notices, and additions to shared cassettes."""

    def __init__(self) -> None:
        self.notices: list[Notice] = []
        #: For `--fieldtape-report`, the cassettes of wider fixtures and of blocks.
        self.cassettes: list[dict[str, object]] = []
        #: The cassettes that this process has added to.
        self.shared: dict[Path, Settings] = {}

    def attach(self, report: pytest.TestReport) -> None:
        """Move the notices to a report, which carries them from any worker to the summary."""
        if self.notices:
            vars(report)["fieldtape"] = [*getattr(report, "fieldtape", ()), *self.notices]
            self.notices = []
        if self.cassettes:
            vars(report)["fieldtape_cassettes"], self.cassettes = self.cassettes, []

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> Generator[None]:
        """Write the shared cassettes, once everything else has ended."""
        try:
            return (yield)
        finally:
            for path, settings in self.shared.items():
                try:
                    additions.merge(path, settings)
                except FieldtapeError as error:
                    self.notices.append(("failed", f"{error} Its additions wait in hidden files beside it."))
                    session.exitstatus = pytest.ExitCode.TESTS_FAILED


def outbox_of(config: pytest.Config) -> Outbox:
    """Return the run's outbox."""
    return plugin_once(config, Outbox)


def reset_item(item: Any) -> None:
    """Make a test ready to run again."""
    item._report_sections.clear()
    if getattr(item, "cls", None):  # Each run gets a new instance of the test's class.
        item.__dict__.pop("_instance", None)
        item._obj = None


def fail_for_miss(report: pytest.TestReport, message: str, cause: str | None) -> None:
    """Turn a report into the failure for a miss. The summary shows the misses of one `cause` once."""
    fail(report, message)
    vars(report)["fieldtape_missed"] = cause or message


def add_section(report: pytest.TestReport, text: str) -> None:
    """Add text to a failure."""
    if add := getattr(report.longrepr, "addsection", None):
        add("fieldtape", text)
    else:
        report.longrepr = f"{report.longreprtext}\n{text}"


def fail(report: pytest.TestReport, message: str) -> None:
    """Turn a report into a failure, even if the test was expected to fail."""
    report.outcome = "failed"
    report.longrepr = message
    vars(report).pop("wasxfail", None)
