import asyncio

import pytest
from desk import CLIENT, Desk, database, new_ticket, stamp, today
from openai import AsyncOpenAI
from pydantic import BaseModel
from pydantic_ai import Agent, ModelRetry, RunContext, Tool
from pydantic_ai.models.openai import OpenAIChatModel, OpenAIResponsesModel
from pydantic_ai.providers.openai import OpenAIProvider

pytestmark = pytest.mark.anyio


def new_model(kind=OpenAIChatModel):
    return kind("gpt-4o", provider=OpenAIProvider(openai_client=AsyncOpenAI(**CLIENT)))


@pytest.fixture(params=[OpenAIChatModel, OpenAIResponsesModel], ids=["chat", "responses"])
def model(request):
    return new_model(request.param)


clerk = Agent(deps_type=Desk, instructions=today)


@clerk.tool
async def orders(context: RunContext[Desk], topic: str) -> str:
    await asyncio.sleep(0.02)
    return context.deps.look_up("orders")


@clerk.tool
def balance(context: RunContext[Desk], topic: str) -> str:
    return context.deps.look_up("balance")


@clerk.tool_plain
def opening_hours(topic: str) -> str:
    return database(topic)


@pytest.fixture(scope="module")
def greeting():
    return Agent(new_model()).run_sync(f"Greet the desk. {today()}").output


def test_a_module_fixture(greeting):
    assert "Greet the desk" in greeting


def test_a_fixtures_answer_in_a_prompt(greeting, model):
    assert greeting in Agent(model).run_sync(f"Shorten: {greeting}").output


def test_a_date_and_an_id_come_back(model):
    ticket, now = new_ticket(), today()
    answer = Agent(model, instructions=now).run_sync(f"Close {ticket}").output
    assert ticket in answer
    assert now in answer


async def test_a_stream_with_a_tool(model):
    ticket = new_ticket()
    async with Agent(model, instructions=today, tools=[stamp]).run_stream(f"File {ticket}") as run:
        pieces = [piece async for piece in run.stream_text(delta=True, debounce_by=None)]
    assert len(pieces) > 5
    assert f"{ticket} filed as" in "".join(pieces)


async def test_a_conversation(model):
    agent, ticket = Agent(model, instructions=today, tools=[stamp]), new_ticket()
    first = await agent.run(f"File {ticket}")
    second = await agent.run("And another", message_history=first.all_messages())
    assert f"{ticket} filed as" in second.output
    assert "another filed as" in second.output


async def test_runs_at_the_same_time(model):
    tickets = [new_ticket() for _ in range(3)]
    runs = await asyncio.gather(*(Agent(model).run(f"Close {ticket}") for ticket in tickets))
    assert [run.output.split()[-1] for run in runs] == tickets


def test_structured_output(model):
    class Closed(BaseModel):
        ticket: str

    ticket = new_ticket()
    assert Agent(model, output_type=Closed).run_sync(f"Close {ticket}").output.ticket == ticket


@pytest.mark.fieldtape(functions=["suite_pydantic_ai.orders", balance, opening_hours])
async def test_recorded_tools_in_parallel(model):
    desk, ticket = Desk(), new_ticket()
    run = await clerk.run(f"Look into {ticket}", model=model, deps=desk)
    assert f"row for orders of ada | row for balance of ada | row for {ticket}" in run.output
    assert sorted(desk.asked) == ["balance", "orders"]


def greet(context: RunContext[str]) -> str:
    return database(context.deps)


def refuse(topic: str) -> str:
    raise ModelRetry(database("nobody"))


greeter = Tool(greet)


@pytest.mark.fieldtape(functions=["suite_pydantic_ai.greeter", refuse])
def test_plain_deps_and_a_tool_that_raises():
    answer = Agent(new_model(), deps_type=str, tools=[greeter, refuse]).run_sync("Hello", deps="Anne").output
    assert "row for Anne" in answer
    assert "row for nobody" in answer
