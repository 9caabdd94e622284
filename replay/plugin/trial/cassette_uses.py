"""Decide, without running it, whether code may open one of some cassettes.

This only keeps unrelated tests from running, so a doubt counts as a yes. The run shows what is really opened.
"""

import ast
import inspect
import os
import re
import sys
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cache, cached_property, partial
from pathlib import Path, PurePath
from types import FunctionType, ModuleType
from typing import Any

from ....cassettes._base import files
from ....cassettes.settings import Settings

_SCRIPTS = ("", ".py", ".sh", ".bash", ".js", ".mjs", ".cjs", ".ts")
# What these lead to is known only as they run.
_DYNAMIC = ("getfixturevalue", "import_module", "__import__", "run_path", "run_module", "exec", "eval")
_OPENS_NOTHING = (
    "fieldtape.capture",
    "fieldtape.cassettes._base",
    "fieldtape.replay.faults",
    "fieldtape.cassettes.errors",
    "fieldtape.cassettes.model",
)


def stem(name: object) -> str:
    """Return the last part of a cassette's name or path, without its suffix."""
    return re.sub(r"\.(?:ya?ml|json)$", "", os.path.basename(str(name)))


class CassetteUses:
    """Follows the names in a project's functions to the calls that open cassettes."""

    def __init__(self, cassettes: Collection[str], settings: Settings) -> None:
        self._stems = set(map(stem, cassettes))
        #: A test that reads the files itself names one, their folder, or a pattern.
        self._file_words = {*map(os.path.basename, cassettes), settings.dir.name, "*.yaml", ".yaml"}
        self._root = os.path.join(settings.root, "")
        # These mention fieldtape because of how this run was started.
        own_run = (sys.argv, sys.orig_argv, sys.path, sys.modules, sys.executable, sys.prefix)
        self._unrelated: dict[int, object] = {id(value): value for value in own_run}

    def is_own(self, file: object) -> bool:
        """Whether a file is the project's, and no library's."""
        return str(file).startswith(self._root) and "site-packages" not in str(file)

    def may_open(self, *starts: object) -> bool:
        """Whether any of these functions, or what they use, may open one of the cassettes."""
        seen: dict[int, object] = {}
        waiting = list(starts)
        while waiting:
            value = waiting.pop()
            if id(value) not in seen and id(value) not in self._unrelated:
                seen[id(value)] = value
                if self._may_open_itself(value):
                    return True
                waiting += self._used_by(value)
        self._unrelated |= seen
        return False

    def _may_open_itself(self, value: object) -> bool:
        if issubclass(type(value), str | PurePath):  # It may be the command or the code of a child.
            if not self._file_words.isdisjoint(str(value).split("/")):
                return True
            text = os.path.basename(str(value)) if _is_path(value) else str(value)
            words = set(re.findall(r"[\w-]+", text))
            return "fieldtape" in words or not words.isdisjoint(self._scripts)
        return _opens_cassettes(value)

    def _used_by(self, value: Any) -> Iterator[object]:
        kind: Any = type(value)  # pyright: ignore[reportUnknownVariableType]
        if kind in (list, tuple, dict):
            yield from list(value.values() if kind is dict else value)[:100]
        elif kind is partial:
            yield value.func
        elif kind is FunctionType:
            yield getattr(value, "__wrapped__", None)
            if self.is_own(value.__code__.co_filename):
                yield value.__defaults__
                with suppress(ValueError):
                    yield from (cell.cell_contents for cell in value.__closure__ or ())
                if node := _functions(value.__code__.co_filename).get(value.__code__.co_firstlineno):
                    yield from self._named_in(node, value.__globals__)
        elif issubclass(kind, type):
            for base in value.__mro__:
                if self.is_own(getattr(sys.modules.get(base.__module__), "__file__", "")):
                    yield from _members(base)
        elif kind is ModuleType:  # It is handed on whole, as to `getattr`.
            held: dict[str, object] = value.__dict__
            if self.is_own(held.get("__file__")):
                yield from (each for name, each in held.items() if not name.startswith("__"))
        else:  # An instance, a method or a cached function.
            yield kind
            for name in ("__wrapped__", "__func__", "fget"):
                if inspect.getattr_static(value, name, None) is not None:
                    yield getattr(value, name, None)

    def _named_in(self, node: ast.AST, scope: dict[str, Any]) -> Iterator[object]:
        if isinstance(node, ast.Call) and _opens_cassettes(_resolved(node.func, scope)):
            named = [each.value for each in node.args if isinstance(each, ast.Constant)]
            if named and len(named) == len(node.args) and self._stems.isdisjoint(map(stem, named)):
                return  # It names other cassettes.
        if getattr(node, "attr", getattr(node, "id", None)) in _DYNAMIC:
            yield "fieldtape"
        elif isinstance(node, ast.Name | ast.Attribute) and (value := _resolved(node, scope)) is not None:
            yield value
        elif isinstance(node, ast.Constant):
            yield node.value
        elif isinstance(node, ast.Import | ast.ImportFrom):
            module = getattr(node, "module", None) or ""
            yield " ".join([module, *(alias.name for alias in node.names)])
            for alias in node.names:
                yield getattr(sys.modules.get(module), "__dict__", sys.modules).get(alias.name)
        elif not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)):  # a docstring
            for child in ast.iter_child_nodes(node):
                yield from self._named_in(child, scope)

    @cached_property
    def _scripts(self) -> set[str]:
        """The stems of the project's programs that mention fieldtape. A test may start one."""
        found: set[str] = set()
        for folder, names in files.walk(Path(self._root)):
            for path in (folder / name for name in names if not name.startswith(("test_", "conftest"))):
                with suppress(OSError):
                    is_script = path.suffix in _SCRIPTS and path.is_file() and path.stat().st_size < 2**20
                    if is_script and b"fieldtape" in path.read_bytes():
                        found.add(path.parent.name if path.stem == "__main__" else path.stem)
        return found


