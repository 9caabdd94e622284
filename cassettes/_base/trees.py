"""Visit the strings in nested lists, tuples, dicts and dataclasses."""

from collections.abc import Callable
from typing import Any, TypeVar

T = TypeVar("T")


def map_text(tree: T, change: Callable[[str], str]) -> T:
    """Return a copy of a tree with `change` applied to every string in it, except dict keys."""
    return _map(tree, change)


def texts_in(tree: object) -> list[str]:
    """List every string in a tree, except dict keys."""
    texts: list[str] = []
    _map(tree, texts.append)
    return texts


def _map(value: Any, change: Callable[[str], object]) -> Any:
    if isinstance(value, str):
        return change(value)
    cls: Any = value.__class__
    if cls is dict:
        return {key: _map(item, change) for key, item in value.items()}
    if cls is list:
        return [_map(item, change) for item in value]
    if cls is tuple:
        return tuple([_map(item, change) for item in value])
    if hasattr(cls, "__dataclass_fields__"):
        return cls(**_map(vars(value), change))
    return value
