"""Follow a double from the helper that builds or installs it to the tests that call that helper."""

import ast
import re
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from ..client_names import kind_faked_by
from ..resolver import Resolver
from ..scopes import Function, Scope, Use, default_of, is_self, parameters
from ..values import Value, boundary_of
from .answers import Answers
from .double import Double
from .inputs import Inputs
from .mocks import Mocks

_MAX_NESTED_FACTORIES = 3
_NO_ANSWER = re.compile(r"mock|monkeypatch|^(?:model|provider|api_key|config)$")
_STORED_ANSWER = re.compile(r"_?(?:stdout|stderr|output|body|payload|responses?|reply|replies|answers?)")
#: A helper that is called for the sake of its double, rather than to set a test up.
_INSTALLER = re.compile(
    r"(?!_?(?:create|make|build)_)_?(?:\w+_)?(?:mock|patch|stub|fake|register|install)(?:_|$)"
)
_OUTPUT = re.compile(r"(?:std)?(?:out|err)|output|text")


class Faked(NamedTuple):
    """A boundary that only a helper's name tells."""

    kind: str
    replaces: str
    site: None = None


class Callers:
    """Finds the calls of helpers in some scopes. `answers` gives the judge of values for a kind of double."""

    def __init__(
        self, resolver: Resolver, mocks: Mocks, scopes: Sequence[Scope], answers: Callable[[str], Answers]
    ) -> None:
        self._resolver = resolver
        self._mocks = mocks
        self._answers = answers
        #: The calls of the project's own functions and classes, each with its scope and what it calls.
        self.calls = [
            (use, scope, called)
            for scope in scopes
            for use in scope.uses
            if isinstance(use.node, ast.Call) and not use.in_assertion
            if (called := resolver.value(use.node.func, scope).definition)
        ]
        self._helpers: dict[Double, Scope] = {}

    def with_factories(self, doubles: list[Double]) -> list[Double]:
        """Return some doubles, and one more for each function that calls a factory of one of them."""
        found, latest = list(doubles), doubles
        for _ in range(_MAX_NESTED_FACTORIES):
            factories = {double.scope: double for double in latest if self._is_returned(double)}
            latest = self._by_caller(factories, lambda use, scope, kind: True)
            found += latest
        return found

    def of_helpers(self, doubles: list[Double]) -> list[Double]:
        """Return one double for each function that has a helper install an answer."""
        known: set[ast.AST] = set()

        def is_new(use: Use, scope: Scope, kind: str) -> bool:
            return use.node not in known

        def gives_answer(use: Use, scope: Scope, kind: str) -> bool:
            return use.node not in known and self._gives_answer(use.node, scope, kind)

        found: list[Double] = []
        latest, setters = doubles, self._setters(doubles)
        for _ in range(_MAX_NESTED_FACTORIES):
            known.update(node for double in latest for node in (double.node, *double.inputs.nodes))
            given = setters | {each.scope: each for each in latest if self._installs_an_argument(each)}
            named = (each for each in latest if _INSTALLER.match(each.scope.name) or _is_on_an_argument(each))
            fixed = {each.scope: each for each in named if each.scope not in given}
            latest = self._by_caller(given, gives_answer) + self._by_caller(fixed, is_new)
            found += latest
        return found

    def by_name(self) -> list[Double]:
        """Return a double for each function that gives an answer to a helper or a class named as a fake."""
        helpers = {
            called: Faked(kind, called.name)
            for called in {called for _, _, called in self.calls}
            if (kind := kind_faked_by(called.name))
        }
        return self._by_caller(helpers, lambda use, scope, kind: self._gives_answer(use.node, scope, kind))

    def gives_only_an_exit_code(self, double: Double) -> bool:
        """Whether a double calls a helper such as `result(code, stdout="")`, and leaves the output empty."""
        helper = self._helpers.get(double)
        if double.kind != "process" or not helper or not isinstance(helper.node, Function):
            return False
        outputs = [each for each in parameters(helper) if _OUTPUT.fullmatch(each.arg)]
        defaults = [default_of(each, helper.node.args) for each in outputs]
        if not defaults or not all(isinstance(node, ast.Constant) and not node.value for node in defaults):
            return False
        calls = (call for call in double.scope.calls if call in double.inputs.nodes)
        return not any(self._gives_answer(call, double.scope, "process") for call in calls)

    def _setters(self, doubles: list[Double]) -> dict[Scope, Double]:
        """Return the methods such as `set_stdout(text)`, which store what a double outside any test reads."""
        readers = {
            (double.scope.module, node.attr): double
            for double in doubles
            if not any(scope.name.startswith("test") for scope in double.scope.outward)
            for node in double.inputs.nodes
            if isinstance(node, ast.Attribute) and _STORED_ANSWER.fullmatch(node.attr)
        }
        methods = dict.fromkeys(called for _, _, called in self.calls if not called.is_class)
        return {
            method: readers[method.module, target.attr]
            for method in methods
            for target, _, _ in method.assignments
            if is_self(target.value) and (method.module, target.attr) in readers
        }

    def _by_caller(
        self, helpers: Mapping[Scope, Double | Faked], counts: Callable[[Use, Scope, str], bool]
    ) -> list[Double]:
        by_caller: dict[Scope, Double] = {}
        for use, scope, called in self.calls:
            if (made := helpers.get(called)) and counts(use, scope, made.kind):
                if scope not in by_caller:
                    inputs = Inputs(self._resolver, self._mocks)
                    double = Double(
                        made.kind, made.replaces, use.node, use.statement, scope, inputs, [], made.site
                    )
                    by_caller[scope] = double
                    self._helpers[double] = called
                by_caller[scope].parts.append((use.statement, scope))
                by_caller[scope].inputs.add(use.node, scope)
        return list(by_caller.values())

    def _gives_answer(self, call: ast.AST, scope: Scope, kind: str) -> bool:
        assert isinstance(call, ast.Call)
        helper = self._resolver.value(call.func, scope).definition
        if helper and helper.is_class:
            helper = self._resolver.attribute(Value(helper), "__init__").definition
        names = [each.arg for each in parameters(helper)] if helper else []
        given = [
            *zip(names, call.args, strict=False),
            *((each.arg or "", each.value) for each in call.keywords),
        ]
        answers = self._answers(kind)
        return any(answers.invented(node, scope, name) for name, node in given if not _NO_ANSWER.search(name))

    def _installs_an_argument(self, double: Double) -> bool:
        helper, nodes = double.scope, double.inputs.nodes
        names = {each.arg for each in parameters(helper) if not _NO_ANSWER.search(each.arg)}
        if helper.name.startswith("test") or not any(getattr(node, "id", "") in names for node in nodes):
            return False
        # A helper that makes the real call only passes on a real answer.
        return not any(boundary_of(self._resolver.callee(call, helper)) for call in helper.calls)

    def _is_returned(self, double: Double) -> bool:
        scope = double.scope
        for result in scope.results:
            root = self._resolver.value(result, scope).root
            target = self._mocks.targets.get(root)
            if (not target or target.is_passed) and scope in self._mocks.settings.get(root, ()):
                return True
            if double.node in (result, *scope.assigned_to(getattr(result, "id", ""))):
                return True
        return False


def _is_on_an_argument(double: Double) -> bool:
    """Whether a helper answers through a patch that its caller passes. A guess is not spread to callers."""
    is_guessed = double.site and not double.site.is_certain
    return bool(double.target and double.target.is_passed and not is_guessed)
