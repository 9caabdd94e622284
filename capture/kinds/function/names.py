"""Find a function by its dotted name."""

import inspect
import pkgutil
import sys
from importlib.machinery import PathFinder
from itertools import accumulate
from typing import Any, NamedTuple

from ....cassettes.errors import FieldtapeError
from ...tape import bypass


class Found(NamedTuple):
    """What a name stands for, and the module, class or object that has it."""

    owner: Any
    value: Any


def imported(name: str) -> Found:
    """Find a function that the user names, and import its module."""
    try:
        with bypass.live():
            value = pkgutil.resolve_name(name)
            path = name.replace(":", ".").rpartition(".")[0]
            owner = name.rpartition(".")[0] if "." in name.partition(":")[2] else path
            return Found(pkgutil.resolve_name(owner), value)
    except (ImportError, AttributeError, ValueError) as error:
        raise FieldtapeError(
            f"functions names {name}, which cannot be found ({error}). Write it as package.module.function, "
            "or give the function itself."
        ) from None


def modules_of(name: str) -> list[str]:
    """List the modules that a dotted name may be in."""
    return list(accumulate(name.split(".")[:-1], lambda path, step: f"{path}.{step}"))


def loaded(name: str) -> Found | None:
    """Find a function that a cassette names, running no code. Return None if its module is not loaded yet.

    Raises `LookupError` if the module is loaded, and has no such name.
    """
    owner: Any = None
    for path in modules_of(name):
        step = path.rpartition(".")[2]
        found = sys.modules.get(path) or (_attribute(owner, step) if owner is not None else None)
        if found is None:
            folders = _attribute(owner, "__path__")
            if owner is None or (folders and PathFinder.find_spec(path, folders)):
                return None
            raise LookupError(path)
        owner = found
    value = _attribute(owner, name.rpartition(".")[2])
    if value is None:
        raise LookupError(name)
    return Found(owner, value)


def _attribute(owner: Any, name: str) -> Any:
    return inspect.getattr_static(owner, name, None)  # A lazy module would import for `getattr`.
