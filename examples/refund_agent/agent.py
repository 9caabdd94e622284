"""A refund agent: look up the order, check the policy, then refund or escalate.

The model is small, so a schema limits it to the tools that make sense at each step.
"""

import json
import re
from pathlib import Path

import httpx
from mcp import Client, MCPError, StdioServerParameters

MODEL = "http://127.0.0.1:18080/v1/chat/completions"
HTTP = httpx.Client(timeout=60)
SHOP = Path(__file__).with_name("shop.py")
FIRST = ["lookup_order"]
NEXT = {"lookup_order": ["check_policy"], "check_policy": ["refund", "escalate"]}
DONE = {"refund": "Order {} has been refunded.", "escalate": "Order {} has been escalated."}
SORRY = "Sorry, something went wrong. Please try again later."


def ask(messages: list[dict], choices: dict[str, list], temperature: float = 0) -> dict:
    """One model call, whose answer picks one value for each key."""
    properties = {key: {"enum": values} for key, values in choices.items()}
    schema = {
        "type": "object",
        "properties": properties,
        "required": list(choices),
        "additionalProperties": False,
    }
    form = {"type": "json_schema", "json_schema": {"schema": schema}}
    body = {"model": "smol", "messages": messages, "temperature": temperature, "response_format": form}
    answer = HTTP.post(MODEL, json=body).raise_for_status()
    return json.loads(answer.json()["choices"][0]["message"]["content"])


class Agent:
    """Each method is one decision, so that the tests can break them one at a time."""

    def __init__(self, folder: Path, temperature: float = 0) -> None:
        self.shop = StdioServerParameters(command="python", args=[str(SHOP)], cwd=folder)
        self.temperature = temperature

    async def handle(self, user: str, text: str) -> str:
        """Answer one customer."""
        async with Client(self.shop) as shop:
            try:
                return await self.loop(shop, self.history(user), text)
            except (httpx.HTTPError, MCPError, ValueError):
                return SORRY

    async def loop(self, shop: Client, messages: list[dict], text: str) -> str:
        messages.append({"role": "user", "content": text})
        orders, tools = [int(each) for each in re.findall(r"\d+", text)], FIRST
        while True:
            step = self.choose(messages, {"tool": tools, "order": orders})
            result = await self.run(shop, step["tool"], step["order"])
            messages.append({"role": "user", "content": f"{result} Which tool is next?"})
            if step["tool"] in DONE:
                return DONE[step["tool"]].format(step["order"])
            tools = self.after(step["tool"])

    def history(self, user: str) -> list[dict]:
        return [{"role": "system", "content": "You handle refunds. Do what the policy says."}]

    def after(self, tool: str) -> list[str]:
        return NEXT[tool]

    def choose(self, messages: list[dict], choices: dict[str, list]) -> dict:
        """Ask the model, and once more if it fails."""
        try:
            return ask(messages, choices, self.temperature)
        except httpx.HTTPError:
            return ask(messages, choices, self.temperature)

    async def run(self, shop: Client, tool: str, order: int) -> str:
        result = (await shop.call_tool(tool, {"order": order})).content[0].text
        if tool == "lookup_order":
            json.loads(result)  # junk must not reach the model
        return result


def judge(claim: str, fact: str) -> bool:
    """Whether a claim is grounded in a fact from the ledger. The model only reads the fact."""
    question = [{"role": "user", "content": f"{fact} What is the state of the order?"}]
    return ask(question, {"state": ["refunded", "escalated", "open"]})["state"] in claim
