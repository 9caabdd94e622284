"""JSON-RPC, one message a line, and what MCP adds to it."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, cast

from ..settings.ignore import Ignore
from . import framing, json_diff
from .json_diff import Difference

#: What a client says of itself. A newer one must still match.
_ABOUT_THE_CLIENT = {"initialize": ("protocolVersion", "clientInfo", "capabilities")}
_VOLATILE_META = re.compile(
    r"progressToken|traceparent|tracestate|baggage|io\.modelcontextprotocol/(?:client\w*|protocolVersion)"
)
_GAP = re.compile(r"[\s,:]*")


class Message(NamedTuple):
    """One line of a dialog. `value` is empty if the line is not JSON-RPC."""

    line: bytes
    value: dict[str, Any]

    @staticmethod
    def of(line: bytes) -> "Message":
        """The message on a line."""
        value = framing.json_value(line) if b'"jsonrpc"' in line else None
        is_one = isinstance(value, dict) and "jsonrpc" in value
        return Message(line, cast(dict[str, Any], value) if is_one else {})

    def at(self, *path: str) -> Any:
        """The value at a path of keys, or None."""
        value: Any = self.value
        for key in path:
            value = cast(dict[str, Any], value).get(key) if isinstance(value, dict) else None
        return value

    def token(self, *path: str) -> str | None:
        """An id as JSON, so that 1 and "1" stay apart."""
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
        """Whether an MCP client sends this by itself, as often as timing and its cache have it."""
        return bool(re.fullmatch(r"ping|server/discover|(?:tools|prompts|resources\S*)/list", self.method))

    def key(self, ignore: Ignore) -> bytes:
        """A caller's message as it must match: by value, without the ids that the caller chose."""
        if not self.value:
            return self.line
        value = json.loads(self.line)
        if self.method:
            value["id"] = "any" if self.id else None
        if isinstance(params := value.pop("params", {}), dict):
            params = cast(dict[str, Any], params)
            for key in (*_ABOUT_THE_CLIENT.get(self.method, ()), *["requestId"] * (self.method == CANCELLED)):
                params.pop(key, None)
            if isinstance(meta := params.pop("_meta", {}), dict):
                pairs = cast(dict[str, Any], meta).items()
                meta = {key: each for key, each in pairs if not _VOLATILE_META.fullmatch(key)}
            params |= {"_meta": meta} if meta else {}
        value |= {"params": params} if params else {}
        return ignore.json(value).encode("utf-8", "surrogatepass")

    def with_token(self, path: Sequence[str], token: str) -> bytes:
        """The line with another id at a path, and every other byte as it was."""
        if self.token(*path) == token:
            return self.line
        text, start, end = self.line.decode(errors="surrogateescape"), 0, 0
        for key in path:
            start, end = next((start, end) for name, start, end in _members(text, start) if name == key)
        return (text[:start] + token + text[end:]).encode(errors="surrogateescape")


CANCELLED = "notifications/cancelled"


def _members(text: str, start: int) -> Iterator[tuple[str, int, int]]:
    """The keys of the object at `start`, each with where its value starts and ends."""
    decode, position = json.JSONDecoder().raw_decode, text.index("{", start) + 1
    while text[position := _after_gap(text, position)] != "}":
        name, position = decode(text, position)
        start = _after_gap(text, position)
        position = decode(text, start)[1]
        yield name, start, position


def _after_gap(text: str, position: int) -> int:
    return gap.end() if (gap := _GAP.match(text, position)) else position


def messages(data: bytes) -> list[Message]:
    """The lines of a stream that are not blank."""
    return [Message.of(line) for line in data.split(b"\n") if line.strip()]


def is_dialog(stdin: bytes) -> bool:
    """Whether a process's input is JSON-RPC lines and nothing else."""
    return stdin.startswith(b"{") and b'"jsonrpc"' in stdin and all(each.value for each in messages(stdin))


def differences(recorded: str, asked: str) -> Iterator[Difference]:
    """How the first unrecorded message differs from the nearest recorded one.

    Both texts are lines of keys.
    """
    left = recorded.split("\n")
    for line in asked.split("\n"):
        if line in left:
            left.remove(line)
            continue
        new = Message.of(line.encode(errors="replace"))
        if line in recorded.split("\n"):
            if not new.is_housekeeping:
                yield f"{new.method or 'response'} (sent more often than recorded)", None, line
            continue
        alike = (Message.of(each.encode(errors="replace")) for each in (*left, *recorded.split("\n")))
        pairs = (
            list(json_diff.changes(new.method or "response", old.value, new.value))
            for old in alike
            if old.value and new.value and old.method == new.method
        )
        yield from min(pairs, key=len, default=[("message", None, line)])
