"""Run the project's tests on new recordings: pytest once, or else the `test_command` for each round."""

import importlib.util
import json
import os
import re
import subprocess
import sys
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from ....cassettes._base import clock, pytest_session
from ....cassettes._base.text import shorten
from ....cassettes.errors import FieldtapeError
from ....cassettes.model import Cassette
from ....cassettes.redaction.redactor import Redactor
from ....cassettes.settings import Settings
from ....cassettes.store import substitutes
from ..children import Child
from . import blame
from .baseline import write_baseline
from .blame import Outcome, Tests

#: Names the file that tells the plugin what to judge. Its findings go beside that file.
ORDERS_VARIABLE = "FIELDTAPE_ORDERS"
_PLUGIN = "fieldtape.replay.plugin.trial.session"
_SECONDS_BETWEEN_NEWS = 10
_TELLING = re.compile(r"^(?:E  |FAILED |not ok |[\w.]{0,200}(?:Error|Miss)\b)|error: ")
_CANNOT_RUN = (126, 127)


def command_of(settings: Settings) -> str:
    """Return the command that runs the tests, as the preview shows it."""
    return settings.test_command or "python -m pytest"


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
        try:
            if self.settings.test_command or not hasattr(os, "fork"):
                found = blame.judge(lambda serving, _: self._run_command(new, serving), list(new), waiting)
            else:
                found = self._run_pytest(new, waiting)
        except FieldtapeError as error:
            found = {path: Tests(problem=str(error)) for path in new}
        redactor = Redactor(self.settings)

        def shown(text: str) -> str:  # Secrets go before shortening can split one.
            return shorten(redactor.shown_text(text).strip().partition("\n")[0], 300) if text else ""

        for tests in found.values():
            tests.broken = {shown(test): shown(message) for test, message in tests.broken.items()}
            tests.problem, tests.note = shown(tests.problem), shown(tests.note)
            for ids in (tests.passed, tests.already_failed, tests.flaky, tests.skipped):
                ids[:] = map(shown, ids)
        return [found[os.path.realpath(old.path)] for old, _ in moved]

    def _run_pytest(self, new: Mapping[str, str], held: Sequence[str]) -> dict[str, Tests]:
        if not importlib.util.find_spec("pytest"):
            cause = "pytest is not installed beside fieldtape"
            places = ("test*.py", "test*/**/*.py")
            if not any(any(self.settings.root.glob(pattern)) for pattern in places):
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
            raise FieldtapeError(f"pytest ended with exit {code}: {_cause(output)}")
        return {path: Tests(**tests) for path, tests in json.loads(findings.read_text()).items()}

    def _run_command(self, new: Mapping[str, str], serving: Collection[str]) -> dict[str, Outcome]:
        command = command_of(self.settings)
        listing = substitutes.write(self.folder, self._baselines | {path: new[path] for path in serving})
        # tox hands on only the variables that it is told to.
        tox = [os.getenv("TOX_OVERRIDE"), f"testenv.pass_env+={pytest_session.TRIAL_VARIABLE}"]
        code, output = self._run(command, listing, {"TOX_OVERRIDE": ";".join(filter(None, tox))})
        opened = sorted(substitutes.take_opened(listing) & new.keys())
        if code < 0 or code in _CANNOT_RUN or (code and not opened and len(serving) == len(new)):
            raise FieldtapeError(f"{command} ended with exit {code}: {_cause(output)}")
        return {command: Outcome("failed" if code else "passed", f"exit {code}: {_cause(output)}", opened)}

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


def _cause(output: str) -> str:
    """Pick the line of a test run's output that best says why it failed."""
    lines = [line.strip() for line in output.splitlines() if line.strip()]
    return (
        next(filter(_TELLING.search, lines), "".join(lines[-1:]) or "no output").removeprefix("E  ").strip()
    )
