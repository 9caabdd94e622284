"""Find typed doubles: invented answers at a real boundary.

Each is found once, however many statements build it: a double that flows into another is part of that one.
A mock that is fed from a cassette is not a double.
"""

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ....capture.tape.active import matches_any_pattern
from . import idioms
from .answers import Answers, answer_row
from .inputs import Inputs
from .mocks import Mocks, Setting, Target
from .resolver import Resolver
from .scopes import Function, Module, Scope, Use, argument, code_of
from .sites import Site, Sites
from .values import Place, Value, boundary_of, response_kind

_MAX_NESTED_FACTORIES = 3
# Only the start of a statement or a constant is matched, since either may be huge.
_STATEMENT_START, _CONSTANT_START = 40, 9


@dataclass(eq=False)
class Double:
    """An invented answer. `kind` is process, http, model, or function for a boundary from the settings."""

    kind: str
    replaces: str
    #: The node that supplies the answer, and its statement.
    node: ast.expr | ast.stmt
    statement: ast.stmt
    scope: Scope
    inputs: Inputs
    #: All the statements that build it. A claim may be at any of them.
    parts: list[tuple[ast.stmt, Scope]]
    #: The real call, if the patched function is a wrapper of it.
    site: Site | None = None
    target: Target | None = None


class Finder:
    """Finds the doubles in test files. `boundaries` names more functions to count as boundaries."""

    def __init__(
        self, resolver: Resolver, sites: Sites, modules: Sequence[Module], boundaries: Sequence[str]
    ) -> None:
        self._resolver = resolver
        self._sites = sites
        self._scopes = [scope for module in modules for scope in module.scopes.values()]
        self._boundaries = [*boundaries, *(f"{name}.*" for name in boundaries)]
        self._mocks = Mocks(resolver, self._scopes)
        self._answers = Answers(resolver, self._mocks)

    def doubles(self) -> list[Double]:
        """Return the doubles."""
        found = latest = [*self._from_mocks(), *self._from_uses()]
        for _ in range(_MAX_NESTED_FACTORIES):
            latest = self._from_factories(latest)
            found += latest
        by_node: dict[ast.AST, Double] = {double.node: double for double in found}
        merged: set[Double] = set()
        for double in found:
            if double in merged:
                continue
            for node in double.inputs.nodes & by_node.keys():
                if by_node[node] is not double:
                    merged.add(by_node[node])
                    double.parts += by_node[node].parts
        return [double for double in found if double not in merged and not double.inputs.from_cassette]

    def observed(self, replaces: str, statement: ast.stmt, scope: Scope) -> Double:
        """Return the double of a statement that only a run has shown to be one."""
        inputs = Inputs(self._resolver, self._mocks)
        return Double("function", replaces, statement, statement, scope, inputs, [(statement, scope)])

    def _new(self, kind: str, replaces: str, origin: Setting | Use, scope: Scope) -> Double:
        inputs = Inputs(self._resolver, self._mocks)
        return Double(kind, replaces, origin.node, origin.statement, scope, inputs, parts=[])

    def _from_factories(self, doubles: list[Double]) -> list[Double]:
        """Return one double for each function that calls a factory of one of these doubles."""
        factories = {double.scope: double for double in doubles if self._is_returned(double)}
        if not factories:
            return []
        by_caller: dict[Scope, Double] = {}
        for scope in self._scopes:
            for use in scope.uses:
                if not isinstance(use.node, ast.Call):
                    continue
                called = self._resolver.value(use.node.func, scope).definition
                if called and called in factories and not use.in_assertion:
                    made = factories[called]
                    double = by_caller.setdefault(scope, self._new(made.kind, made.replaces, use, scope))
                    double.parts.append((use.statement, scope))
                    double.inputs.add(use.node, scope)
        return list(by_caller.values())

    def _is_returned(self, double: Double) -> bool:
        scope = double.scope
        for result in scope.results:
            root = self._resolver.value(result, scope).root
            if root not in self._mocks.targets and scope in self._mocks.settings.get(root, ()):
                return True
            if double.node in (result, *scope.assigned_to(getattr(result, "id", ""))):
                return True
        return False

    def _from_mocks(self) -> Iterator[Double]:
        """Yield one double for each mock, in each function that sets an answer on it."""
        for root, by_scope in self._mocks.settings.items():
            target = self._mocks.targets.get(root)
            for scope, settings in by_scope.items():
                double = self._by_target(target, settings) if target else None
                if double := double or self._by_shape(root, target, settings):
                    double.target = target
                    for setting in settings:
                        double.parts.append((setting.statement, scope))
                        double.inputs.add(setting.value, scope)
                    if isinstance(root, Place) and root in self._mocks.statements:
                        double.parts.append((self._mocks.statements[root], root.scope))
                    yield double

    def _by_target(self, target: Target, settings: list[Setting]) -> Double | None:
        """Return the double of a mock that is patched over a boundary."""
        name = target.value.names[-1] if target.value.names else ""
        for setting in settings:
            boundary = self._boundary(target, setting)
            if boundary and self._answers.in_setting(setting, name):
                kind, replaces, site = boundary
                double = self._new(kind, replaces, setting, setting.scope)
                double.site = site
                return double
        return None

    def _by_shape(self, root: object, target: Target | None, settings: list[Setting]) -> Double | None:
        """Return the double of a mock that looks like a response, by its class or by its attributes."""
        real_class = target.value.dotted if target else ""
        if isinstance(root, Place) and isinstance(root.node, ast.Call):
            built = self._resolver.callee(root.node, root.scope)
            if answer_row(built) and settings[0].scope is root.scope:
                return None  # `_from_uses` reports the call that builds it.
            if response_kind(built):
                real_class = built
        kind = response_kind(real_class)
        if shape := (kind, real_class) if kind else _shape_of_mock(target, settings):
            for setting in settings:
                if self._answers.in_setting(setting):
                    return self._new(*shape, setting, setting.scope)
        return None

    def _boundary(self, target: Target, setting: Setting) -> tuple[str, str, Site | None] | None:
        """Return the kind, the name and any wrapped site of the boundary that a setting replaces."""
        value = target.value.then(*setting.steps)
        if value.root == "respx" and setting.steps:
            return "http", "respx", None
        path = Value(value.root, tuple(name for name in value.names if name != "side_effect"))
        if boundary := boundary_of(path.dotted, holders=True):
            return *boundary, None
        replaced = self._follow(path)
        if boundary := boundary_of(replaced.dotted, holders=True):
            return *boundary, None
        spellings = [target.written, path.dotted]
        function = replaced.root
        if isinstance(function, Scope):
            module = function.module
            if not module.is_test and (site := self._sites.wrapped_by(function)):
                return site.kind, f"{function.qualified_name} ({site.name})", site
            spellings.append(f"{self._resolver.sources.import_name(module)}.{function.qualified_name}")
        return (
            ("function", target.written, None) if matches_any_pattern(self._boundaries, spellings) else None
        )

    def _follow(self, path: Value) -> Value:
        """Look up a path's attributes. Stop at a function, unless it returns a real client."""
        value = Value(path.root)
        for name in (*path.steps, None):
            if isinstance(value.root, Scope) and isinstance(value.root.node, Function):
                result = self._resolver.result(value.root)
                if not boundary_of(result.dotted, holders=True) or boundary_of(result.dotted):
                    break
                value = result
            if name:
                value = self._resolver.attribute(value, name)
        return value

    def _from_uses(self) -> Iterator[Double]:
        """Yield the doubles that are one call or one dict literal."""
        for scope in self._scopes:
            for use in scope.uses:
                if not use.in_assertion and (replaced := self._replaced_by(use, scope)):
                    double = self._new(*replaced, use, scope)
                    double.parts.append((use.statement, scope))
                    double.inputs.add(use.node, scope)
                    yield double

    def _replaced_by(self, use: Use, scope: Scope) -> tuple[str, str] | None:
        """Return the kind and the name of the boundary whose answer a call or a dict invents."""
        node = use.node
        if isinstance(node, ast.Dict):
            return _shape_of_dict(node, use.statement)
        called = self._resolver.value(node.func, scope)
        if row := answer_row(called.dotted):
            name = called.dotted if row.label == called.root and row.kind != "model" else row.label
            return (row.kind, name) if self._answers.in_library_call(node, row, scope) else None
        if boundary_of(called.dotted) and argument(node, None, "mock_response"):
            return "model", called.dotted
        kind = response_kind(called.dotted)
        if kind and scope.results and re.search(r"\bsetattr\(|__dict__|vars\(", code_of(scope.node)):
            return kind, called.dotted  # A helper builds an empty response and fills it in dynamically.
        factory = called.definition
        if factory and factory.module.is_test and factory.is_class:
            assigned = [target.attr for method in factory.children for target, _, _ in method.assignments]
            shape = _match_shape([*factory.bindings, *assigned], idioms.OBJECT_SHAPES)
            return shape if shape and self._answers.invented(node, scope, "") else None
        if factory and not factory.module.is_test and idioms.FACTORY_NAME.search(factory.name):
            for inner in factory.uses:
                is_result = inner.node in factory.results and inner.node is not node
                if is_result and (replaced := self._replaced_by(inner, factory)):
                    return replaced
        return None


