"""Parse and compare JSON-RPC messages, alone or in batches, including what MCP adds to them."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, cast

from ..settings.ignore import Ignore
from . import framing, json_diff
from .json_diff import Difference

CANCELLED = "notifications/cancelled"
LISTEN = "subscriptions/listen"
ID = ("id",)
PROGRESS_TOKEN = ("params", "_meta", "progressToken")
_SUBSCRIPTION = ("_meta", "io.modelcontextprotocol/subscriptionId")
#: Parameters that change with the client's version, or hold an id that the client chose.
_IGNORED_PARAMS = {"initialize": ("protocolVersion", "clientInfo", "capabilities"), CANCELLED: ("requestId",)}
_VOLATILE_META = re.compile(
    r"progressToken|traceparent|tracestate|baggage|io\.modelcontextprotocol/(?:client\w*|protocolVersion)"
)
_decode = json.JSONDecoder().raw_decode
_SEPARATORS = re.compile(r"[\s,:]*")


class Message(NamedTuple):
    """One line of a dialog, or one member of a batch. `value` is empty if it is not JSON-RPC."""

    line: bytes
    value: dict[str, Any]
    #: Where it starts in its line or its body.
    offset: int = 0
    in_batch: bool = False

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

    @property
    def is_another_round(self) -> bool:
        """Whether this repeats a request, with the input or the state that the server asked for."""
        return any(self.at("params", key) is not None for key in ("inputResponses", "requestState"))

    def echoes(self) -> Iterator[tuple[tuple[str, ...], tuple[str, ...], str]]:
        """Yield each id that a server's message repeats, after its paths here and in the request."""
        paths: dict[tuple[str, ...], tuple[str, ...]] = {
            ("params", "progressToken"): PROGRESS_TOKEN,
            ("params", *_SUBSCRIPTION): ID,
            ("result", *_SUBSCRIPTION): ID,
        }
        if not self.method:
            paths[ID] = ID
        elif self.method == CANCELLED:
            paths["params", "requestId"] = ID
        return ((here, there, token) for here, there in paths.items() if (token := self.token(*here)))

    def key(self, ignore: Ignore) -> bytes:
        """Normalise a caller's message for matching: by value, and without the ids that the caller chose."""
        if not self.value:
            return self.line
        value = without_ids(json.loads(self.line))
        if self.in_batch:
            value["in a batch"] = True
        return ignore.json(value).encode("utf-8", "surrogatepass")

    def span(self, path: Sequence[str]) -> tuple[int, int]:
        """Return where the value at a path starts and ends, counted as `offset` is."""
        text, start, end = self.line.decode("latin-1"), 0, 0
        for key in path:  # Of a repeated key, the last one counts.
            start, end = {name: (start, end) for name, start, end in _members(text, start)}[key]
        return self.offset + start, self.offset + end


def without_ids(message: dict[str, Any]) -> dict[str, Any]:
    """Remove from a caller's message the ids that it chose, and what it says of itself."""
    if method := str(message.get("method", "")):
        message["id"] = None if message.get("id") is None else "any"
    if isinstance(params := message.pop("params", {}), dict):
        params = cast(dict[str, Any], params)
        for key in _IGNORED_PARAMS.get(method, ()):
            params.pop(key, None)
        if isinstance(meta := params.pop("_meta", {}), dict):
            pairs = cast(dict[str, Any], meta).items()
            meta = {key: item for key, item in pairs if not _VOLATILE_META.fullmatch(key)}
        if meta:
            params["_meta"] = meta
    if params:
        message["params"] = params
    return message


def are_messages(values: Sequence[Any]) -> bool:
    """Whether there are some JSON values, and all are JSON-RPC messages."""
    return bool(values) and all(isinstance(value, dict) and "jsonrpc" in value for value in values)


def unbatched(data: bytes, offset: int = 0) -> list[Message]:
    """Return the members of a batch, or else the one message that some data is."""
    is_array = data.lstrip().startswith(b"[") and b'"jsonrpc"' in data
    if not is_array or not are_messages(values := framing.json_value(data) or []):
        return [Message.of(data)._replace(offset=offset)]
    text, end, members = data.decode("latin-1"), 0, list[Message]()
    for value in values:
        start = text.index("{", end)
        end = _decode(text, start)[1]
        members.append(Message(data[start:end], value, offset + start, in_batch=True))
    return members


def _members(text: str, start: int) -> Iterator[tuple[str, int, int]]:
    """Yield the keys of the object at `start`, each with where its value starts and ends."""
    position = text.index("{", start) + 1
    while text[position := _skip_separators(text, position)] != "}":
        name, position = _decode(text, position)
        start = _skip_separators(text, position)
        position = _decode(text, start)[1]
        yield name, start, position


def _skip_separators(text: str, position: int) -> int:
    return gap.end() if (gap := _SEPARATORS.match(text, position)) else position


def messages(data: bytes) -> list[Message]:
    """Return the messages in the lines of a stream that are not blank."""
    return [message for line in data.split(b"\n") if line.strip() for message in unbatched(line)]


def dialog_key(data: bytes, ignore: Ignore) -> bytes:
    """Normalise a whole input, one message a line. The order within a batch does not count."""
    lines = (unbatched(line) for line in data.split(b"\n") if line.strip())
    return b"\n".join(key for line in lines for key in sorted(each.key(ignore) for each in line))


def is_dialog(stdin: bytes) -> bool:
    """Whether a process's input is JSON-RPC lines and nothing else."""
    return (
        stdin.startswith((b"{", b"["))
        and b'"jsonrpc"' in stdin
        and all(line.value for line in messages(stdin))
    )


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
