"""Find the call sites that cross a boundary, and the thin functions that wrap them."""

import ast
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from .client_names import boundary_named, words_of
from .resolver import Resolver
from .scopes import Function, Module, Scope, last_name, method_name, names_in
from .values import CALL, UNKNOWN, Place, boundary_of

# Limits on a wrapper's length, in statements, without its docstring and its error handlers.
_MAX_WRAPPER = 50
_MAX_WRAPPER_THAT_TRANSFORMS = 14
_MAX_WRAPPER_OF_A_WRAPPER = 6
_MAX_STEPS = 8
# Limits on a function that does more, such as retrying or parsing, and on the calls between it and a site.
_MAX_DEEP_WRAPPER, _MAX_DEEP_WRAPPER_OF_A_WRAPPER, _MAX_CALLS = 150, 40, 8
# More sites than this leave it open which one a double answers.
_MAX_REACHED = 8
# Methods that too many classes have for the name to say anything.
_COMMON = re.compile(r"get|set|list|create|update|delete|add|search|load|read|write|close|start|stop")
_BUILT_IN = {name for kind in (str, dict, list, set, Path) for name in dir(kind)}
_HTTP_VERBS = ("get", "post", "put", "patch", "delete", "request")
_RUNS_A_FUNCTION = ("to_thread", "run_in_executor", "run_sync")
_MAX_NAMESAKES = 20


class Site(NamedTuple):
    """A call that crosses a boundary."""

    kind: str
    name: str
    call: ast.Call
    scope: Scope
    #: The calls that lead to it, the outermost first, each with the function that it calls.
    through: tuple[tuple[Place, Scope], ...] = ()
    #: Whether the call's arguments are known to be the request.
    is_certain: bool = True

    def via(self, call: ast.Call, caller: Scope, function: Scope) -> "Site":
        """Return this site as it is reached from one call further out."""
        return self._replace(through=((Place(call, caller), function), *self.through))


