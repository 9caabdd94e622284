"""Trace the names that a statement uses to the statements that give them their values, across files."""

import ast
import posixpath
import re
import warnings
from collections.abc import Iterator
from contextlib import suppress

from ....cassettes._base import files
from ....cassettes.errors import Malformed
from ....cassettes.settings import Settings
from ..observing.places import is_test_code
from .statements import Block, Definition, Module, Statement, bound_by, dotted_name


class Statements:
    """The statements of a project's files. Each file is parsed when it is first needed."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._modules: dict[str, Module | None] = {}

    def module(self, path: str) -> Module | None:
        """Return a file's statements, or None if it is gone or does not parse."""
        if path not in self._modules:
            self._modules[path] = None
            errors = (OSError, Malformed, SyntaxError, ValueError, RecursionError, MemoryError)
            with suppress(*errors), warnings.catch_warnings(action="ignore"):
                if path.endswith(".py") and not posixpath.normpath(path).startswith(("/", "..")):
                    source = files.content(self._settings.root / path, self._settings.max_file)
                    self._modules[path] = Module(path, ast.parse(source))
        return self._modules[path]

    def at(self, path: str, line: int) -> Statement | None:
        """Return the statement on a line."""
        module = self.module(path)
        return module.by_line.get(line) if module else None

    def feeding(self, start: Statement) -> list[Statement]:
        """Return a statement, and those that set the names in it, and so on."""
        found, seen = [start], {start}
        for statement in found:
            setters = [each for name in statement.names for each in self._setters(name, statement.block)]
            if function := statement.patched:
                setters += (each for name in function.parameters for each in function.setters.get(name, ()))
            new = dict.fromkeys(each for each in setters if each not in seen)
            found += new
            seen.update(new)
        return found

    def function_of(self, test: str) -> Block | None:
        """Return the function that a test's id names, if its own file defines it there."""
        path, *names = test.partition("[")[0].split("::")
        module = self.module(path)
        found = module.scopes.get(".".join(names)) if module and names else None
        return found[0].block if found else None

    def may_run_for(self, test: Block, statement: Statement) -> bool:
        """Whether a statement may run for a test. One in a fixture that the test does not ask for cannot."""
        fixture = next((each for each in statement.block.outward if each.is_fixture), None)
        if not fixture:
            return True
        marks = [each for block in (fixture, *test.outward) for each in block.decorators]
        code = " ".join(
            ast.unparse(each.node) for each in (*marks, *test.module.top.setters.get("pytestmark", ()))
        )
        asked = [test]
        for function in asked:
            found = (
                each.block for name in function.parameters for each in self._given_by_pytest(name, function)
            )
            asked += [each for each in dict.fromkeys(found) if each not in asked]
        names = {name for function in asked for name in function.parameters}
        is_indirect = "request" in names or re.search(r"autouse|usefixtures|name=", code)
        return bool(is_indirect) or fixture.name.rpartition(".")[2] in names

    def _setters(self, dotted: str, block: Block) -> Iterator[Statement]:
        name, *attributes = dotted.split(".")
        if name in ("self", "cls", "request") and attributes:
            for outer in block.outward:
                yield from self._in_class(outer, attributes[0])
            if name == "request":
                yield from block.decorators
            return
        for outer in block.outward:
            for setter in outer.setters.get(name, ()):
                if isinstance(setter.node, ast.Import | ast.ImportFrom):
                    yield from self._imported(setter.node, dotted, block.module)
                else:
                    yield setter
            if name in outer.parameters:
                yield from self._given_by_pytest(name, outer)
                return
            if any(name in bound_by(each) for each in outer.setters.get(name, ())):
                return
        for node in block.module.top.setters.get("*", ()):
            if isinstance(node.node, ast.ImportFrom):
                yield from self._imported(node.node, dotted, block.module)

    def _in_class(self, block: Block, name: str) -> Iterator[Statement]:
        if isinstance(block.node, ast.ClassDef):
            yield from block.setters.get(name, ())
            for base in filter(None, map(dotted_name, block.node.bases)):
                for setter in self._setters(base, block.module.top):
                    yield from setter.block.setters.get(name, ())

    def _given_by_pytest(self, name: str, function: Block) -> Iterator[Statement]:
        """Yield the `parametrize` or the fixture that a parameter may come from."""
        marks = [each for outer in function.outward for each in outer.decorators]
        for mark in (*marks, *function.module.top.setters.get("pytestmark", ())):
            calls = (node for node in mark.walk() if isinstance(node, ast.Call))
            for call in (call for call in calls if dotted_name(call.func).endswith("parametrize")):
                named = (*call.args[:1], *(each.value for each in call.keywords if each.arg == "argnames"))
                if any(name in re.findall(r"\w+", ast.unparse(node)) for node in named):
                    yield mark
        conftests = (self.module(posixpath.join(each, "conftest.py")) for each in _folders(function.module))
        for outer in (*function.outward[1:], *(module.top for module in conftests if module)):
            for setter in outer.setters.get(name, ()):
                if isinstance(setter.node, ast.ImportFrom):
                    yield from self._imported(setter.node, name, outer.module)
                elif setter.block.is_fixture:
                    yield setter

    def _imported(
        self, node: ast.Import | ast.ImportFrom, dotted: str, importer: Module, depth: int = 0
    ) -> Iterator[Statement]:
        """Yield what a name stands for in another file. Of the application, only constants count."""
        name, *attributes = dotted.split(".")
        for alias in node.names:
            if isinstance(node, ast.Import):
                words = [*(alias.name if alias.asname else name).split("."), *attributes]
            else:
                first = name if alias.name == "*" else alias.name
                words = [*filter(None, (node.module or "").split(".")), first, *attributes]
            if (alias.asname or alias.name.partition(".")[0]) not in (name, "*") or depth > 5:
                continue
            folders, level = _folders(importer), getattr(node, "level", 0)
            for folder in folders[level - 1 : level] if level else (*folders, "src"):
                yield from self._under(folder, words, depth)

    def _under(self, folder: str, words: list[str], depth: int) -> Iterator[Statement]:
        """Yield what a dotted name stands for, wherever in it the module's name ends."""
        for cut, word in enumerate(words):
            stem = posixpath.join(folder, *words[:cut])
            module = self.module(f"{stem}.py") or self.module(posixpath.join(stem, "__init__.py"))
            if not module:
                continue
            for setter in module.top.setters.get(word, ()):
                if isinstance(setter.node, ast.Import | ast.ImportFrom):
                    rest = ".".join(words[cut:])
                    yield from self._imported(setter.node, rest, setter.block.module, depth + 1)
                elif is_test_code(setter.place) or _is_constant(setter):
                    yield setter


def _folders(module: Module) -> list[str]:
    parts = module.path.split("/")
    return ["/".join(parts[:end]) for end in range(len(parts) - 1, -1, -1)]


def _is_constant(statement: Statement) -> bool:
    return not any(isinstance(node, Definition | ast.Call) for node in statement.walk())
