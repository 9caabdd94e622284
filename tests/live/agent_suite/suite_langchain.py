import asyncio

import pytest
from desk import CLIENT, CUSTOMER, Desk, database, new_ticket, stamp, today
from langchain.agents import create_agent
from langchain.tools import ToolRuntime, tool
from langchain_core.runnables import RunnableConfig
from langchain_core.tools import BaseTool, StructuredTool
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver

pytestmark = pytest.mark.anyio


@pytest.fixture(params=[False, True], ids=["chat", "responses"])
def model(request):
    return ChatOpenAI(model="gpt-4o", use_responses_api=request.param, **CLIENT)


def asking(text):
    return {"messages": [{"role": "user", "content": text}]}


@tool
def file_ticket(ticket: str) -> str:
    """File a ticket."""
    return stamp(ticket)


@tool
async def orders(topic: str, runtime: ToolRuntime[Desk]) -> str:
    """List the orders."""
    await asyncio.sleep(0.02)
    return runtime.context.look_up("orders")


@tool("account_balance")
def balance(topic: str, config: RunnableConfig) -> str:
    """Give the balance."""
    return database(f"balance of {config['configurable']['customer']}")


async def _hours_later(topic: str) -> str:
    return database(topic)


def _hours(topic: str) -> str:
    return database(topic)


opening_hours = StructuredTool.from_function(_hours, _hours_later, "opening_hours", "Say when we open.")


class Stock(BaseTool):
    name: str = "stock"
    description: str = "Count the stock."
    depot: str

    def _run(self, topic: str, run_manager=None) -> str:
        return database(self.depot)


stock = Stock(depot="Leeds")


@pytest.fixture(scope="module")
def greeting():
    return ChatOpenAI(model="gpt-4o", **CLIENT).invoke(f"Greet the desk. {today()}").text


def test_a_module_fixture(greeting):
    assert "Greet the desk" in greeting


def test_a_date_and_an_id_come_back(model):
    ticket, now = new_ticket(), today()
    answer = model.invoke([("system", now), ("user", f"Close {ticket}")]).text
    assert ticket in answer
    assert now in answer


def test_a_batch_in_threads(model):
    tickets = [new_ticket() for _ in range(4)]
    assert [answer.text.split()[-1] for answer in model.batch(tickets)] == tickets


async def test_a_stream_with_a_tool(model):
    agent, ticket = create_agent(model, [file_ticket], system_prompt=today()), new_ticket()
    stream = agent.astream(asking(f"File {ticket}"), stream_mode="messages")
    pieces = [chunk.text async for chunk, about in stream if about["langgraph_node"] == "model"]
    assert len(pieces) > 5
    assert f"{ticket} filed as" in "".join(pieces)


def test_a_conversation(model):
    agent = create_agent(model, [file_ticket], system_prompt=today(), checkpointer=InMemorySaver())
    ticket, config = new_ticket(), {"configurable": {"thread_id": new_ticket()}}
    agent.invoke(asking(f"File {ticket}"), config)
    assert f"{ticket} filed as" in agent.invoke(asking("And another"), config)["messages"][-1].text


@pytest.mark.fieldtape(functions=["suite_langchain.orders", balance, "suite_langchain.opening_hours"])
async def test_recorded_tools_in_parallel(model):
    desk, ticket = Desk(), new_ticket()
    agent = create_agent(model, [orders, balance, opening_hours], context_schema=Desk)
    config = {"configurable": {"customer": CUSTOMER, "thread_id": new_ticket()}}
    state = await agent.ainvoke(asking(f"Look into {ticket}"), config, context=desk)
    assert f"row for orders of ada | row for balance of ada | row for {ticket}" in state["messages"][-1].text
    assert desk.asked == ["orders"]


@pytest.mark.fieldtape(functions=[balance, opening_hours, "suite_langchain.stock"])
def test_recorded_tools_in_threads(model):
    agent = create_agent(model, [balance, opening_hours, stock])
    state = agent.invoke(asking("Look into shoes"), {"configurable": {"customer": CUSTOMER}})
    assert "row for balance of ada | row for shoes | row for Leeds" in state["messages"][-1].text
