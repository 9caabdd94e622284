"""Run recipes in children: a test in a pytest of its own, and all others in workers that are used again."""

import json
import os
import re
import sys
import threading
from pathlib import Path

from ....cassettes._base import pytest_session
from ....cassettes._base.text import shorten
from ....cassettes.errors import FieldtapeError
from ....cassettes.model import Cassette
from ....cassettes.redaction.redactor import Redactor
from ....cassettes.settings import Settings
from ..children import Child
from .plan import Plan


class Recipes:
    """Runs recipes for several threads at once."""

    def __init__(self, settings: Settings, timeout: float) -> None:
        self._settings = settings
        self._timeout = timeout
        self._lock = threading.Lock()
        self._idle: list[Child] = []
        self._busy: set[Child] = set()
        self._is_stopped = False

    def run(self, plan: Plan, cassette: Cassette, into: Path) -> str | None:
        """Record into a file. Return why the test or program failed, if it did. Raise if it cannot run."""
        child = self._child_for(plan, cassette, into)
        is_late = threading.Event()
        timer = threading.Timer(self._timeout, lambda: (is_late.set(), child.stop()))
        timer.start()
        is_done = not plan.tests and _ask(child, [str(cassette.path), cassette.seal or "", str(into)])
        code = 0 if is_done else child.process.wait()
        timer.cancel()
        timer.join()
        output = child.take_output()
        with self._lock:
            self._busy.discard(child)
            is_reused = is_done and not is_late.is_set() and not self._is_stopped
            if is_reused:
                self._idle.append(child)
        if not is_reused:
            child.close()
        if is_done:
            return None
        if is_late.is_set():
            raise FieldtapeError(f"timed out after {self._timeout:g} s. Raise --timeout.")
        if self._is_stopped:
            raise FieldtapeError("stopped")
        # Secrets go before shortening can split one.
        return _failure(plan, code, Redactor(self._settings).shown_text(output).strip())

    def stop(self) -> None:
        """End every child, and start no more."""
        with self._lock:
            self._is_stopped = True
            busy, idle, self._idle = list(self._busy), self._idle, []
        for child in busy:
            child.stop()
        for child in idle:
            child.close()

    def _child_for(self, plan: Plan, cassette: Cassette, into: Path) -> Child:
        environment = {**os.environ, "FIELDTAPE_DIR": str(self._settings.dir)}
        if plan.tests:
            argv = ["-m", "pytest", "-q", "--tb=line", "-o", f"cache_dir={into.parent}/cache", *plan.tests]
            if any(step.all_tests for step in cassette.recipe):
                argv.append("--fieldtape-all")
            environment[pytest_session.RERECORD_VARIABLE] = os.pathsep.join(map(str, (into, cassette.path)))
        else:  # -P: a module in the project must not stand in for one of ours
            argv = ["-P", "-m", f"{__package__}.worker"]
        with self._lock:
            if self._is_stopped:
                raise FieldtapeError("stopped")
            if self._idle and not plan.tests:
                child = self._idle.pop()
            else:
                argv.insert(0, sys.executable)
                child = Child(argv, self._settings.root, environment, converses=not plan.tests)
            self._busy.add(child)
        return child


def _ask(worker: Child, job: list[str]) -> bool:
    """Whether a worker did a job. If not, it has ended."""
    assert worker.process.stdin and worker.process.stdout
    try:
        worker.process.stdin.write(json.dumps(job).encode() + b"\n")
        worker.process.stdin.flush()
    except OSError:
        return False
    return any(line == b"done\n" for line in worker.process.stdout)


def _failure(plan: Plan, code: int, output: str) -> str | None:
    if code and plan.tests:
        lines = re.findall(r"(?m)^(?:E +|FAILED |ERROR:? )(.*)", output) or output.splitlines()[-1:]
        return f"its test failed: {shorten(''.join(lines[:1]), 300)}"
    message = output.rpartition("\0")[2]  # The worker prints a NUL before its own message.
    if code not in (0, 1) or "Traceback (most" in output[-2000:]:
        raise FieldtapeError(message[-1000:] or f"ended with {code}")
    return message if code else None
