"""Describe the object that a method was called on, by what its caller chose.

Attributes fall into three sorts. Most are facts, which must match. Those that differ from run to run, such
as ids, times and the insides of a library's objects, are hints, which only choose between recordings.
Credentials and objects that show nothing are hidden.
"""

# pyright: reportUnknownArgumentType=false, reportUnknownMemberType=false, reportUnknownVariableType=false

import datetime as dt
import inspect
import os
import re
import socket
import time
import uuid
from collections import deque
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from typing import Any

from ...made_values import project_source
from . import objects, values

_CREDENTIAL = re.compile(
    r"(?i)pass(?:w|ph|c|$)|pwd|secret|token$|(?:api|access|private|auth)[_-]?key|^_*(?:key|pin|pw)$"
    r"|auth(?!or(?:s|_|$))|cred|cookie|bearer"
)
_VOLATILE_NAME = re.compile(
    r"(?i)(?:^|_)(?:ids?|uuid|guid|uid|pid|tid|ident|nonce|salt|seed|serial|seq|number|instance|rand\w*|session|trace|fd|now|today"
    r"|time|timestamp|ts|t0|at|date|clock|born|created|start|started|opened|updated|since|expires|deadline)(?:_|$)"
)
_VOLATILE_TEXT = re.compile(
    r"[\da-f]{8}-?[\da-f]{4}-?[147][\da-f]{3}-?[89ab][\da-f]{3}-?[\da-f]{12}| at 0x[\da-f]+"
    r"|(?:localhost|127\.0\.0\.1|\[::1\]):[3-6]\d{4}"
)
_RANDOM_TEXT = re.compile(r"[\da-f]{8}|\A(?=.*[a-z])(?=.*[A-Z].*[A-Z])[\w-]{11,}\Z")
_SAYS_NOTHING = ("_thread", "threading", "asyncio", "logging", "itertools", "random", "queue", "concurrent")
_MAX_DEPTH = 6
_MAX_ITEMS = 100
_HOUR = 3600


@dataclass
class Description:
    """One attribute of an object. Each part of it is under a name such as `config.region`."""

    facts: dict[str, Any] = field(default_factory=dict[str, Any])
    hints: dict[str, Any] = field(default_factory=dict[str, Any])
    hidden: list[Any] = field(default_factory=list[Any])


def describe(receiver: Any, skipped: set[str]) -> dict[str, Description]:
    """Describe each attribute of an object but the `skipped` ones, and its class and its items."""
    kind = receiver if isinstance(receiver, type) else type(receiver)
    found = {"__class__": Description({"__class__": kind.__qualname__})}
    parts = objects.attributes(receiver)
    containers: tuple[Any, ...] = (dict, list, tuple, set, str)
    for container in containers:
        if isinstance(receiver, container):
            parts["[]"] = container(receiver)
    for name, value in parts.items():
        is_chosen = is_parameter(kind, name)
        is_inside = objects.is_from_library(kind) and name.startswith("_") and not is_chosen
        describer = _Describer(receiver, skipped)
        describer.add((name,), value, is_hint=is_inside or (not is_chosen and _is_generated(name, value)))
        found[name] = describer.description
    return found


def is_parameter(kind: type, attribute: str) -> bool:
    """Whether an attribute is named like an argument that the caller of a class had to give, or could."""
    return attribute.lstrip("_") in _parameters(kind)


@lru_cache(maxsize=1024)
def _parameters(kind: type) -> set[str]:
    try:
        parameters = inspect.signature(kind).parameters.values()
    except (ValueError, TypeError):
        return set()
    # A field that a factory fills in was most likely not chosen.
    return {each.name.lstrip("_") for each in parameters if repr(each.default) != "<factory>"}


