"""Read and set the attributes of any object, without running the code of its class."""

import sys
import types
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any

_NOT_DATA = (type, types.ModuleType, types.FunctionType, types.MethodType, BaseException)


def attributes(value: object) -> dict[str, Any]:
    """Return an object's own attributes, those in slots included."""
    if issubclass(type(value), _NOT_DATA):
        return {}
    found = dict(_own(value))
    for name, slot in _slots(type(value)).items():
        with suppress(AttributeError):
            found[name] = slot.__get__(value)
    return {name: item for name, item in found.items() if not _is_special(name)}


def set_attribute(value: object, name: str, item: object) -> None:
    """Set an attribute, even of a frozen object."""
    if _is_special(name):
        raise AttributeError(name)
    if slot := _slots(type(value)).get(name):
        slot.__set__(value, item)
        return
    object.__getattribute__(value, "__dict__")[name] = item
    if slot := _slots(type(value)).get("__pydantic_fields_set__"):
        slot.__get__(value).add(name)


def delete_attribute(value: object, name: str) -> None:
    """Delete an attribute that `attributes` lists."""
    if slot := _slots(type(value)).get(name):
        slot.__delete__(value)
    else:
        _own(value).pop(name, None)


@lru_cache(maxsize=1024)
def is_from_library(kind: type) -> bool:
    """Whether a class is Python's or an installed package's, so that its insides vary with the version."""
    if kind.__module__.partition(".")[0] in sys.stdlib_module_names:
        return kind is not types.SimpleNamespace
    folders = (_own(sys.modules.get(kind.__module__)).get("__file__") or "").split("/")
    return "site-packages" in folders or "dist-packages" in folders


def _own(value: object) -> dict[str, Any]:
    try:
        return object.__getattribute__(value, "__dict__")
    except AttributeError:
        return {}


def _is_special(name: object) -> bool:
    return not isinstance(name, str) or (name.startswith("__") and name != "__pydantic_private__")


@lru_cache(maxsize=1024)
def _slots(kind: type) -> dict[str, types.MemberDescriptorType]:
    def members() -> Iterator[tuple[str, Any]]:
        for cls in reversed(kind.__mro__):
            if "__slots__" in vars(cls):
                yield from vars(cls).items()

    return {name: member for name, member in members() if isinstance(member, types.MemberDescriptorType)}
