"""Typed doubles: invented answers at a real boundary, each found once however many lines make it up."""

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from ....capture.tape.active import named_by
from . import idioms
from .answers import Answers, Ingredients, answer_row
from .mocks import Mocks, Setting, Target
from .resolver import Resolver
from .scopes import Function, Module, Scope, Use, argument, code_of
from .sites import Site, Sites
from .values import Place, Value, boundary_of, response_kind


@dataclass(eq=False)
class Double:
    """An invented answer. `kind` is process, http, model, or function for a boundary from the settings."""

    kind: str
    replaces: str
    #: The node that supplies the answer, and its statement.
    node: ast.expr | ast.stmt
    statement: ast.stmt
    scope: Scope
    ingredients: Ingredients = field(default_factory=Ingredients)
    #: The statements that it is made of, its own too. A claim may stand at any.
    parts: list[tuple[ast.stmt, Scope]] = field(default_factory=list[tuple[ast.stmt, Scope]])
    #: The real call, where the patched function is a wrapper of it.
    site: Site | None = None
    target: Target | None = None


class Finder:
    """Finds the doubles in test files. `boundaries` are more functions to count as boundaries."""

    def __init__(
        self, resolver: Resolver, sites: Sites, modules: Sequence[Module], boundaries: Sequence[str]
    ) -> None:
        self._resolver = resolver
        self._sites = sites
        self._modules = modules
        self._boundaries = boundaries
        self._mocks = Mocks(resolver, modules)
        self._answers = Answers(resolver, self._mocks)

    def doubles(self) -> list[Double]:
        """The doubles. What flows into another is part of that one, and what a cassette feeds is none."""
        found = [*self._mocked(), *self._stated()]
        made = found
        for _ in range(3):  # a factory may use another
            made = list(self._from_factories(made))
            found += made
        by_node: dict[ast.AST, Double] = {double.node: double for double in found}
        absorbed: set[Double] = set()
        for double in found:
            if double not in absorbed:
                inner = [by_node[node] for node in double.ingredients.nodes & by_node.keys()]
                absorbed.update(each for each in inner if each is not double)
                double.parts += (part for each in inner if each is not double for part in each.parts)
        return [each for each in found if each not in absorbed and not each.ingredients.from_cassette]

    def _from_factories(self, doubles: list[Double]) -> Iterator[Double]:
        """The calls of functions that return one of these doubles: one for each function that calls them."""
        factories = {each.scope: each for each in doubles if self._is_returned(each)}
        for scope in (scope for module in self._modules for scope in module.scopes.values() if factories):
            double = None
            for node, statement, expected in scope.uses:
                called = self._resolver.value(node.func, scope) if isinstance(node, ast.Call) else None
                if (
                    called
                    and not called.steps
                    and not expected
                    and isinstance(called.root, Scope)
                    and (inner := factories.get(called.root))
                ):
                    double = double or Double(inner.kind, inner.replaces, node, statement, scope)
                    double.parts.append((statement, scope))
                    self._answers.ingredients(node, scope, double.ingredients)
            yield from filter(None, [double])

    def _is_returned(self, double: Double) -> bool:
        scope = double.scope
        returned = (self._resolver.value(result, scope).root for result in scope.results)
        is_mock = any(
            scope in self._mocks.settings.get(root, ())
            for root in returned
            if root not in self._mocks.targets
        )
        return is_mock or any(
            result is double.node or self._is_named(result, double) for result in scope.results
        )

    @staticmethod
    def _is_named(result: ast.expr, double: Double) -> bool:
        return any(
            each.value is double.node for each in double.scope.bindings.get(getattr(result, "id", ""), ())
        )

    def _mocked(self) -> Iterator[Double]:
        for root, by_scope in self._mocks.settings.items():
            for scope, settings in by_scope.items():
                if double := self._from_settings(root, settings):
                    double.target = self._mocks.targets.get(root)
                    double.parts += ((setting.statement, scope) for setting in settings)
                    if isinstance(root, Place) and root in self._mocks.statements:
                        double.parts.append((self._mocks.statements[root], root.scope))
                    for setting in settings:
                        self._answers.ingredients(setting.value, scope, double.ingredients)
                    yield double

    def _from_settings(self, root: object, settings: list[Setting]) -> Double | None:
        target = self._mocks.targets.get(root)
        for setting in settings if target else ():
            if target and (boundary := self._boundary(target, setting)):
                name = (target.value.names or [""])[-1]
                if self._answers.sets_one(setting, name):
                    return Double(
                        *boundary[:2], setting.node, setting.statement, setting.scope, site=boundary[2]
                    )
        built = (
            self._resolver.callee(root.node, root.scope)
            if isinstance(root, Place) and isinstance(root.node, ast.Call)
            else ""
        )
        if answer_row(built) and any(each.scope is getattr(root, "scope", None) for each in settings):
            return None  # it is reported where it is built
        real_class = built if response_kind(built) else target.value.dotted if target else ""
        shape = (kind, real_class) if (kind := response_kind(real_class)) else self._shape_of(root, settings)
        setting = next((each for each in settings if shape and self._answers.sets_one(each)), None)
        return Double(*shape, setting.node, setting.statement, setting.scope) if shape and setting else None

    def _boundary(self, target: Target, setting: Setting) -> tuple[str, str, Site | None] | None:
        value = target.value.then(*setting.steps)
        if value.root == "respx" and setting.steps:
            return "http", "respx", None
        names = [name for name in value.names if name != "side_effect"]
        dotted = ".".join([value.root, *names]) if isinstance(value.root, str) else ""
        if boundary := boundary_of(dotted, holders=True):
            return *boundary, None
        function = Value(value.root)
        for name in (*names, ""):  # a patched module, class or factory, with something inside it set
            is_function = isinstance(getattr(function.root, "node", None), Function)
            made = (
                self._resolver.result(function.root)
                if is_function and isinstance(function.root, Scope)
                else function
            )
            if boundary_of(made.dotted, holders=True) and not boundary_of(made.dotted):
                function, is_function = made, False
            if name and not is_function:
                function = self._resolver.attribute(function, name)
        if boundary := boundary_of(function.dotted, holders=True):
            return *boundary, None
        written = [target.written, dotted]
        if isinstance(function.root, Scope):
            written.append(
                f"{self._resolver.sources.import_name(function.root.module)}.{function.root.qualified_name}"
            )
            if not function.root.module.is_test and (site := self._sites.wrapped_by(function.root)):
                return site.kind, f"{function.root.qualified_name} ({site.name})", site
        patterns = [*self._boundaries, *(f"{each}.*" for each in self._boundaries)]
        return ("function", target.written, None) if named_by(patterns, written) else None

    def _shape_of(self, root: object, settings: list[Setting]) -> tuple[str, str] | None:
        if any(re.match(r"(?i)(?:\w*_)?req(?:uest)?\b", code_of(each.statement)) for each in settings):
            return None  # a request that comes in has json() too
        if all(
            each.steps[:1] == ("json",) and isinstance(getattr(each.value, "value", None), str)
            for each in settings
        ):
            return None  # pydantic's json() gives text, and a response's does not
        target = self._mocks.targets.get(root)
        start = target.value.names if target and not isinstance(target.value.root, Scope) else []
        keys = [".".join([*start, *each.steps, *_keys_in(each.value)]) for each in settings]
        return _shape(keys, (*idioms.SHAPES, *idioms.OBJECT_SHAPES))

    def _stated(self) -> Iterator[Double]:
        for scope in (scope for module in self._modules for scope in module.scopes.values()):
            for use in scope.uses:
                if not use.in_assertion and (what := self._states(use, scope)):
                    double = Double(*what, use.node, use.statement, scope, parts=[(use.statement, scope)])
                    self._answers.ingredients(use.node, scope, double.ingredients)
                    yield double

    def _states(self, use: Use, scope: Scope) -> tuple[str, str] | None:
        """The kind and the name of what a call or a dict stands in for."""
        node = use.node
        if isinstance(node, ast.Dict):
            pairs = [
                (key.value, value)
                for key, value in zip(node.keys, node.values, strict=True)
                if isinstance(key, ast.Constant)
            ]
            keys = [
                f"{key}={str(value.value)[:9]}"
                if isinstance(value, ast.Constant)
                else ".".join([str(key), *_keys_in(value)])
                for key, value in pairs
            ]
            is_expected = (
                re.match(r"(?i)\w*(?:expect|want)", code_of(use.statement)[:40]) if len(keys) else True
            )
            return None if is_expected else _shape(keys, idioms.SHAPES)
        called = self._resolver.value(node.func, scope)
        if row := answer_row(called.dotted):
            name = called.dotted if row.label == called.root and row.kind != "model" else row.label
            return (row.kind, name) if self._answers.states_one(node, row, scope) else None
        if boundary_of(called.dotted) and argument(node, None, "mock_response"):
            return "model", called.dotted
        is_built_to_be_filled = (
            response_kind(called.dotted)
            and scope.results
            and re.search(r"\bsetattr\(|__dict__|vars\(", code_of(scope.node))
        )
        if is_built_to_be_filled and (kind := response_kind(called.dotted)):
            return kind, called.dotted
        factory = called.root
        if (
            isinstance(factory, Scope)
            and isinstance(factory.node, ast.ClassDef)
            and factory.module.is_test
            and not called.steps
        ):
            members = [
                *factory.bindings,
                *(target.attr for each in factory.children for target, _, _ in each.assignments),
            ]
            shape = _shape(members, idioms.OBJECT_SHAPES)
            return shape if shape and self._answers.invented(node, scope, "") else None
        if (
            isinstance(factory, Scope)
            and not called.steps
            and not factory.module.is_test
            and idioms.FACTORY_NAME.search(factory.name)
        ):
            built = (use for use in factory.uses if use.node in factory.results)
            return next(
                filter(None, (self._states(use, factory) for use in built if use.node is not node)), None
            )
        return None


def _keys_in(node: ast.AST) -> list[str]:
    """The keys and keywords inside a value."""
    parts = list(ast.walk(node))
    keys = (
        key.value
        for part in parts
        if isinstance(part, ast.Dict)
        for key in part.keys
        if isinstance(key, ast.Constant)
    )
    return [*map(str, keys), *(part.arg or "" for part in parts if isinstance(part, ast.keyword))]


def _shape(keys: list[str], shapes: Sequence[tuple[str, str, tuple[str, ...]]]) -> tuple[str, str] | None:
    fitting = (
        shape[:2] for shape in shapes if all(any(re.search(need, key) for key in keys) for need in shape[2])
    )
    return next(fitting, None)
