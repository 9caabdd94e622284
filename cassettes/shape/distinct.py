"""Detect inbound messages whose shape is new, so that only one of each shape is kept."""

import re
from urllib.parse import parse_qsl

from .._base.text import shorten, to_text
from ..model import Interaction
from ..redaction.masking.details import CHANNEL
from .forms import form_of, is_data
from .tree import Shape

_MAX_BYTES_SEARCHED = 2**20
_MAX_SHAPES_COMPARED = 200
_EVENT_HEADER = re.compile(r"(?i)x-.*-(?:event|topic)")
_Outline = frozenset[tuple[str, str]]


class Distinct:
    """Remembers and numbers the shapes that it has seen."""

    def __init__(self) -> None:
        self._seen: dict[_Outline, int] = {}

    def news(self, message: Interaction) -> str | None:
        """Remember a message's shape, and describe what is new about it. Return None if nothing is."""
        outline = _outline(message)
        if outline in self._seen:
            return None
        recent = list(self._seen)[-_MAX_SHAPES_COMPARED:]
        nearest = min(recent, key=lambda seen: len(seen ^ outline), default=None)
        self._seen[outline] = number = len(self._seen) + 1
        if nearest is None:
            return "shape 1"
        has = [f"{place} is {what}" for place, what in sorted(outline - nearest)]
        places = {place for place, _ in outline}
        lacks = [f"no {place}" for place, _ in sorted(nearest - outline) if place not in places or not has]
        return shorten(f"shape {number}: like shape {self._seen[nearest]}, but {', '.join(has + lacks)}", 300)


def _outline(message: Interaction) -> _Outline:
    value = message.message
    parts: set[tuple[str, str]] = (
        {("$", "bytes")} if isinstance(value, bytes) else set(Shape.of(value).outline())
    )
    if isinstance(value, str | bytes):  # A log line or multipart has only field names and addresses to go by.
        text = to_text(message.body[:_MAX_BYTES_SEARCHED])
        names = re.findall(r'[ ;]name="([\w-]+)"', text)
        parts.update((f"the field {name}", "there") for name in names if not is_data(name))
        addresses = re.findall(rf"(?<![\w.])\d{{5,20}}@{CHANNEL}", text)
        parts.update(("an address", form_of(address).name) for address in addresses)
    if message.method:
        path, _, query = message.path.partition("?")
        path = re.sub(r"[^/]+", lambda part: "*" if is_data(part[0]) else part[0], path)
        content_type = (message.headers.get("content-type") or "none").partition(";")[0].lower()
        parts |= {("request", f"{message.method} {path}"), ("content type", content_type)}
        parts.update((name.lower(), text) for name, text in message.headers if _EVENT_HEADER.fullmatch(name))
        if query:
            parts.update(Shape.of(dict(parse_qsl(query))).outline("query"))
    return frozenset(parts)
