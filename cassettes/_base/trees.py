"""Visit the strings in nested lists, tuples, dicts and dataclasses."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

T = TypeVar("T")

_WITHOUT_TEXT = frozenset({type(None), bool, int, bytes})
_EMPTY = ()


def map_text(tree: T, change: Callable[[str], str]) -> T:
    """Return a copy of a tree with `change` applied to every string in it, except dict keys."""
    return _map(tree, change)


def texts_in(tree: object) -> list[str]:
    """List every string in a tree, except dict keys."""
    texts: list[str] = []
    _collect((tree,), texts)
    return texts


def _collect(values: Iterable[Any], texts: list[str]) -> None:
    for value in values:
        if isinstance(value, str):
            texts.append(value)
        elif (cls := value.__class__) in _WITHOUT_TEXT or value is _EMPTY:
            continue
        elif cls is tuple or cls is list:
            _collect(value, texts)
        elif cls is dict:
            _collect(value.values(), texts)
        elif hasattr(cls, "__dataclass_fields__"):
            _collect(value.__dict__.values(), texts)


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
        copy: Any = cls.__new__(cls)  # The `__init__` of a frozen record takes longer than all the rest.
        state = copy.__dict__
        state.update(value.__dict__)
        for name, item in state.items():
            if item.__class__ not in _WITHOUT_TEXT and item is not _EMPTY:  # Most fields are unset.
                state[name] = _map(item, change)
        return copy
    return value
