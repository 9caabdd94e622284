"""Evaluate expressions to symbolic values, by following imports, assignments, classes and fixtures.

Nothing is run. Each node is evaluated once, and a cycle or too deep a chain gives `UNKNOWN`.
"""

import ast
import re
from pathlib import Path
from string import digits

from . import idioms
from .fixtures import Fixtures
from .scopes import (
    Binding,
    Function,
    Imported,
    Module,
    Scope,
    argument,
    code_of,
    default_of,
    is_self,
    last_name,
)
from .sources import Sources
from .values import CALL, ITEM, UNKNOWN, Place, Value, best, boundary_of, library, response_kind

_MAX_DEPTH = 40


class Resolver:
    """Evaluates the expressions of one project."""

    def __init__(self, sources: Sources) -> None:
        self.sources = sources
        self.fixtures = Fixtures(sources, self._bound)
        self._values: dict[ast.AST, Value] = {}
        self._imports: dict[tuple[Imported, Path], Value] = {}
        self._attributes: dict[tuple[Scope, str], Value | None] = {}
        self._patchers: dict[Scope, Value | None] = {}
        self._depth = 0

    def value(self, node: ast.AST, scope: Scope) -> Value:
        """Return the value of an expression."""
        if node in self._values or self._depth > _MAX_DEPTH:
            return self._values.get(node, UNKNOWN)
        self._values[node] = UNKNOWN  # A name may be defined in terms of itself.
        self._depth += 1
        try:
            value = self._values[node] = self._evaluate(node, scope)
        finally:
            self._depth -= 1
        return value

    def callee(self, call: ast.Call, scope: Scope) -> str:
        """Return the dotted name of the library function that is called, or an empty string."""
        return self.value(call.func, scope).dotted

    def called(self, call: ast.Call, scope: Scope) -> Value:
        """Return what a call calls. A test's helper that patches whatever it is told to is that patch."""
        called = self.value(call.func, scope)
        helper = called.definition
        if not helper or not helper.module.is_test or not call.args:
            return called
        if helper not in self._patchers:
            self._patchers[helper] = None  # It may call itself.
            self._patchers[helper] = self._patch_in(helper)
        return self._patchers[helper] or called

    def _patch_in(self, helper: Scope) -> Value | None:
        if not isinstance(helper.node, Function):
            return None
        arguments = helper.node.args
        parameters = (each for each in (*arguments.args, arguments.vararg) if each)
        first = next((each.arg for each in parameters if each.arg not in ("self", "cls")), None)
        for call in helper.calls:
            if call.args and code_of(call.args[0]).lstrip("*") == first:
                inner = self.called(call, helper)
                patch = idioms.PATCH.fullmatch(inner.dotted)
                if patch and (not patch[1] or not isinstance(argument(call, 1), ast.Constant)):
                    return inner
        return None

    def imported(self, imported: Imported, importer: Module) -> Value:
        """Return the value of an import, or of the dotted name in a patch."""
        key = imported, importer.folder
        if key not in self._imports:
            self._imports[key] = self._find_imported(imported, importer)
        return self._imports[key]

    def _find_imported(self, imported: Imported, importer: Module) -> Value:
        parts = imported.dotted.split(".")
        for index, part in enumerate(parts):
            if part.rstrip(digits) == "respx":  # Projects keep copies of respx inside their own packages.
                return Value("respx", tuple(parts[index + 1 :]))
        if parts[0] == "pytest_mock":  # A parameter of any name may be annotated as the mocker.
            return Value("mock")
        is_library = not imported.level and idioms.LIBRARIES.fullmatch(parts[0])
        if is_library and parts[0] not in ("http", "types"):
            return library(imported.dotted)
        found = self.sources.find(imported, importer)
        if not found or (is_library and not found[1] and len(parts) == 1):
            return UNKNOWN if imported.level else library(imported.dotted)
        module, names = found
        value = Value(module)
        for name in names:
            value = self.attribute(value, name)
        return value

    def attribute(self, owner: Value, name: str) -> Value:
        """Look up an attribute of a module, a class or an instance. Any other owner gains one step."""
        root = owner.root
        if isinstance(root, Module) and not owner.steps and self._depth <= _MAX_DEPTH:
            self._depth += 1
            try:
                return self._module_attribute(root, name) or owner.then(name)
            finally:
                self._depth -= 1
        if isinstance(root, Scope) and root.is_class and owner.steps in ((), (CALL,)):
            if (root, name) not in self._attributes:
                self._attributes[root, name] = self._class_attribute(root, name, set())
            return self._attributes[root, name] or owner.then(name)
        return owner.then(name)

    def result(self, function: Scope) -> Value:
        """Return the value that a function returns or yields."""
        results = [self.value(result, function) for result in function.results]
        return best([*results, self._annotated(getattr(function.node, "returns", None), function)])

    def _evaluate(self, node: ast.AST, scope: Scope) -> Value:
        match node:
            case ast.Name(name):
                if found := scope.lookup(node):
                    return self._bound(*found)
                return self._star_imported(scope.module, name) or Value(name)
            case ast.Attribute(_, "mocker" | "_mocker") if scope.module.is_test:
                return library("mock")
            case ast.Attribute(_, "monkeypatch" | "_monkeypatch") if scope.module.is_test:
                return library("pytest.MonkeyPatch")
            case ast.Attribute(owner, name):
                return self.attribute(self.value(owner, scope), name)
            case ast.Await(inner) | ast.NamedExpr(_, inner):
                return self.value(inner, scope)
            case ast.Subscript(inner):
                return self.value(inner, scope).then(ITEM)
            case ast.BoolOp(_, options):
                return best([self.value(option, scope) for option in options])
            case ast.IfExp(_, if_true, if_false):
                return best([self.value(if_true, scope), self.value(if_false, scope)])
            case ast.Call():
                return self._call(node, scope)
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
        return value.then(ITEM) if binding.is_element else value

    def _call(self, call: ast.Call, scope: Scope) -> Value:
        function = self.called(call, scope)
        name = function.dotted
        if name and (idioms.MOCK.fullmatch(name) or idioms.PATCH.fullmatch(name) or response_kind(name)):
            return Value(Place(call, scope))
        if call.args and (name == "typing.cast" or idioms.ENTER_CONTEXT.search(last_name(call.func))):
            return self.value(call.args[-1], scope)
        match name, call.args:
            case "type", [mock]:  # A PropertyMock is set on the mock's type.
                return self.value(mock, scope)
            case "super", _ if owner := next((each for each in scope.outward if each.is_class), None):
                bases = (self.value(base, owner.outward[1]) for base in getattr(owner.node, "bases", ()))
                return best(list(bases)).then(CALL)
            case "functools.partial", [wrapped, *_] if not scope.module.is_test:
                return self.value(wrapped, scope)
            case "pytest.importorskip", [ast.Constant(module), *_]:
                return self.imported(Imported(str(module), 0), scope.module)
            case "getattr", [owner, ast.Constant(attribute), *_]:
                return self.attribute(self.value(owner, scope), str(attribute))
            case "getattr", [owner, _, *_]:  # This is most likely `getattr(session, verb)(url)`.
                return self.attribute(self.value(owner, scope), "request")
            case _ if isinstance(function.root, Place) and function.steps == ("start",):
                return Value(function.root)
            case _ if function.definition and not function.definition.is_class:
                return self.result(function.definition)
            case _:
                return function.then(CALL)

    def _parameter(self, parameter: ast.arg, function: Scope) -> Value:
        """Guess a parameter's value from decorators, fixtures, its default, its name and its annotation."""
        assert isinstance(function.node, Function | ast.Lambda) and function.parent
        name, is_test_code = parameter.arg, function.module.is_test
        positional = [*function.node.args.posonlyargs, *function.node.args.args]
        is_method = function.parent.is_class and positional and positional[0].arg in ("self", "cls")
        if is_method and parameter is positional.pop(0):
            return Value(function.parent, (CALL,))
        mocks = self._injected(function)
        if mocks and any(idioms.GIVES_CASES.match(code_of(each)) for each in function.decorators):
            positional = positional[-len(mocks) :]  # The values of a case come first.
        if injected := dict(zip(positional, mocks, strict=False)).get(parameter):
            return injected
        fixture = self.fixtures.find(name, function)
        given = self.result(fixture) if fixture else UNKNOWN
        if is_test_code and isinstance(function.node, Function):
            for pattern, plugin in idioms.PLUGIN_FIXTURES.items():
                if re.fullmatch(pattern, name) and (not fixture or plugin == "respx"):
                    return library(plugin)
        if isinstance(given.root, Place):
            return given
        if default_node := default_of(parameter, function.node.args):
            default = self.value(default_node, function.parent)
            if boundary_of(default.dotted, holders=True):  # An example is `runner=subprocess.run`.
                return default
        if not is_test_code and not parameter.annotation and name in idioms.CLIENT_PARAMETERS:
            return library(idioms.CLIENT_PARAMETERS[name]).then(CALL)
        if not fixture and not parameter.annotation and function.name.startswith("test"):
            # A fixture that cannot be found is most likely an instance of the class that it is named after.
            namesake = self.attribute(Value(function.module), name.title().replace("_", ""))
            if not isinstance(namesake.root, Module):
                given = namesake.then(CALL)
        annotated = self._annotated(parameter.annotation, function)
        if is_test_code and not function.name.startswith("test") and idioms.MOCK.fullmatch(annotated.dotted):
            annotated = UNKNOWN  # That a helper is given a mock says less than which mock it is.
        return best([given, annotated, Value(Place(parameter, function))])

    def _injected(self, function: Scope) -> list[Value]:
        """Return the mocks that a function's decorators, and a test class's, pass to it, in order."""
        values: list[Value] = []
        for decorated in function.outward[:2] if function.name.startswith("test") else [function]:
            for decorator in reversed(decorated.decorators):
                if not isinstance(decorator, ast.Call) or not decorated.parent:
                    continue
                name = self.callee(decorator, decorated.parent)
                if _creates_mock(decorator, name) or idioms.INJECTING.fullmatch(name):
                    values.append(self.value(decorator, decorated.parent))
        return values

    def _annotated(self, annotation: ast.expr | None, scope: Scope) -> Value:
        """Return an instance of the first class that an annotation names."""
        if annotation is None:
            return UNKNOWN
        for node in ast.walk(annotation):
            if isinstance(node, ast.Name | ast.Attribute):
                value = self.value(node, scope.parent or scope)
                is_generic = value.dotted.startswith(("typing", "collections"))
                if isinstance(value.root, Scope) or (value.steps and value.dotted and not is_generic):
                    return value.then(CALL)
        return UNKNOWN

    def _module_attribute(self, module: Module, name: str) -> Value | None:
        submodule = self.sources.submodule(module, name)
        values: list[Value] = []
        for binding in reversed(module.top.bindings.get(name, [])):
            imports_name = isinstance(binding.value, Imported) and binding.value.dotted.split(".")[-1] == name
            if not (submodule and imports_name):  # `from . import name` would only lead back here.
                values.append(self._bound(binding, module.top))
        if values:
            return best(values)
        return Value(submodule) if submodule else self._star_imported(module, name)

    def _star_imported(self, module: Module, name: str) -> Value | None:
        for star in module.star_imports:
            found = self.sources.find(star, module)
            if found and name in found[0].top.bindings:
                return self.attribute(Value(found[0]), name)
        return None

    def _class_attribute(self, owner: Scope, name: str, seen: set[Scope]) -> Value | None:
        assert isinstance(owner.node, ast.ClassDef) and owner.parent
        seen.add(owner)
        values: list[Value] = []
        for binding in reversed(owner.bindings.get(name, ())):  # The implementation follows its overloads.
            value = self._bound(binding, owner)
            if isinstance(value.root, Scope) and "property" in " ".join(map(code_of, value.root.decorators)):
                value = self.result(value.root)
            values.append(value)
        for method in owner.children:
            for target, assigned, _ in method.assignments:
                if target.attr == name and is_self(target.value):
                    values.append(self.value(assigned, method))
        if values:
            return best(values)
        for base in (self.value(base, owner.parent) for base in owner.node.bases):
            if isinstance(base.root, Scope) and base.root.is_class:
                if base.root not in seen and (found := self._class_attribute(base.root, name, seen)):
                    return found
            elif boundary_of(base.dotted, holders=True):
                return base.then(name)
        return None


def _creates_mock(call: ast.Call, name: str) -> bool:
    """Whether a call is a patch that makes one mock of its own, and so passes it to the test."""
    patch = idioms.PATCH.fullmatch(name)
    if not patch or patch[1] == ".multiple":
        return False
    return not argument(call, 2 if patch[1] == ".object" else 1, "new")
