"""Run recipes again for `verify` and `refresh`, compare the results, and store them if asked."""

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
from ...cassettes.protocols.http.response import CONNECT_FAILURES
from ...cassettes.redaction.redactor import Redactor
from ...cassettes.settings import Settings
from ...cassettes.shape.changes import Change
from ...cassettes.store import names, pending_captures, reading
from .comparison import compare
from .plan import Plan

_UNREACHABLE_ERRORS = (*CONNECT_FAILURES, "timeout", "ENOENT", "EACCES")
_MAX_LOG_BYTES = 2**16
_TEMPORARY_STATUSES = (408, 429, 502, 503, 504, 529)


@dataclass
class Result:
    """The result of checking one cassette."""

    name: str
    verdict: str
    changes: list[Change] = field(default_factory=list[Change])
    #: Why it failed or was not run, or why a new capture waits.
    reason: str = ""
    #: "refreshed" or "pending", if a new capture was stored.
    stored: str | None = None


class Checker:
    """Runs plans in parallel, each in a child process."""

    def __init__(self, settings: Settings, *, jobs: int, timeout: float, stores: bool) -> None:
        self._settings = settings
        self._jobs = jobs
        self._timeout = timeout
        self._stores = stores
        self._running: set[subprocess.Popen[bytes]] = set()
        self._stopped = threading.Event()

    def results(self, plans: Sequence[Plan]) -> Generator[Result]:
        """Yield each result as it is ready. Closing the generator stops all running children."""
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
                failure = self._capture_again(plan, plan.cassette, into)
                new = next(filter(Path.exists, (names.pending_of(into), into)), None)
                if not new:
                    reason = failure or "its test was skipped, or made no recording"
                    return Result(plan.name, "failed", reason=reason)
                return self._compare_and_store(plan.cassette, new, failure)
            except FieldtapeError as error:
                return Result(plan.name, "failed", reason=self._without_secrets(str(error)))

    def _compare_and_store(self, old: Cassette, path: Path, failure: str | None) -> Result:
        new = reading.read(path, self._settings)
        if skipped := _tests_of(old) - _tests_of(new):
            reason = failure or f"{skipped.pop()} was skipped, so its calls were not checked"
            return Result(old.name, "failed", reason=reason)
        if cause := describe_unreachable(old.interactions, new.interactions):
            return Result(old.name, "failed", reason=cause)
        verdict, changes = compare(old.interactions, new.interactions, self._settings, count_is_shape=False)
        if failure and verdict != "shape":
            return Result(old.name, "failed", reason=failure)
        result = Result(old.name, verdict, changes)
        if self._stores and not self._stopped.is_set():
            hold = "its shape has changed" if verdict == "shape" else _reason_to_hold(old, new)
            saved = pending_captures.adopt(path, old, self._settings, hold)
            result.stored = "pending" if saved.pending else "refreshed"
            if saved.pending:
                result.reason = pending_captures.pending_notice(saved, self._settings)
            elif old.signatures:
                result.reason = "its signatures were for the old content; review it, and sign it again"
        return result

    def _capture_again(self, plan: Plan, cassette: Cassette, into: Path) -> str | None:
        """Run the plan. Return why its test or program failed, if it did. Raise if a step cannot run."""
        environment = {**os.environ, "FIELDTAPE_DIR": str(self._settings.dir), "PYTHONDONTWRITEBYTECODE": "1"}
        if plan.tests:
            argv = ["-m", "pytest", "-q", "--tb=line", "-o", f"cache_dir={into.parent}/cache", *plan.tests]
            if any(step.all_tests for step in cassette.recipe):
                argv.append("--fieldtape-all")
            environment[pytest_session.RERECORD_VARIABLE] = os.pathsep.join(map(str, (into, cassette.path)))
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
            log.seek(max(0, log.tell() - _MAX_LOG_BYTES))
            output = self._without_secrets(to_text(log.read())).strip()  # before shortening splits a secret
        if code and plan.tests:
            lines = re.findall(r"(?m)^(?:E +|FAILED |ERROR:? )(.*)", output) or output.splitlines()[-1:]
            return f"its test failed: {shorten(''.join(lines[:1]), 300)}"
        message = output.rpartition("\0")[2]  # The worker prints a NUL before its own message.
        if code not in (0, 1) or "Traceback (most" in output[-2000:]:
            raise FieldtapeError(message[-1000:] or f"ended with {code}")
        return message if code else None

    def _without_secrets(self, text: str) -> str:
        return Redactor(self._settings).shown_text(text)


def _tests_of(cassette: Cassette) -> set[str | None]:
    return {test for step in cassette.recipe for test in step.tests or [step.pytest]}


def describe_unreachable(old: Sequence[Interaction], new: Sequence[Interaction]) -> str | None:
    """Describe a program or host that was reached in `old` and not in `new`, if there is one."""

    def failures(calls: Sequence[Interaction]) -> dict[str, str]:
        failed = (
            call
            for call in calls
            if call.outcome.error in _UNREACHABLE_ERRORS or call.status in _TEMPORARY_STATUSES
        )
        return {KINDS[call.kind].subject(call.request): KINDS[call.kind].result(call) for call in failed}

    expected = set(failures(old))
    # A call that succeeded on a retry did reach its server.
    if len(new) > len(old) and not KINDS[new[-1].kind].failed(new[-1]):
        expected.add(KINDS[new[-1].kind].subject(new[-1].request))
    causes = (f"{subject}: {why}" for subject, why in failures(new).items() if subject not in expected)
    return next(causes, None)


def _reason_to_hold(old: Cassette, new: Cassette) -> str | None:
    """Return why a new capture of the same shape must still wait for review, if it must."""
    if old.interactions and not new.interactions:
        return "it has no calls, and the current cassette has some"
    before = {root.before for call in old.interactions for root in call.watched}
    after = {root.before for call in new.interactions for root in call.watched}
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
