"""Find which new recordings break which tests, by running the tests on some and not on others."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple


class Outcome(NamedTuple):
    """How one test ended."""

    word: Literal["passed", "failed", "skipped", "crashed"]
    message: str
    #: The cassettes with a new recording that it was seen to open.
    opened: list[str]
    #: The call outside any tape that it failed for, if it did.
    refusal: str = ""


#: Runs some tests, or all for None, and serves them the new recordings of some cassettes.
Round = Callable[[Collection[str], Collection[str] | None], dict[str, Outcome]]

# A test that has failed on the new recordings must also pass on the old and fail on the new in these rounds.
# They do not alternate, since a flaky test may.
_SERVES_NEW = (False, False, True, True)


@dataclass
class Tests:
    """What the tests that use one cassette say of its new recording."""

    #: Each test that passed before and fails now, with its failure.
    broken: dict[str, str] = field(default_factory=dict[str, str])
    passed: list[str] = field(default_factory=list[str])
    #: These three are no evidence.
    already_failed: list[str] = field(default_factory=list[str])
    flaky: list[str] = field(default_factory=list[str])
    skipped: list[str] = field(default_factory=list[str])
    #: Each test that was stopped at a call outside its tapes, with the reason.
    stopped: dict[str, str] = field(default_factory=dict[str, str])
    #: Why the tests could not judge it.
    problem: str = ""
    #: Something else that limits what they show.
    note: str = ""

    def add(self, other: "Tests") -> None:
        """Add what another runner's tests say."""
        for name, value in vars(other).items():
            own = getattr(self, name)
            if isinstance(own, str):
                setattr(self, name, own or value)
            else:
                setattr(self, name, own | value if isinstance(own, dict) else own + value)


def function_of(test: str) -> str:
    """Return a test's id without its parameters."""
    file, separator, name = test.partition("::")
    return file + separator + name.partition("[")[0]


def judge(run: Round, moved: Sequence[str], held: Collection[str]) -> dict[str, Tests]:
    """Judge each moved cassette. Those in `held` will wait, whatever the tests say."""
    found = {cassette: Tests() for cassette in moved}
    first = run(moved, None)
    for test, outcome in first.items():
        for cassette in outcome.opened:
            if outcome.word == "passed":
                found[cassette].passed.append(test)
            elif outcome.word == "skipped":
                found[cassette].skipped.append(test)
    serving, outcomes = list(moved), first
    while True:
        _explain_failures(run, serving, outcomes, found)
        # What is stored must also work beside the old recordings of those that wait.
        stored = [each for each in serving if each not in held and not found[each].broken]
        waiting = set(serving) - set(stored)
        mixed = [
            test
            for test, outcome in first.items()
            if outcome.word == "passed"
            and 0 < len(waiting.intersection(outcome.opened)) < len(outcome.opened)
        ]
        if not mixed or not stored:
            break
        serving, outcomes = stored, run(stored, mixed)
    for tests in found.values():
        if tests.stopped and not tests.passed and not tests.broken:
            tests.problem = tests.problem or "each was stopped at a call outside its tapes"
    return found


def _explain_failures(
    run: Round, serving: list[str], outcomes: dict[str, Outcome], found: dict[str, Tests]
) -> None:
    failing = {test: outcome for test, outcome in outcomes.items() if _fails(outcome)}
    for number, serves_new in enumerate(_SERVES_NEW):
        if not failing:
            return
        files = {test.partition("::")[0] for test in failing}  # A test may rely on those before it.
        again = run(serving if serves_new else (), [t for t in outcomes if t.partition("::")[0] in files])
        for test, outcome in list(failing.items()):
            if _fails(again.get(test)) if serves_new else _passes(test, again):
                continue
            del failing[test]
            refusal = again.get(test, outcome).refusal
            # One that is stopped early has had no time to show what it opens.
            for tests in (found[each] for each in outcome.opened or (serving if refusal else ())):
                if outcome.word == "crashed":
                    tests.problem = f"{test} crashed: {outcome.message}"
                elif refusal:
                    tests.stopped[test] = refusal
                    if not outcome.refusal:
                        tests.problem = f"{test} fails on the new answer, and was stopped on the old"
                elif number == 0:
                    tests.already_failed.append(test)
                else:
                    tests.flaky.append(test)
    by_suspects: dict[tuple[str, ...], dict[str, Outcome]] = defaultdict(dict)
    for test, outcome in failing.items():
        # One that opened none got its answer through another test, or a cache.
        suspects = [each for each in serving if each in outcome.opened] or serving
        by_suspects[tuple(suspects)][test] = outcome
    for suspects, group in by_suspects.items():
        for cassette in _narrow(run, [], suspects, group, found):
            found[cassette].passed += (
                t for t in group if group[t].opened and t not in found[cassette].passed
            )


def _narrow(
    run: Round, good: list[str], suspects: Sequence[str], failing: dict[str, Outcome], found: dict[str, Tests]
) -> list[str]:
    """Blame some of `suspects`, which fail tests if served with `good`. Return `good` with the others."""
    if len(suspects) == 1:
        tests = found[suspects[0]]
        tests.broken |= {test: outcome.message for test, outcome in failing.items()}
        tests.passed = [test for test in tests.passed if test not in failing]
        return good
    middle, before = len(suspects) // 2, len(good)
    for half in (suspects[:middle], suspects[middle:]):
        again = run([*good, *half], failing)
        still = {test: outcome for test, outcome in again.items() if _fails(outcome)}
        good = _narrow(run, good, half, still, found) if still else [*good, *half]
    if len(good) - before == len(suspects):  # They fail only after other tests, so none can be cleared.
        for cassette in suspects:
            _narrow(run, good, [cassette], failing, found)
        return good[:before]
    return good


def _fails(outcome: Outcome | None) -> bool:
    return outcome is not None and outcome.word in ("failed", "crashed")


def _passes(test: str, outcomes: dict[str, Outcome]) -> bool:
    if test in outcomes:
        return outcomes[test].word == "passed"
    # Its parameters came from the new recording.
    cases = {outcome.word for each, outcome in outcomes.items() if function_of(each) == function_of(test)}
    return cases - {"skipped"} == {"passed"}
