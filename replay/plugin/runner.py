"""The hooks that run tests on tapes. They are registered only in a run that has such a test."""

from collections.abc import Generator, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import pytest

from ...capture import block
from ...capture.public_tape import Tape
from ...cassettes._base.text import printable
from ...cassettes.errors import FieldtapeError, Missing
from ...cassettes.settings import Settings, load_settings
from ..matching.misses.miss_causes import NO_CASSETTE
from . import cassette_names, takes
from .fixtures.hooks import WiderFixtures
from .item_tapes import ItemTapes
from .marker_options import has_tape, is_marked_live
from .plan import Plan
from .recording import modes
from .recording.real_files import real_files
from .recording.retries import retries_of
from .reporting import reports
from .reporting.json_report import Usage


@dataclass
class _State:
    tapes: ItemTapes | None = None
    #: Why the test has no tape, and so must not run.
    setup_error: str | None = None
    #: That error is a missing cassette.
    is_missing: bool = False
    outcome: reports.Outcome = field(default_factory=reports.Outcome)
    open: bool = False


_STATE = pytest.StashKey[_State]()
#: On a test with takes, while they run.
_TAKES_TAPES = pytest.StashKey[ItemTapes]()


class Runner:
    """Opens a tape round each test and its function-scoped fixtures."""

    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._plan: Plan | None = None
        self._outbox = reports.outbox_of(config)
        self._running: _State | None = None
        self._fixtures: WiderFixtures | None = None
        self._unclaimed: list[str] = []
        self._in_takes: pytest.Item | None = None
        self._retries = retries_of(config)
        self._retries.on_report = self.pytest_runtest_logreport

    @cached_property
    def _settings(self) -> Settings:
        try:
            return load_settings(start=self._config.rootpath)
        except FieldtapeError as error:
            raise pytest.UsageError(str(error)) from None

    def plan(self, collected: list[pytest.Item]) -> None:
        """Find the absent and the unclaimed cassettes, before any test has changed the folder."""
        settings = self._settings
        self._plan = Plan(self._config, settings, collected)
        # With these, a file's tests are not all collected, and a cassette without a test proves nothing.
        is_partial = any("::" in each for each in self._config.args) or self._config.getoption("lf", False)
        self._fixtures = WiderFixtures(
            self._config, settings, self._plan.goes_live, [] if is_partial else collected
        )
        self._config.pluginmanager.register(self._fixtures)
        if is_partial:
            return
        for path, file, has_function in self._plan.unclaimed():
            shown, tests = settings.relative(path), settings.relative(file)
            if not self._config.getoption("fieldtape_prune"):
                text = f"{shown} belongs to no test in {tests}. Rename it, or delete it."
                self._outbox.notices.append(("unused", text))
            elif has_function:  # Otherwise it may just be disabled on this machine.
                self._unclaimed.append(shown)

    @real_files()
    def _tapes_of(self, item: pytest.Item) -> ItemTapes:
        # A test may ask for `tape` as it runs.
        self._plan = self._plan or Plan(self._config, self._settings, [])
        return self._plan.tapes_of(item)

    def tape(self, item: pytest.Item) -> Iterator[Tape]:
        """Yield the test's tape, for the `tape` fixture."""
        __tracebackhide__ = True
        if is_marked_live(item):
            pytest.fail("A test with live=True has no tape. Drop that option, or the fixture.", pytrace=False)
        state = self._begin(item)
        if not state.tapes:
            pytest.fail(state.setup_error or "", pytrace=False)
        yield Tape(state.tapes.tape)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item, nextitem: pytest.Item | None) -> bool | None:
        """Run a test with `takes` once for each, and report it once."""
        given = {key for marker in item.iter_markers("fieldtape") for key in marker.kwargs}
        if not has_tape(item):
            return None
        if "takes" not in given or "take" in given or self._config.getoption("fieldtape_take") is not None:
            return None
        try:
            tapes = item.stash[_TAKES_TAPES] = self._tapes_of(item)
        except FieldtapeError:
            return None  # the ordinary way reports it
        item.ihook.pytest_runtest_logstart(nodeid=item.nodeid, location=item.location)
        self._in_takes = item
        self._running = _State(tapes)
        logged = takes.run(item, nextitem, tapes)
        self._in_takes = self._running = None
        del item.stash[_TAKES_TAPES]
        self._attach(logged[-1], tapes)
        for report in logged:
            item.ihook.pytest_runtest_logreport(report=report)
        item.ihook.pytest_runtest_logfinish(nodeid=item.nodeid, location=item.location)
        return True

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        """Note a failed subtest. While takes run, no other reports are logged."""
        if self._in_takes and report.failed:
            vars(self._in_takes)[takes.SUBTEST_FAILED] = True

    @pytest.hookimpl(wrapper=True)
    def pytest_fixture_setup(self, fixturedef: Any, request: Any) -> Generator[None, object, object]:
        """Open the tape before the test's first function-scoped fixture."""
        __tracebackhide__ = True
        is_taped = request.scope == "function" and has_tape(request.node)
        setup_error = self._begin(request.node).setup_error if is_taped else None
        if not setup_error:
            return (yield)

        def refuse(*_: Any, **__: Any) -> None:
            pytest.fail(setup_error, pytrace=False)

        # The fixture itself must fail. An error from here would leave it half set up for the next test.
        real, fixturedef.func = fixturedef.func, refuse
        try:
            return (yield)
        finally:
            fixturedef.func = real

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_call(self, item: pytest.Item) -> None:
        """Open the tape, if no fixture has."""
        __tracebackhide__ = True
        if has_tape(item) and (setup_error := self._begin(item).setup_error):
            pytest.fail(setup_error, pytrace=False)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        """Fail the phase in which a call missed, even if it was caught. Finish the tape at teardown."""
        report = yield
        state = item.stash.get(_STATE, None)
        if self._fixtures:
            self._fixtures.report_misses(item, call, report)
        if state and state.setup_error and call.excinfo and call.when != "teardown":
            reports.fail(report, state.setup_error)
            if state.is_missing:
                reports.fail_for_miss(report, state.setup_error, NO_CASSETTE)
        elif state and state.tapes:
            if call.when == "teardown":
                self._end(state)
            if miss := state.tapes.tape.take_misses(call.excinfo.value if call.excinfo else None):
                # The message replaces the traceback, whose arguments may hold secrets.
                reports.fail_for_miss(report, str(miss), miss.cause)
                if state.tapes.updatable and not state.tapes.is_live:
                    self._retries.ask()
            elif report.failed and (fault_report := state.tapes.tape.fault_report):
                reports.add_section(report, fault_report)
            state.outcome.take_in(report)
            if call.when == "teardown" and not self._retries.discards:
                self._finish_take(
                    report, state.tapes, state.outcome.word, is_last=_TAKES_TAPES not in item.stash
                )
        if call.when == "teardown":
            if self._fixtures:
                self._fixtures.end_test(item, report, state.tapes.tape if state and state.tapes else None)
            if state:
                del item.stash[_STATE]  # a plugin that runs the test again gets a new tape
            if _TAKES_TAPES not in item.stash:
                self._running = None
                self._attach(report, state.tapes if state else None)
            if state and state.setup_error:
                test = cassette_names.test_id(item, self._settings)
                vars(report)["fieldtape_used"] = Usage(test=test, source=None, models=[], cassettes=[])
        return report

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self) -> None:
        """Keep what an interrupted test had recorded, as pending."""
        if (state := self._running) and state.tapes:
            self._end(state)
            with suppress(FieldtapeError):
                state.tapes.finish("interrupted")
            self._outbox.notices += state.tapes.notices

    @staticmethod
    @real_files()
    def _finish_take(report: pytest.TestReport, tapes: ItemTapes, outcome: str, *, is_last: bool) -> None:
        try:
            tapes.end_take(outcome)
        except FieldtapeError as error:
            reports.fail(report, str(error))
            outcome = "failed"
        try:
            if is_last:
                tapes.finish(outcome)
        except FieldtapeError as error:
            reports.fail(report, str(error))

    def _attach(self, report: pytest.TestReport, tapes: ItemTapes | None) -> None:
        """Attach notices to a test's last report, which carries them from any worker to the summary."""
        if self._retries.discards:
            return
        if tapes:
            self._outbox.notices += tapes.notices
            if tapes.tape.calls:
                vars(report)["fieldtape_taped"] = True
            if self._config.getoption("fieldtape_report"):
                vars(report)["fieldtape_used"] = tapes.usage()
        if self._unclaimed:
            vars(report)["fieldtape_unclaimed"], self._unclaimed = self._unclaimed, []
        self._outbox.attach(report)

    def _make_tapes(self, item: pytest.Item) -> ItemTapes:
        tapes = self._tapes_of(item)
        only_take = self._config.getoption("fieldtape_take")
        if "takes" in tapes.marker.options and tapes.is_live:
            raise FieldtapeError(modes.ONE_TAKE)
        if "takes" in tapes.marker.options and only_take is not None:
            tapes.begin_take(only_take)
        return tapes

    def _begin(self, item: pytest.Item) -> _State:
        state = item.stash.setdefault(_STATE, _State())
        if not state.tapes and not state.setup_error:
            try:
                state.tapes = item.stash.get(_TAKES_TAPES, None) or self._make_tapes(item)
                if self._fixtures:
                    self._fixtures.pass_on_time(item, state.tapes.tape)
                block.begin(state.tapes.tape)
            except FieldtapeError as error:
                state.tapes, state.setup_error = None, printable(str(error), keep="\n")
                state.is_missing = isinstance(error, Missing)
            else:
                state.open = True
                self._running = state
                if state.tapes.adds_to:
                    self._outbox.shared[state.tapes.adds_to] = self._settings
                # Finalizers run in reverse: this one after the function's fixtures, before wider ones.
                item.addfinalizer(lambda: self._end(state))
        return state

    @staticmethod
    @real_files()
    def _end(state: _State) -> None:
        if state.open and state.tapes:
            state.open = False
            block.end(state.tapes.tape)
