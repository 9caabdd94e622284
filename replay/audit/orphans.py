"""Cassettes that no test uses. Where that cannot be told for sure, a cassette is not one."""

import ast
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from ...cassettes.model import Cassette
from ...cassettes.settings import Settings
from .code.scopes import Module
from .code.values import Resolver

_LARGEST_READ = 2**20
_READS_ONE = re.compile(r"pytest\.mark\.fieldtape|fieldtape\.(?:replay\.use|cassettes\.load)")


def is_a_tests_own(cassette: Cassette) -> bool:
    """Whether pytest recorded a cassette as one test's own."""
    return any("pytest" in step and not step.get("shared") for step in cassette.recipe)


class Orphans:
    """Looks for a cassette's users among all the project's files."""

    def __init__(self, settings: Settings, resolver: Resolver, other_files: Sequence[Path]) -> None:
        self._settings = settings
        self._resolver = resolver
        self._sources = resolver.sources
        self._other_files = other_files

    def why(self, shown: str, *, own: bool) -> str | None:
        """Why the cassette at a path from the root is an orphan, or None if it may be in use."""
        if not (own or self._all_names_are_literal) or not (
            path := self._settings.root / shown
        ).is_relative_to(self._settings.dir):
            return None
        if own:
            why = self._test_is_gone(path)
            return why if why and not self.is_named(path) else None
        return None if self.is_mentioned(path) else "is named by no test"

    def is_named(self, path: Path) -> bool:
        """Whether some test borrows a cassette by its name or path."""
        name = path.relative_to(self._settings.dir).with_suffix("").as_posix()
        return any(name in text for text in self._literal_names)

    def is_mentioned(self, path: Path) -> bool:
        """Whether a cassette's name comes up in any test or script."""
        words = re.findall(r"\w+", path.stem)
        return bool(words) and all(word.encode() in self._words for word in words)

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

    def _readings(self) -> Iterator[ast.expr | None]:
        """Each name that the code gives for a cassette. None stands for a file that cannot be read."""
        for file in self._sources.files:
            if b"fieldtape" in self._read(file):
                if not (module := self._sources.module(file)):
                    yield None
                for scope in module.scopes.values() if module else ():
                    for node, _, _ in scope.uses:
                        if isinstance(node, ast.Call) and _READS_ONE.fullmatch(
                            self._resolver.callee(node, scope)
                        ):
                            yield from node.args

    @cached_property
    def _names(self) -> list[ast.expr | None]:
        return list(self._readings())

    @cached_property
    def _literal_names(self) -> list[str]:
        nodes = (node for name in self._names if name for node in ast.walk(name))
        return [
            node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)
        ]

    @cached_property
    def _all_names_are_literal(self) -> bool:
        return bool(self._names) and all(isinstance(name, ast.Constant) for name in self._names)

    @cached_property
    def _words(self) -> set[bytes]:
        words = {word.encode() for name in self._literal_names for word in re.findall(r"\w+", name)}
        for file in self._other_files:  # a script may pass a cassette to the command line
            if b"fieldtape" in (text := self._read(file)):
                words.update(re.findall(rb"\w+", text))
        return words

    @staticmethod
    def _read(file: Path) -> bytes:
        with suppress(OSError), open(file, "rb") as opened:
            return opened.read(_LARGEST_READ if file.suffix != ".py" else -1)
        return b""
