"""Run the project's tests on new recordings: pytest once, or else the `test_command` for each round."""

import importlib.util
import json
import os
import subprocess
import sys
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from ....cassettes._base import clock
from ....cassettes._base.quantities import count
from ....cassettes._base.runtime import pytest_session
from ....cassettes._base.text import shorten
from ....cassettes.errors import FieldtapeError
from ....cassettes.model import Cassette
from ....cassettes.redaction.redactor import Redactor
from ....cassettes.settings import Settings
from ....cassettes.store import substitutes
from ..children import Child, cause_in
from . import blame, node_tests, untaped
from .baseline import write_baseline
from .blame import Outcome, Tests

#: Names the file that tells the plugin what to judge. Its findings go beside that file.
ORDERS_VARIABLE = "FIELDTAPE_ORDERS"
_PLUGIN = "fieldtape.replay.plugin.trial.session"
_PYTEST = "python -m pytest"
_SECONDS_BETWEEN_NEWS = 10
_CANNOT_RUN = (126, 127)


def commands_of(cassettes: Sequence[Cassette], settings: Settings) -> list[str]:
    """Return the commands that run the tests of some cassettes, as the preview shows them."""
    if settings.test_command:
        return [settings.test_command]
    node = node_tests.commands(cassettes, settings)
    return node if node and not _has_python_tests(settings) else [_PYTEST, *node]


def _has_python_tests(settings: Settings) -> bool:
    places = ("test*.py", "*/test*.py", "test*/**/*.py", "src/**/test*.py")
    return any(any(settings.root.glob(pattern)) for pattern in places)


