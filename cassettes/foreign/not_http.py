"""Tell a sound recording of another protocol, such as gRPC, from a damaged cassette and from other data."""

import re
from typing import Any, cast

from ..errors import Malformed, NoCassette
from ..protocols.loose_json import LooseJson

_OWN_LISTS = {"grpc_interactions": "gRPC", "ws_interactions": "WebSocket"}
_OF_WEBSOCKET = re.compile(r"\b(?:direction|frames|opcode|send|recv|ws|websocket)\b")
_OF_GRPC = re.compile(r"\b(?:request_\w+|\w*method|service|g?rpc|metadata)\b")


def protocol(document: LooseJson) -> str | None:
    """Return what a recording holds, if that is whole and is no HTTP."""
    entries = list(document["interactions"])
    if not entries:
        return next((name for key, name in _OWN_LISTS.items() if document[key]), None)
    if document["consumer"] or not all(map(_is_whole_message, entries)):
        return None
    keys = " ".join(_keys(entries[0]))
    if _OF_WEBSOCKET.search(keys):
        return "WebSocket"
    if _OF_GRPC.search(keys) and (document["version"] or "request" in keys):
        return "gRPC"
    return "Other" if document["version"] else None


def refusal(document: LooseJson) -> Malformed:
    """Return the error for a document that cannot be replayed."""
    if name := protocol(document):
        fix = "Replay it with the tool that made it. `fieldtape audit` lists it."
        return Malformed(f"it holds {name} messages that another tool recorded", fix, must_keep=True)
    keys = _keys(document["interactions"].first)
    if not keys or not (document["version"] or "request" in keys) or document["consumer"]:
        cause = "it is not a cassette of fieldtape's, or of any tool that it knows"
        return NoCassette(cause, "Name a cassette.", must_keep=True)
    found = ", ".join(key[:30] for key in keys[:6])
    cause = f"it looks like a vcrpy cassette, but its entries are no HTTP exchanges (they have {found})"
    return Malformed(cause, "It may be cut short. Restore it from version control.", must_keep=True)


def _is_whole_message(entry: LooseJson) -> bool:
    request, response = entry["request"], entry["response"]
    if request["uri"] or request["url"] or response["status"]["code"] or response["status_code"]:
        return False
    keys = _keys(entry)
    asks, answers = (any(key.startswith(side) for key in keys) for side in ("request", "response"))
    return bool(keys) and (asks == answers or len(keys) > 2)


def _keys(entry: LooseJson) -> list[str]:
    value: object = entry.value
    return list(map(str, cast(dict[Any, Any], value))) if isinstance(value, dict) else []
