"""The JSON messages in a body: one value, an array, JSON lines, or server-sent events."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, cast

_EVENT_STREAM = re.compile(r"\s*(?:data|event|id|retry)?:")
_LINE_END = re.compile(r"\r\n|\r|\n")


def json_value(text: str | bytes) -> Any:
    """A JSON value, or None."""
    with suppress(ValueError, RecursionError):
        return json.loads(text)
    return None


def messages(body: bytes) -> list[dict[str, Any]]:
    """Each whole JSON object. What is not one, such as `[DONE]` or a torn end, is passed over."""
    text = body.decode(errors="replace").removeprefix("\ufeff")
    if _EVENT_STREAM.match(text):
        values = [json_value(data) for _, data in events(text)]
    elif (whole := json_value(text)) is not None:
        values = cast(list[Any], whole) if isinstance(whole, list) else [whole]
    else:
        values = [json_value(line) for line in text.split("\n") if line.startswith("{")]
    return [cast(dict[str, Any], value) for value in values if isinstance(value, dict)]


def events(text: str) -> Iterator[tuple[str, str]]:
    """The name and the data of each server-sent event."""
    name, data = "", list[str]()
    for line in (*_LINE_END.split(text), ""):
        if line.startswith("data:"):
            data.append(line[5:])
        elif line.startswith("event:"):
            name = line[6:].strip()
        elif not line and data:
            yield name, "\n".join(data)
            name, data = "", list[str]()
