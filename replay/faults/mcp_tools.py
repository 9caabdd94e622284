"""Apply a fault to one call of an MCP server's tool."""

import json

from ...cassettes.protocols.jsonrpc import Message
from .derive import KILLED, damage_json
from .fault import Fault

_INTERNAL_ERROR = -32603


def answer(fault: Fault, request: Message, response: bytes) -> tuple[bytes, int | None]:
    """Return the server's output in place of its response, and its exit code if it then dies."""
    if fault.name == "hang":
        return b"", None
    if fault.name == "cut":
        return response[: min(fault.value or 0, len(response) - 2)], KILLED
    if fault.name in ("exit_code", "refuse"):
        return b"", KILLED if fault.value is None else fault.value
    if fault.name == "status":
        payload = {"error": {"code": _INTERNAL_ERROR, "message": f"status {fault.value}"}}
    else:
        payload = {"result": damage_json(Message.of(response).at("result"), fault)}
    return json.dumps({"jsonrpc": "2.0", "id": request.at("id"), **payload}).encode() + b"\n", None
