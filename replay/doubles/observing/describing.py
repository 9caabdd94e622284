"""Turn a Python value into plain data, without running any of its code."""

import enum
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from types import MappingProxyType, MemberDescriptorType
from typing import Any, cast

from ....cassettes.protocols.framing import json_value
from ..observation import ANY_FIELD, Value
from .peeking import class_of, is_mock, own

UNKNOWN = Value("unknown")
_MAX_DEPTH = 12
_MAX_VALUES = 5000
MAX_ITEMS = 200
_MAX_TEXT = 2**20
_SEQUENCES: tuple[Any, ...] = (list, tuple, set, frozenset, deque)
#: These tell what they have left, and stay where they are.
_ITERATORS: tuple[type, ...] = (type(iter([0])), type(iter((0,))))
_MOCK_METHODS = ("__getitem__", "__iter__", "__aiter__", "__enter__", "__aenter__")


def describe(obj: object) -> Value:
    """Return a value as plain data. No method or property of it runs, and no iterator moves."""
    return Describer().value(obj)


class Describer:
    """Describes one value. What is too deep, too large or circular is unknown."""

    def __init__(self, *, private: bool = False) -> None:
        """With `private`, the attributes whose names start with an underscore count too."""
        self._hidden = "__" if private else "_"
        self._left = _MAX_VALUES
        self._path: list[int] = []

    def value(self, obj: object) -> Value:
        """Describe the value, or a part of it."""
        self._left -= 1
        if self._left < 0 or len(self._path) > _MAX_DEPTH or id(obj) in self._path:
            return UNKNOWN
        self._path.append(id(obj))
        try:
            return self._value(obj)
        except Exception:  # Such as a dict that another thread changes.
            return UNKNOWN
        finally:
            self._path.pop()

    def _value(self, obj: Any) -> Value:
        # `isinstance` would believe a mock's `__class__`, and wake a lazy proxy.
        kind = class_of(obj)
        if obj is None:
            return Value("none")
        if kind is bool:
            return Value("bool", str(obj))
        if issubclass(kind, int | float):
            return Value("number", int.__repr__(obj) if issubclass(kind, int) else float.__repr__(obj))
        if issubclass(kind, str):
            return Value("text", str.__str__(obj)) if str.__len__(obj) <= _MAX_TEXT else UNKNOWN
        if issubclass(kind, bytes | bytearray):
            data = bytes(memoryview(obj)[: _MAX_TEXT + 1])
            return Value("bytes", data.decode(errors="replace")) if len(data) <= _MAX_TEXT else UNKNOWN
        if issubclass(kind, BaseException):
            return Value("raised", kind.__name__)
        if is_mock(obj):
            return self._mock(obj)
        if issubclass(kind, dict) or kind is MappingProxyType:
            entries = obj.items() if kind is MappingProxyType else dict[Any, Any].items(obj)
            named = ((key if type(key) is str else ANY_FIELD, item) for key, item in entries)
            return Value("dict", kind.__name__, fields=self._fields(named))
        if base := next((base for base in _SEQUENCES if issubclass(kind, base)), None):
            items = self._items(base.__iter__(obj))
            if names := getattr(kind, "_fields", None):
                methods = [name for name, _ in _class_entries(kind) if name[0] != "_" and name not in names]
                fields = (*zip(names, items, strict=False), *((name, UNKNOWN) for name in methods))
                return Value("object", kind.__name__, items, fields)
            return Value("list", base.__name__, items)
        if kind in _ITERATORS:
            _, (whole,), *position = obj.__reduce__()
            return Value("list", "iterator", self._items(whole[position[0] if position else 0 :]))
        if issubclass(kind, enum.Enum):
            return UNKNOWN
        return self._object(obj, kind)

    def _items(self, items: Iterable[object]) -> tuple[Value, ...]:
        first = list(islice(items, MAX_ITEMS + 1))
        described = tuple(map(self.value, first[:MAX_ITEMS]))
        return (*described, UNKNOWN) if len(first) > MAX_ITEMS else described

    def _fields(self, entries: Iterable[tuple[str, object]]) -> tuple[tuple[str, Value], ...]:
        first = list(islice(entries, MAX_ITEMS + 1))
        described = tuple((name, self.value(item)) for name, item in first[:MAX_ITEMS])
        return (*described, (ANY_FIELD, UNKNOWN)) if len(first) > MAX_ITEMS else described

    def _object(self, obj: Any, kind: type) -> Value:
        is_code = type in kind.__mro__ or kind.__module__ == "builtins"
        if is_code or kind.__module__ == "unittest.mock":
            return UNKNOWN
        found = _attributes(obj, kind)
        if kind.__name__ == "CompletedProcess":
            found.pop("args", None)  # It is the question, and a double seldom repeats it.
        elif kind.__name__ == "Response" and type(body := found.get("_content")) is bytes:
            data = json_value(body)
            content = {"text": body.decode(errors="replace")} if data is None else {"json()": data}
            found = {"status_code": found.get("status_code")} | content
        shown = (entry for entry in found.items() if not entry[0].startswith(self._hidden))
        return Value("object", kind.__name__, fields=self._fields(shown))

    def _mock(self, mock: object) -> Value:
        state = own(mock)
        children: dict[str, object] = state.get("_mock_children", {})
        found: dict[str, Value] = {}
        for name, item in list((children | state).items()):
            if (name.startswith("_") and name not in _MOCK_METHODS) or name == "method_calls":
                continue
            if name not in _MOCK_METHODS:
                found[name] = self.value(item)
            if name in children:
                found[f"{name}()"] = self.value(own(item).get("_mock_return_value", describe))
        fields = tuple((name, value) for name, value in found.items() if value != UNKNOWN)
        return Value("object", "Mock", fields=fields) if fields else UNKNOWN


def _attributes(obj: object, kind: type) -> dict[str, object]:
    """Return the data of an object, its slots and its classes."""
    found: dict[str, object] = {}
    is_model = hasattr(kind, "__pydantic_fields_set__")
    for name, item in _class_entries(kind):
        if type(item) is MemberDescriptorType:
            read: Callable[[object], object] = item.__get__
            try:
                found[name] = read(obj)
            except AttributeError:
                continue
        elif not is_model and not hasattr(type(item), "__get__"):
            found[name] = item
    found |= own(obj)
    found |= cast(dict[str, object], found.get("__pydantic_extra__") or {})
    return found


def _class_entries(kind: type) -> Iterator[tuple[str, object]]:
    for base in reversed(kind.__mro__[:-1]):
        yield from list(vars(base).items())
