"""Find the fakes that a test hands to the application. Each replaces its parameter's real value."""

import ast
import re
from collections.abc import Iterable, Iterator

from ..client_names import client_kind
from ..resolver import Resolver
from ..scopes import Imported, Scope, last_name, passed_to
from ..values import CALL, UNKNOWN, Place, Value, best
from .mocks import Setting, Target

_OF_A_SERVICE = re.compile(r"(?:^|_)(?:client|api|connection|gh|github|gitlab|org|repo|repository|issue|pr)$")


def injected(resolver: Resolver, scopes: Iterable[Scope]) -> Iterator[tuple[object, Target, Setting | None]]:
    """Yield each fake with what it replaces. A function or an object of the tests is its own setting."""
    calls = ((use, scope) for scope in scopes for use in scope.uses if isinstance(use.node, ast.Call))
    for use, scope in calls:
        for given, target in _fakes_in(resolver, use.node, scope):
            fake = resolver.value(given, scope)
            if fake.place:
                yield fake.root, target, None
            else:
                yield Value(Place(given, scope)), target, Setting((), given, scope, given, use.statement)


def _fakes_in(resolver: Resolver, call: ast.AST, scope: Scope) -> Iterator[tuple[ast.expr, Target]]:
    assert isinstance(call, ast.Call)
    value = resolver.value(call.func, scope)
    called = value.definition
    if called and called.is_class:
        called = resolver.attribute(value, "__init__").definition
    if called and not called.module.is_test:
        for parameter, given in passed_to(called, call):
            if _is_a_fake(resolver.value(given, scope)):
                yield given, _target(resolver, parameter, called)
    elif not called and not isinstance(value.root, str):  # Only the keyword tells.
        for keyword in call.keywords:
            if keyword.arg and _is_a_fake(resolver.value(keyword.value, scope)):
                yield keyword.value, Target(UNKNOWN, keyword.arg)


def _is_a_fake(value: Value) -> bool:
    if value.place:
        return isinstance(value.place.node, ast.Call)
    return isinstance(value.root, Scope) and value.root.module.is_test and value.steps in ((), (CALL,))


def _target(resolver: Resolver, parameter: ast.arg, function: Scope) -> Target:
    """Return the real thing for a parameter, also where the code has `session or Session()`."""
    kept = [*function.assigned_to(parameter.arg), *(value for _, value, _ in function.assignments)]
    choices = (each for each in kept if isinstance(each, ast.BoolOp | ast.IfExp))
    own = (each for each in choices if parameter.arg in map(last_name, ast.iter_child_nodes(each)))
    real = best([resolver.value(each, function) for each in (parameter, *own)])
    if real.place and _OF_A_SERVICE.search(
        parameter.arg
    ):  # It most likely comes from the file's client library.
        imports = (each[0].value for each in function.module.top.bindings.values())
        libraries = (Value(each.dotted.partition(".")[0]) for each in imports if isinstance(each, Imported))
        real = next(filter(client_kind, libraries), real)
    return Target(real, parameter.arg)
