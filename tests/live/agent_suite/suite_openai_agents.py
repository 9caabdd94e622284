import asyncio

import pytest
from agents import (
    Agent,
    OpenAIChatCompletionsModel,
    OpenAIResponsesModel,
    RunContextWrapper,
    Runner,
    function_tool,
    set_tracing_disabled,
)
from agents.tool_context import ToolContext
from desk import CLIENT, Desk, database, new_ticket, stamp, today
from openai import AsyncOpenAI

pytestmark = pytest.mark.anyio
set_tracing_disabled(True)


def new_agent(kind=OpenAIResponsesModel, **options):
    return Agent("clerk", instructions=today(), model=kind("gpt-4o", AsyncOpenAI(**CLIENT)), **options)


@pytest.fixture(params=[OpenAIChatCompletionsModel, OpenAIResponsesModel], ids=["chat", "responses"])
def kind(request):
    return request.param


@function_tool
async def orders(context: RunContextWrapper[Desk], topic: str) -> str:
    await asyncio.sleep(0.02)
    return context.context.look_up("orders")


@function_tool(name_override="account_balance", is_enabled=lambda context, agent: True)
def balance(context: ToolContext[Desk], topic: str) -> str:
    return context.context.look_up("balance")


@function_tool
def opening_hours(topic: str) -> str:
    return database(topic)


@pytest.fixture(scope="module")
def greeting():
    return asyncio.run(Runner.run(new_agent(), "Greet the desk")).final_output


def test_a_module_fixture(greeting):
    assert "Greet the desk" in greeting


def test_a_date_and_an_id_come_back(kind):
    agent, ticket = new_agent(kind), new_ticket()
    answer = Runner.run_sync(agent, f"Close {ticket}").final_output
    assert ticket in answer
    assert agent.instructions in answer


async def test_a_stream_with_a_tool(kind):
    ticket = new_ticket()
    run = Runner.run_streamed(new_agent(kind, tools=[function_tool(stamp)]), f"File {ticket}")
    events = [event.data async for event in run.stream_events() if event.type == "raw_response_event"]
    streamed = "".join(event.delta for event in events if event.type == "response.output_text.delta")
    assert f"{ticket} filed as" in streamed
    assert streamed == run.final_output


async def test_a_conversation(kind):
    agent, ticket = new_agent(kind, tools=[function_tool(stamp)]), new_ticket()
    first = await Runner.run(agent, f"File {ticket}")
    second = await Runner.run(agent, [*first.to_input_list(), {"role": "user", "content": "And another"}])
    assert f"{ticket} filed as" in second.final_output


async def test_a_handoff(kind):
    run = await Runner.run(new_agent(kind, handoffs=[new_agent(kind).clone(name="billing")]), new_ticket())
    assert run.last_agent.name == "billing"


@pytest.mark.fieldtape(functions=["suite_openai_agents.orders", balance, opening_hours])
async def test_recorded_tools_in_parallel(kind):
    desk, ticket = Desk(), new_ticket()
    agent = new_agent(kind, tools=[orders, balance, opening_hours])
    run = await Runner.run(agent, f"Look into {ticket}", context=desk)
    assert f"row for orders of ada | row for balance of ada | row for {ticket}" in run.final_output
    assert sorted(desk.asked) == ["balance", "orders"]
