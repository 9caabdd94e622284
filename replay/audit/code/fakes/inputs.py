"""Trace what flows into a double, through variables, fixtures, mocks and the tests' own functions."""

import ast
import re
from collections.abc import Iterator

from .. import idioms
from ..resolver import Resolver
from ..scopes import Imported, Scope, argument, code_of, last_name, method_name
from ..values import Place
from .mocks import Mocks

_MAX_DEPTH = 30
_MAX_PATH = 200
_FILE_NAME = re.compile(r"\A(?:[\w./-]*/)?([\w.-]+\.[a-z]{2,6})\Z")


class Inputs:
    """Everything that flows into one double."""

    def __init__(self, resolver: Resolver, mocks: Mocks) -> None:
        self.nodes: set[ast.AST] = set()
        self.from_cassette = False
        self.reads_a_file = False
        #: The strings among the nodes that look like file names.
        self.file_names: list[str] = []
        self._resolver = resolver
        self._mocks = mocks

    def add(self, node: ast.AST, scope: Scope, depth: int = 0) -> None:
        """Add an expression and everything that flows into it."""
        stack = [node]
        while stack and depth <= _MAX_DEPTH:
            part = stack.pop()
            if part in self.nodes:
                continue
            self.nodes.add(part)
            inner = scope.module.scopes.get(part)
            if inner and inner is not scope:
                for child in [inner.node.body] if isinstance(inner.node, ast.Lambda) else inner.node.body:
                    self.add(child, inner, depth + 1)
                continue
            stack += ast.iter_child_nodes(part)
            if isinstance(part, ast.Constant) and isinstance(part.value, str):
                self.file_names += _FILE_NAME.findall(part.value[:_MAX_PATH])
            elif isinstance(part, ast.Name | ast.Attribute | ast.Call):
                self.reads_a_file |= last_name(part) in idioms.FILE_READS
                self.from_cassette |= self._resolver.value(part, scope).root == "fieldtape"
                for origin in self._origins(part, scope):
                    self.add(*origin, depth + 1)

    def _origins(self, node: ast.AST, scope: Scope) -> Iterator[Place]:
        root = self._resolver.value(node, scope).root
        if isinstance(root, Place):
            yield root
            for setting in self._mocks.visible(root, scope):
                if isinstance(setting.node, ast.stmt):
                    self.nodes.add(setting.node)
                yield Place(setting.value, setting.scope)
        elif isinstance(root, Scope) and root.parent:
            may_build_doubles = root.module.is_test or idioms.FACTORY_NAME.search(root.name)
            if may_build_doubles and root not in scope.outward:
                yield Place(root.node, root.parent)
        if isinstance(node, ast.Attribute) and getattr(node.value, "id", "") == "self":
            for method in (method for owner in scope.outward if owner.is_class for method in owner.children):
                for target, value, _ in method.assignments:
                    if target.attr == node.attr:
                        yield Place(value, method)
        if found := scope.lookup(node):
            yield from self._binding_origins(found[0].value, found[1])

    def _binding_origins(self, value: ast.AST | Imported, owner: Scope) -> Iterator[Place]:
        if isinstance(value, ast.expr):
            yield Place(value, owner)
        elif isinstance(value, Imported):
            module, names = self._resolver.sources.find(value, owner.module) or (None, [])
            if module and module.is_test and names:
                yield from (Place(assigned, module.top) for assigned in module.top.assigned_to(names[0]))
        elif isinstance(value, ast.arg) and owner.parent:
            if fixture := self._resolver.fixtures.find(value.arg, owner):
                yield from (Place(result, fixture) for result in fixture.results)
            for decorator in owner.decorators:
                if isinstance(decorator, ast.Call) and method_name(decorator) == "parametrize":
                    names, cases = argument(decorator, 0, "argnames"), argument(decorator, 1, "argvalues")
                    if names and cases and value.arg in re.findall(r"\w+", code_of(names)):
                        yield Place(cases, owner.parent)