@lru_cache(maxsize=1024)
def _inherited_insides(kind: type) -> set[str]:
    """Return the private attributes that a class has from a library's, which fills them as it likes."""
    bases = [vars(base) for base in kind.__mro__[1:] if objects.is_from_library(base)]
    names = (name for base in bases for name in (*base, *(base.get("__private_attributes__") or ())))
    return {name for name in names if re.match("_[^_]", name) and not is_parameter(kind, name)}


class _Describer:
    def __init__(self, receiver: Any, skipped: set[str]) -> None:
        self.description = Description()
        self._skipped = skipped
        self._seen = {id(receiver)}
        self._insides = _inherited_insides(receiver.__class__)

    def add(self, place: tuple[str, ...], value: Any, *, is_hint: bool) -> None:
        name, kind, found = place[-1], type(value), self.description
        if {name, name.lstrip("_")} & self._skipped or kind.__module__.partition(".")[0] in _SAYS_NOTHING:
            return
        is_hint = is_hint or name in self._insides
        if _CREDENTIAL.search(name):
            found.hidden.append(value)
        elif values.is_scalar(value):
            is_hint = is_hint or _is_volatile(name, value)
            (found.hints if is_hint else found.facts)[".".join(place)] = values.write(value, name)
        elif isinstance(value, type) or inspect.isfunction(value):
            (found.hints if is_hint else found.facts)[".".join(place)] = value.__qualname__
            found.hidden += getattr(value, "__closure__", None) or ()
        elif id(value) not in self._seen and len(place) < _MAX_DEPTH:
            self._seen.add(id(value))
            self._add_parts(place, value, is_hint=is_hint)

    def _add_parts(self, place: tuple[str, ...], value: Any, *, is_hint: bool) -> None:
        kind = type(value)
        if isinstance(value, dict | list | tuple | deque | set | frozenset):
            items = value.items() if isinstance(value, dict) else enumerate(value)
            if isinstance(value, set | frozenset):
                items = enumerate(sorted(filter(values.is_scalar, value), key=repr))
            self.add((*place, "__len__"), len(value), is_hint=is_hint or isinstance(value, dict))
            for key, item in list(islice(items, _MAX_ITEMS)):
                is_inherited = isinstance(key, str) and isinstance(item, str) and os.environ.get(key) == item
                if values.is_scalar(key) and not is_inherited:
                    self.add((*place, str(key)), item, is_hint=is_hint or _is_volatile("", key))
        elif parts := objects.attributes(value):
            is_hint = is_hint or objects.is_from_library(kind)
            for name, item in parts.items():
                is_generated = not is_parameter(kind, name) and _is_generated(name, item)
                self.add((*place, name), item, is_hint=is_hint or is_generated)
        elif objects.is_from_library(kind):
            self.description.hidden.append(value)


def _is_generated(name: str, value: Any) -> bool:
    """Whether an attribute that no argument gave looks as if it were made anew for each object."""
    if isinstance(value, float):
        return round(value, 6) != value or bool(_VOLATILE_NAME.search(name))
    if isinstance(value, str) and (_RANDOM_TEXT.search(value) or socket.gethostname() == value):
        return True
    return values.is_scalar(value) and bool(_VOLATILE_NAME.search(name))


def _is_volatile(name: str, value: Any) -> bool:
    """Whether a value is plainly of this run: a random id, the time, or a port that the system picked."""
    if isinstance(value, dt.datetime):
        return (
            abs(value.year - dt.date.today().year) < 2 and abs(value.timestamp() - time.time()) < 24 * _HOUR
        )
    if isinstance(value, dt.date):
        return value == dt.date.today()
    if isinstance(value, str | uuid.UUID):
        found = (each[0].encode() for each in _VOLATILE_TEXT.finditer(str(value)))
        return not all(map(project_source.has, found)) or dt.date.today().isoformat() in str(value)
    if type(value) not in (int, float):
        return False
    is_now = any(abs(value - time.time() * unit) < _HOUR * unit for unit in (1, 10**3, 10**9))
    return is_now or ("port" in name and value >= 32768) or ("pid" in name and value == os.getpid())
