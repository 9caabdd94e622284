"""Find the pytest fixture that a parameter asks for, in the order in which pytest looks."""

import ast
from collections.abc import Callable

from .scopes import Binding, Function, Imported, Scope, argument, last_name
from .sources import Sources
from .values import Value


class Fixtures:
    """A project's fixtures. `resolve` follows a binding to its definition, which may be in another file."""

    def __init__(self, sources: Sources, resolve: Callable[[Binding, Scope], Value]) -> None:
        self._sources = sources
        self._resolve = resolve
        self._by_scope: dict[Scope, dict[str, Scope]] = {}

    def find(self, name: str, requester: Scope) -> Scope | None:
        """Return the fixture that a test or another fixture gets for a parameter of this name."""
        if not requester.name.startswith("test") and not _fixture_name(requester):
            return None
        conftests = [module.top for module in self._sources.conftests(requester.module)]
        for scope in (*requester.outward[1:], *conftests):
            fixture = self._offered_by(scope).get(name)
            if fixture and fixture is not requester:
                return fixture
        return None

    def _offered_by(self, scope: Scope) -> dict[str, Scope]:
        """Return the fixtures that a module or a class defines, imports or inherits."""
        if scope in self._by_scope:
            return self._by_scope[scope]
        fixtures = self._by_scope[scope] = {}  # Stored first, because modules may import each other.
        if scope.parent:
            for base in getattr(scope.node, "bases", ()):
                base_class = self._resolve(Binding(0, base), scope.parent).root
                if isinstance(base_class, Scope):
                    fixtures |= self._offered_by(base_class)
        else:
            for imported in (*_plugins(scope), *scope.module.star_imports):
                if found := self._sources.find(imported, scope.module):
                    fixtures |= self._offered_by(found[0].top)
        for *_, binding in scope.bindings.values():
            if isinstance(binding.value, Function | Imported):
                function = self._resolve(binding, scope).root
                if isinstance(function, Scope) and (name := _fixture_name(function)):
                    fixtures[name] = function
        return fixtures


def _plugins(scope: Scope) -> list[Imported]:
    """Return the modules that `pytest_plugins` lists."""
    nodes = (node for value in scope.assigned_to("pytest_plugins") for node in ast.walk(value))
    return [Imported(str(node.value), 0) for node in nodes if isinstance(node, ast.Constant)]


def _fixture_name(function: Scope) -> str | None:
    """Return the name under which a function is a fixture, if it is one."""
    for decorator in function.decorators:
        if last_name(decorator) == "fixture":
            return function.name
        if isinstance(decorator, ast.Call) and last_name(decorator.func) == "fixture":
            name = argument(decorator, None, "name")
            return str(name.value) if isinstance(name, ast.Constant) else function.name
    return None
