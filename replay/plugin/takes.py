"""Run a test once for each of its takes, and report one verdict."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import pytest
from _pytest.runner import runtestprotocol

from ...cassettes._base.text import printable, shell_word
from ...cassettes.errors import FieldtapeError
from .item_tapes import ItemTapes
from .reporting.json_report import Rate
from .reporting.reports import reset_item

SUBTEST_FAILED = "_fieldtape_failed_inside"


@dataclass
class Run:
    """One take's reports: of its setup, its call if it got that far, and its teardown."""

    reports: list[pytest.TestReport]
    #: A subtest failed, whose report is logged by itself.
    subtest_failed: bool = False

    @property
    def call(self) -> pytest.TestReport | None:
        """The report of the test's own body."""
        return next((report for report in self.reports if report.when == "call"), None)

    @property
    def error(self) -> pytest.TestReport | None:
        """The report of a failure that is not the model's: a miss, or a fixture's error."""
        for report in self.reports:
            if report.failed and (report.when != "call" or hasattr(report, "fieldtape_missed")):
                return report
        return None

    @property
    def is_skipped(self) -> bool:
        """Whether the test was skipped, and not merely expected to fail."""
        skipped = (report for report in self.reports if report.skipped)
        return any(report.when != "call" or not hasattr(report, "wasxfail") for report in skipped)

    @property
    def holds(self) -> bool:
        """Whether the test's body passed."""
        if self.subtest_failed or not self.call:
            return False
        # pytest marks a strict xfail that passed only by this prefix.
        return self.call.passed or "[XPASS(strict)]" in str(self.call.longrepr)[:20]


def run(item: pytest.Item, nextitem: pytest.Item | None, tapes: ItemTapes) -> list[pytest.TestReport]:
    """Run every take, and give the reports to log for them all."""
    runs: list[Run] = []
    for take in range(tapes.marker.takes):
        reset_item(item)
        tapes.begin_take(take)
        # With its parent as the next test, wider fixtures stay and the function's are made anew.
        reports = runtestprotocol(item, log=False, nextitem=item.parent)  # pyright: ignore[reportArgumentType]
        current = Run(reports, bool(vars(item).pop(SUBTEST_FAILED, False)))
        runs.append(current)
        call = current.call
        if call and not current.error and (why := _why_not_a_sample(current, take, tapes)):
            call.outcome, call.longrepr = "failed", f"{why}\n\n{call.longreprtext}".strip()
            vars(call)["fieldtape_missed"] = ""
            vars(call).pop("wasxfail", None)
        if current.error or current.is_skipped:
            break
    reports = _verdict(runs, tapes)
    state: Any = vars(item.session)["_setupstate"]
    closing = pytest.CallInfo[None].from_call(lambda: state.teardown_exact(nextitem), "teardown")
    if closing.excinfo:
        reports[-1] = pytest.TestReport.from_item_and_call(item, closing)
    return reports


def _why_not_a_sample(run: Run, take: int, tapes: ItemTapes) -> str | None:
    if run.is_skipped:
        return "It was skipped, and the takes before it were not." if take else None
    if not tapes.tape.calls and not tapes.marker.parameter:
        return (
            "It made no call, so it is no separate run. Is the answer cached, "
            "or does it come from a wider fixture?"
        )
    return None


def _verdict(runs: list[Run], tapes: ItemTapes) -> list[pytest.TestReport]:
    last, marker = runs[-1], tapes.marker
    is_cached = last.call and last.call is last.error and not tapes.tape.calls  # Its takes are no sample.
    if (last.error or last.is_skipped) and not is_cached:
        with suppress(FieldtapeError):  # The take's own report says more.
            tapes.finish("broke off")
    if error := last.error:
        headline = f"Take {len(runs) - 1} could not be run, so there is no rate."
        error.longrepr = f"{headline}\n\n{error.longreprtext}"
        error.when = "setup"
        closing = last.reports[-1] if last.reports[-1] is not error else last.reports[0]
        closing.when = "teardown"
        return [error, closing]
    if last.is_skipped:
        return last.reports
    failing = [take for take, each in enumerate(runs) if not each.holds]
    rate = tapes.rate(failing)
    shown = next((each for each in runs if each.holds == rate["holds"]), last)
    call, teardown = shown.call, last.reports[-1]
    assert call
    line = printable(describe(rate))
    if not rate["holds"] and (call.failed or shown.subtest_failed):
        call.outcome = "failed"
        alone = f"pytest {shell_word(rate['test'])} --fieldtape-take {failing[0]}"
        call.longrepr = f"{line}\nTo run one alone: {alone}\n\nTake {failing[0]}:\n{call.longreprtext}"
    elif not shown.holds and not marker.at_least:
        call.outcome, call.longrepr = "passed", None
    call.duration = sum(each.call.duration for each in runs if each.call)
    teardown.user_properties[:] = dict(teardown.user_properties).items()
    teardown.user_properties.append(("fieldtape_rate", f"{rate['passed']}/{marker.takes}"))
    vars(teardown)["fieldtape_rate"] = rate
    tapes.notices.append(("rate", f"{rate['test']} {line}"))
    try:
        tapes.finish("passed" if rate["holds"] else "fell short")
    except FieldtapeError as failure:
        teardown.outcome, teardown.longrepr = "failed", str(failure)
    return [shown.reports[0], call, teardown]


def describe(rate: Rate) -> str:
    """Describe a rate in one line."""
    origin = f"{rate['source']} {rate['date']}"
    if rate["models"]:
        origin += f" from {', '.join(rate['models'])}"
    failing = f"; failing takes: {', '.join(map(str, rate['failing']))}" if rate["failing"] else ""
    return f"holds {rate['passed']}/{rate['takes']}, needs {rate['at_least']} ({origin}){failing}"
