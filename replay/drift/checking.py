"""`verify` and `refresh`: run recipes again, compare, and perhaps store."""

import os
import re
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from ...cassettes._base import pytest_session
from ...cassettes._base.text import shorten, to_text
from ...cassettes.errors import FieldtapeError
from ...cassettes.kinds import KINDS
from ...cassettes.model import Cassette, Interaction
from ...cassettes.protocols.http.response import WHILE_CONNECTING
from ...cassettes.redaction.redactor import Redactor
from ...cassettes.settings import Settings
from ...cassettes.shape.changes import Change
from ...cassettes.store import names, pending_captures, reading
from .comparison import compare
from .plan import Plan

_NOT_REACHED = (*WHILE_CONNECTING, "timeout", "ENOENT", "EACCES")
_NOT_NOW = (408, 429, 502, 503, 504, 529)


@dataclass
class Result:
    """What became of one cassette."""

    name: str
    verdict: str
    changes: list[Change] = field(default_factory=list[Change])
    #: Why it failed or was not run, or why a new capture waits.
    reason: str = ""
    #: "refreshed" or "pending", if a new capture was stored.
    stored: str | None = None


class Checker:
    """Runs plans, some at a time."""

    def __init__(self, settings: Settings, *, jobs: int, timeout: float, stores: bool) -> None:
        self._settings = settings
        self._jobs = jobs
        self._timeout = timeout
        self._stores = stores
        self._running: set[subprocess.Popen[bytes]] = set()
        self._stopped = threading.Event()

    def results(self, plans: Sequence[Plan]) -> Generator[Result]:
        """Each result as it comes. Leaving early stops all that runs."""
        with ThreadPoolExecutor(self._jobs) as pool:
            try:
                for done in as_completed([pool.submit(self._check, plan) for plan in plans]):
                    yield done.result()
            finally:
                self._stopped.set()
                for child in list(self._running):
                    _stop(child)

    def _check(self, plan: Plan) -> Result:
        if plan.verdict or not plan.cassette:
            return Result(plan.name, plan.verdict or "failed", reason=plan.reason)
        with tempfile.TemporaryDirectory(prefix="fieldtape-") as folder:
            into = Path(folder, "again.yaml")
            try:
                failure = self._run(plan, plan.cassette, into)
                new = next(filter(Path.exists, (names.pending_of(into), into)), None)
                if not new:
                    return Result(
                        plan.name, "failed", reason=failure or "its test was skipped, or made no recording"
                    )
                return self._judge(plan.cassette, new, failure)
            except FieldtapeError as error:
                return Result(plan.name, "failed", reason=self._without_secrets(str(error)))

    def _judge(self, old: Cassette, path: Path, failure: str | None) -> Result:
        new = reading.read(path, self._settings)
        for test in {each.pytest for each in old.recipe} - {each.pytest for each in new.recipe}:
            return Result(
                old.name, "failed", reason=failure or f"{test} was skipped, so its calls were not checked"
            )
        if cause := unreached(old.interactions, new.interactions):
            return Result(old.name, "failed", reason=cause)
        verdict, changes = compare(old.interactions, new.interactions, self._settings, calls_count=False)
        if failure and verdict != "shape":
            return Result(old.name, "failed", reason=failure)
        result = Result(old.name, verdict, changes)
        if self._stores and not self._stopped.is_set():
            hold = "its shape has changed" if verdict == "shape" else _loss(old, new)
            saved = pending_captures.adopt(path, old, self._settings, hold)
            result.stored = "pending" if saved.pending else "refreshed"
            result.reason = pending_captures.pending_notice(saved, self._settings) if saved.pending else ""
            if old.signatures and not saved.pending:
                result.reason = "its signatures were for the old content; review it, and sign it again"
        return result

    def _run(self, plan: Plan, cassette: Cassette, into: Path) -> str | None:
        """Capture again.

        Gives why a test or a program failed, if it did, and raises if a step could not run.
        """
        environment = {**os.environ, "FIELDTAPE_DIR": str(self._settings.dir), "PYTHONDONTWRITEBYTECODE": "1"}
        if plan.tests:
            argv = ["-m", "pytest", "-q", "--tb=line", "-o", f"cache_dir={into.parent}/cache", *plan.tests]
            environment[pytest_session.AGAIN] = os.pathsep.join(map(str, (into, cassette.path)))
        else:  # -P: a module in the project must not stand in for one of ours
            argv = ["-P", "-m", f"{__package__}.worker", str(cassette.path), cassette.seal or "", str(into)]
        if self._stopped.is_set():
            raise FieldtapeError("stopped")
        with tempfile.TemporaryFile() as log:
            child = subprocess.Popen(
                [sys.executable, *argv],
                cwd=self._settings.root,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
            self._running.add(child)
            try:
                code = child.wait(self._timeout)
            except subprocess.TimeoutExpired:
                _stop(child)
                raise FieldtapeError(f"timed out after {self._timeout:g} s. Raise --timeout.") from None
            finally:
                self._running.discard(child)
            log.seek(max(0, log.tell() - 2**16))
            said = self._without_secrets(to_text(log.read())).strip()  # before a cut can halve one
        if code and plan.tests:
            lines = re.findall(r"(?m)^(?:E +|FAILED |ERROR:? )(.*)", said) or said.splitlines()[-1:]
            return f"its test failed: {shorten(''.join(lines[:1]), 300)}"
        if code not in (0, 1) or "Traceback (most" in said[-2000:]:
            raise FieldtapeError(
                said.rpartition("\0")[2][-1000:].replace(" Nothing was stored.", "") or f"ended with {code}"
            )
        return said.rpartition("\0")[2] if code else None

    def _without_secrets(self, text: str) -> str:
        redactor = Redactor(self._settings)
        return redactor.shown_text(text)


def unreached(old: Sequence[Interaction], new: Sequence[Interaction]) -> str | None:
    """What could not be reached this time, and was before."""

    def failures(calls: Sequence[Interaction]) -> dict[str, str]:
        lost = (each for each in calls if each.outcome.error in _NOT_REACHED or each.status in _NOT_NOW)
        return {KINDS[each.kind].subject(each.request): KINDS[each.kind].result(each) for each in lost}

    expected = failures(old)
    # A call that was tried again and then answered did reach it.
    expected |= {
        KINDS[each.kind].subject(each.request): ""
        for each in new[-1:]
        if not KINDS[each.kind].failed(each) and len(new) > len(old)
    }
    return next(
        (f"{subject}: {why}" for subject, why in failures(new).items() if subject not in expected), None
    )


def _loss(old: Cassette, new: Cassette) -> str | None:
    """What a test would lose by the new capture, though the shape held."""
    if old.interactions and not new.interactions:
        return "it has no calls, and the current cassette has some"
    before, after = (
        {root.before for each in side.interactions for root in each.watched} for side in (old, new)
    )
    return None if before & after or not before else "its watched files did not start as they did before"


def _stop(child: "subprocess.Popen[bytes]") -> None:
    if sys.platform == "win32":
        child.kill()
        return
    for number in (signal.SIGTERM, signal.SIGKILL):
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(child.pid, number)
        with suppress(subprocess.TimeoutExpired):
            child.wait(5)
