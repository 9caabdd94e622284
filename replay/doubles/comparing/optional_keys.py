"""Tell that a key which one real answer lacks is optional, from other answers or from an SDK's types."""

import sys
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any, cast

from ....cassettes.model import Interaction
from ....cassettes.shape import layout


class OtherAnswers:
    """The JSON objects in all recordings of one program or host."""

    def __init__(self, recordings: Iterable[Interaction]) -> None:
        self._by_key: dict[str, list[frozenset[str]]] = {}
        for keys in {keys for call in recordings for keys in _objects_in(call)}:
            for key in keys:
                self._by_key.setdefault(key, []).append(keys)

    def have(self, key: str, beside: Iterable[str]) -> bool:
        """Whether an object has a key, and is of one sort with an object that has only the keys `beside`."""
        wanted = set(beside)
        return any(wanted <= keys for keys in self._by_key.get(key, ()))


def declared_optional(call: Interaction) -> tuple[str, ...]:
    """Return the keys of a typed answer that are optional in the models of the SDK that made the call."""
    models = _models_of((call.request_headers.get("user-agent") or "").lower())
    found: set[str] = set()
    for keys in set(_objects_in(call)) if models else ():
        for fields, required in models:
            # A double may leave keys out, but it must have enough to show which model it is.
            if required and keys <= fields and 2 * len(keys & required) >= len(required):
                found |= keys - required
    return tuple(sorted(found))


@lru_cache
def _models_of(user_agent: str) -> list[tuple[set[str], set[str]]]:
    """Return all fields, and the required ones, of each loaded pydantic model of the package so named."""
    pydantic = sys.modules.get("pydantic.main")
    models: list[tuple[set[str], set[str]]] = []
    for model in _subclasses(pydantic.BaseModel) if pydantic else ():
        if model.__module__.partition(".")[0] in user_agent:
            fields = {
                field.alias or name: field for name, field in getattr(model, "model_fields", {}).items()
            }
            models.append((set(fields), {name for name, field in fields.items() if field.is_required()}))
    return models


def _subclasses(cls: type) -> Iterator[type]:
    for subclass in type.__subclasses__(cls):
        yield subclass
        yield from _subclasses(subclass)


def _objects_in(call: Interaction) -> Iterator[frozenset[str]]:
    """Yield the keys of each JSON object in an answer, at any depth."""
    values = layout.of(call.stdout or call.body).all_values
    while values:
        value = values.pop()
        if isinstance(value, dict):
            entries = cast(dict[str, Any], value)
            yield frozenset(entries)
            values += entries.values()
        elif isinstance(value, list):
            values += cast(list[Any], value)
