"""Look into doubles without running their code, or making a mock grow an attribute."""

from inspect import getattr_static
from types import MemberDescriptorType, ModuleType
from typing import Any


def is_a(value: object, kind: type | tuple[type, ...]) -> bool:
    """Like `isinstance`, but a mock with a spec cannot pass for its class."""
    return issubclass(type(value), kind)


def class_of(value: object) -> type[Any]:
    """Return an object's true class."""
    return type(value)


def is_mock(value: object) -> bool:
    """Whether it is a mock of the standard library or of its backport."""
    return hasattr(type(value), "_mock_add_spec")


def own(value: object) -> dict[str, Any]:
    """Return an object's `__dict__`, or an empty one."""
    try:
        found = object.__getattribute__(value, "__dict__")
    except (AttributeError, TypeError):
        return {}
    return found if type(found) is dict else {}  # pyright: ignore[reportUnknownVariableType]


def peek(value: object, name: str) -> Any:
    """Return an attribute as it is stored, or None. A property is returned, and not run."""
    found = getattr_static(value, name, None)
    if type(found) is MemberDescriptorType and not is_a(value, type):
        try:
            return found.__get__(value)
        except AttributeError:
            return None
    if found is None and is_mock(value):
        return own(value).get("_mock_children", {}).get(name)
    return found


def members(value: Any) -> dict[str, Any]:
    """Return what an object and its classes hold, as `peek` would."""
    found: dict[str, Any] = {}
    if is_mock(value):  # Each has a class of its own, which takes its PropertyMocks.
        found = {**vars(class_of(value)), **own(value).get("_mock_children", {}), **own(value)}
        return {name: item for name, item in found.items() if not name.startswith(("_mock_", "_spec_"))}
    if not is_a(value, ModuleType):
        for cls in reversed((value if is_a(value, type) else type(value)).__mro__[:-1]):
            found.update(vars(cls))
        if is_a(value, tuple):
            found.update(zip(found.get("_fields", ()), value, strict=False))  # pyright: ignore[reportUnknownArgumentType]
    return found | own(value)
