"""Read JSON of unknown shape without a type check at every step."""

import json
from collections.abc import Iterator
from typing import Any, cast


class LooseJson:
    """A JSON value in which whatever is absent, or of another type than expected, reads as empty."""

    __slots__ = ("value",)

    def __init__(self, value: Any) -> None:
        self.value: Any = value

    def __getitem__(self, key: str) -> "LooseJson":
        value = self.value.get(key) if issubclass(self.value.__class__, dict) else None
        return _ABSENT if value is None else LooseJson(value)

    def __iter__(self) -> Iterator["LooseJson"]:
        value: object = self.value
        return map(LooseJson, cast("list[Any]", value) if isinstance(value, list) else ())

    def __bool__(self) -> bool:
        return bool(self.value)

    @property
    def first(self) -> "LooseJson":
        """The first item of a list."""
        return next(iter(self), _ABSENT)

    @property
    def text(self) -> str:
        """The value if it is text."""
        return self.value if isinstance(self.value, str) else ""

    @property
    def json(self) -> str:
        """Text as it is, and any other value as JSON."""
        return self.text or ("" if self.value in (None, "") else json.dumps(self.value, ensure_ascii=False))

    @property
    def content(self) -> str:
        """A chat message's text. Parts that are not text are shown by their type, as in [image]."""
        parts = (part.text or part["text"].text or f"[{part['type'].text or 'data'}]" for part in self)
        return self.text or "\n".join(parts)

    @property
    def result(self) -> str:
        """A tool's result: the text of content parts, and anything else as JSON."""
        is_content = self.first["text"] or "image" in self.first["type"].text or self.value == []
        return self.content if is_content else self.json


_ABSENT = LooseJson(None)
