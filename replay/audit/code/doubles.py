"""Find typed doubles: invented answers at a real boundary.

Each is found once, however many statements build it: a double that flows into another is part of that one.
A mock that is fed from a cassette is not a double.
"""

import ast
import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from ....capture.tape.active import matches_any_pattern
from . import idioms
from .fakes.answers import Answers, answer_row
from .fakes.callers import Callers
from .fakes.double import Double
from .fakes.injection import injected
from .fakes.inputs import Inputs
from .fakes.mocks import Mocks, Setting, Target
from .fakes.shapes import match_shape, shape_of_dict, shape_of_mock, shape_of_result
from .fakes.stand_ins import StandIns
from .resolver import Resolver
from .scopes import Function, Module, Scope, Use, argument, code_of
from .sites import Site, Sites
from .values import Place, Value, boundary_of, response_kind

_MAX_FACTORIES = 3
_Way = Callable[[object, list[Setting]], Double | None]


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
        self._output = Answers(resolver, self._mocks, output_only=True)
        self._stand_ins = StandIns(resolver, sites)
        self._fakes: dict[Scope, tuple[str, str] | None] = {}

    def doubles(self) -> list[Double]:
        """Return the doubles."""
        callers = Callers(self._resolver, self._mocks, self._scopes, self._answers_for)
        roots = list(self._mocks.settings)
        uses = ((use, scope) for scope in self._scopes for use in scope.uses if not use.in_assertion)
        found = callers.with_factories(
            [*self._from_mocks(roots, self._by_evidence), *self._from_uses(self._replaced_by, uses)]
        )
        # Names are weaker evidence, so they only add to what is known.
        known = {node for double in found for node in (double.node, *double.inputs.nodes)}
        mocks = {(double.mock, double.scope) for double in found}
        guessed = [
            each
            for each in self._from_mocks(roots, self._by_stand_in)
            if (each.mock, each.scope) not in mocks
        ]
        guessed += self._from_uses(self._fake_client, [call[:2] for call in callers.calls])
        guessed = callers.with_factories([double for double in guessed if double.node not in known])
        found += [double for double in guessed if double.node not in known]
        # The same goes for the place where a fake is handed over, which is further from its answer.
        known |= {node for double in found for node in (double.node, *double.inputs.nodes)}
        supplied = {double.node for double in found}
        roots = self._mocks.adopt(injected(self._resolver, self._scopes))
        for double in self._from_mocks(roots, self._by_evidence, self._by_stand_in):
            if double.node not in known and supplied.isdisjoint(double.inputs.nodes):
                found.append(double)
        found += callers.of_helpers(found)
        with_doubles = {double.scope for double in found}
        found += (double for double in callers.by_name() if double.scope not in with_doubles)
        by_node: dict[ast.AST, Double] = {double.node: double for double in found}
        merged: set[Double] = set()
        for double in found:
            if double in merged:
                continue
            for node in double.inputs.nodes & by_node.keys():
                if by_node[node] is not double:
                    merged.add(by_node[node])
                    double.parts += by_node[node].parts
                    double.inner.append(by_node[node])
        kept = (double for double in found if double not in merged and not double.inputs.from_cassette)
        return [double for double in kept if not callers.gives_only_an_exit_code(double)]

    def observed(self, replaces: str, statement: ast.stmt, scope: Scope) -> Double:
        """Return the double of a statement that only a run has shown to be one."""
        inputs = Inputs(self._resolver, self._mocks)
        return Double("function", replaces, statement, statement, scope, inputs, [(statement, scope)])

    def _new(self, kind: str, replaces: str, origin: Setting | Use, scope: Scope) -> Double:
        inputs = Inputs(self._resolver, self._mocks)
        return Double(kind, replaces, origin.node, origin.statement, scope, inputs, parts=[])

    def _answers_for(self, kind: str) -> Answers:
        return self._output if kind == "process" else self._answers

    def _from_mocks(self, roots: list[object], *ways: _Way) -> Iterator[Double]:
        """Yield one double for each mock, in each function that sets an answer on it."""
        for root in roots:
            for settings in self._mocks.settings.get(root, {}).values():
                if double := next(filter(None, (way(root, settings) for way in ways)), None):
                    yield from self._completed(double, root, settings)

    def _by_evidence(self, root: object, settings: list[Setting]) -> Double | None:
        target = self._mocks.targets.get(root)
        return (target and self._by_target(target, settings)) or self._by_shape(root, target, settings)

    def _completed(self, double: Double, root: object, settings: list[Setting]) -> Iterator[Double]:
        """Yield a mock's double with all that flows into it, unless it is a bare exit code."""
        double.mock, double.target = root, self._mocks.targets.get(root)
        names = double.target.value.names if double.target else []
        answers = self._answers_for(double.kind)
        if double.kind != "process" or any(
            answers.in_setting(each, "".join(names[-1:])) for each in settings
        ):
            for setting in settings:
                double.parts.append((setting.statement, double.scope))
                double.inputs.add(setting.value, double.scope)
            if isinstance(root, Place) and root in self._mocks.statements:
                double.parts.append((self._mocks.statements[root], root.scope))
            yield double

    def _by_stand_in(self, root: object, settings: list[Setting]) -> Double | None:
        """Return the double of a mock that replaces a client, or a function further from the boundary."""
        target = self._mocks.targets.get(root)
        for setting in settings:
            if self._answers.in_setting(setting):
                real = None
                if target:
                    path = target.value.then(*setting.steps)
                    real = self._follow(Value(path.root, tuple(path.names))).root
                if found := self._stand_ins.of_setting(setting, target, real):
                    double = self._new(*found[:2], setting, setting.scope)
                    double.site = found[2]
                    return double
        return None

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
        if shape := (kind, real_class) if kind else shape_of_mock(target, settings):
            for setting in settings:
                if self._answers.in_setting(setting):
                    return self._new(*shape, setting, setting.scope)
        return None

    def _boundary(self, target: Target, setting: Setting) -> tuple[str, str, Site | None] | None:
        """Return the kind, the name and any wrapped site of the boundary that a setting replaces."""
        value = target.value.then(*setting.steps)
        if value.root == "respx" and setting.steps:
            return "http", "respx", None
        if value.root == "responses" and value.steps[-1:] in (("status",), ("body",)):
            return "http", "responses", None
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

    def _from_uses(
        self, replaced_by: Callable[[Use, Scope], tuple[str, str] | None], uses: Iterable[tuple[Use, Scope]]
    ) -> Iterator[Double]:
        """Yield the doubles that are one call or one dict literal."""
        for use, scope in uses:
            if replaced := replaced_by(use, scope):
                double = self._new(*replaced, use, scope)
                double.parts.append((use.statement, scope))
                double.inputs.add(use.node, scope)
                yield double

    def _replaced_by(self, use: Use, scope: Scope, depth: int = _MAX_FACTORIES) -> tuple[str, str] | None:
        """Return the kind and the name of the boundary whose answer a call or a dict invents."""
        node = use.node
        if isinstance(node, ast.Dict):
            return shape_of_dict(node, use.statement)
        called = self._resolver.value(node.func, scope)
        if row := answer_row(called.dotted):
            name = called.dotted if row.label == called.root and row.kind != "model" else row.label
            return (row.kind, name) if self._answers_for(row.kind).in_library_call(node, row, scope) else None
        if boundary_of(called.dotted) and argument(node, None, "mock_response"):
            return "model", called.dotted
        kind = response_kind(called.dotted)
        if kind and scope.results and re.search(r"\bsetattr\(|__dict__|vars\(", code_of(scope.node)):
            return kind, called.dotted  # A helper builds an empty response and fills it in dynamically.
        factory = called.definition
        if factory and factory.module.is_test and factory.is_class:
            assigned = [target.attr for method in factory.children for target, _, _ in method.assignments]
            shape = match_shape([*factory.bindings, *assigned], idioms.OBJECT_SHAPES)
            return shape if shape and self._answers_for(shape[0]).invented(node, scope, "") else None
        if factory and depth and not factory.module.is_test and idioms.FACTORY_NAME.search(factory.name):
            for inner in factory.uses:
                if inner.node in factory.results and (
                    replaced := self._replaced_by(inner, factory, depth - 1)
                ):
                    return replaced
        return None

    def _fake_client(self, use: Use, scope: Scope) -> tuple[str, str] | None:
        """If a call builds one of the project's classes, return the boundary that the object answers for."""
        call = use.node
        fake = self._resolver.value(call.func, scope).definition if isinstance(call, ast.Call) else None
        if not isinstance(call, ast.Call) or not fake or not fake.is_class:
            return None
        if not fake.module.is_test and not re.match("Fake|Mock|Stub|Dummy", fake.name):
            shape = None if re.search("Error|Exception", fake.name) else shape_of_result(call, use.statement)
            return shape if shape and self._answers_for(shape[0]).invented(call, scope, "") else None
        if fake not in self._fakes:
            answering = (method for method in fake.children if self._answers.in_fake(method, ""))
            by_method = next(filter(None, map(self._stand_ins.of_method, answering)), None)
            self._fakes[fake] = by_method or self._stand_ins.of_class(fake)
        return self._fakes[fake]
