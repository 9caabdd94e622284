"""What a function's parameters stand for: fixtures, what decorators pass in, defaults and annotations."""

import ast
import re
from typing import TYPE_CHECKING

from . import idioms
from .scopes import Function, Imported, Module, Scope, argument
from .values import CALL, UNKNOWN, Place, Value, best, boundary_of, library

if TYPE_CHECKING:
    from .resolver import Resolver


class Parameters:
    """The part of a resolver that knows pytest's and mock's ways of passing things in."""

    def __init__(self, resolver: "Resolver") -> None:
        self._resolver = resolver
        self._fixtures: dict[Scope, dict[str, Scope]] = {}

    def value(self, parameter: ast.arg, function: Scope) -> Value:
        """What a function gets for a parameter."""
        assert isinstance(function.node, Function | ast.Lambda)
        positional = [*function.node.args.posonlyargs, *function.node.args.args]
        owner = function.parent
        is_method = (
            owner
            and isinstance(owner.node, ast.ClassDef)
            and positional
            and positional[0].arg in ("self", "cls")
        )
        if is_method and parameter is positional.pop(0):
            return Value(owner, (CALL,))
        for each, injected in zip(positional, self._injected(function), strict=False):
            if each is parameter:
                return injected
        fixture = self.fixture(parameter.arg, function)
        given = self._resolver.result(fixture) if fixture else UNKNOWN
        is_plugins = function.module.is_test and not isinstance(function.node, ast.Lambda)
        for pattern, plugin in idioms.PLUGIN_FIXTURES.items() if is_plugins else ():
            if re.fullmatch(pattern, parameter.arg) and (not fixture or plugin == "respx"):
                return library(plugin)
        if isinstance(given.root, Place):
            return given
        defaults: list[tuple[ast.arg, ast.expr | None]] = [
            *zip(reversed(positional), reversed(function.node.args.defaults), strict=False)
        ]
        defaults += zip(function.node.args.kwonlyargs, function.node.args.kw_defaults, strict=True)
        default = next(
            (
                self._resolver.value(node, owner)
                for each, node in defaults
                if each is parameter and node and owner
            ),
            UNKNOWN,
        )
        if boundary_of(default.dotted, holders=True):  # as in `runner=subprocess.run`
            return default
        if (
            not function.module.is_test
            and not parameter.annotation
            and parameter.arg in idioms.TELLING_PARAMETERS
        ):
            return library(idioms.TELLING_PARAMETERS[parameter.arg]).then(CALL)
        if not fixture and not parameter.annotation and function.name.startswith("test"):
            # A fixture that cannot be seen is most likely of the class that it is named after.
            named_after = self._resolver.attribute(
                Value(function.module), parameter.arg.title().replace("_", "")
            )
            given = named_after.then(CALL) if not isinstance(named_after.root, Module) else given
        return best(
            [
                given,
                self._resolver.annotated(parameter.annotation, function),
                Value(Place(parameter, function)),
            ]
        )

    def _injected(self, function: Scope) -> list[Value]:
        """What a function's decorators, and its class's, pass to it: the nearest first."""
        values: list[Value] = []
        for decorated in function.outward[: 2 if function.name.startswith("test") else 1]:
            for decorator in reversed(decorated.decorators):
                if isinstance(decorator, ast.Call) and decorated.parent:
                    name = self._resolver.callee(decorator, decorated.parent)
                    patch = idioms.PATCH.fullmatch(name)
                    own_mock = (
                        patch
                        and patch[1] != ".multiple"
                        and not argument(decorator, 2 if patch[1] else 1, "new")
                    )
                    if own_mock or idioms.INJECTING.fullmatch(name):
                        values.append(self._resolver.value(decorator, decorated.parent))
        return values

    def fixture(self, name: str, asker: Scope) -> Scope | None:
        """The fixture of the project that a test or another fixture gets for a parameter."""
        if not asker.name.startswith("test") and not self.fixture_name(asker):
            return None
        for scope in (
            *asker.outward[1:],
            *(each.top for each in self._resolver.sources.conftests(asker.module)),
        ):
            if (found := self._fixtures_in(scope).get(name)) and found is not asker:
                return found
        return None

    def fixture_name(self, function: Scope) -> str | None:
        """The name under which a function is a fixture, if it is one."""
        for decorator in function.decorators:
            called = decorator.func if isinstance(decorator, ast.Call) else decorator
            if (getattr(called, "attr", None) or getattr(called, "id", None)) == "fixture":
                name = argument(decorator, None, "name") if isinstance(decorator, ast.Call) else None
                return str(name.value) if isinstance(name, ast.Constant) else function.name
        return None

    def _fixtures_in(self, scope: Scope) -> dict[str, Scope]:
        if scope not in self._fixtures:
            found = self._fixtures[scope] = {}
            plugins = [
                each.value
                for each in scope.bindings.get("pytest_plugins", ())
                if isinstance(each.value, ast.expr)
            ]
            named = [
                Imported(str(node.value), 0)
                for each in plugins
                for node in ast.walk(each)
                if isinstance(node, ast.Constant)
            ]
            for imported in (*named, *scope.module.star_imports) if not scope.parent else ():
                if module := self._resolver.sources.find(imported, scope.module):
                    found |= self._fixtures_in(module[0].top)
            inherited = [
                self._resolver.value(base, scope.parent).root
                for base in getattr(scope.node, "bases", ())
                if scope.parent
            ]
            for base in inherited:
                found |= self._fixtures_in(base) if isinstance(base, Scope) else {}
            for bindings in scope.bindings.values():
                if isinstance(bindings[-1].value, Function | Imported):
                    function = self._resolver.bound(bindings[-1], scope).root
                    if isinstance(function, Scope) and (name := self.fixture_name(function)):
                        found[name] = function
        return self._fixtures[scope]