@dataclass
class Trial:
    """One judgement of all the cassettes that moved."""

    settings: Settings
    folder: Path
    timeout: float
    tell: Callable[[str], None]
    #: The files that stand for some of the old cassettes.
    _baselines: dict[str, str] = field(default_factory=dict[str, str])

    def judge(self, moved: Sequence[tuple[Cassette, Path]], held: Collection[Path]) -> list[Tests]:
        """Return what the tests say of each cassette's new recording. `held` wait in any case."""
        new = {os.path.realpath(old.path): str(path) for old, path in moved}
        for number, (old, path) in enumerate(moved):
            if write_baseline(old, path, file := self.folder / f"{number}.yaml", self.settings):
                self._baselines[os.path.realpath(old.path)] = str(file)
        waiting = [os.path.realpath(path) for path in held]
        commands = commands_of([old for old, _ in moved], self.settings)
        self.tell(
            f"Running the tests of {count(len(moved), 'cassette')}: {shorten(', '.join(commands), 200)}"
        )
        found = {path: Tests() for path in new}
        runs: list[Callable[[], dict[str, Tests]]] = []
        if not self.settings.test_command and _PYTEST in commands and hasattr(os, "fork"):
            commands.remove(_PYTEST)
            runs.append(partial(self._run_pytest, new, waiting))
        if commands:
            runs.append(partial(blame.judge, partial(self._run_commands, commands, new), list(new), waiting))
        for run in runs:
            try:
                findings = run()
            except FieldtapeError as error:
                findings = {path: Tests(problem=str(error)) for path in new}
            for path, tests in findings.items():
                found[path].add(tests)
        redactor = Redactor(self.settings)

        def shown(text: str) -> str:  # Secrets go before shortening can split one.
            return shorten(redactor.shown_text(text).strip().partition("\n")[0], 300) if text else ""

        for tests in found.values():
            _drop_whole_commands(tests)
            tests.broken = {shown(test): shown(message) for test, message in tests.broken.items()}
            tests.stopped = {shown(test): shown(message) for test, message in tests.stopped.items()}
            tests.problem, tests.note = shown(tests.problem), shown(tests.note)
            for ids in (tests.passed, tests.already_failed, tests.flaky, tests.skipped):
                ids[:] = map(shown, ids)
        return [found[os.path.realpath(old.path)] for old, _ in moved]

    def _run_pytest(self, new: Mapping[str, str], held: Sequence[str]) -> dict[str, Tests]:
        if not importlib.util.find_spec("pytest"):
            cause = "pytest is not installed beside fieldtape"
            if not _has_python_tests(self.settings):
                return {path: Tests(note=cause) for path in new}
            raise FieldtapeError(f"{cause}. Install it, set test_command, or add --no-tests")
        orders, findings = self.folder / "orders.json", self.folder / "findings.json"
        # A test may wait for ever for the old answer. This leaves time for the rounds that show it.
        seconds = int(min(max(self.timeout / 6, 5), 86_400))
        given = {"new": new, "old": self._baselines, "held": held, "test_seconds": seconds}
        orders.write_text(json.dumps(given))
        argv = [sys.executable, "-m", "pytest", "-p", _PLUGIN, "-q", f"--basetemp={self.folder}/pytest"]
        argv += ["-o", f"cache_dir={self.folder}/cache"]
        listing = substitutes.write(self.folder, self._baselines)
        code, output = self._run(argv, listing, {ORDERS_VARIABLE: str(orders)})
        if not findings.exists():
            raise FieldtapeError(f"pytest ended with exit {code}: {cause_in(output)}")
        return {path: Tests(**tests) for path, tests in json.loads(findings.read_text()).items()}

    def _run_commands(
        self,
        commands: list[str],
        new: Mapping[str, str],
        serving: Collection[str],
        tests: Collection[str] | None,
    ) -> dict[str, Outcome]:
        outcomes: dict[str, Outcome] = {}
        for command in commands:
            if tests is None or any(test == command or test.startswith(f"{command}::") for test in tests):
                outcomes |= self._run_command(command, new, serving)
        return outcomes

    def _run_command(
        self, command: str, new: Mapping[str, str], serving: Collection[str]
    ) -> dict[str, Outcome]:
        """Return the outcome of a command, and that of each Node test in it."""
        listing = substitutes.write(self.folder, self._baselines | {path: new[path] for path in serving})
        # tox hands on only the variables that it is told to.
        tox = [os.getenv("TOX_OVERRIDE"), f"testenv.pass_env+={pytest_session.TRIAL_VARIABLE}"]
        code, output = self._run(command, listing, {"TOX_OVERRIDE": ";".join(filter(None, tox))})
        opened = sorted(substitutes.take_opened(listing) & new.keys())
        cause, refusal = f"exit {code}: {cause_in(output)}", untaped.refusal_in(output) if code else ""
        if (
            code < 0
            or code in _CANNOT_RUN
            or (code and not opened and not refusal and len(serving) == len(new))
        ):
            raise FieldtapeError(f"{command} ended with {cause}")
        outcomes = {command: Outcome("failed" if code else "passed", cause, opened, refusal)}
        for test, failure, used in substitutes.ended_tests(listing):
            name, own = f"{command}::{test}", [path for path in used if path in new]
            if own and (failure or name not in outcomes):
                message = f"it failed with {failure}" if failure else ""
                outcomes[name] = Outcome("failed" if failure else "passed", message, own, refusal)
        return outcomes

    def _run(self, argv: Sequence[str] | str, listing: str, extra: Mapping[str, str]) -> tuple[int, str]:
        environment = {**os.environ, **extra, pytest_session.TRIAL_VARIABLE: listing}
        environment["FIELDTAPE_DIR"] = str(self.settings.dir)
        environment.pop("FIELDTAPE", None)
        began = clock.ticks()
        with closing(Child(argv, self.settings.root, environment)) as child:
            while (left := self.timeout - (clock.ticks() - began)) > 0:
                try:
                    return child.process.wait(min(left, _SECONDS_BETWEEN_NEWS)), child.take_output()
                except subprocess.TimeoutExpired:
                    self.tell(f"The tests have run for {clock.ticks() - began:.0f} s.")
        raise FieldtapeError(f"they timed out after {self.timeout:g} s. Raise --timeout")


def _drop_whole_commands(tests: Tests) -> None:
    """Leave out a command's own outcome where that of a test in it says more."""
    commands = {test.partition("::")[0] for test in (*tests.passed, *tests.broken) if "::" in test}
    for ids in (tests.passed, tests.already_failed):
        ids[:] = (test for test in ids if test not in commands)
    for test, message in list(tests.broken.items()):
        if "::" in test and test.partition("::")[0] in tests.broken:
            tests.broken[test] = tests.broken.pop(test.partition("::")[0]) or message