class Sites:
    """Finds the sites of one project."""

    def __init__(self, resolver: Resolver) -> None:
        self._resolver = resolver
        self._wrapped: dict[Scope, Site | None] = {}
        self._behind: dict[tuple[Scope, int], Site | None] = {}
        self._reached: dict[tuple[Scope, int], list[Site]] = {}
        self._own: dict[Scope, list[Site]] = {}

    def in_module(self, module: Module) -> list[Site]:
        """Return a file's sites, by line."""
        sites = (site for scope in module.scopes.values() for site in self._in_scope(scope))
        return sorted(sites, key=lambda site: site.call.lineno)

    def called_from(self, scope: Scope, depth: int = 5) -> list[Site]:
        """Return the first few sites in the project's functions that a function calls, however indirectly."""
        if not depth:
            return []
        if (scope, depth) not in self._reached:
            reached = self._reached[scope, depth] = []
            for call in scope.calls:
                if len(reached) < _MAX_REACHED and (function := self._called_function(call, scope)):
                    inner = [*self._in_scope(function), *self.called_from(function, depth - 1)]
                    reached += (site.via(call, scope, function) for site in inner[:_MAX_REACHED])
        return self._reached[scope, depth]

    def behind(self, function: Scope, depth: int = _MAX_CALLS) -> Site | None:
        """Return the site from whose answer a function makes its result, even if it retries or parses."""
        if (function, depth) not in self._behind:
            self._behind[function, depth] = self.wrapped_by(function) or self._find_behind(function, depth)
        return self._behind[function, depth]

    def run_by(self, function: Scope, depth: int = 2) -> Site | None:
        """Return the process that a short function is there to run, even if it drops the output."""
        if _count_statements(function.node) > _MAX_WRAPPER_OF_A_WRAPPER:
            return None
        sites = list(self._in_scope(function))
        for call in function.calls if depth else ():
            inner = self._called_function(call, function)
            if inner and (site := self.behind(inner) or self.run_by(inner, depth - 1)):
                sites.append(site.via(call, function, inner))
        return sites[0] if len(sites) == 1 and sites[0].kind == "process" else None

    def wrapped_by(self, function: Scope) -> Site | None:
        """Return the site whose result a function passes on, if the function is a thin wrapper."""
        if function not in self._wrapped:
            self._wrapped[function] = None  # The function may call itself.
            self._wrapped[function] = self._find_wrapped(function)
        return self._wrapped[function]

    def methods_named(self, name: str) -> list[Scope]:
        """Return the application's methods of a name that return something, unless it is a common name."""
        if _COMMON.fullmatch(name) or name in _BUILT_IN:
            return []
        return self._methods.get(name, [])[:_MAX_NAMESAKES]

    def methods_of(self, owner: str, name: str) -> list[Scope]:
        """Return the application's methods of a name, in the classes that an object is named after."""
        return self._methods.get(f"{''.join(words_of(owner))}.{name}", [])[:_MAX_NAMESAKES]

    @cached_property
    def _methods(self) -> dict[str, list[Scope]]:
        """The application's methods that return something, by their name alone and with their class's."""
        sources = self._resolver.sources
        methods: dict[str, list[Scope]] = {}
        modules = (sources.module(file) for file in sources.files if not sources.is_test(file))
        for module in filter(None, modules):
            for scope in module.scopes.values():
                is_method = isinstance(scope.node, Function) and scope.outward[1].is_class
                if is_method and scope.results and not scope.name.startswith("__"):
                    owner = "".join(words_of(scope.outward[1].name))
                    for name in (scope.name, f"{owner}.{scope.name}"):
                        methods.setdefault(name, []).append(scope)
        return methods

    def _in_scope(self, scope: Scope) -> list[Site]:
        if scope not in self._own:
            self._own[scope] = list(self._find_sites(scope))
        return self._own[scope]

    def _find_sites(self, scope: Scope) -> Iterator[Site]:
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

    def _find_behind(self, function: Scope, depth: int) -> Site | None:
        length = _count_statements(function.node)
        if not isinstance(function.node, Function) or length > _MAX_DEEP_WRAPPER:
            return None
        results = [result for result in function.results if not _is_fixed(result)]
        used = _sources_of(results, function)
        is_collected = any(getattr(node, "id", "") in function.changed for node in used)
        inner_scopes = [function, *(child for child in function.children if not child.is_class)]
        own = [site for scope in inner_scopes for site in self._in_scope(scope)]
        for site in own or filter(None, (self._guess(call, function) for call in function.calls)):
            # A request is made for its answer. A program may be run only to check something on the way.
            if site.call in used or is_collected or (used and site.kind != "process"):
                return site
        if own and not function.results:
            return own[0]
        # To combine many answers, or to answer without any, is the application's own logic.
        bindings = filter(None, map(function.lookup, results))
        gives_back_an_argument = any(isinstance(binding.value, ast.arg) for binding, _ in bindings)
        if not depth or length > _MAX_DEEP_WRAPPER_OF_A_WRAPPER or gives_back_an_argument:
            return None
        wrappers: dict[Scope, Site] = {}
        for call in function.calls:
            if call in used or is_collected:
                inner = self._called_function(call, function) or self._only_namesake(call)
                if inner and (site := self.behind(inner, depth - 1)):
                    wrappers[inner] = site.via(call, function, inner)
        if len(wrappers) == 1:
            return wrappers.popitem()[1]
        return wrappers.popitem()[1]._replace(is_certain=False) if len(wrappers) == 2 else None

    def _only_namesake(self, call: ast.Call) -> Scope | None:
        """Return the method that `x.get_page()` must be, if only one has that name."""
        namesakes = self.methods_named(method_name(call))
        return namesakes[0] if len(namesakes) == 1 else None

    def _guess(self, call: ast.Call, scope: Scope) -> Site | None:
        """Return a site for a call such as `self.session.post()`, if the code does not show what it calls."""
        for given in call.args[:2]:  # As in `retry(requests.get, url)`.
            passed = self._resolver.value(given, scope) if isinstance(given, ast.Attribute) else UNKNOWN
            boundary = boundary_of(passed.dotted)
            if boundary and boundary[1] == passed.dotted:
                return Site(*boundary, call, scope, is_certain=False)
            if last_name(call.func) in _RUNS_A_FUNCTION:
                inner = self._resolver.value(given, scope).definition
                if inner and (site := self.wrapped_by(inner)):
                    return Site(site.kind, site.name, call, scope, is_certain=False)
        function, name = self._called_function(call, scope), method_name(call)
        if not name or (function and function.results):
            return None
        names = names_in(call.func)
        if name in _HTTP_VERBS and any(each.arg in ("url", "headers", "params") for each in call.keywords):
            return Site("http", ".".join(names[-2:]), call, scope, is_certain=False)
        boundary = boundary_named(names)
        return (
            Site(*boundary, call, scope, is_certain=False)
            if boundary and boundary[1].endswith(name)
            else None
        )

    def _find_wrapped(self, function: Scope) -> Site | None:
        length = _count_statements(function.node)
        if not isinstance(function.node, Function) or length > _MAX_WRAPPER:
            return None
        sites = {site.call: site for site in self._in_scope(function)}
        if not sites and length <= _MAX_WRAPPER_OF_A_WRAPPER:
            for call in function.calls:
                inner = self._called_function(call, function)
                if inner and (site := self.wrapped_by(inner)):
                    sites[call] = site.via(call, function, inner)
        if len({site.name for site in sites.values()}) != 1:
            return None
        call = list(sites)[-1]
        site = sites[call]
        # A long wrapper, or one around another wrapper, must return the result unchanged.
        if site.scope is not function or length > _MAX_WRAPPER_THAT_TRANSFORMS:
            results = [result for result in function.results if not isinstance(result, ast.Constant)]
            is_unchanged = all(any(node in sites for node in _chain(result, function)) for result in results)
            return site if results and is_unchanged else None
        passes_on = call in _sources_of(function.results, function)
        return site if passes_on or not function.results else None


def _is_fixed(node: ast.AST) -> bool:
    """Whether an expression is a literal, such as the `[]` or `None` that is returned after a failure."""
    return not any(isinstance(part, ast.Name) for part in ast.walk(node))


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


def _sources_of(results: list[ast.expr], scope: Scope) -> set[ast.AST]:
    """Return the nodes from which some expressions are computed, through the scope's variables."""
    sources: set[ast.AST] = set()
    seen: set[str] = set()
    stack = list(results)
    while stack:
        for part in ast.walk(stack.pop()):
            sources.add(part)
            if isinstance(part, ast.Name) and part.id not in seen:
                seen.add(part.id)
                stack += scope.assigned_to(part.id)
    return sources


def _count_statements(node: ast.AST) -> int:
    count = 0
    for child in ast.iter_child_nodes(node):
        is_docstring = isinstance(child, ast.Expr) and isinstance(child.value, ast.Constant)
        if isinstance(child, ast.stmt) and not is_docstring:
            count += 1 + _count_statements(child)
    return count
