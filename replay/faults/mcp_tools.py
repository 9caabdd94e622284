"""A fault at one tool of an MCP server."""

import json

from ...cassettes.protocols.jsonrpc import Message
from .derive import KILLED, spoiled
from .fault import Fault


def answer(fault: Fault, request: Message, response: bytes) -> tuple[bytes, int | None]:
    """What the server says in place of its response, and its exit code if it then dies."""
    if fault.name == "hang":
        return b"", None
    if fault.name == "cut":
        return response[: min(fault.value or 0, len(response) - 2)], KILLED
    if fault.name in ("exit_code", "refuse"):
        return b"", KILLED if fault.value is None else fault.value
    if fault.name == "status":
        said = {"error": {"code": -32603, "message": f"status {fault.value}"}}
    else:
        said = {"result": spoiled(Message.of(response).at("result"), fault)}
    return json.dumps({"jsonrpc": "2.0", "id": request.at("id"), **said}).encode() + b"\n", None
