"""Split a body into JSON messages: one value, an array, JSON lines, or server-sent events."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from typing import Any, NamedTuple, cast

#: Far more than a model request's JSON schema needs, and far less than Python's stack allows.
DEEPEST = 200
_BOM = b"\xef\xbb\xbf"
_EVENT_STREAM = re.compile(rb"(?:%s)?\s*(?::|(?:data|event|id|retry)[:\r\n])" % _BOM)
_FIELD = re.compile(rb"([^:\r\n]*+)(?:: ?+)?+([^\r\n]*+)(?:\r\n|\r|\n)")


class ServerEvent(NamedTuple):
    """One server-sent event. Its name is empty if it has none."""

    name: str
    data: str
    #: Where it is in the body, and where each line of its data is.
    span: tuple[int, int]
    data_spans: list[tuple[int, int]]


def json_value(text: str | bytes) -> Any:
    """Parse JSON. Return None if it is invalid, or nested too deeply to walk by recursion."""
    with suppress(ValueError, RecursionError):
        value = json.loads(text)
        opened = text.count("[") + text.count("{") if isinstance(text, str) else sum(map(text.count, b"[{"))
        return None if opened > DEEPEST and is_too_deep(value) else value
    return None


def is_too_deep(value: Any) -> bool:
    """Whether some lists and objects are nested deeper than `DEEPEST`."""
    level: list[Any] = [[value]]
    for _ in range(DEEPEST + 1):
        children = chain.from_iterable(item if item.__class__ is list else item.values() for item in level)
        if not (level := [item for item in children if item.__class__ in (list, dict)]):
            return False
    return True


def messages(body: bytes) -> list[dict[str, Any]]:
    """Return the complete JSON objects of a body, skipping the rest, such as `[DONE]` or a truncated end."""
    text = body.decode("utf-8-sig", "replace")
    if is_event_stream(body):
        values = [json_value(event.data) for event in events(body)]
    elif (whole := json_value(text)) is not None:
        values = cast(list[Any], whole) if isinstance(whole, list) else [whole]
    else:
        values = [json_value(line) for line in text.split("\n") if line.startswith("{")]
    return [cast(dict[str, Any], value) for value in values if isinstance(value, dict)]


def is_event_stream(body: bytes) -> bool:
    """Whether a body starts as server-sent events do."""
    return bool(_EVENT_STREAM.match(body))


def events(body: bytes) -> Iterator[ServerEvent]:
    """Yield the events that the HTML standard dispatches: those with data, which a blank line has ended."""
    start = position = len(_BOM) if body.startswith(_BOM) else 0
    name, spans = b"", list[tuple[int, int]]()
    while line := _FIELD.match(body, position):
        position = line.end()
        if line[1] == b"data":
            spans.append(line.span(2))
        elif line[1] == b"event":
            name = line[2]
        elif line.start() == line.end(2):
            if spans:
                data = b"\n".join([body[first:last] for first, last in spans]).decode(errors="replace")
                yield ServerEvent(name.decode(errors="replace"), data, (start, position), spans)
            start, name, spans = position, b"", list[tuple[int, int]]()