def _shape_of_mock(target: Target | None, settings: list[Setting]) -> tuple[str, str] | None:
    if any(re.match(r"(?i)(?:\w*_)?req(?:uest)?\b", code_of(setting.statement)) for setting in settings):
        return None  # An incoming request has json() too.
    if all(steps[:1] == ("json",) and _is_string(value) for steps, value, *_ in settings):
        return None  # Pydantic's json() returns a string, and a response's does not.
    prefix = target.value.names if target and not isinstance(target.value.root, Scope) else []
    keys = [".".join([*prefix, *setting.steps, *_keys_in(setting.value)]) for setting in settings]
    return _match_shape(keys, (*idioms.SHAPES, *idioms.OBJECT_SHAPES))


def _shape_of_dict(node: ast.Dict, statement: ast.stmt) -> tuple[str, str] | None:
    keys: list[str] = []
    for key, value in zip(node.keys, node.values, strict=True):
        if isinstance(key, ast.Constant) and isinstance(value, ast.Constant):
            keys.append(f"{key.value}={str(value.value)[:_CONSTANT_START]}")
        elif isinstance(key, ast.Constant):
            keys.append(".".join([str(key.value), *_keys_in(value)]))
    shape = _match_shape(keys, idioms.SHAPES)
    if shape and re.match(r"(?i)\w*(?:expect|want)", code_of(statement)[:_STATEMENT_START]):
        return None  # It is an expected value.
    return shape


def _is_string(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) and isinstance(node.value, str)


def _keys_in(node: ast.AST) -> list[str]:
    """Return the dict keys and the keywords inside an expression."""
    parts = list(ast.walk(node))
    keys = (key for part in parts if isinstance(part, ast.Dict) for key in part.keys)
    keywords = [part.arg or "" for part in parts if isinstance(part, ast.keyword)]
    return [str(key.value) for key in keys if isinstance(key, ast.Constant)] + keywords


def _match_shape(keys: list[str], shapes: Sequence[idioms.Shape]) -> tuple[str, str] | None:
    """Return the kind and the name of the first shape whose patterns all match some key."""
    for kind, name, patterns in shapes:
        if all(any(re.search(pattern, key) for key in keys) for pattern in patterns):
            return kind, name
    return None