def _members(kind: type) -> list[object]:
    """Return what a class holds, but for its tests, which are judged one by one."""
    return [value for name, value in vars(kind).items() if not name.startswith(("test", "__module", "__doc"))]


def _is_path(value: object) -> bool:
    return isinstance(value, PurePath) or (os.path.isabs(str(value)) and " " not in str(value))


def _opens_cassettes(value: Any) -> bool:
    if type(value) is ModuleType:
        return False
    is_named = type(value) is FunctionType or issubclass(type(value), type) or inspect.ismethod(value)  # pyright: ignore[reportUnknownArgumentType]
    owner: Any = value if is_named else type(value)  # pyright: ignore[reportUnknownVariableType]
    module = str(getattr(owner, "__module__", ""))
    if module.startswith("vcr."):
        return getattr(owner, "__name__", "") == "use_cassette"
    return module.startswith("fieldtape.") and not module.startswith(_OPENS_NOTHING)


def _resolved(node: ast.AST, scope: dict[str, Any]) -> object:
    """Return the global that a dotted name stands for, if it is one."""
    if isinstance(node, ast.Name):
        return scope.get(node.id)
    if isinstance(node, ast.Attribute):
        owner = _resolved(node.value, scope)
        if isinstance(owner, ModuleType) or (owner is not None and node.attr == "use_cassette"):
            with suppress(Exception):  # A module's `__getattr__` may do anything.
                return getattr(owner, node.attr)
    return None


@cache
def _functions(file: str) -> dict[int, ast.AST]:
    """Return a file's functions by their first line, which is that of their first decorator."""
    try:
        nodes = list(ast.walk(ast.parse(Path(file).read_bytes())))
    except (OSError, SyntaxError, ValueError):
        return {}
    found: dict[int, ast.AST] = {node.lineno: node for node in nodes if isinstance(node, ast.Lambda)}
    for node in nodes:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            found[min(each.lineno for each in (node, *node.decorator_list))] = node
    return found
