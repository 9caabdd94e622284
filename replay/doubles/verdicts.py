"""Gather the observed answers, from the last run and from the committed file, into judged doubles."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from ...cassettes._base.text import shell_word
from ...cassettes.kinds import KINDS
from ...cassettes.model import Cassette
from ...cassettes.settings import Settings
from .entries import Observed
from .judging import Verdict, judge, lacks_a_key
from .observation import Place
from .recordings import Recordings
from .source.fingerprint import Fingerprints
from .source.statements import Statement

_WORST_FIRST = ("contradicted", "typed", "confirmed")


@dataclass
class Judged:
    """A double, with a verdict for each answer that it gave. An edited one has none."""

    #: The statements that made it, innermost first, and the one among them where its answer was typed.
    statements: list[Statement]
    typed_at: Statement
    answers: list[Observed] = field(default_factory=list[Observed])
    verdicts: list[Verdict] = field(default_factory=list[Verdict])

    @property
    def place(self) -> Place:
        """Where its answer was typed."""
        return self.typed_at.place


def telling(verdicts: Sequence[Verdict]) -> Sequence[Verdict]:
    """Leave out the answers that claim nothing, such as an empty output, unless there are no others."""
    return [each for each in verdicts if not each.judgement.claims_nothing] or verdicts


def worst(verdicts: Sequence[Verdict]) -> Verdict:
    """Return the verdict that decides for all. Of the typed ones, one that can be acted on comes first."""
    return min(
        telling(verdicts), key=lambda each: (_WORST_FIRST.index(each.judgement.status), not each.missing)
    )


class Doubles:
    """The doubles that were observed, and that the source still has."""

    def __init__(self, settings: Settings, last_run: Sequence[Observed], kept: Sequence[Observed]) -> None:
        self._settings = settings
        self.fingerprints = Fingerprints(settings)
        self._by_fingerprint: dict[str, Judged | None] = {}
        self._by_test: dict[str, list[Verdict]] = {}
        # What a test was last seen to do replaces what it did before.
        valid = [each for each in last_run if self.fingerprints.locate(each.fingerprint)]
        renewed = {(each.observation.test, each.observation.replaces) for each in valid}
        older = [each for each in kept if (each.observation.test, each.observation.replaces) not in renewed]
        self._seen_again = {each.fingerprint for each in valid}
        for answer in filter(self._is_still_given, (*last_run, *older)):
            self._add(answer)
        self._kept = kept
        found = list(filter(None, self._by_fingerprint.values()))
        unchanged = {tuple(double.statements) for double in found if double.verdicts}
        current = (each for each in found if each.verdicts or tuple(each.statements) not in unchanged)
        self._doubles = sorted(current, key=lambda double: double.place)

    @cached_property
    def recordings(self) -> Recordings:
        """The project's recordings."""
        return Recordings(self._settings)

    def __iter__(self) -> Iterator[Judged]:
        return iter(self._doubles)

    def _is_still_given(self, answer: Observed) -> bool:
        """Whether a test may still get an answer. A fixture outlasts the tests that used to ask for it."""
        source, statements = self.fingerprints.source, self.fingerprints.locate(answer.fingerprint)
        if test := source.function_of(answer.observation.test):
            return not statements or source.may_run_for(test, statements[-1]) or bool(answer.run)
        return bool(answer.run) or answer.fingerprint not in self._seen_again

    def _add(self, answer: Observed) -> None:
        fingerprint = answer.fingerprint
        unchanged = self.fingerprints.locate(fingerprint)
        if fingerprint not in self._by_fingerprint:
            found = unchanged or self.fingerprints.after_an_edit(fingerprint)
            self._by_fingerprint[fingerprint] = (
                Judged(found, self.fingerprints.typed_at(found)) if found else None
            )
        if double := self._by_fingerprint[fingerprint]:
            double.answers.append(answer)
            if unchanged:
                double.verdicts.append(judge(answer, self.recordings))
                self._by_test.setdefault(answer.observation.test, []).append(double.verdicts[-1])

    def cassettes_of(self, double: Judged) -> set[str]:
        """Return the path of each cassette that a double is judged by, or was before it was edited."""
        verdicts = double.verdicts or [judge(answer, self.recordings) for answer in double.answers]
        return {self._settings.relative(found.cassette.path) for each in verdicts for found in each.found}

    def against(self, name: str, new: Cassette) -> Iterator[tuple[Judged, Verdict, Verdict]]:
        """Yield each answer that a cassette judges, with its verdict now and if `new` took its place."""
        judged = [
            (double, verdict)
            for double in self
            for verdict in double.verdicts
            if any(found.cassette.name == name for found in verdict.found)
        ]
        used = {found.cassette.name: found.cassette for _, each in judged for found in each.found}
        recordings = Recordings(self._settings, (used | {name: replace(new, name=name)}).values())
        return ((double, verdict, judge(verdict.answer, recordings)) for double, verdict in judged)

    def worth_keeping(self) -> Iterator[Observed]:
        """Yield the distinct answers of each double that a cassette judges.

        A line that is committed stays as it is, though each run has other scratch folders.
        """
        committed = {self._identity(answer): answer for answer in self._kept}
        for double in self:
            if self.cassettes_of(double):
                by_test = sorted(double.answers, key=lambda answer: answer.observation.test, reverse=True)
                distinct = {self._identity(answer): answer for answer in by_test}
                yield from (committed.get(identity, answer) for identity, answer in distinct.items())

    def _identity(self, answer: Observed) -> object:
        seen, identities = answer.observation, self.recordings.identities
        calls = (
            (identities.of(call), identities.details(call), call.outcome, identities.output(call))
            for call in seen.calls
        )
        return answer.fingerprint, answer.basis, seen.returned, seen.real is None, seen.wrong_type, *calls

    def mend(self, verdict: Verdict) -> str:
        """Say how to mend a contradicted double: by an edit, or by replaying the real thing."""
        test, identities = verdict.answer.observation.test, self.recordings.identities
        same_test = [
            each for each in self._by_test[test] if each.answer.fingerprint == verdict.answer.fingerprint
        ]
        calls = [pair for each in same_test for pair in each.calls]
        replays = all(
            found
            and identities.details(call) == identities.details(found.call)
            and not lacks_a_key(call, found.call)
            and not KINDS[call.kind].mismatch(found.call, call.request)
            and not any(step.pytest or identities.names_scratch(call) for step in found.cassette.recipe)
            for call, found in calls
        )
        if replays:
            names = dict.fromkeys(f'"{found.cassette.name}"' for _, found in calls if found)
            is_repeated = any(each.answer.observation.is_repeated for each in same_test)
            is_repeated |= len({identities.of(call) for call, _ in calls}) < len(calls)
            marker = f"@pytest.mark.fieldtape({', '.join(names)}{', repeat=True' if is_repeated else ''})"
        else:
            marker = f"@pytest.mark.fieldtape, then run: pytest {shell_word(test)} --fieldtape=missing"
        rest = f"the double, and mark the test {marker}"
        edit = verdict.judgement.edit.rstrip(".")
        return f"{edit}. Or drop {rest}" if edit else f"Drop {rest}"
