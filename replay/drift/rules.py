"""Apply the `pin` and `volatile` settings to a comparison."""

import json
import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from typing import Any, cast

from ...cassettes._base.text import to_bytes, to_text
from ...cassettes.settings import Settings
from ...cassettes.settings.ignore import Ignore
from ...cassettes.shape import layout
from .aspects import Aspects


class Rules:
    """A rule is a JSON path, a key, a header's or a stream's name, or else a pattern."""

    def __init__(self, settings: Settings) -> None:
        self._pins = Ignore(settings.pin)
        self._volatile = Ignore(settings.volatile)
        self._pinned_places = {rule.lower() for rule in settings.pin}
        self._skipped_places = {rule.lower() for rule in settings.volatile}

    def skips(self, place: str) -> bool:
        """Whether a whole part, such as `stderr` or `model version`, is left out."""
        return bool({place.lower(), place.lower().removeprefix("header ")} & self._skipped_places)

    def without_volatile(self, data: bytes) -> bytes:
        """Return an output without what the volatile patterns match."""
        return to_bytes(self._volatile.cut(to_text(data))) if self._volatile.patterns else data

    def layout_of(self, data: bytes) -> layout.Layout:
        """Return an output's layout, without its volatile parts."""
        found = layout.of(self.without_volatile(data))
        for values in found.values.values():
            self.drop_volatile(values)
        return found

    def drop_volatile(self, values: list[Any]) -> list[Any]:
        """Remove the volatile parts from some JSON values, in place, and return the values."""
        for value in values:
            self._volatile.drop(value)
        return values

    def pinned(self, aspects: Aspects) -> dict[str, str]:
        """Return the pinned values of an interaction, by place."""
        pinned: dict[str, str] = {}
        if not self._pins:
            return pinned
        for place, text in aspects.details.items():
            if {place, place.removeprefix("header ")} & self._pinned_places:
                pinned[place] = text
        json_values = dict(aspects.values)
        for place, data in aspects.outputs.items():
            json_values[place] = layout.of(data).all_values
            if place in self._pinned_places:
                pinned[place] = to_text(data)
            for pattern in self._pins.patterns:
                if matches := [match[0] for match in pattern.finditer(to_text(data))]:
                    pinned[f"{place}, /{pattern.pattern}/"] = ", ".join(matches)
        for place, values in json_values.items():
            for path in self._pins.paths:
                selected = (item for value in values for item in _select(value, path))
                if texts := [json.dumps(item, ensure_ascii=False, sort_keys=True) for item in selected]:
                    json_path = "$" + re.sub(r"\.{3,}", "..", "".join(f".{step}" for step in path))
                    pinned[f"{place} {json_path}"] = ", ".join(dict.fromkeys(texts))
        return pinned


def _select(value: Any, path: Sequence[str]) -> Iterator[Any]:
    if not path:
        yield value
        return
    items = dict(enumerate(cast(list[Any], value))) if isinstance(value, list) else {}
    children = cast(dict[Any, Any], value) if isinstance(value, dict) else items
    if path[0] == "..":
        yield from _select(value, path[1:])
    for key, child in children.items():
        if path[0] == "..":
            yield from _select(child, path)
        elif fnmatchcase(str(key), path[0]):
            yield from _select(child, path[1:])
