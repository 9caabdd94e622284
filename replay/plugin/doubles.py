"""Serve `--fieldtape-doubles`: observe the typed doubles of each test, store them, and sum them up."""

import json
import re
import sys
from collections.abc import Generator
from contextlib import ExitStack, suppress
from dataclasses import replace
from itertools import accumulate, groupby
from typing import Any

import pytest

from ...cassettes._base.text import printable
from ...cassettes.errors import FieldtapeError
from ...cassettes.redaction.redactor import Redactor
from ...cassettes.settings import load_settings
from ..doubles import last_run
from ..doubles.entries import Entry, Run, to_entry
from ..doubles.judging import basis
from ..doubles.observation import Observation
from ..doubles.observing.session import observing
from ..doubles.recordings import Recordings
from ..doubles.source.fingerprint import Fingerprints
from ..doubles.summary import summary

_KEY = "fieldtape_doubles"
_COLOURS = {"contradicted": "red", "failed": "red", "confirmed": "green", "stale": "yellow"}
# A second run must not select other tests, stop early, go live, or write over the user's reports.
_DROPPED_FLAG = re.compile(
    r"-[qv]*x[qv]*|--(?:exitfirst|lf|last-failed|sw|stepwise|pdb|trace|fieldtape-prune|fieldtape-doubles)"
)
_DROPPED_WITH_VALUE = re.compile(
    r"-[kn]|--(?:numprocesses|dist|maxfail|junit-?xml|basetemp|rootdir|cov-report|fieldtape(?:-report)?)(?![\w-])"
)


class Doubles:
    """A plugin that observes from before the first conftest.py until the tests are over."""

    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._hooks = ExitStack()
        config.add_cleanup(self._hooks.close)
        try:
            self._settings = load_settings(start=config.rootpath)
        except FieldtapeError as error:
            raise pytest.UsageError(str(error)) from None
        self._recordings = Recordings(self._settings)
        self._session = self._hooks.enter_context(observing(self._settings, self._recordings))
        #: The entries of each test that ran.
        self._tests: dict[str, list[Entry]] = {}
        #: The ids in each file and class that was collected.
        self._children: dict[str, set[str]] = {}
        #: xdist's groups change an item's id after collection.
        self._ids: dict[object, str] = {}
        self._error: FieldtapeError | None = None

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> Generator[None, Any, Any]:
        """Note which tests exist. What answers while a file is imported belongs to that file."""
        report = yield
        if isinstance(collector, pytest.File | pytest.Class):
            self._end(collector.nodeid)
            self._ids.update({child: child.nodeid for child in report.result})
            if report.passed and not self._config.getoption("lf", False):  # That skips whole files.
                self._children[collector.nodeid] = {child.nodeid for child in report.result}
        return report

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, object, object]:
        """Give a test what answered during it, its fixtures included."""
        self._session.begin_test()
        try:
            return (yield)
        finally:
            self._end(self._ids.get(item, item.nodeid))

    def _end(self, test: str) -> None:
        self._session.end_test(test)
        self._tests.setdefault(test, [])

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        """Take over what an xdist worker saw."""
        tests, children = json.loads(getattr(node, "workeroutput", {}).get(_KEY, "[{}, {}]"))
        self._tests |= tests
        self._children |= {parent: set(ids) for parent, ids in children.items()}

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self) -> None:
        """Redact and store the observations. Only now is every mock gone that would see us do it."""
        self._hooks.close()
        fingerprints = Fingerprints(self._settings)
        entries: dict[Observation, Entry] = {}  # A fixture gives many tests the same answer.
        for test, observations in groupby(self._session.take(), lambda seen: seen.test):
            redactor = Redactor(self._settings)  # A secret of one test may be a plain word in the next.
            for seen in (replace(each, test="") for each in observations):
                with suppress(Exception):  # A secret that cannot be removed must not fail the run.
                    if seen not in entries:
                        source, shape = fingerprints.of(seen.made_at), basis(seen, self._recordings)
                        entries[seen] = to_entry(seen, source, shape, redactor)
                    self._tests.setdefault(test, []).append(entries[seen])
        if hasattr(self._config, "workeroutput"):
            output: Any = self._config.workeroutput  # pyright: ignore
            output[_KEY] = json.dumps([self._tests, self._children], default=list)
        elif self._runs_tests:
            try:
                last_run.save(self._settings, self._run(), self._tests, self._is_gone)
            except FieldtapeError as error:
                self._error = error

    @property
    def _runs_tests(self) -> bool:
        return not any(self._config.getoption(name, False) for name in ("collectonly", "setuponly"))

    def _is_gone(self, test: str) -> bool:
        ids = set(accumulate(test.split("::"), lambda parent, name: f"{parent}::{name}"))
        return any(self._children[parent].isdisjoint(ids) for parent in ids & self._children.keys() - {test})

    def _run(self) -> Run:
        started = self._config.invocation_params
        words = list(reversed(started.args))
        for path in self._config.getoption("file_or_dir") or ():
            with suppress(ValueError):  # It came from the settings.
                words.remove(path)
        options: list[str] = []
        while words:
            word = words.pop()
            if _DROPPED_WITH_VALUE.fullmatch(word):
                del words[-1:]
            elif not (_DROPPED_WITH_VALUE.match(word) or _DROPPED_FLAG.fullmatch(word)):
                options.append(word)
        return Run(sys.executable, self._config.rootpath, started.dir, tuple(options))

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        """Say how many doubles answered, and which of them a cassette confirms or contradicts."""
        if not self._runs_tests:
            return
        terminalreporter.section("fieldtape doubles")
        try:
            lines = [("failed", str(self._error))] if self._error else summary(self._settings, self._tests)
        except FieldtapeError as error:
            lines = [("failed", str(error))]
        for label, text in lines:
            terminalreporter.write(f"{label:<14}", **{_COLOURS.get(label, "cyan"): True})
            terminalreporter.write(printable(text, keep="\n") + "\n")
