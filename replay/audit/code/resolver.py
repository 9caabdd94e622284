"""What an expression stands for, as far as imports, assignments and classes tell."""

import ast
import re

from . import idioms
from .parameters import Parameters
from .scopes import Binding, Imported, Module, Scope, code_of
from .sources import Sources
from .values import CALL, ITEM, UNKNOWN, Place, Value, best, boundary_of, is_none, library, response_kind

_DEEPEST = 40


class Resolver:
    """Evaluates expressions to values, without running anything."""

    def __init__(self, sources: Sources) -> None:
        self.sources = sources
        self._values: dict[ast.AST, Value] = {}
        self.parameters = Parameters(self)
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
                    (each for each in reversed(earlier) if not is_none(each.value)), earlier[-1]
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

    def _evaluate(self, node: ast.AST, scope: Scope) -> Value:
        match node:
            case ast.Name():
                found = self.binding(node, scope)
                return self.bound(*found) if found else self._starred(scope.module, node.id) or Value(node.id)
            case ast.Attribute(owner, name):
                return self.attribute(self.value(owner, scope), name)
            case ast.Await(inner) | ast.NamedExpr(_, inner):
                return self.value(inner, scope)
            case ast.Subscript(inner):
                return self.value(inner, scope).then(ITEM)
            case ast.BoolOp(_, options):
                return best([self.value(option, scope) for option in options])
            case ast.IfExp(_, one, other):
                return best([self.value(one, scope), self.value(other, scope)])
            case ast.Call():
                return self._called(node, scope)
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef() | ast.Lambda():
                return Value(scope.module.scopes.get(node))
            case ast.arg():
                return self.parameters.value(node, scope)
            case _:
                return Value(Place(node, scope))

    def bound(self, binding: Binding, owner: Scope) -> Value:
        """What a binding gives its name."""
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
        if name == "type" and len(call.args) == 1:  # where a PropertyMock is put
            return self.value(call.args[0], scope)
        if name == "pytest.importorskip" and call.args and isinstance(call.args[0], ast.Constant):
            return self.imported(Imported(str(call.args[0].value), 0), scope.module)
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
        return best([*results, self.annotated(getattr(function.node, "returns", None), function)])

    def annotated(self, annotation: ast.expr | None, scope: Scope) -> Value:
        """An instance of the first class that an annotation names."""
        for node in ast.walk(annotation) if annotation else ():
            if isinstance(node, ast.Name | ast.Attribute):
                value = self.value(node, scope.parent or scope)
                if isinstance(value.root, Scope) or (
                    value.steps and value.dotted and not value.dotted.startswith(("typing", "collections"))
                ):
                    return value.then(CALL)
        return UNKNOWN

    def _in_module(self, module: Module, name: str) -> Value | None:
        inner = self.sources.submodule(module, name)
        bindings = module.top.bindings.get(name, [])
        own = [
            each
            for each in bindings
            if not (inner and isinstance(each.value, Imported) and each.value.dotted.split(".")[-1] == name)
        ]
        values = [self.bound(each, module.top) for each in reversed(own)]
        return best(values) if values else Value(inner) if inner else self._starred(module, name)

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
            value = self.bound(binding, owner)
            is_property = isinstance(value.root, Scope) and any(
                "property" in code_of(each) for each in value.root.decorators
            )
            values.append(self.result(value.root) if isinstance(value.root, Scope) and is_property else value)
        for method in owner.children:
            for target, assigned, _ in method.settings:
                if target.attr == name and getattr(target.value, "id", "") in ("self", "cls"):
                    values.append(self.value(assigned, method))
        if values:
            return best(values)
        for base in (self.value(base, owner.parent) for base in owner.node.bases):
            if isinstance(base.root, Scope) and isinstance(base.root.node, ast.ClassDef):
                if base.root not in seen and (found := self._in_class(base.root, name, seen)):
                    return found
            elif boundary_of(base.dotted, holders=True):
                return base.then(name)
        return None
