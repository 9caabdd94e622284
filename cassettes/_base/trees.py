"""Walk the texts in nested lists, tuples, dicts and dataclasses."""

from collections.abc import Callable
from typing import Any, TypeVar

T = TypeVar("T")


def map_text(tree: T, change: Callable[[str], str]) -> T:
    """Return a copy of a tree with `change` applied to every text in it. Keys stay as they are."""
    return _mapped(tree, change)


def texts_in(tree: object) -> list[str]:
    """List every text in a tree, without its keys."""
    texts: list[str] = []
    _mapped(tree, texts.append)
    return texts


def _mapped(value: Any, change: Callable[[str], object]) -> Any:
    if isinstance(value, str):
        return change(value)
    cls: Any = value.__class__
    if cls is dict:
        return {key: _mapped(item, change) for key, item in value.items()}
    if cls in (list, tuple):
        return cls([_mapped(item, change) for item in value])
    if hasattr(cls, "__dataclass_fields__"):
        return cls(**_mapped(vars(value), change))
    return value
