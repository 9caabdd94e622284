"""Find the functions inside a framework's tool, and name those that `functions` gives as objects."""

# pyright: reportUnknownArgumentType=false, reportUnknownVariableType=false

import functools
import inspect
import re
import sys
import types
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, Self

from ....cassettes.settings import values
from .call_sites import is_users_code

# A tool holds callbacks too, under names that say what those are for.
_THE_FUNCTION = re.compile(r"_*(?:the_|a?sync_|wrapped_)?(?:func|function|fn|coroutine|callable|wrapped)_*")
_METHODS = ("_run", "_arun", "forward")  # What a subclass of a framework's tool implements.
_MAX_DEPTH = 5


class NamedFunction(str):
    """The dotted name of a function that was given as an object. A worker process gets only the name."""

    function: object = None

    def __new__(cls, name: str, function: object = None) -> Self:
        """Keep the function, since the name may lead nowhere: it may be inside another function."""
        named = super().__new__(cls, name)
        named.function = function
        return named

    def __reduce__(self) -> tuple[Any, ...]:
        return NamedFunction, (str(self),)


def read_functions(given: Any) -> tuple[str, ...]:
    """Read the option `functions`: dotted names, functions and tools."""
    items: Any = given if isinstance(given, list | tuple | set | frozenset) else [given]
    names: list[str] = []
    for item in items:
        if isinstance(item, str):
            names.append(values.text(item))
            continue
        for each in functions_in(item):
            if not callable(each) or not hasattr(each, "__qualname__"):
                raise ValueError(
                    f"expected a dotted name, a function or a tool, found a {type(each).__name__}"
                )
            name = f"{each.__module__}.{each.__qualname__}"
            names.append(NamedFunction(name, each) if isinstance(each, types.FunctionType) else name)
    return tuple(names)


def functions_in(value: Any) -> list[Any]:
    """Return the functions that a tool runs, without running any code. Anything else stands for itself."""
    value, kind = _unbound(value), type(value)
    is_tool = all(inspect.getattr_static(value, name, None) for name in ("name", "description"))
    if isinstance(value, type | types.ModuleType) or kind.__module__.endswith("mock"):
        return [value]
    if callable(value) and not is_tool:
        return [value]
    methods = [inspect.getattr_static(kind, name, None) for name in _METHODS]
    own = [each for each in methods if type(each) is types.FunctionType and is_users_code(each.__code__)]
    if own:
        return own
    framework = {_package(base) for base in kind.__mro__} - sys.stdlib_module_names
    level: list[Any] = [value]
    others: list[Any] = []
    for _ in range(_MAX_DEPTH):
        parts = [(name, _unbound(part)) for holder in level for name, part in _parts(holder)]
        foreign = [(name, part) for name, part in parts if _is_foreign(part, framework)]
        if found := [part for name, part in foreign if _THE_FUNCTION.fullmatch(name)]:
            return list(dict.fromkeys(found))
        others += (part for _, part in foreign)
        inner = (part for _, part in parts if _package(part) in framework or type(part) is functools.partial)
        level = list({id(part): part for part in inner}.values())
    return others[:1] if len(set(others)) == 1 else [value]


def _is_foreign(value: Any, framework: set[str]) -> bool:
    if type(value) is not types.FunctionType:
        return False
    return is_users_code(value.__code__) or _package(value) not in framework | sys.stdlib_module_names


def _unbound(value: Any) -> Any:
    is_wrapped = issubclass(type(value), types.MethodType | staticmethod | classmethod)
    return value.__func__ if is_wrapped else value


def _package(value: Any) -> str:
    owner: Any = value if issubclass(type(value), type | types.FunctionType) else type(value)
    return (owner.__module__ or "").partition(".")[0]


def _parts(holder: Any) -> Iterator[tuple[str, Any]]:
    """Yield an object's attributes, or the variables that a function closes over."""
    if type(holder) is functools.partial:
        yield "func", holder.func
    elif type(holder) is types.FunctionType:
        for name, cell in zip(holder.__code__.co_freevars, holder.__closure__ or (), strict=True):
            with suppress(ValueError):  # The variable has no value yet.
                yield name, cell.cell_contents
    elif not issubclass(type(holder), type):
        with suppress(AttributeError):
            yield from object.__getattribute__(holder, "__dict__").items()
