"""Parse and compare JSON-RPC messages, one a line, including what MCP adds to them."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, cast

from ..settings.ignore import Ignore
from . import framing, json_diff
from .json_diff import Difference

CANCELLED = "notifications/cancelled"
#: Parameters that change with the client's version, or hold an id that the client chose.
_IGNORED_PARAMS = {"initialize": ("protocolVersion", "clientInfo", "capabilities"), CANCELLED: ("requestId",)}
_VOLATILE_META = re.compile(
    r"progressToken|traceparent|tracestate|baggage|io\.modelcontextprotocol/(?:client\w*|protocolVersion)"
)
_SEPARATORS = re.compile(r"[\s,:]*")


class Message(NamedTuple):
    """One line of a dialog. `value` is empty if the line is not JSON-RPC."""

    line: bytes
    value: dict[str, Any]

    @staticmethod
    def of(line: bytes) -> "Message":
        """Parse one line."""
        value = framing.json_value(line) if b'"jsonrpc"' in line else None
        is_rpc = isinstance(value, dict) and "jsonrpc" in value
        return Message(line, cast(dict[str, Any], value) if is_rpc else {})

    def at(self, *path: str) -> Any:
        """Return the value at a path of keys, or None."""
        value: Any = self.value
        for key in path:
            value = cast(dict[str, Any], value).get(key) if isinstance(value, dict) else None
        return value

    def token(self, *path: str) -> str | None:
        """Return an id as JSON, so that 1 and "1" stay apart."""
        return None if (value := self.at(*path)) is None else json.dumps(value)

    @property
    def method(self) -> str:
        """A request's or a notification's method. A response has none."""
        return str(self.value.get("method", ""))

    @property
    def id(self) -> str | None:
        """A request's or a response's id."""
        return self.token("id")

    @property
    def is_housekeeping(self) -> bool:
        """Whether an MCP client sends this by itself, so that its count depends on timing and caching."""
        return bool(re.fullmatch(r"ping|server/discover|(?:tools|prompts|resources\S*)/list", self.method))

    def key(self, ignore: Ignore) -> bytes:
        """Normalise a caller's message for matching: by value, and without the ids that the caller chose."""
        if not self.value:
            return self.line
        value = json.loads(self.line)
        if self.method:
            value["id"] = "any" if self.id else None
        if isinstance(params := value.pop("params", {}), dict):
            params = cast(dict[str, Any], params)
            for key in _IGNORED_PARAMS.get(self.method, ()):
                params.pop(key, None)
            if isinstance(meta := params.pop("_meta", {}), dict):
                pairs = cast(dict[str, Any], meta).items()
                meta = {key: item for key, item in pairs if not _VOLATILE_META.fullmatch(key)}
            if meta:
                params["_meta"] = meta
        if params:
            value["params"] = params
        return ignore.json(value).encode("utf-8", "surrogatepass")

    def with_token(self, path: Sequence[str], token: str) -> bytes:
        """Return the line with another id at a path, and every other byte as it was."""
        if self.token(*path) == token:
            return self.line
        text, start, end = self.line.decode(errors="surrogateescape"), 0, 0
        for key in path:
            start, end = next((start, end) for name, start, end in _members(text, start) if name == key)
        return (text[:start] + token + text[end:]).encode(errors="surrogateescape")


def _members(text: str, start: int) -> Iterator[tuple[str, int, int]]:
    """Yield the keys of the object at `start`, each with where its value starts and ends."""
    decode, position = json.JSONDecoder().raw_decode, text.index("{", start) + 1
    while text[position := _skip_separators(text, position)] != "}":
        name, position = decode(text, position)
        start = _skip_separators(text, position)
        position = decode(text, start)[1]
        yield name, start, position


def _skip_separators(text: str, position: int) -> int:
    return gap.end() if (gap := _SEPARATORS.match(text, position)) else position


def messages(data: bytes) -> list[Message]:
    """Return the lines of a stream that are not blank."""
    return [Message.of(line) for line in data.split(b"\n") if line.strip()]


def is_dialog(stdin: bytes) -> bool:
    """Whether a process's input is JSON-RPC lines and nothing else."""
    return stdin.startswith(b"{") and b'"jsonrpc"' in stdin and all(line.value for line in messages(stdin))


def differences(recorded: str, asked: str) -> Iterator[Difference]:
    """Yield how each unrecorded message differs from the nearest recorded one. Each line is a key."""
    recorded_lines = recorded.split("\n")
    unused = recorded_lines.copy()
    for line in asked.split("\n"):
        if line in unused:
            unused.remove(line)
            continue
        new = Message.of(line.encode(errors="replace"))
        label = new.method or "response"
        if line in recorded_lines:
            if not new.is_housekeeping:
                yield f"{label} (sent more often than recorded)", None, line
            continue
        candidates = (Message.of(text.encode(errors="replace")) for text in unused + recorded_lines)
        alike = (old for old in candidates if old.value and new.value and old.method == new.method)
        diffs = (list(json_diff.changes(label, old.value, new.value)) for old in alike)
        yield from min(diffs, key=len, default=[("message", None, line)])
