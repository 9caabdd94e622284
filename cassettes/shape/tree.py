"""Infer the shape of JSON values: their keys, their types and the forms of their strings."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any, cast

from ..protocols.framing import json_value
from .forms import Form, form_of, is_data

#: The key that stands for all keys that are data.
ANY_KEY = "*"
_MAX_DEPTH = 60
# Not `[1]`, which a person may well write.
_MAY_BE_JSON = re.compile(r'\s*(?:\{|\[\s*+(?:[{\["\]]|[^,]+,))')
_TYPES = {dict: "object", list: "array", str: "string", bool: "boolean", int: "number", float: "number"}


class Shape:
    """The types, forms and keys of all the values that were seen at one place."""

    def __init__(self, *, opens_strings: bool = True) -> None:
        self._opens_strings = opens_strings
        self.types: Counter[str] = Counter()
        #: Each form, with its first value.
        self.forms: dict[Form, str] = {}
        self.keys: dict[str, Shape] = {}
        self.items: Shape | None = None
        #: The JSON inside the strings.
        self.inside: Shape | None = None

    @staticmethod
    def of(*values: Any, opens_strings: bool = True) -> "Shape":
        """Return the shape of some values. With `opens_strings`, JSON inside a string is parsed too."""
        shape = Shape(opens_strings=opens_strings)
        for value in values:
            shape.add(value)
        return shape

    def add(self, value: Any, key: str = "", depth: int = 0) -> None:
        """Add one more value, which was found under `key`."""
        kind = _TYPES.get(value.__class__, "null")
        may_be_json = kind == "string" and self._opens_strings and _MAY_BE_JSON.match(value)
        if may_be_json and (inner := json_value(value)) is not None:
            kind = "JSON in a string"
            self.inside = self.inside or Shape()
            self.inside.add(inner, "", depth + 1)
        self.types[kind] += 1
        if depth > _MAX_DEPTH:
            return
        if kind == "string":
            self.forms.setdefault(form_of(value, key), value)
        elif kind == "object":
            for name, item in cast(dict[str, Any], value).items():
                if name not in self.keys and is_data(name):
                    name = ANY_KEY
                if name not in self.keys:
                    self.keys[name] = Shape(opens_strings=self._opens_strings)
                self.keys[name].add(item, name, depth + 1)
        elif kind == "array":
            for item in cast(list[Any], value):
                self.items = self.items or Shape(opens_strings=self._opens_strings)
                self.items.add(item, key, depth + 1)

    def outline(self, place: str = "$") -> Iterator[tuple[str, str]]:
        """Yield each place with its type or form. Ids, numbers in strings and prose all count as text."""
        yield from ((place, kind) for kind in self.types if kind != "string")
        yield from ((place, form.broad_name) for form in self.forms)
        for name, shape in self.keys.items():
            yield from shape.outline(f"{place}.{name}")
        if self.items:
            yield from self.items.outline(f"{place}[]")
        if self.inside:
            yield from self.inside.outline(place)
