"""Split a body into JSON messages: one value, an array, JSON lines, or server-sent events."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from typing import Any, cast

#: Far more than a model request's JSON schema needs, and far less than Python's stack allows.
DEEPEST = 200
_EVENT_STREAM = re.compile(r"\s*(?:data|event|id|retry)?:")
_LINE_END = re.compile(r"\r\n|\r|\n")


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
    text = body.decode(errors="replace").removeprefix("\ufeff")
    if _EVENT_STREAM.match(text):
        values = [json_value(data) for _, data in events(text)]
    elif (whole := json_value(text)) is not None:
        values = cast(list[Any], whole) if isinstance(whole, list) else [whole]
    else:
        values = [json_value(line) for line in text.split("\n") if line.startswith("{")]
    return [cast(dict[str, Any], value) for value in values if isinstance(value, dict)]


def events(text: str) -> Iterator[tuple[str, str]]:
    """Yield the name and the data of each server-sent event."""
    name, data = "", list[str]()
    for line in (*_LINE_END.split(text), ""):
        if line.startswith("data:"):
            data.append(line.removeprefix("data:"))
        elif line.startswith("event:"):
            name = line.removeprefix("event:").strip()
        elif not line and data:
            yield name, "\n".join(data)
            name, data = "", list[str]()
