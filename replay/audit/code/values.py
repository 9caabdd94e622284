"""What an expression stands for, as far as imports, assignments, fixtures and decorators tell."""

import ast
import re
from typing import NamedTuple

from . import idioms
from .scopes import Binding, Function, Imported, Module, Scope, argument, code_of
from .sources import Sources

CALL, ITEM = "()", "[]"
_PLUMBING = {CALL, ITEM, "return_value", "__enter__", "__aenter__"}
_DEEPEST = 40


class Place(NamedTuple):
    """A node, and the scope in which its names are looked up."""

    node: ast.AST
    scope: Scope


class Value(NamedTuple):
    """A root and the steps taken from it. A text root is a library; a place is any value that ends there."""

    root: str | Module | Scope | Place | None
    steps: tuple[str, ...] = ()

    def then(self, *steps: str) -> "Value":
        """The value some attributes or calls further on."""
        return Value(self.root, (*self.steps, *steps))

    @property
    def names(self) -> list[str]:
        """Its steps without calls, items and a mock's `return_value`."""
        return [step for step in self.steps if step not in _PLUMBING]

    @property
    def dotted(self) -> str:
        """Its name in a library, or nothing."""
        return ".".join([self.root, *self.names]) if isinstance(self.root, str) else ""


UNKNOWN = Value(None)


def library(dotted: str) -> Value:
    """The value of a name in a library."""
    root, *steps = dotted.split(".")
    return Value(root, tuple(steps))


