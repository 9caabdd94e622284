"""Search the source of the project's loaded modules for what a person typed there."""

import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache, lru_cache
from io import FileIO  # A test may have mocked `open`.
from typing import Any

from ...cassettes._base.runtime import this_run

_INSTALLED = re.compile(r"/(?:site|dist)-packages/")
_LIBRARY = os.path.dirname(os.__file__) + os.sep
_ZONE = re.compile(rb"""["']((?:A[a-z]+|Europe|Indian|Pacific|US|Etc)/[A-Z][\w/+-]+)["']""")
_SETS_THE_CLOCK = re.compile(rb"freeze|travel|move_to|faketime")
_DEPTH, _WIDTH = 4, 1000


def has(*texts: bytes) -> bool:
    """Whether the source has one of some texts, other than within a longer number."""
    return any(_has(_source(), text) for text in texts)


def zone_names() -> set[str]:
    """Return the time zones that the source names."""
    return _zone_names(_source())


@lru_cache(maxsize=4096)
def _has(source: bytes, text: bytes) -> bool:
    at = source.find(text)
    while at >= 0:
        end = at + len(text)
        if not (source[at - 1 : at].isdigit() or source[end : end + 1].isdigit()):
            line = source[source.rfind(b"\n", 0, at) + 1 : at]
            if not _SETS_THE_CLOCK.search(line):  # What that line gives is a reading of the clock.
                return True
        at = source.find(text, end)
    return False


@lru_cache(maxsize=1)
def _zone_names(source: bytes) -> set[str]:
    return {name.decode() for name in _ZONE.findall(source)}


def _source() -> bytes:
    return _source_with(
        len(sys.modules), id(next(reversed(sys.modules.values()))), len(this_run.node_sources)
    )


@lru_cache(maxsize=1)
def _source_with(*_modules: int) -> bytes:
    """The arguments change when a module is loaded."""
    paths = [path for path, _ in _modules_of_the_project(list(sys.modules))]
    return b"\n".join(map(read, [*paths, *this_run.node_sources]))


def _modules_of_the_project(names: Iterable[str]) -> Iterator[tuple[str, dict[str, Any]]]:
    for name in names:
        with suppress(AttributeError, KeyError):
            # Any plainer look would make a lazy module load.
            variables = object.__getattribute__(sys.modules[name], "__dict__")
            path = str(variables["__file__"])
            is_installed = (
                path.startswith(_LIBRARY) or name.startswith("fieldtape.") or _INSTALLED.search(path)
            )
            if path.endswith(".py") and not is_installed:
                yield path, variables


def read(path: str) -> bytes:
    """Return a file's content, or nothing if it cannot be read."""
    with suppress(OSError), FileIO(path) as file:
        return file.readall()
    return b""


@cache
def early_uuids() -> set[bytes]:
    """Return the hex digits of the UUIDs that modules made before random draws were watched, and kept."""
    found: set[bytes] = set()
    for path, variables in _modules_of_the_project(this_run.earlier_modules):
        if b"uuid4" in read(path):
            for text in _texts(variables, _DEPTH):
                for uuid in re.findall(rb"[\da-f]{8}(?:-?[\da-f]{4}){3}-?[\da-f]{12}", text):
                    if not has(uuid, uuid.upper(), uuid.replace(b"-", b"")):
                        found.add(uuid.replace(b"-", b""))
    return found


def _texts(value: Any, depth: int) -> Iterator[bytes]:
    cls: Any = type(value)  # pyright: ignore[reportUnknownVariableType]
    if cls is str or cls.__name__ == "UUID":
        yield str(value).encode(errors="replace")
    elif depth and cls in (dict, list, tuple):
        for item in list(value.values() if cls is dict else value)[:_WIDTH]:
            yield from _texts(item, depth - 1)
    elif depth and cls.__module__ != "builtins":
        with suppress(AttributeError):
            yield from _texts(object.__getattribute__(value, "__dict__"), depth - 1)
