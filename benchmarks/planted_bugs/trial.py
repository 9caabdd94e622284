"""Choose the bugs, and find out for each whether the live run and the replay catch it.

The choice depends only on the project and the seed, so every version of fieldtape meets the same bugs.
A failure counts only if the same tests, in the same order, pass without the bug.
"""

import hashlib
import itertools
import json
import random
from dataclasses import asdict, dataclass
from pathlib import Path

from mutations import SORTS, Bug, find_bugs
from suite import Run, Suite

UNNOTICED, UNCOUNTED = "unnoticed live", "not counted"
MISS, FAILURE, ESCAPED = "caught by a miss", "caught otherwise", "ESCAPED"


class CannotRun(Exception):
    pass


@dataclass
class Verdict:
    bug: Bug
    result: str
    #: The test that failed live.
    test: str = ""


class Trial:
    def __init__(self, suite: Suite, cache: Path) -> None:
        self.suite, self.cache = suite, cache / suite.digest
        self.cache.mkdir(parents=True, exist_ok=True)
        self.baseline = self._run_live("trace", None)
        if not self.baseline.passed:
            raise CannotRun(f"No test passes live. Check --python and the tests.\n\n{self.baseline.output}")
        #: The stage and the message of each test that passes live, and fails on unchanged code under a tape.
        self.misses: dict[str, tuple[str, str]] = {}
        self._controls: dict[tuple[str, ...], Run] = {}

    def record(self) -> None:
        """Record the tests that pass live, and replay them on unchanged code."""
        for mode in ("record", "replay"):
            tests = self._usable(self.baseline.passed)
            run = self.suite.run(mode, tests, keep=mode == "record")
            if tests and not run.tests:
                raise CannotRun(f"The {mode} run timed out or ran no test.\n\n{run.output}")
            self._note_misses(mode, tests, run)

    def choose(self, count: int, seed: int) -> list[Bug]:
        """Pick bugs that some test reaches, from each sort in turn."""
        bugs = [bug for path in self.suite.sources for bug in self._bugs_in(path) if self._reaching(bug)]
        random.Random(seed).shuffle(bugs)
        by_sort = [[bug for bug in bugs if bug.sort == sort] for sort in SORTS]
        in_turn = itertools.chain.from_iterable(itertools.zip_longest(*by_sort))
        return [bug for bug in in_turn if bug][:count]

    def judge(self, bug: Bug) -> Verdict:
        reaching = self._reaching(bug)
        live = self._run_live("live", reaching, bug)
        if live.exit_code == 0:
            return Verdict(bug, UNNOTICED)
        while tests := self._usable(reaching):
            if not self._usable(live.failed):
                live = self._run_live("live", tests, bug)
            # A bug that hangs, or breaks an import, is in no call.
            if not live.failed or self._run_live("live", list(live.tests)).exit_code != 0:
                break
            failing = live.failed[0]
            replay = self.suite.run("replay", sorted(tests, key=lambda test: test != failing), bug)
            if replay.exit_code == 0:
                return Verdict(bug, ESCAPED, failing)
            if self._replays_unchanged(list(replay.tests) or tests):
                is_miss = any(replay.tests[test]["missed"] for test in replay.failed)
                return Verdict(bug, MISS if is_miss else FAILURE, failing)
        return Verdict(bug, UNCOUNTED)

    def _replays_unchanged(self, tests: list[str]) -> bool:
        key = tuple(tests)
        if key not in self._controls:
            self._controls[key] = self.suite.run("replay", tests)
        return not self._note_misses("replay apart from the other tests", tests, self._controls[key])

    def _note_misses(self, stage: str, tests: list[str], run: Run) -> list[str]:
        red = [test for test in tests if test not in run.passed]
        if not red and run.exit_code != 0:
            red = tests  # the run failed as a whole
        for test in red:
            self.misses[test] = (stage, run.tests.get(test, {}).get("message", run.output[-2000:]))
        return red

    def _usable(self, tests: list[str]) -> list[str]:
        return [test for test in tests if test not in self.misses]

    def _bugs_in(self, path: str) -> list[Bug]:
        return find_bugs(path, (self.suite.clean / path).read_text())

    def _reaching(self, bug: Bug) -> list[str]:
        def reaches(lines: dict[str, list[int]]) -> bool:
            return any(line in bug.lines for line in lines.get(bug.path, ()))

        baseline = self.baseline
        if reaches(baseline.imported):
            return baseline.passed
        return [test for test in baseline.passed if reaches(baseline.tests[test]["lines"])]

    def _run_live(self, mode: str, tests: list[str] | None, bug: Bug | None = None) -> Run:
        key = json.dumps([mode, tests, bug.diff if bug else None])
        file = self.cache / f"{hashlib.sha256(key.encode()).hexdigest()[:16]}.json"
        if file.exists():
            return Run(**json.loads(file.read_text()))
        run = self.suite.run(mode, tests, bug)
        # A time-out, or a suite that cannot start, may be the machine's fault.
        if run.exit_code is not None and (bug or run.passed):
            file.write_text(json.dumps(asdict(run)))
        return run