class Resolver:
    """Evaluates expressions to values, without running anything."""

    def __init__(self, sources: Sources) -> None:
        self.sources = sources
        self._values: dict[ast.AST, Value] = {}
        self._fixtures: dict[Scope, dict[str, Scope]] = {}
        self._depth = 0

    def value(self, node: ast.AST, scope: Scope) -> Value:
        """What an expression stands for."""
        if node in self._values or self._depth > _DEEPEST:
            return self._values.get(node, UNKNOWN)
        self._values[node] = UNKNOWN  # a name may be defined by itself
        self._depth += 1
        try:
            value = self._values[node] = self._evaluate(node, scope)
        finally:
            self._depth -= 1
        return value

    def callee(self, call: ast.Call, scope: Scope) -> str:
        """The library name that a call calls, or nothing."""
        return self.value(call.func, scope).dotted

    def binding(self, name: ast.Name, scope: Scope) -> tuple[Binding, Scope] | None:
        """The binding that a use of a name sees."""
        for owner in scope.outward:
            bindings = owner.bindings.get(name.id)
            if bindings and (owner is scope or not isinstance(owner.node, ast.ClassDef)):
                earlier = [
                    each for each in bindings if owner is not scope or each.line < name.lineno
                ] or bindings
                return next(
                    (each for each in reversed(earlier) if not _is_none(each.value)), earlier[-1]
                ), owner
        return None

    def imported(self, imported: Imported, importer: Module) -> Value:
        """What an import, or a dotted name in a patch, stands for."""
        parts = imported.dotted.split(".")
        if vendored := next((n for n, part in enumerate(parts, 1) if re.fullmatch(r"respx\d*", part)), 0):
            return Value("respx", tuple(parts[vendored:]))
        is_library = not imported.level and idioms.LIBRARIES.fullmatch(parts[0])
        found = (
            None
            if is_library and parts[0] not in ("http", "types")
            else self.sources.find(imported, importer)
        )
        if not found or (is_library and not found[1] and len(parts) == 1):
            return UNKNOWN if imported.level else library(imported.dotted)
        value = Value(found[0])
        for name in found[1]:
            value = self.attribute(value, name)
        return value

    def attribute(self, owner: Value, name: str) -> Value:
        """An attribute of a module, a class or an instance. Of anything else, it is one more step."""
        root = owner.root
        if isinstance(root, Module) and not owner.steps and self._depth <= _DEEPEST:
            self._depth += 1
            try:
                return self._in_module(root, name) or owner.then(name)
            finally:
                self._depth -= 1
        if isinstance(root, Scope) and isinstance(root.node, ast.ClassDef) and owner.steps in ((), (CALL,)):
            return self._in_class(root, name, set()) or owner.then(name)
        return owner.then(name)

    def fixture(self, name: str, asker: Scope) -> Scope | None:
        """The fixture of the project that a test or another fixture gets for a parameter."""
        if not asker.name.startswith("test") and not self.fixture_name(asker):
            return None
        for scope in (*asker.outward[1:], *(each.top for each in self.sources.conftests(asker.module))):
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

    def _evaluate(self, node: ast.AST, scope: Scope) -> Value:
        match node:
            case ast.Name():
                found = self.binding(node, scope)
                return (
                    self._bound(*found) if found else self._starred(scope.module, node.id) or Value(node.id)
                )
            case ast.Attribute(owner, name):
                return self.attribute(self.value(owner, scope), name)
            case ast.Await(inner) | ast.NamedExpr(_, inner):
                return self.value(inner, scope)
            case ast.Subscript(inner):
                return self.value(inner, scope).then(ITEM)
            case ast.BoolOp(_, options):
                return _best([self.value(option, scope) for option in options])
            case ast.IfExp(_, one, other):
                return _best([self.value(one, scope), self.value(other, scope)])
            case ast.Call():
                return self._called(node, scope)
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef() | ast.Lambda():
                return Value(scope.module.scopes.get(node))
            case ast.arg():
                return self._parameter(node, scope)
            case _:
                return Value(Place(node, scope))

    def _bound(self, binding: Binding, owner: Scope) -> Value:
        if isinstance(binding.value, Imported):
            return self.imported(binding.value, owner.module)
        value = self.value(binding.value, owner)
        return value.then(ITEM) if binding.item else value

    def _called(self, call: ast.Call, scope: Scope) -> Value:
        function = self.value(call.func, scope)
        name = function.dotted
        if idioms.MOCK.fullmatch(name) or idioms.PATCH.fullmatch(name) or response_kind(name):
            return Value(Place(call, scope))
        if call.args and (
            name == "typing.cast" or re.search(r"(?i)enter_?(async_)?context$", code_of(call.func)[-30:])
        ):
            return self.value(call.args[-1], scope)
        if name == "getattr" and len(call.args) > 1:  # as in `getattr(session, verb)(url)`
            owner, attribute = self.value(call.args[0], scope), call.args[1]
            return self.attribute(
                owner, str(attribute.value) if isinstance(attribute, ast.Constant) else "request"
            )
        if isinstance(function.root, Place) and function.steps == ("start",):
            return Value(function.root)
        if (
            isinstance(function.root, Scope)
            and not function.steps
            and not isinstance(function.root.node, ast.ClassDef)
        ):
            return self.result(function.root)
        return function.then(CALL)

    def result(self, function: Scope) -> Value:
        """What a function gives back."""
        results = [self.value(result, function) for result in function.results]
        return _best([*results, self._annotated(getattr(function.node, "returns", None), function)])

    def _annotated(self, annotation: ast.expr | None, scope: Scope) -> Value:
        """An instance of the first class that an annotation names."""
        for node in ast.walk(annotation) if annotation else ():
            if isinstance(node, ast.Name | ast.Attribute):
                value = self.value(node, scope.parent or scope)
                if isinstance(value.root, Scope) or (
                    value.steps and value.dotted and not value.dotted.startswith(("typing", "collections"))
                ):
                    return value.then(CALL)
        return UNKNOWN

    def _parameter(self, parameter: ast.arg, function: Scope) -> Value:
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
        given = self.result(fixture) if fixture else UNKNOWN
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
            (self.value(node, owner) for each, node in defaults if each is parameter and node and owner),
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
            named_after = self.attribute(Value(function.module), parameter.arg.title().replace("_", ""))
            given = named_after.then(CALL) if not isinstance(named_after.root, Module) else given
        return _best(
            [given, self._annotated(parameter.annotation, function), Value(Place(parameter, function))]
        )

    def _injected(self, function: Scope) -> list[Value]:
        """What a function's decorators, and its class's, pass to it: the nearest first."""
        values: list[Value] = []
        for decorated in function.outward[: 2 if function.name.startswith("test") else 1]:
            for decorator in reversed(decorated.decorators):
                if isinstance(decorator, ast.Call) and decorated.parent:
                    name = self.callee(decorator, decorated.parent)
                    patch = idioms.PATCH.fullmatch(name)
                    own_mock = (
                        patch
                        and patch[1] != ".multiple"
                        and not argument(decorator, 2 if patch[1] else 1, "new")
                    )
                    if own_mock or idioms.INJECTING.fullmatch(name):
                        values.append(self.value(decorator, decorated.parent))
        return values

    def _in_module(self, module: Module, name: str) -> Value | None:
        inner = self.sources.submodule(module, name)
        bindings = module.top.bindings.get(name, [])
        own = [
            each
            for each in bindings
            if not (inner and isinstance(each.value, Imported) and each.value.dotted.split(".")[-1] == name)
        ]
        values = [self._bound(each, module.top) for each in reversed(own)]
        return _best(values) if values else Value(inner) if inner else self._starred(module, name)

    def _starred(self, module: Module, name: str) -> Value | None:
        for star in module.star_imports:
            found = self.sources.find(star, module)
            if found and name in found[0].top.bindings:
                return self.attribute(Value(found[0]), name)
        return None

    def _in_class(self, owner: Scope, name: str, seen: set[Scope]) -> Value | None:
        assert isinstance(owner.node, ast.ClassDef) and owner.parent
        seen.add(owner)
        values: list[Value] = []
        for binding in reversed(owner.bindings.get(name, ())):  # the last, after any overloads
            value = self._bound(binding, owner)
            is_property = isinstance(value.root, Scope) and any(
                "property" in code_of(each) for each in value.root.decorators
            )
            values.append(self.result(value.root) if isinstance(value.root, Scope) and is_property else value)
        for method in owner.children:
            for target, assigned, _ in method.settings:
                if target.attr == name and getattr(target.value, "id", "") in ("self", "cls"):
                    values.append(self.value(assigned, method))
        if values:
            return _best(values)
        for base in (self.value(base, owner.parent) for base in owner.node.bases):
            if isinstance(base.root, Scope) and isinstance(base.root.node, ast.ClassDef):
                if base.root not in seen and (found := self._in_class(base.root, name, seen)):
                    return found
            elif boundary_of(base.dotted, holders=True):
                return base.then(name)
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
                if module := self.sources.find(imported, scope.module):
                    found |= self._fixtures_in(module[0].top)
            inherited = [
                self.value(base, scope.parent).root
                for base in getattr(scope.node, "bases", ())
                if scope.parent
            ]
            for base in inherited:
                found |= self._fixtures_in(base) if isinstance(base, Scope) else {}
            for bindings in scope.bindings.values():
                if isinstance(bindings[-1].value, Function | Imported):
                    function = self._bound(bindings[-1], scope).root
                    if isinstance(function, Scope) and (name := self.fixture_name(function)):
                        found[name] = function
        return self._fixtures[scope]


def boundary_of(dotted: str, *, holders: bool = False) -> tuple[str, str] | None:
    """The kind and the name of the boundary call that a name is or lies inside; or of a holder that it is."""
    for boundary in idioms.BOUNDARIES if dotted else ():
        if found := re.match(rf"(?:{boundary.calls})(?!\w)", dotted):
            return boundary.kind, found[0]
        if holders and re.fullmatch(boundary.holders, dotted):
            return boundary.kind, dotted
    return None


def response_kind(dotted: str) -> str | None:
    """The kind of boundary whose response class a name is."""
    return next((kind for pattern, kind in idioms.RESPONSES.items() if re.fullmatch(pattern, dotted)), None)


def _is_none(node: object) -> bool:
    return isinstance(node, ast.Constant) and node.value is None


def _best(values: list[Value]) -> Value:
    """Of the things that an expression may be, the one that tells most."""

    def rank(value: Value) -> int:
        if isinstance(value.root, Place):
            return 1 if isinstance(value.root.node, ast.Call) else 4 + _is_none(value.root.node)
        if isinstance(value.root, str):
            return 0 if idioms.LIBRARIES.fullmatch(value.root) else 3
        return 6 if value.root is None else 2

    return min(values, key=rank, default=UNKNOWN)
