"""One inbound message for each shape."""

import re
from urllib.parse import parse_qsl

from .._base.text import shorten, to_text
from ..model import Interaction
from ..redaction.masking.details import CHANNEL
from .forms import form_of, is_data
from .tree import Shape

_LOOKED_AT = 2**20
_Outline = frozenset[tuple[str, str]]


class Distinct:
    """Remembers the shapes that it has met."""

    def __init__(self) -> None:
        self._met: dict[_Outline, int] = {}

    def news(self, message: Interaction) -> str | None:
        """What is new about a message's shape, or None if nothing is."""
        outline = _outline(message)
        if outline in self._met:
            return None
        nearest = min(list(self._met)[-200:], key=lambda each: len(each ^ outline), default=None)
        self._met[outline] = number = len(self._met) + 1
        if nearest is None:
            return "shape 1"
        has = [f"{place} is {what}" for place, what in sorted(outline - nearest)]
        places = {place for place, _ in outline}
        lacks = [f"no {place}" for place, _ in sorted(nearest - outline) if place not in places or not has]
        return shorten(f"shape {number}: like shape {self._met[nearest]}, but {', '.join(has + lacks)}", 300)


def _outline(message: Interaction) -> _Outline:
    value, (path, _, query) = message.message, message.path.partition("?")
    body = [("$", "bytes")] if isinstance(value, bytes) else [*Shape.of(value).outline()]
    if isinstance(
        value, str | bytes
    ):  # a log line, or multipart: its keys and addresses are all there is to go by
        text = to_text(message.body[:_LOOKED_AT])
        body += (
            (f"the field {name}", "there")
            for name in re.findall(r'[ ;]name="([\w-]+)"', text)
            if not is_data(name)
        )
        body += (
            ("an address", form_of(each).name)
            for each in re.findall(rf"(?<![\w.])\d{{5,20}}@{CHANNEL}", text)
        )
    if not message.method:
        return frozenset(body)
    path = re.sub(r"[^/]+", lambda part: "*" if is_data(part[0]) else part[0], path)
    kind = (message.headers.get("content-type") or "none").partition(";")[0].lower()
    events = [
        (name.lower(), value)
        for name, value in message.headers
        if re.fullmatch(r"(?i)x-.*-(?:event|topic)", name)
    ]
    fields = [*Shape.of(dict(parse_qsl(query))).outline("query")] if query else []
    return frozenset(
        [*body, ("request", f"{message.method} {path}"), ("content type", kind), *events, *fields]
    )
