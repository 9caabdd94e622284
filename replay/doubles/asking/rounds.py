"""`capture doubles`: make the allowed calls, run wrappers on their answers, and go on while more turn up."""

import os
import subprocess
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ....capture.commands.common import variable_for
from ....capture.kinds.process.child import TimedOut
from ....cassettes._base.text import shell_line, shorten, to_text
from ....cassettes.errors import FieldtapeError, NothingStored
from ....cassettes.kinds import KINDS
from ....cassettes.model import Interaction
from ....cassettes.redaction.redactor import Redactor
from ....cassettes.settings import Settings
from ....cassettes.store import writing
from ....cassettes.store.editing import pending_captures
from .. import kept, last_run
from ..entries import Observed, Run
from ..judging import OBSERVE, Verdict
from ..recordings import Identities
from ..verdicts import Doubles, Judged
from . import globs
from .live import Live, cassette_name, secrets_in

_MOST_ROUNDS = 25
_MOST_LISTED = 25
_LONGEST_TEST_RUN = 1800


@dataclass
class Result:
    """What `capture doubles` found and did."""

    doubles: Doubles
    #: The doubles that the user named.
    chosen: list[Judged]
    #: By the name of its cassette, each allowed call, with the reason if it was not stored.
    asked: dict[str, str | None]
    #: The committed file was changed.
    is_kept: bool


