"""Judge all new recordings in one pytest run. `verify` and `refresh` load this with `-p`.

The tests are collected once, on the old cassettes. Each round then runs in a fork, so that no cache, fixture
or module carries one round's answers into the next.
"""

import gc
import json
import os
import random
import signal
import tempfile
import traceback
from collections import defaultdict
from collections.abc import Collection, Generator, Iterator
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import IO, Any

import pytest

from ....cassettes.errors import FieldtapeError
from ....cassettes.settings import load_settings
from ....cassettes.store import reading, substitutes
from ...drift.trial import blame
from ...drift.trial.blame import Outcome, function_of
from ...drift.trial.running import ORDERS_VARIABLE
from ...drift.trial.untaped import refusal_in
from .. import cassette_names
from ..marker_options import Marker, has_tape
from . import offline
from .cassette_uses import CassetteUses, stem
from .imports import Imports, collect_again, failure_of

# Options that would start workers, stop early, wait for a person, or write into the project.
_OPTIONS: dict[str, object] = {
    "numprocesses": 0,
    "dist": "no",
    "tx": [],
    "maxfail": 0,
    "collectonly": False,
    "usepdb": False,
    "trace": False,
    "stepwise": False,
    "xmlpath": None,
    "htmlpath": None,
}


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> Generator[None]:
    """Begin before any conftest.py can read a cassette."""
    vars(early_config.known_args_namespace)["cov_source"] = []  # pytest-cov would write its files.
    early_config.pluginmanager.register(Session(Path(os.environ.pop(ORDERS_VARIABLE))))
    return (yield)


