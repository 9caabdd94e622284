"""`--fieldtape-prune`: delete the cassettes that no test uses, after a run that proves it."""

import re
from pathlib import Path

import pytest

from ....cassettes._base import clock
from ....cassettes.errors import Unreadable
from ....cassettes.settings import load_settings
from ....cassettes.store import reading
from ...audit.rules.orphans import belongs_to_one_test
from ...audit.scan import audit
from ...audit.walk import project_files

_SELECTING = ("keyword", "deselect", "lf", "stepwise", "ignore", "ignore_glob")
_NOT_RUNNING = ("collectonly", "setuponly", "setupplan")


class Pruner:
    """Prunes at the end of the run. Under xdist, that is not the process that collected the tests."""

    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._settings = load_settings(start=config.rootpath)
        self._unclaimed: set[str] = set()
        self.notices: list[tuple[str, str]] = []

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        """Collect the files in a test file's cassette folder that belong to none of its tests."""
        self._unclaimed.update(getattr(report, "fieldtape_unclaimed", ()))

    def pytest_sessionfinish(self, exitstatus: int) -> None:
        """Prune, or say why not."""
        why_not = "the run was not green" if exitstatus else self._why_partial()
        if why_not:
            self.notices.append(("unused", f"Nothing was pruned, because {why_not}."))
            return
        settings = self._settings
        ledger = audit([], settings, clock.now())
        orphans = {finding.path for finding in ledger.findings if finding.rule == "orphan"}
        for path in sorted(orphans | set(filter(self._is_a_tests_own, self._unclaimed))):
            (settings.root / path).unlink(missing_ok=True)
            self.notices.append(("pruned", path))
        self.notices = self.notices or [("pruned", "nothing: every cassette may be in use")]

    def _why_partial(self) -> str | None:
        config, settings = self._config, self._settings
        has_m_option = any(re.match(r"-[qvxsl]*m", argument) for argument in config.invocation_params.args)
        if has_m_option or any(config.getoption(option, None) for option in _SELECTING + _NOT_RUNNING):
            return "an option left tests out"
        named_paths = [Path(config.invocation_params.dir, argument).resolve() for argument in config.args]
        if config.args_source != config.ArgsSource.TESTPATHS:
            files = project_files(settings)
            tests = (file.resolve() for file in files if file.match("test_*.py") or file.match("*_test.py"))
            if not all(any(map(file.is_relative_to, named_paths)) for file in tests):
                return "only some of the tests were named"
        return None

    def _is_a_tests_own(self, path: str) -> bool:
        try:
            return belongs_to_one_test(reading.read(self._settings.root / path, self._settings))
        except Unreadable:
            return False
