"""The settings `pin` and `volatile`."""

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
        self._pinned_places, self._skipped_places = (
            {rule.lower() for rule in each} for each in (settings.pin, settings.volatile)
        )

    def skips(self, place: str) -> bool:
        """Whether a whole part, such as `stderr` or `model version`, is left out."""
        return bool({place.lower(), place.lower().removeprefix("header ")} & self._skipped_places)

    def layout_of(self, data: bytes) -> layout.Layout:
        """An output's layout, without its volatile parts."""
        found = layout.of(to_bytes(self._volatile.cut(to_text(data))) if self._volatile.patterns else data)
        for values in found.values.values():
            self.steady(values)
        return found

    def steady(self, values: list[Any]) -> list[Any]:
        """Take the volatile parts out of some JSON values."""
        for value in values:
            self._volatile.drop(value)
        return values

    def pinned(self, aspects: Aspects) -> dict[str, str]:
        """The pinned values of an interaction, by place."""
        found = {
            place: text
            for place, text in aspects.details.items()
            if {place, place.removeprefix("header ")} & self._pinned_places
        }
        every = {place: [*values] for place, values in aspects.values.items()}
        for place, data in aspects.outputs.items() if self._pins else ():
            every[place] = [value for each in layout.of(data).values.values() for value in each]
            found |= {place: to_text(data)} if place in self._pinned_places else {}
            for pattern in self._pins.patterns:
                if matches := [each[0] for each in pattern.finditer(to_text(data))]:
                    found[f"{place}, /{pattern.pattern}/"] = ", ".join(matches)
        for place, values in every.items():
            for path in self._pins.paths:
                if picked := [each for value in values for each in _pick(value, path)]:
                    shown = "$" + re.sub(r"\.{3,}", "..", "".join(f".{step}" for step in path))
                    found[f"{place} {shown}"] = ", ".join(
                        dict.fromkeys(json.dumps(each, ensure_ascii=False, sort_keys=True) for each in picked)
                    )
        return found


def _pick(value: Any, path: Sequence[str]) -> Iterator[Any]:
    if not path:
        yield value
        return
    items = dict(enumerate(cast(list[Any], value))) if isinstance(value, list) else {}
    children = cast(dict[Any, Any], value) if isinstance(value, dict) else items
    if path[0] == "..":
        yield from _pick(value, path[1:])
    for key, child in children.items():
        if path[0] == "..":
            yield from _pick(child, path)
        elif fnmatchcase(str(key), path[0]):
            yield from _pick(child, path[1:])