class Session:
    """Chooses the tests that may use the cassettes that moved, and runs the rounds that `blame` asks for."""

    def __init__(self, orders: Path) -> None:
        given = json.loads(orders.read_text())
        self._folder = orders.parent
        self._new: dict[str, str] = given["new"]
        self._old: dict[str, str] = given["old"]
        self._held: list[str] = given["held"]
        self._test_seconds: int = given["test_seconds"]
        self._settings = load_settings()
        self._steps = {path: reading.read(Path(path), self._settings).recipe for path in self._new}
        self._uses = CassetteUses(self._new, self._settings)
        self._imports = Imports(self._uses.is_own)
        substitutes.listeners.append(lambda path: self._imports.note(path) if path in self._new else None)
        #: By a test's id or a fixture's name: the cassettes that it recorded, or was seen to open.
        self._known: dict[str, set[str]] = defaultdict(set)
        for path, steps in self._steps.items():
            for step in steps:
                for user in filter(None, (step.pytest, *step.tests, (step.fixture or "").split("::")[-1])):
                    self._known[user].add(path)
        self._uncollected: dict[str, str] = {}
        self._items: list[pytest.Item] = []
        self._reports: list[pytest.TestReport] = []
        self._opened: set[str] = set()
        self._tapes_all = False

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_cmdline_main(self, config: pytest.Config) -> Generator[None, object, object]:
        """Override the options."""
        vars(config.option).update(_OPTIONS)
        return (yield)

    def pytest_sessionstart(self, session: pytest.Session) -> None:
        """Tape unmarked tests, if only the run that recorded them asked for that."""
        option = session.config.option
        self._tapes_all = option.fieldtape_all
        option.fieldtape_all |= any(step.all_tests for steps in self._steps.values() for step in steps)

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(
        self, collector: pytest.Collector
    ) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
        """Note what a file reads as it is collected, and whether that fails."""
        substitutes.take_opened()
        report = yield
        if (opened := self._take_opened()) and collector.getparent(pytest.File):
            self._imports.read_by[str(collector.path)] |= opened
        if report.failed:
            self._uncollected[str(collector.path)] = failure_of(report)
        return report

    @pytest.hookimpl(wrapper=True)
    def pytest_fixture_setup(self, fixturedef: Any) -> Generator[None, object, object]:
        """Note what a wider fixture opens, for the later tests that share it."""
        self._opened |= self._take_opened()
        try:
            return (yield)
        finally:
            self._opened |= (opened := self._take_opened())
            if fixturedef.scope != "function" and opened:
                self._known[fixturedef.argname] = opened

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        """Keep the running test's reports."""
        self._reports.append(report)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        """Run the rounds in place of the tests, and write the findings."""
        self._imports.spread()
        self._items = list(filter(self._may_use, session.items))
        gc.freeze()  # Or each fork would copy every page that the collector visits.
        found = blame.judge(self._round, list(self._new), self._held)
        for file, error in self._uncollected.items():
            cause = f"{self._settings.relative(file)} could not be collected: {error}"
            text = Path(file).read_text(errors="replace") if os.path.isfile(file) else ""
            own = os.path.realpath(cassette_names.folder_of(Path(file), self._settings))
            for path, tests in found.items():
                is_related = stem(path) in text or path.startswith(own + os.sep)
                if not tests.broken and (is_related or not tests.passed):
                    tests.problem = cause
                else:
                    tests.note = cause
        findings = {path: asdict(tests) for path, tests in found.items()}
        (self._folder / "findings.json").write_text(json.dumps(findings))
        return True

    def _take_opened(self) -> set[str]:
        return substitutes.take_opened() & self._new.keys()

    def _id(self, item: pytest.Item) -> str:
        return cassette_names.test_id(item, self._settings)

    def _recorded_for(self, item: pytest.Item) -> set[str]:
        users = (self._id(item), *getattr(item, "fixturenames", ()))
        return {path for user in users for path in self._known.get(user, ())}

    def _imported_for(self, item: pytest.Item) -> set[str]:
        files = {
            str(item.path),
            *(getattr(each, "__globals__", {}).get("__file__") for each in _fixtures(item)),
        }
        return {path for file in files for path in self._imports.read_by.get(str(file), ())}

    def _marked_for(self, item: pytest.Item) -> set[str]:
        with suppress(FieldtapeError):
            paths = Marker.from_item(item, self._settings).paths if has_tape(item) else ()
            return {path for path in map(os.path.realpath, paths) if path in self._new}
        return set()

    def _may_use(self, item: Any) -> bool:
        if self._recorded_for(item) or self._imported_for(item) or self._marked_for(item):
            return True
        if vcr := [*item.iter_markers("vcr"), *item.iter_markers("default_cassette")]:
            said = " ".join([self._id(item).replace("::", "."), *(str(marker.args) for marker in vcr)])
            if any(stem(path) in said for path in self._new):
                return True
        parameters = getattr(getattr(item, "callspec", None), "params", None)
        code = (getattr(item, "function", None), getattr(item, "cls", None), parameters, *_fixtures(item))
        return self._uses.may_open(*code, *_module_setup(item))

    def _round(self, serving: Collection[str], tests: Collection[str] | None) -> dict[str, Outcome]:
        wanted = set(tests or ())
        functions = set(map(function_of, wanted))
        items: dict[str, pytest.Item] = {
            self._id(item): item
            for item in self._items
            if tests is None
            or self._id(item) in wanted
            or (function_of(self._id(item)) in functions and self._imported_for(item))
        }
        outcomes: dict[str, Outcome] = {}
        while items:  # After a crash, another fork takes the tests that are left.
            listing = substitutes.write(self._folder, self._old | {path: self._new[path] for path in serving})
            code, done = self._fork(list(items.values()), serving, listing)
            outcomes |= done
            if not done and code:
                raise pytest.UsageError(f"the tests' process ended with exit {code}")
            crashed = [test for test, outcome in done.items() if outcome.word == "crashed"]
            for test in crashed:
                opened = (substitutes.take_opened(listing) & self._new.keys()) | set(done[test].opened)
                cause = f"its process ended with {code}"
                if code == -signal.SIGALRM:
                    cause = f"it was stopped after {self._test_seconds} s, which --timeout can raise"
                outcomes[test] = Outcome("crashed", cause, sorted(opened or serving))
            left: dict[str, pytest.Item] = {test: item for test, item in items.items() if test not in done}
            if not crashed or len(left) == len(items):
                break
            items = left
        return outcomes

    def _fork(
        self, items: list[pytest.Item], serving: Collection[str], listing: str
    ) -> tuple[int, dict[str, Outcome]]:
        """Return the exit code of a fork that runs some tests, and the outcomes of those that it began."""
        with tempfile.TemporaryFile("w+", dir=self._folder) as log:
            seeded = random.getstate()
            if not (pid := os.fork()):
                random.setstate(seeded)  # A fork would seed it anew.
                self._run_in_fork(items, serving, listing, log)
            code = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
            log.seek(0)
            return code, {test: Outcome(*outcome) for test, *outcome in map(json.loads, log)}

    def _run_in_fork(
        self, items: list[pytest.Item], serving: Collection[str], listing: str, log: IO[str]
    ) -> None:
        def write(item: pytest.Item, word: str, message: str = "", refusal: str = "") -> None:
            named = self._marked_for(item) if refusal else set[str]()
            opened = sorted(self._opened | self._recorded_for(item) | self._imported_for(item) | named)
            print(json.dumps([self._id(item), word, message, opened, refusal]), file=log, flush=True)

        try:
            substitutes.serve(listing)
            items, failures = self._imported_again(items, serving)
            for item, message in failures:
                write(item, "failed", message)
            for item, following in zip(items, [*items[1:], None], strict=False):
                self._take_opened()
                self._reports, self._opened = [], set()
                offline.refusals.clear()
                write(item, "crashed")  # This stands if no other line follows.
                own = cassette_names.own_cassette(item, self._settings)
                is_taped = self._tapes_all or own.exists() or self._was_taped_unmarked(item)
                item.config.option.fieldtape_all = is_taped
                signal.alarm(self._test_seconds)
                item.config.hook.pytest_runtest_protocol(item=item, nextitem=following)
                self._opened |= self._take_opened()
                if failed := [report for report in self._reports if report.failed]:
                    message = failure_of(failed[0])  # A wider fixture's error is repeated, but not its call.
                    write(item, "failed", message, next(iter(offline.refusals), refusal_in(message)))
                else:
                    write(item, "skipped" if any(report.skipped for report in self._reports) else "passed")
            os._exit(0)
        except BaseException:
            traceback.print_exc()
        finally:
            os._exit(1)

    def _was_taped_unmarked(self, item: pytest.Item) -> bool:
        return any(step.all_tests for path in self._recorded_for(item) for step in self._steps[path])

    def _imported_again(
        self, items: list[pytest.Item], serving: Collection[str]
    ) -> tuple[list[pytest.Item], list[tuple[pytest.Item, str]]]:
        """Return the tests as they are on these recordings, and those whose import fails on them."""
        by_file: dict[str, list[pytest.Item]] = defaultdict(list)
        for item in items:
            by_file[str(item.path)].append(item)
        try:
            stale = self._imports.run_again(serving, {str(item.path) for item in self._items})
        except Exception as error:
            failures = [
                (item, f"{type(error).__name__}: {error}") for item in items if self._imported_for(item)
            ]
            return [item for item in items if not self._imported_for(item)], failures
        failures: list[tuple[pytest.Item, str]] = []
        for file in stale & by_file.keys():
            old, by_file[file] = by_file[file], []
            functions = {function_of(self._id(item)) for item in old if not item.get_closest_marker("skip")}
            try:
                by_file[file] = [
                    each for each in collect_again(old[0]) if function_of(self._id(each)) in functions
                ]
            except ImportError as error:
                failures += ((item, str(error)) for item in old)
        return [item for group in by_file.values() for item in group] if stale else items, failures


def _fixtures(item: pytest.Item) -> Iterator[Any]:
    """Yield the function of each fixture of a test, but for fieldtape's own."""
    definitions = getattr(getattr(item, "_fixtureinfo", None), "name2fixturedefs", {})
    functions = (each.func for name, group in definitions.items() if name != "tape" for each in group)
    return (each for each in functions if not str(each.__module__).startswith("fieldtape."))


def _module_setup(item: pytest.Item) -> Iterator[object]:
    for name in ("setup_module", "setUpModule", "setup_function"):
        yield getattr(getattr(item, "module", None), name, None)
