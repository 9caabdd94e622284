"""Extract the parts of an interaction that the drift comparison looks at."""

import re
from dataclasses import dataclass, field
from typing import Any

from ...cassettes._base.text import to_bytes
from ...cassettes.kinds import GRPC, KINDS, mcp, websocket
from ...cassettes.kinds.http import error_in_body
from ...cassettes.model import GrpcInteraction, Interaction
from ...cassettes.protocols import framing, jsonrpc
from ...cassettes.protocols.grpc.fields import from_rows
from ...cassettes.protocols.http.headers import Headers
from ...cassettes.protocols.http.response import FAILURES
from ...cassettes.shape.forms import is_data

MODEL_TEXT = "the model's text"
REMOVED = " (removed)"


@dataclass
class Aspects:
    """An interaction's parts, each under the name that a report shows for it."""

    #: Values that must stay equal, such as the exit code.
    exact: dict[str, str] = field(default_factory=dict[str, str])
    #: Bytes that are compared by their layout, and parsed JSON that is compared by its shape.
    outputs: dict[str, bytes] = field(default_factory=dict[str, bytes])
    values: dict[str, list[Any]] = field(default_factory=dict[str, list[Any]])
    #: Values whose change counts only as wording, unless they are pinned.
    details: dict[str, str] = field(default_factory=dict[str, str])
    #: Keys of `values` that are left out when they are zero, false or empty, as proto3's fields are.
    may_be_unsent: set[str] = field(default_factory=set[str])
    #: Those of them that hold text. Unlike a zero, text that is always empty is as good as gone.
    texts: set[str] = field(default_factory=set[str])

    @staticmethod
    def of(call: Interaction) -> "Aspects":
        """Return the parts of an interaction."""
        aspects = Aspects()
        if call.argv:
            aspects._add_process(call)
        elif call.kind == "function":
            aspects.exact["outcome"] = KINDS[call.kind].result(call)
            aspects.outputs["result"] = call.stream("result")
        elif GRPC.owns(call):
            aspects._add_grpc_call(call)
        else:
            aspects._add_network_call(call)
        for run in mcp.tools_called(call):
            aspects.values.setdefault(f"tool {run.name}, result", []).append(run.result)
        return aspects

    def _add_process(self, call: Interaction) -> None:
        self.exact["exit code"] = KINDS[call.kind].result(call).removeprefix("exit ")
        self.details["version"] = call.source.version or ""
        self.outputs = {"stdout": call.stdout, "stderr": call.stderr}
        if call.terminal:
            self.outputs = {"screen": to_bytes(call.screen)}
        elif jsonrpc.is_dialog(call.stdin):
            methods = {sent.id: sent.method for sent in jsonrpc.messages(call.stdin) if sent.method}
            output = jsonrpc.messages(call.stdout)
            self.outputs["stdout"] = b"\n".join(message.line for message in output if not message.value)
            for message in output:
                method = message.method or methods.get(message.id)
                if message.value and method != "tools/call":
                    self.values.setdefault(f"stdout, {method}", []).append(message.value | {"id": None})

    def _add_grpc_call(self, call: GrpcInteraction) -> None:
        self.exact["status"] = call.outcome.code or "none"
        self.details["status details"] = call.outcome.message or ""
        for block in (call.outcome.headers, call.outcome.trailers):
            self.details |= {f"metadata {name}": value for name, value in Headers.parse(block)}
        messages = [framing.json_value(line) for line in call.stream("received").splitlines()]
        self.exact["answer"] = "messages" if messages else "no message"
        if messages:
            self.values["messages"] = messages
        table = [(name.rpartition(".")[2], row) for name, row in from_rows(call.outcome.fields).items()]
        always_sent = {name for name, row in table if not row.hides_default}
        self.may_be_unsent = {name for name, row in table if row.label} - always_sent
        self.texts = {name for name, row in table if row.is_text}

    def _add_network_call(self, call: Interaction) -> None:
        if call.kind != "inbound":
            failure = "an error" if error_in_body(call) else FAILURES.get(call.outcome.error or "")
            self.exact["status"] = ", then ".join(filter(None, (str(call.status or ""), failure)))
        content_type = call.headers.get("content-type") or "none"
        self.exact["content type"] = content_type.partition(";")[0].strip().lower()
        self.details |= {f"header {name.lower()}": call.headers[name] for name, _ in call.headers}
        self.outputs["body"] = call.body
        if call.kind == "websocket":
            received = websocket.messages(call.stream("received"))
            codes = (message.data[:4].decode("latin-1") for message in received if message.type == "close")
            self.exact["close code"] = "".join(codes)
            self.exact["message types"] = ", ".join(sorted({kind for kind, _ in received} - {"close"}))
            self.outputs["messages"] = b"\n".join(data for kind, data in received if kind == "text")
        if (model := call.model) and model.answered:
            self.exact["model version"] = model.name
            self.exact["tools called"] = ", ".join(sorted({tool.name for tool in model.tool_calls})) or "none"
            self.outputs[MODEL_TEXT] = model.text.encode(errors="replace")
            for tool in model.tool_calls:
                self.values.setdefault(f"tool {tool.name}, arguments", []).append(tool.arguments)


def watched_files(call: Interaction) -> tuple[set[str], set[str]]:
    """Return the watched files that a command wrote or removed, and those together with the ones it found."""

    def pattern(path: str) -> str:
        path = path.removesuffix("/.").removeprefix("./")
        return re.sub(r"[^/.]+", lambda part: "*" if is_data(part[0]) else part[0], path)

    written = {pattern(file.path) + (REMOVED if file.change == "removed" else "") for file in call.files}
    entries = ((root.path, line) for root in call.watched for line in root.before.splitlines())
    return written, written | {pattern(f"{root}/{line.partition(' ')[2]}") for root, line in entries}
