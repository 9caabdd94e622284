"""A kind is a `Kind` and a `Call`. All else, from the seal to the reports, needs no word about it."""

import random
from dataclasses import dataclass, make_dataclass

import pytest
from click.testing import CliRunner

from fieldtape import capture, replay
from fieldtape.capture.tape import stack
from fieldtape.capture.tape.call import Call
from fieldtape.cassettes.format import records
from fieldtape.cassettes.kinds import KINDS, Kind
from fieldtape.cassettes.model import Outcome, Request
from fieldtape.cli import main


@dataclass(frozen=True)
class DiceRequest(Request):
    sides: int
    hand: str | None = None


@dataclass(frozen=True)
class DiceOutcome(Outcome):
    lost: bool = False


class Dice(Kind):
    name, streams, input = "dice", ("wish", "eyes"), "wish"
    request_type, outcome_type = DiceRequest, DiceOutcome

    def check(self, request, outcome):
        assert request.sides > 0

    def subject(self, request):
        return "a die"

    def key(self, request, ignore):
        return "a die", str(request.sides)

    def details(self, recorded, request, ignore):
        return [("hand", recorded.request.hand, request.hand)]

    def failed(self, interaction):
        return interaction.outcome.lost

    def title(self, request):
        return f"a throw of 1 to {request.sides}"

    def result(self, interaction):
        return f"{interaction.stream('eyes').decode()} eyes"

    def differences(self, recorded, asked):
        return [("sides", recorded[1], asked[1])] if recorded != asked else []

    def surprises(self, interaction):
        return ()


class Throw(Call):
    kind, input = Dice(), b"good luck"

    def __init__(self, sides, hand):
        self.request = DiceRequest(sides, hand)

    def record(self, draft, provenance):
        draft.source = provenance.here
        draft.add("eyes", eyes := b"%d" % random.randint(1, self.request.sides))
        draft.end(DiceOutcome())
        return int(eyes)

    def play(self, script):
        return int(script.whole().stream("eyes"))


def throw(sides, hand=None):
    return stack.current().answer(Throw(sides, hand))


@pytest.fixture
def thrown(project, monkeypatch):
    monkeypatch.setitem(KINDS, "dice", Throw.kind)
    with capture.record("dice"):
        return [throw(10**9), throw(10**9)]


def test_it_replays_and_misses(thrown):
    with replay.use("dice", unused="fail"):
        assert [throw(10**9), throw(10**9)] == thrown
    with pytest.raises(replay.Miss, match=r"sides: +- 1000000000\n +\+ 6"), replay.use("dice"):
        throw(6)


def test_details_pick_the_recording_in_any_order_and_show_in_a_miss(thrown):
    with capture.record("hands"):
        left, right = throw(10**9, "left"), throw(10**9, "right")
    with replay.use("hands"):
        assert (throw(10**9, "right"), throw(10**9, "left")) == (right, left)
    with pytest.raises(replay.Miss, match=r"hand: +- left\n +\+ foot"), replay.use("hands"):
        throw(10**9, "foot")
    with pytest.raises(replay.Miss, match="Recorded once, asked for twice"), replay.use("hands"):
        throw(10**9, "right"), throw(10**9, "right")


@pytest.mark.parametrize("field", [("on", bool, True), ("on", bool | None, None), ("weight", float, 0.0)])
def test_a_field_that_would_not_read_back_is_refused(field):
    with pytest.raises(TypeError, match=f"The field {field[0]} "):
        records.to_data(make_dataclass("Odd", [field])())


def test_a_fault_that_names_it_and_has_no_meaning_for_it_never_fires(thrown):
    faults = [replay.faults.corrupt(on="a die")]
    with pytest.raises(replay.Unused, match="never fired"), replay.use("dice", faults=faults):
        assert throw(10**9) == thrown[0]


@pytest.mark.parametrize(
    ("command", "said"),
    [
        ("show dice", "a throw of 1 to"),
        ("show dice --json", '"kind": "dice"'),
        ("list", "fresh"),
        ("audit", "all in order"),
        ("diff dice dice", "same"),
        ("amend dice --note lucky", "dice.yaml"),
    ],
)
def test_the_commands_know_it(thrown, command, said):
    done = CliRunner().invoke(main, command, catch_exceptions=False)
    assert (done.exit_code, said in done.output) == (0, True), done.output
