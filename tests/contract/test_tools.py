"""`functions` takes tools and their contexts. tests/live holds it against three agent frameworks."""

import asyncio
import sqlite3
import uuid
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

import pytest
from mcp import Client
from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.tools import Tool

from fieldtape import capture, cassettes, replay

ran = []


@dataclass
class Shop:
    owner: str
    connection: sqlite3.Connection = field(default_factory=lambda: sqlite3.connect(":memory:"))
    visit: uuid.UUID = field(default_factory=uuid.uuid4)
    sold: list = field(default_factory=list)

    def sign(this, text):
        ran.append(text)
        return f"{text}, {this.owner}"

    @staticmethod
    def same(first, second):
        return first == second


def sell(item: str, context: Context) -> str:
    shop = context.request_context.lifespan_context
    ran.append(item)
    shop.sold.append(item)
    return f"{shop.owner} sold {item}"


def count(item: str) -> int:
    ran.append(item)
    return len(item)


counter = Tool.from_function(count)


@pytest.fixture(autouse=True)
def nothing_has_run(project):
    ran.clear()


def sell_over_mcp(owner):
    shop = Shop(owner)

    @asynccontextmanager
    async def lifespan(server):
        yield shop

    async def ask():
        server = MCPServer("shop", lifespan=lifespan)
        server.tool()(sell)
        async with Client(server) as client:
            calls = (client.call_tool("sell", {"item": item}) for item in ("pear", "fig", "plum"))
            return [result.content[0].text for result in await asyncio.gather(*calls)]

    answers = asyncio.run(ask())
    shop.connection.close()
    return answers, sorted(shop.sold)


def test_a_context_matches_on_what_the_caller_put_into_it():
    first, second = "0a1b2c3d-1111-4222-8333-444455556666", "0a1b2c3d-1111-4222-8333-444455557777"
    with capture.record("sell", functions=[sell]):
        recorded = sell_over_mcp(first)
    with replay.use("sell", unused="fail"):
        assert sell_over_mcp(first) == recorded
    with pytest.raises(replay.Miss, match=r"argument context\.lifespan_context\.owner"), replay.use("sell"):
        sell_over_mcp(second)
    assert (recorded[1], len(ran)) == (["fig", "pear", "plum"], 3)


@pytest.mark.parametrize("given", [counter, f"{__name__}.counter"], ids=["object", "name"])
def test_a_tool_stands_for_its_function(given):
    with capture.record("count", functions=[given]):
        asyncio.run(counter.run({"item": "pear"}, None))
    with replay.use("count", unused="fail"):
        assert asyncio.run(counter.run({"item": "pear"}, None)) == 4
    assert ran == ["pear"]


def test_a_local_function_is_given_as_it_is_each_time():
    def local(item):
        ran.append(item)

    with capture.record("local", functions=[local]):
        local("pear")
    with replay.use("local", functions=[local], unused="fail"):
        local("pear")
    with pytest.raises(cassettes.FieldtapeError, match="Give the function itself"), replay.use("local"):
        local("pear")
    assert ran == ["pear"]


def test_an_object_that_holds_no_function_is_refused():
    with pytest.raises(cassettes.FieldtapeError, match="a function or a tool, found a Shop"):
        capture.record("none", functions=[Shop("ada", None)]).__enter__()


def test_a_methods_first_parameter_may_have_any_name():
    with sqlite3.connect(":memory:") as connection:
        ada, bob = Shop("ada", connection), Shop("bob", connection)
        with capture.record("sign", functions=[Shop.sign, Shop.same]):
            ada.sign("Yours"), bob.sign("Yours"), Shop.same(Shop("ada", None, None), 1)
        with replay.use("sign", unused="ignore"):
            assert (bob.sign("Yours"), ada.sign("Yours")) == ("Yours, bob", "Yours, ada")
    connection.close()
    static = cassettes.load("sign").interactions[-1]
    assert (len(ran), static.request.receiver) == (2, None)
