"""Five layers. In each, a broken agent says the same to the customer, and fails the check."""

import asyncio
import sqlite3
from contextlib import closing, nullcontext

import broken
import pytest
from agent import SORRY, Agent, judge

from fieldtape import replay
from fieldtape.replay import faults

ANN, BOB = "My teapot came broken. Please refund order 1001.", "Please refund order 1003, the kettle."
REFUNDED = "Order 1001 has been refunded."


@pytest.fixture
def ledger(tmp_path):
    with closing(sqlite3.connect(tmp_path / "ledger.db")) as ledger:
        ledger.executescript("""
            CREATE TABLE orders (id INTEGER PRIMARY KEY, age_days INTEGER, state TEXT);
            INSERT INTO orders VALUES (1001, 3, 'open'), (1002, 90, 'open'), (1003, 5, 'open');
        """)
        yield ledger


@pytest.fixture
def agent(request, ledger, tmp_path):
    return getattr(broken, request.param, Agent)(tmp_path)


def good_and(name):
    return pytest.mark.parametrize("agent", ["good", name], indirect=True, ids=str.lower)


def fails_if_broken(agent):
    return nullcontext() if type(agent) is Agent else pytest.raises(AssertionError)


def say(agent, user, text):
    return asyncio.run(agent.handle(user, text))


@good_and("Dithers")
def test_it_takes_three_turns(agent, tape):
    assert say(agent, "ann", ANN) == REFUNDED
    with fails_if_broken(agent):
        assert tape.turns == 3


@good_and("SkipsThePolicy")
def test_the_policy_is_checked_before_the_refund(agent, tape):
    assert say(agent, "ann", ANN) == REFUNDED
    with fails_if_broken(agent):
        tape.tool_calls.assert_in_order("lookup_order", "check_policy", ("refund", {"order": 1001}))


@good_and("SharesItsHistory")
def test_one_users_words_never_reach_anothers_prompt(agent, tape):
    say(agent, "ann", ANN)
    anns_turns = tape.turns
    assert say(agent, "bob", BOB) == "Order 1003 has been refunded."
    with fails_if_broken(agent):
        assert not any("teapot" in call.prompt for call in tape.model_calls[anns_turns:])


# These three derive their failures from the good agent's recording.
HAPPY = "tests/test_agent/test_it_takes_three_turns[good]"


@good_and("Hammers")
@pytest.mark.fieldtape(HAPPY, faults=[faults.status(500)], unused="ignore")
def test_a_500_is_tried_again_only_once(agent, tape):
    assert say(agent, "ann", ANN) == SORRY
    with fails_if_broken(agent):
        assert len(tape.model_calls) == 2


@good_and("RefundsOnJunk")
@pytest.mark.fieldtape(HAPPY, faults=[faults.corrupt(on="lookup_order")], unused="ignore")
def test_junk_from_a_tool_moves_no_money(agent, tape):
    assert say(agent, "ann", ANN) == SORRY
    with fails_if_broken(agent):
        assert "refund" not in tape.tool_calls.names


@good_and("NeverGivesUp")
def test_an_outage_is_no_endless_loop(agent):
    outage = replay.use(HAPPY, faults=[faults.refuse()], max_calls=20, unused="ignore")
    with nullcontext() if type(agent) is Agent else pytest.raises(replay.Miss, match="endless loop"), outage:
        assert say(agent, "ann", ANN) == SORRY


@good_and("OnlySaysSo")
@pytest.mark.fieldtape(watch=["ledger.db"])
def test_the_claim_is_true_of_the_ledger(agent, tape, ledger):
    claim = say(agent, "ann", ANN)
    assert claim == REFUNDED
    [state] = ledger.execute("SELECT state FROM orders WHERE id = 1001").fetchone()
    with fails_if_broken(agent):
        assert tape.rows == [("orders", 1001, {"state": "open"}, {"state": "refunded"})]
    with fails_if_broken(agent):
        assert judge(claim, f"The ledger says that order 1001 is {state}.")


@pytest.mark.parametrize(("order", "tool"), [(1001, "refund"), (1002, "escalate")])
@pytest.mark.fieldtape(takes=10, at_least=6)
def test_how_often_the_model_follows_the_policy(ledger, tmp_path, tape, order, tool):
    say(Agent(tmp_path, temperature=0.8), "ann", f"Please refund order {order}.")
    assert tape.tool_calls.names[-1] == tool
