"""Run recipes in children that take one job after another: tests in a pytest, and all others in a worker."""

import os
import re
import sys
import threading
from collections.abc import Sequence
from pathlib import Path

from ....cassettes._base.runtime import pytest_session
from ....cassettes._base.text import shorten
from ....cassettes.errors import FieldtapeError
from ....cassettes.model import Cassette
from ....cassettes.redaction.redactor import Redactor
from ....cassettes.settings import Settings
from ..children import Child, cause_in
from .plan import Plan

# -P: a module in the project must not stand in for one of ours
_WORKER = (sys.executable, "-P", "-m", f"{__package__}.worker")
_PLUGIN = "fieldtape.replay.plugin.recording.recipe_forks"


class Stopped(FieldtapeError):
    """A recipe was ended, or never begun, because the whole check was."""

    def __init__(self) -> None:
        super().__init__("stopped")


class Recipes:
    """Runs the recipes of some plans, for several threads at once."""

    def __init__(self, plans: Sequence[Plan], settings: Settings, timeout: float, folder: str) -> None:
        self._settings = settings
        self._timeout = timeout
        self._pytest = (sys.executable, "-m", "pytest", "-q", "--tb=line", "-o", f"cache_dir={folder}/cache")
        tested = [plan.tests for plan in plans if plan.tests]
        files = sorted({test.partition("::")[0] for tests in tested for test in tests})
        can_share = len(tested) > 1 and hasattr(os, "fork")
        #: The arguments of a pytest that serves them all, until that proves impossible.
        self._shared = (*self._pytest, "-p", _PLUGIN, *files) if can_share else None
        self._lock = threading.Lock()
        self._idle: dict[Child, Sequence[str]] = {}
        self._busy: set[Child] = set()
        self._is_stopped = False

    def run(self, plan: Plan, cassette: Cassette, into: Path) -> str | None:
        """Record into a file. Return why the test or program failed, if it did. Raise if it cannot run."""
        again = os.pathsep.join(map(str, (into, cassette.path)))
        all_tests = any(step.all_tests for step in cassette.recipe)
        if plan.rerun:
            failure = self._run(plan, plan.rerun, None, again)
            return None if into.exists() else failure  # The command may run other tests too.
        if not plan.tests:
            return self._run(plan, _WORKER, [str(cassette.path), cassette.seal or "", str(into)])
        if shared := self._shared:
            try:
                # As it collects, it repeats no cassette, and so records nothing.
                return self._run(plan, shared, [again, plan.tests, all_tests], f"{into}{os.pathsep}{into}")
            except _NotBegun:
                self._shared = None
        options = ["--fieldtape-all"] if all_tests else []
        return self._run(plan, [*self._pytest, *options, *plan.tests], None, again)

    def _run(self, plan: Plan, argv: Sequence[str], job: object, again: str = "") -> str | None:
        child = self._child_for(argv, again, converses=bool(job))
        is_late = threading.Event()
        timer = threading.Timer(self._timeout, lambda: (is_late.set(), child.stop()))
        timer.start()
        has_begun = not job or child.ask(job) == "begun"
        answer = child.next_answer() if job else ""
        code = int(answer) if answer else child.process.wait()
        timer.cancel()
        timer.join()
        output = child.take_output()
        with self._lock:
            self._busy.discard(child)
            is_reused = answer and not is_late.is_set() and not self._is_stopped
            if is_reused:
                self._idle[child] = argv
        if not is_reused:
            child.close()
        if answer == "0":
            return None
        if is_late.is_set():
            raise FieldtapeError(f"timed out after {self._timeout:g} s. Raise --timeout.")
        if self._is_stopped:
            raise Stopped
        if plan.tests and not has_begun:
            raise _NotBegun
        # Secrets go before shortening can split one.
        return _failure(plan, code, Redactor(self._settings).shown_text(output).strip())

    def stop(self) -> None:
        """End every child, and start no more."""
        with self._lock:
            self._is_stopped = True
            busy, idle, self._idle = list(self._busy), self._idle, {}
        for child in busy:
            child.stop()
        for child in idle:
            child.close()

    def _child_for(self, argv: Sequence[str], again: str, *, converses: bool) -> Child:
        with self._lock:
            if self._is_stopped:
                raise Stopped
            if child := next((child for child, own in self._idle.items() if own == argv), None):
                del self._idle[child]
            else:
                environment = {**os.environ, "FIELDTAPE_DIR": str(self._settings.dir)}
                environment |= {pytest_session.RERECORD_VARIABLE: again} if again else {}
                if isinstance(argv, str):  # Node's other tapes must replay.
                    environment.pop("FIELDTAPE", None)
                child = Child(argv, self._settings.root, environment, converses=converses)
            self._busy.add(child)
        return child


class _NotBegun(Exception):
    """The shared pytest ended before it took a job, so nothing real has run."""


def _failure(plan: Plan, code: int, output: str) -> str | None:
    if code and plan.rerun:
        return f"its test failed: {shorten(cause_in(output), 300)}"
    if code and plan.tests:
        lines = re.findall(r"(?m)^(?:E +|FAILED |ERROR:? )(.*)", output) or output.splitlines()[-1:]
        return f"its test failed: {shorten(''.join(lines[:1]), 300)}"
    message = output.rpartition("\0")[2]  # The worker prints a NUL before its own message.
    if code not in (0, 1) or "Traceback (most" in output[-2000:]:
        raise FieldtapeError(message[-1000:] or f"ended with {code}")
    return message if code else None