class Rounds:
    """One run of `capture doubles`. `say` gets a label and a message for each step."""

    def __init__(
        self,
        settings: Settings,
        paths: Sequence[str],
        allowed: Sequence[str],
        via: str | None,
        timeout: float,
        say: Callable[[str, str], None],
    ) -> None:
        self._settings = settings
        self._paths = paths
        self._named = [_named(path) for path in paths]
        self._allowed = allowed
        self._say = say
        self._identities = Identities(settings)
        self._live = Live(settings, self._identities, via, timeout)
        self._asked: dict[str, str | None] = {}
        #: A call with a new id or time in each test run is still asked for once, by its place in its test.
        self._slots: set[tuple[str, str, int]] = set()
        self._servers: dict[str, set[str]] = {}

    def run(self) -> Result:
        """Ask, judge, and keep what the verdicts rest on."""
        doubles, chosen = self._judge()
        for number in range(_MOST_ROUNDS if self._allowed else 0):
            has_stored = self._ask([verdict for double in chosen for verdict in double.verdicts])
            if has_stored:
                doubles, chosen = self._judge()
            elif number:
                break
            waiting = [each.answer for double in chosen for each in double.verdicts if each.needs_a_run]
            if waiting:
                self._observe_again(waiting)
                doubles, chosen = self._judge()
        return Result(doubles, chosen, self._asked, kept.save(doubles.worth_keeping(), self._settings))

    def _judge(self) -> tuple[Doubles, list[Judged]]:
        observed = last_run.load(self._settings)
        if observed is None or (self._named and not any(map(self._is_named, observed))):
            where = f" in {', '.join(self._paths)}" if self._paths else f" in {self._settings.root}"
            command = f"{OBSERVE} {shell_line(self._paths)}".strip()
            raise FieldtapeError(f"No test run has observed a double{where}. First run: {command}")
        doubles = Doubles(self._settings, observed, kept.load(self._settings).answers)
        chosen = [
            replace(double, verdicts=[each for each in double.verdicts if self._is_named(each.answer)])
            for double in doubles
            if any(map(self._is_named, double.answers))
        ]
        return doubles, chosen

    def _is_named(self, answer: Observed) -> bool:
        """Whether the paths name an answer's test, or the file that made its double."""
        root = self._settings.root
        file, _, inside = answer.observation.test.partition("::")
        of_test = Path(os.path.normpath((answer.run.rootdir if answer.run else root) / file))
        files = [of_test, *(root / place.path for place in answer.observation.made_at)]
        return not self._named or any(
            of_test == path and f"{inside}::".startswith((f"{node}::", f"{node}["))
            if node
            else any(each.is_relative_to(path) for each in files)
            for path, node in self._named
        )

    def _ask(self, verdicts: Sequence[Verdict]) -> bool:
        """Make each allowed call that has not been made. Return whether any was stored."""
        calls = {cassette_name(call, self._identities): call for call in self._new_calls(verdicts)}
        calls = {name: call for name, call in calls.items() if name not in self._asked}
        for call in calls.values():
            for name in secrets_in(call):
                self._servers.setdefault(name, set()).add(KINDS[call.kind].subject(call.request))
        # A secret that is only named after its header may be another one for each server.
        unnamed = (
            name for name in self._servers if not name.isupper() and os.environ.get(variable_for(name))
        )
        withheld = [name for name in unnamed if len(self._servers[name]) > 1]
        for name, call in calls.items():
            try:
                self._asked[name] = self._reported(call, self._live.capture(call, withheld))
            except TimedOut as error:  # Its own advice names --stdin, which this command lacks.
                self._asked[name] = f"{error.cause}. Raise --timeout."
            except NothingStored as error:
                self._asked[name] = f"{error.cause}. {error.fix}"
            except (FieldtapeError, OSError, ValueError) as error:
                self._asked[name] = Redactor(self._settings).shown_text(" ".join(str(error).split()))
        return any(self._asked[name] is None for name in calls)

    def _new_calls(self, verdicts: Sequence[Verdict]) -> Iterator[Interaction]:
        earlier = set(self._slots)
        # The committed file is anybody's to write, so only what ran here is ever made.
        for verdict in (each for each in verdicts if each.answer.run):
            for number, (call, _) in enumerate(verdict.calls):
                slot = (verdict.answer.observation.test, verdict.answer.fingerprint, number)
                if slot not in earlier and any(globs.allows(pattern, call) for pattern in self._allowed):
                    self._slots.add(slot)
                    yield call

    def _reported(self, call: Interaction, saved: writing.Saved) -> str | None:
        if saved.pending:
            return pending_captures.pending_notice(saved, self._settings)
        number = len(self._asked) + 1
        if number <= _MOST_LISTED:
            result = KINDS[call.kind].result(saved.interactions[0])
            title = shorten(self._identities.title(call), 80)
            self._say("saved", f"{self._settings.relative(saved.path)}: {result} from {title}")
        elif number % _MOST_LISTED == 0:
            self._say("note", f"{number:,} calls so far")
        return None

    def _observe_again(self, answers: Sequence[Observed]) -> None:
        """Run some tests again, in which the real wrappers now find recordings."""
        by_run: dict[Run, dict[str, None]] = {}
        for answer in answers:
            if answer.run:  # A parameter's id may have been redacted.
                by_run.setdefault(answer.run, {})[answer.observation.test.partition("[")[0]] = None
        for run, tests in by_run.items():
            self._say("note", f"running the wrappers on the real answers, with {OBSERVE}")
            try:
                done = subprocess.run(
                    run.command(list(tests)),
                    cwd=run.folder,
                    env=os.environ | {"FIELDTAPE_DIR": str(self._settings.dir)},
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.STDOUT,
                    timeout=_LONGEST_TEST_RUN,
                    check=False,
                )
                trouble = to_text(done.stdout).strip()[-300:] if done.returncode not in (0, 1) else None
            except (OSError, subprocess.TimeoutExpired) as error:
                trouble = str(error)
            if trouble:
                shown = Redactor(self._settings).shown_text(" ".join(trouble.split()))
                self._say("warning", f"pytest did not finish: {shown}\nRun it yourself: {OBSERVE}")


def _named(written: str) -> tuple[Path, str]:
    file, _, node = written.partition("::")
    if not os.path.exists(file):
        raise FieldtapeError(f"There is no {file}. Name a test file, a folder or a test's id.")
    return Path(os.path.realpath(file)), node
