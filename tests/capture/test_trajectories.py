import json
import sys
from pathlib import Path

import anyio
import httpx
import pytest
from mcp import Client, StdioServerParameters

import shop
from fieldtape import capture, replay

SERVER = Path(__file__).parents[1] / "support/mcp_server.py"
FUNCTIONS = ["shop.lookup"]


def agent(url):
    """It runs two of the three tools that it is asked for, and one more by itself."""

    async def run():
        messages = [{"role": "user", "content": "Ann's order"}]
        async with Client(StdioServerParameters(command="shop")) as tools:
            while "tool_calls" in (
                message := httpx.post(url, json={"model": "m", "messages": messages}).json()["choices"][0][
                    "message"
                ]
            ):
                messages.append(message)
                for call in message["tool_calls"]:
                    name, arguments, result = (
                        call["function"]["name"],
                        json.loads(call["function"]["arguments"]),
                        "no",
                    )
                    if name == "add":
                        result = (await tools.call_tool(name, arguments)).content[0].text
                    elif name == "lookup":
                        result = repr(shop.lookup(**arguments))
                    messages.append({"role": "tool", "tool_call_id": call["id"], "content": result})
            await tools.call_tool("sell", {"item": "apples"})

    anyio.run(run)


# fieldtape: claim source="the keys of llama-server's chat completions in examples/sdks" date=2026-12-25
def test_asked_and_ran_are_told_apart_and_counted_once(project, server):
    def asks(*calls):
        functions = ({"name": name, "arguments": json.dumps(arguments)} for name, arguments in calls)
        return {
            "tool_calls": [{"id": f"call_{n}", "function": each} for n, each in enumerate(functions)],
            "role": "assistant",
        }

    script = [
        asks(("delete", {}), ("add", {"a": 2, "b": 3})),
        asks(("lookup", {"name": "bytes"})),
        {"content": "Done."},
    ]
    server.routes["/v1"] = lambda to: to.reply(
        json.dumps({"model": "m", "choices": [{"message": script.pop(0)}]}).encode()
    )
    project.install("shop", f"exec {sys.executable} {SERVER} 2>/dev/null")
    for tape in (capture.record("a", functions=FUNCTIONS), replay.use("a", functions=FUNCTIONS)):
        with tape as tape:
            agent(f"{server.url}/v1")
        assert [(each.name, each.result, each.asked, each.ran) for each in tape.tool_calls] == [
            ("delete", "no", True, False),
            ("add", "5", True, True),
            ("lookup", shop.VALUES["bytes"], True, True),
            ("sell", "2", False, True),
        ]
        assert (tape.turns, "Ann's order" in tape.model_calls[2].prompt) == (3, True)
        assert [
            each["role"] for each in tape.messages
        ] == "user assistant tool tool assistant tool assistant".split()  # noqa: SIM905
    path = tape.tool_calls
    path.assert_before(("add", {"a": 2}), "sell")
    path.assert_in_order("delete", "lookup")
    path.ran.assert_any_order("sell", "lookup", "add")
    failures = {
        "add came before sell": lambda: path.assert_before("sell", "add"),
        "delete was not called after lookup": lambda: path.assert_in_order("lookup", "delete"),
        r'add\({"a": 9}\) was never called': lambda: path.assert_before(("add", {"a": 9}), "sell"),
        "sell was called too": lambda: path.ran.assert_any_order("lookup", "add"),
    }
    for says, check in failures.items():
        with pytest.raises(AssertionError, match=rf"(?s){says}. The path taken:.*\. sell\("):
            check()
