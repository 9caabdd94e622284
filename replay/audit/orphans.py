"""Cassettes that no test uses. Where that cannot be told for sure, a cassette is not one."""

import ast
import os
import re
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from ...cassettes.model import Cassette
from ...cassettes.settings import Settings
from ...cassettes.store.names import READABLE
from .code.resolver import Resolver
from .code.scopes import Module

_LARGEST_READ = 2**22
_NO_SOURCES = (".git", "node_modules", "__pycache__", ".pytest_cache", ".hypothesis")
_TEXT = re.compile(rb""""[^"\n]*"|'[^'\n]*'|fieldtape .*""")
_SPEAKS_OF_THEM = re.compile(rb"fieldtape |cassettes")
_READS_ONE = re.compile(r"pytest\.mark\.fieldtape|fieldtape\.(?:replay\.use|cassettes\.load)")


def is_a_tests_own(cassette: Cassette) -> bool:
    """Whether pytest recorded a cassette as one test's own."""
    return any(step.pytest and not step.shared for step in cassette.recipe)


class Orphans:
    """Looks for a cassette's users among all the project's files."""

    def __init__(self, settings: Settings, resolver: Resolver) -> None:
        self._settings = settings
        self._resolver = resolver
        self._sources = resolver.sources

    def why(self, shown: str, *, own: bool) -> str | None:
        """Why the cassette at a path from the root is an orphan, or None if it may be in use."""
        if not own and not self._all_names_are_literal:
            return None
        if not (path := self._settings.root / shown).is_relative_to(self._settings.dir):
            return None
        if own:
            name = f"{path.parent.name}/{path.stem}".encode()  # another test may borrow it
            return why if (why := self._test_is_gone(path)) and name not in self._mentions else None
        return None if set(re.findall(rb"\w+", path.stem.encode())) <= self._words else "is named by no test"

    def _test_is_gone(self, path: Path) -> str | None:
        inside = path.relative_to(self._settings.dir)
        file = self._settings.root / inside.parent.parent / f"{inside.parent.name}.py"
        shown = self._settings.relative(file)
        if not file.exists():
            return f"belongs to a test in {shown}, which is gone"
        module = self._sources.module(file)
        parts = re.sub(r"-[0-9a-f]{10}$", "", path.stem).partition("[")[0].split(".")
        # A long or foreign name was changed to make the file's, and cannot be looked up.
        if (
            not module
            or (not module.source.isascii() and not all(map(str.isidentifier, parts)))
            or len(path.stem.partition("[")[0]) > 120
        ):
            return None
        return (
            None
            if self._may_define(module, parts)
            else f"belongs to {'::'.join(parts)}, which is no longer in {shown}"
        )

    def _may_define(self, module: Module, parts: list[str]) -> bool:
        scope = module.top
        if module.star_imports or re.search(
            rb"\b(?:globals|locals|setattr|exec)\(|scenarios\(|def [^\s(]*[\x80-\xff]",
            re.sub(rb"\.setattr\(", b"", module.source),
        ):
            return True
        for part in parts:
            inner = [child for child in scope.children if child.name == part]
            bases = [ast.unparse(base) for base in getattr(scope.node, "bases", ())]
            if not inner:
                return part in scope.bindings or any(not base.endswith("TestCase") for base in bases)
            scope = inner[-1]
        return True

    @cached_property
    def _all_names_are_literal(self) -> bool:
        """Whether the tests name cassettes, and never by a name that is put together at run time."""
        names: list[ast.expr] = []
        for file in self._sources.files:
            if not self._sources.is_test(file) and b"fieldtape" not in _read(file):
                continue
            if not (module := self._sources.module(file)):
                return False
            for scope in module.scopes.values():
                for call in (use.node for use in scope.uses if isinstance(use.node, ast.Call)):
                    called = self._resolver.value(call.func, scope)
                    if _READS_ONE.fullmatch(called.dotted):
                        names += (
                            *call.args,
                            *(each.value for each in call.keywords if each.arg in ("name", None)),
                        )
                    elif any(
                        _READS_ONE.fullmatch(self._resolver.value(each, scope).dotted)
                        for each in call.args
                        if not isinstance(each, ast.Call)
                    ):
                        return False  # it is handed on, as to functools.partial
        return bool(names) and all(isinstance(name, ast.Constant) for name in names)

    @cached_property
    def _mentions(self) -> bytes:
        """The texts in Python files, and every other file that speaks of cassettes, ignored or not."""
        found: list[bytes] = []
        for folder, folders, files in os.walk(self._settings.root):
            is_foreign = "pyvenv.cfg" in files or "conda-meta" in folders
            folders[:] = [] if is_foreign else [each for each in folders if each not in _NO_SOURCES]
            for file in (Path(folder, name) for name in files):
                if file.suffix == ".py":
                    found += _TEXT.findall(_read(file))
                elif not (file.suffix in READABLE and file.is_relative_to(self._settings.dir)):
                    found += [text] if _SPEAKS_OF_THEM.search(text := _read(file)) else []
        return b"\n".join(found)

    @cached_property
    def _words(self) -> set[bytes]:
        return set(re.findall(rb"\w+", self._mentions))


def _read(file: Path) -> bytes:
    with suppress(OSError), open(file if file.is_file() else os.devnull, "rb") as opened:
        return opened.read(_LARGEST_READ)
    return b""
