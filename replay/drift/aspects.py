"""What there is to compare in an interaction."""

import re
from dataclasses import dataclass, field
from typing import Any

from ...cassettes._base.text import to_bytes
from ...cassettes.kinds import KINDS, mcp, websocket
from ...cassettes.model import Interaction
from ...cassettes.protocols import jsonrpc
from ...cassettes.protocols.http.response import FAILURES
from ...cassettes.shape.forms import is_data

ANSWER = "the model's text"


@dataclass
class Aspects:
    """An interaction's parts, each under its place's name."""

    #: What must stay as it is.
    facts: dict[str, str] = field(default_factory=dict[str, str])
    #: What is compared by its layout, and by its JSON's shape.
    outputs: dict[str, bytes] = field(default_factory=dict[str, bytes])
    values: dict[str, list[Any]] = field(default_factory=dict[str, list[Any]])
    #: What is only wording, unless it is pinned.
    details: dict[str, str] = field(default_factory=dict[str, str])

    @staticmethod
    def of(call: Interaction) -> "Aspects":
        """The parts of an interaction."""
        aspects = Aspects()
        if call.argv:
            aspects._of_process(call)
        elif call.kind == "function":
            aspects.facts["outcome"] = KINDS[call.kind].result(call)
            aspects.outputs["result"] = call.stream("result")
        else:
            aspects._of_traffic(call)
        for run in mcp.tools_called(call):
            aspects.values.setdefault(f"tool {run.name}, result", []).append(run.result)
        return aspects

    def _of_process(self, call: Interaction) -> None:
        self.facts["exit code"] = KINDS[call.kind].result(call).removeprefix("exit ")
        self.details["version"] = call.source.version or ""
        self.outputs = {"stdout": call.stdout, "stderr": call.stderr}
        if call.terminal:
            self.outputs = {"screen": to_bytes(call.screen)}
        elif jsonrpc.is_dialog(call.stdin):
            methods = {each.id: each.method for each in jsonrpc.messages(call.stdin) if each.method}
            said = jsonrpc.messages(self.outputs["stdout"])
            self.outputs["stdout"] = b"\n".join(each.line for each in said if not each.value)
            for each in said:
                if each.value and (method := each.method or methods.get(each.id)) != "tools/call":
                    self.values.setdefault(f"stdout, {method}", []).append(each.value | {"id": None})

    def _of_traffic(self, call: Interaction) -> None:
        if call.kind != "inbound":
            failure = FAILURES.get(call.outcome.error or "")
            self.facts["status"] = ", then ".join(filter(None, (str(call.status or ""), failure)))
        self.facts["content type"] = (
            (call.headers.get("content-type") or "none").partition(";")[0].strip().lower()
        )
        self.details |= {f"header {name.lower()}": call.headers[name] for name, _ in call.headers}
        self.outputs["body"] = call.body
        if call.kind == "websocket":
            heard = websocket.messages(call.stream("received"))
            self.facts["close code"] = "".join(
                each.data[:4].decode("latin-1") for each in heard if each.type == "close"
            )
            self.facts["message types"] = ", ".join(sorted({each.type for each in heard} - {"close"}))
            self.outputs["messages"] = b"\n".join(each.data for each in heard if each.type == "text")
        if (model := call.model) and model.answered:
            self.facts["model version"] = model.name
            self.facts["tools called"] = ", ".join(sorted({each.name for each in model.tool_calls})) or "none"
            self.outputs[ANSWER] = model.text.encode(errors="replace")
            for each in model.tool_calls:
                self.values.setdefault(f"tool {each.name}, arguments", []).append(each.arguments)


def files_left(call: Interaction) -> tuple[set[str], set[str]]:
    """The watched files that a command wrote or removed, and all that were there afterwards."""

    def general(path: str) -> str:
        return re.sub(
            r"[^/.]+",
            lambda part: "*" if is_data(part[0]) else part[0],
            path.removesuffix("/.").removeprefix("./"),
        )

    written = {general(each.path) + " (removed)" * (each.change == "removed") for each in call.files}
    there = {
        general(f"{root.path}/{line.partition(' ')[2]}")
        for root in call.watched
        for line in root.before.splitlines()
    }
    return written, there | written
