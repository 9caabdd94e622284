"""Find the call sites that cross a boundary, and the thin functions that wrap them."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from .resolver import Resolver
from .scopes import Function, Module, Scope
from .values import CALL, boundary_of

# Limits on a wrapper's length, in statements, without its docstring and its error handlers.
_MAX_WRAPPER = 50
_MAX_WRAPPER_THAT_TRANSFORMS = 14
_MAX_WRAPPER_OF_A_WRAPPER = 6
_MAX_STEPS = 8


class Site(NamedTuple):
    """A call that crosses a boundary."""

    kind: str
    name: str
    call: ast.Call
    scope: Scope


class Sites:
    """Finds the sites of one project."""

    def __init__(self, resolver: Resolver) -> None:
        self._resolver = resolver
        self._wrapped: dict[Scope, Site | None] = {}

    def in_module(self, module: Module) -> list[Site]:
        """Return a file's sites, by line."""
        sites = (site for scope in module.scopes.values() for site in self._in_scope(scope))
        return sorted(sites, key=lambda site: site.call.lineno)

    def called_from(self, scope: Scope, depth: int = 3) -> Iterator[Site]:
        """Yield the sites in the project's functions that a function calls, up to `depth` calls away."""
        if depth == 0:
            return
        for call in scope.calls:
            if function := self._called_function(call, scope):
                yield from self._in_scope(function)
                yield from self.called_from(function, depth - 1)

    def wrapped_by(self, function: Scope) -> Site | None:
        """Return the site whose result a function passes on, if the function is a thin wrapper."""
        if function not in self._wrapped:
            self._wrapped[function] = None  # The function may call itself.
            self._wrapped[function] = self._find_wrapped(function)
        return self._wrapped[function]

    def _in_scope(self, scope: Scope) -> Iterator[Site]:
        for call in scope.calls:
            called = self._resolver.value(call.func, scope)
            boundary = boundary_of(called.dotted)
            # `getresponse` only finishes the call that `request` began.
            is_new_call = called.steps[-1:] != (CALL,) and not called.dotted.endswith("getresponse")
            if boundary and boundary[1] == called.dotted and is_new_call:
                yield Site(*boundary, call, scope)

    def _called_function(self, call: ast.Call, scope: Scope) -> Scope | None:
        called = self._resolver.value(call.func, scope).definition
        return called if called and isinstance(called.node, Function) else None

    def _find_wrapped(self, function: Scope) -> Site | None:
        length = _count_statements(function.node)
        if not isinstance(function.node, Function) or length > _MAX_WRAPPER:
            return None
        sites = {site.call: site for site in self._in_scope(function)}
        if not sites and length <= _MAX_WRAPPER_OF_A_WRAPPER:
            for call in function.calls:
                inner = self._called_function(call, function)
                if inner and (site := self.wrapped_by(inner)):
                    sites[call] = site
        if len({site.name for site in sites.values()}) != 1:
            return None
        call = list(sites)[-1]
        site = sites[call]
        # A long wrapper, or one around another wrapper, must return the result unchanged.
        if site.scope is not function or length > _MAX_WRAPPER_THAT_TRANSFORMS:
            results = [result for result in function.results if not isinstance(result, ast.Constant)]
            is_unchanged = all(any(node in sites for node in _chain(result, function)) for result in results)
            return site if results and is_unchanged else None
        passes_on = any(_depends_on(result, call, function, set()) for result in function.results)
        return site if passes_on or not function.results else None


def _chain(node: ast.AST, scope: Scope) -> Iterator[ast.AST]:
    """Yield a node and what it is read from, through variables, attributes and calls such as `.json()`."""
    for _ in range(_MAX_STEPS):
        yield node
        found = scope.lookup(node)
        if found and isinstance(found[0].value, ast.expr):
            node = found[0].value
        elif isinstance(node, ast.Attribute | ast.Await):
            node = node.value
        elif isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and not node.args:
            node = node.func


def _depends_on(node: ast.AST, call: ast.Call, scope: Scope, seen: set[str]) -> bool:
    for part in ast.walk(node):
        if part is call:
            return True
        if isinstance(part, ast.Name) and part.id not in seen:
            seen.add(part.id)
            if any(_depends_on(value, call, scope, seen) for value in scope.assigned_to(part.id)):
                return True
    return False


def _count_statements(node: ast.AST) -> int:
    count = 0
    for child in ast.iter_child_nodes(node):
        is_docstring = isinstance(child, ast.Expr) and isinstance(child.value, ast.Constant)
        if isinstance(child, ast.stmt) and not is_docstring:
            count += 1 + _count_statements(child)
    return count
