"""One inbound message for each shape."""

import re

from ..model import Interaction
from ..protocols.inbound import parsed
from ..text import shorten
from .forms import is_data
from .tree import Shape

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
    value = parsed(message)
    body = [("$", "bytes")] if isinstance(value, bytes) else Shape.of(value).outline()
    path = re.sub(r"[^/]+", lambda part: "*" if is_data(part[0]) else part[0], message.path.partition("?")[0])
    kind = (message.headers.get("content-type") or "").partition(";")[0].lower()
    head = {"request": f"{message.method} {path}", "content type": kind} if message.method else {}
    return frozenset([*body, *head.items()])
