"""A test with `takes`: one run for each take, and one verdict."""

from dataclasses import dataclass
from typing import Any

import pytest
from _pytest.runner import runtestprotocol

from ...cassettes._base.text import printable, shell_word
from ...cassettes.errors import FieldtapeError
from .item_tapes import ItemTapes

FAILED_INSIDE = "_fieldtape_failed_inside"


@dataclass
class Run:
    """One take's reports: of its setup, its call if it got that far, and its teardown."""

    reports: list[pytest.TestReport]
    #: A subtest failed, whose report is logged by itself.
    fails_inside: bool = False

    @property
    def call(self) -> pytest.TestReport | None:
        """The report of the test's own body."""
        return next((each for each in self.reports if each.when == "call"), None)

    @property
    def error(self) -> pytest.TestReport | None:
        """What went wrong that says nothing of the model: a miss, or a fixture's failure."""
        return next(
            (
                each
                for each in self.reports
                if each.failed and (each.when != "call" or hasattr(each, "fieldtape_missed"))
            ),
            None,
        )

    @property
    def is_skipped(self) -> bool:
        """Whether the test was skipped, and not merely expected to fail."""
        return any(
            each.skipped and not (each.when == "call" and hasattr(each, "wasxfail")) for each in self.reports
        )

    @property
    def holds(self) -> bool:
        """Whether the test's body passed."""
        return bool(
            not self.fails_inside
            and self.call
            and (self.call.passed or "[XPASS(strict)]" in str(self.call.longrepr)[:20])
        )


def run(item: pytest.Item, nextitem: pytest.Item | None, tapes: ItemTapes) -> list[pytest.TestReport]:
    """Run every take, and give the reports to log for them all."""
    runs: list[Run] = []
    for take in range(tapes.marker.takes):
        _refresh(item)
        tapes.begin_take(take)
        # With its parent as the next test, wider fixtures stay and the function's are made anew.
        runs.append(Run(runtestprotocol(item, log=False, nextitem=item.parent)))  # pyright: ignore[reportArgumentType]
        runs[-1].fails_inside = bool(vars(item).pop(FAILED_INSIDE, False))
        if (call := runs[-1].call) and not runs[-1].error and (why := _no_sample(runs[-1], take, tapes)):
            call.outcome, call.longrepr = "failed", f"{why}\n\n{call.longreprtext}".strip()
            vars(call)["fieldtape_missed"] = True
            vars(call).pop("wasxfail", None)
        if runs[-1].error or runs[-1].is_skipped:
            break
    reports = _verdict(runs, tapes)
    state: Any = vars(item.session)["_setupstate"]
    closing = pytest.CallInfo[None].from_call(lambda: state.teardown_exact(nextitem), "teardown")
    if closing.excinfo:
        reports[-1] = pytest.TestReport.from_item_and_call(item, closing)
    return reports


def _no_sample(run: Run, take: int, tapes: ItemTapes) -> str | None:
    if run.is_skipped:
        return "It was skipped, and the takes before it were not." if take else None
    if not tapes.tape.calls and not tapes.marker.parameter:
        return (
            "It made no call, so it is no separate run. Is the answer cached, "
            "or does it come from a wider fixture?"
        )
    return None


def _refresh(item: Any) -> None:
    item._report_sections.clear()
    if item.cls:  # a test class's object is as fresh as a fixture
        item.__dict__.pop("_instance", None)
        item._obj = None


def _verdict(runs: list[Run], tapes: ItemTapes) -> list[pytest.TestReport]:
    last, marker = runs[-1], tapes.marker
    if error := last.error:
        error.longrepr = (
            f"Take {len(runs) - 1} could not be run, so there is no rate.\n\n{error.longreprtext}"
        )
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
    if not rate["holds"] and (call.failed or shown.fails_inside):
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
        tapes.settle("passed" if rate["holds"] else "fell short")
    except FieldtapeError as failure:
        teardown.outcome, teardown.longrepr = "failed", str(failure)
    return [shown.reports[0], call, teardown]


def describe(rate: dict[str, Any]) -> str:
    """A rate in words."""
    origin = f"{rate['source']} {rate['date']}" + f" from {', '.join(rate['models'])}" * bool(rate["models"])
    failing = f"; failing takes: {', '.join(map(str, rate['failing']))}" * bool(rate["failing"])
    return f"holds {rate['passed']}/{rate['takes']}, needs {rate['at_least']} ({origin}){failing}"
