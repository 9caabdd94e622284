"""Find typed doubles in one file after another.

A fake is first placed: each mock in it learns what it replaces. A mock's answer is then a double if that is a
boundary and the answer has output. A double that flows into another is part of that one.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ....capture.tape.active import matches_any_pattern
from . import idioms
from .answers import Answer, is_a_failed_status, shape_of
from .indirect import Double, Indirect
from .targets import Targets, is_real
from .tree import CALLS, FUNCTIONS, Module, Node, walk
from .values import Value, Values, boundary_kind, is_setter, kind_by_name, written
from .wrappers import Boundary, Wrappers, makes_a_client

_MAX_DEPTH = 30
_FEEDS_A_STREAM = re.compile(r"(?i)std(?:out|err)\w{0,100}\.(?:emit|push|write|end)$")


class _Supply(NamedTuple):
    node: Node
    #: What is given an answer, as a value and as it is written.
    mock: Value
    path: str
    answers: Sequence[Node]


class Finder:
    """Finds doubles. `boundaries` names more functions to count as boundaries."""

    def __init__(self, values: Values, wrappers: Wrappers, boundaries: Sequence[str]) -> None:
        self._values = values
        self._wrappers = wrappers
        self._boundaries = [*boundaries, *(f"{name}.*" for name in boundaries)]
        self._targets = Targets(values)
        self._indirect = Indirect(values)
        self._found: dict[Module, list[Double]] = {}

    def doubles(self, module: Module) -> list[Double]:
        """Return a test file's doubles."""
        if module not in self._found:
            self._found[module] = []
            for node in module.nodes:  # The files that it imports may hold its mocks and helpers.
                is_import = node.role == "source" or (node.type in CALLS and node.name == "require")
                other = self._values.of(node).node if is_import else None
                if other and other.type == "program" and other.module.is_test:
                    self.doubles(other.module)
            self._found[module] = self._find(module)
        return self._found[module]

    def forget(self, module: Module) -> None:
        """Drop what is known of a test file, so that its memory can be freed."""
        self._found.pop(module, None)
        self._values.forget(module)
        self._targets.forget(module)

    def _find(self, module: Module) -> list[Double]:
        for call in reversed(module.calls):  # The start of a chain first, so that none is too long to follow.
            if call.receiver and call.receiver.type in CALLS:
                self._values.of(call)
        self._targets.add(module)
        supplies = list(self._supplies(module))
        for supply in supplies * 2:  # A client's fake may be given after the fakes of its methods.
            target = self._targets.of(supply.mock)
            if is_real(target):
                for answer in supply.answers:
                    self._targets.place(answer, target, supply.node)
        found = [*filter(None, map(self._of_supply, supplies)), *self._of_calls(module)]
        return _merged(self._indirect.follow(module, found))

    def _supplies(self, module: Module) -> Iterator[_Supply]:
        for node in module.nodes:
            if node.type in CALLS:
                if node.receiver and is_setter(node.name):
                    mock = self._values.of(node)
                    yield _Supply(
                        node, mock, self._values.name_of(mock.node) or written(node.receiver), node.arguments
                    )
                elif node.name in idioms.NEW_MOCKS and len(node.arguments) == 1:
                    yield _Supply(node, Value(node), self._values.name_of(node), node.arguments)
            elif node.type in FUNCTIONS:
                call = node.parent.parent if node.parent and node.parent.type == "arguments" else None
                is_a_mocks_code = call and (
                    is_setter(call.name) or call.name in (*idioms.NEW_MOCKS, *idioms.MODULE_MOCKS)
                )
                if not is_a_mocks_code:
                    yield _Supply(node, Value(node), self._values.name_of(node), [node])

    def _of_supply(self, supply: _Supply) -> Double | None:
        target, node = self._targets.of(supply.mock), supply.node
        boundary = self._boundary(target)
        real = target.root if isinstance(target.root, Node) and not target.root.module.is_test else None
        if boundary_kind(target) and makes_a_client(target):
            return None
        is_a_guess = not boundary
        if not boundary:
            is_other_library = isinstance(target.root, str) and target.root not in ("this", supply.path)
            kind = kind_by_name(supply.path)
            is_rows = any(self._values.is_a_body(each) for each in supply.answers)  # From a query's `exec`.
            if kind and not (supply.path.endswith("exec") and (is_other_library or is_rows)):
                boundary = Boundary(kind, supply.path)
            elif node.type in FUNCTIONS and not _is_injected(node):
                return None
            elif isinstance(target.root, Node) and not real:
                boundary = self._by_namesake(supply.path)
        if not boundary:
            if not (shape := shape_of(supply.answers, self._values)):
                return None
            boundary = Boundary(shape, supply.path or "a function")
        if is_a_guess and real and self._wrappers.is_pure(real.module):
            return None
        answer = Answer(
            self._values, supply.answers, is_body=bool(boundary.call and boundary.kind != "process")
        )
        # A function of the tests that is called `exec` may run the real thing, and a `fetch` may be a server.
        if answer.from_cassette or (is_a_guess and (answer.calls_a_boundary or _serves_requests(node))):
            return None
        if node.type in CALLS and idioms.FAILS.fullmatch(node.name) and not supply.answers:
            answer.has_output = True
        return Double(boundary, node, answer, self._targets.places(supply.mock))

    def _boundary(self, target: Value) -> Boundary | None:
        if kind := boundary_kind(target):
            return Boundary(kind, target.dotted)
        if target.node and target.node.type == "program":
            target = self._values.attribute(target, "default")
        name, function = target.dotted, target.node
        if function and not function.module.is_test:
            own = function.name or self._values.name_of(function) or function.module.path.stem
            if wrapped := self._wrappers.wrapped_by(function):
                return wrapped._replace(name=f"{own} ({wrapped.name})")
            name = f"{function.module.path.stem}.{own}"
        return Boundary("function", name) if matches_any_pattern(self._boundaries, [name]) else None

    def _by_namesake(self, path: str) -> Boundary | None:
        """Return the boundary behind the one function of the application that a fake is named after."""
        *_, owner, name = f".{path}".split(".")
        real_class = self._wrappers.only_named(owner[:1].upper() + owner[1:])
        function = self._values.members(real_class).get(name) if real_class else None
        function = function or self._wrappers.only_named(name[:1].lower() + name[1:])
        return self._boundary(Value(function)) if function else None

    def _of_calls(self, module: Module) -> Iterator[Double]:
        """Yield the answers that are registered with a library, or fed to a fake child's stream."""
        for call in module.calls:
            if not call.callee:
                continue
            value, given, path = self._values.of(call.callee), call.arguments, written(call.callee)
            if _FEEDS_A_STREAM.search(path):
                is_live = value.root == "process" or (boundary_kind(value) and call.name != "emit")
                is_data = call.name != "emit" or (given and given[0].text == "data")
                if is_data and not is_live:
                    yield Double(Boundary("process", "a child's output"), call, Answer(self._values, given))
                continue
            dotted = value.dotted + ".mock" * (call.name == "mock")
            if row := next((row for row in idioms.REGISTRATIONS if row.path.fullmatch(dotted)), None):
                is_reply = call.name.startswith("reply") and len(given) > 1
                starts = given[1:2] if is_reply or (row.first < 0 and given[1:]) else given[row.first :]
                is_body = is_reply or (row.first < 0 and any(map(self._values.is_a_body, starts)))
                answer = Answer(self._values, starts, is_body=is_body)
                answer.has_output |= call.name.startswith(("networkError", "timeout"))
                answer.has_output |= is_reply and is_a_failed_status(given[0], self._values)
                if not answer.from_cassette:
                    yield Double(Boundary(row.kind, row.label), call, answer)


def _is_injected(function: Node) -> bool:
    """Whether a function is handed to the code under test, as opposed to a runner, a router or an array."""
    parent = function.parent
    if parent and parent.type == "arguments" and parent.parent:
        return not parent.parent.receiver and parent.parent.name not in ("it", "test", "expect", "Promise")
    return bool(parent and parent.type in ("pair", "object", "class_body", "variable_declarator"))


def _serves_requests(function: Node) -> bool:
    first = next((each.text for each in walk(function.get("parameters") or function) if each.text), "")
    return function.type == "method_definition" and first in ("req", "request")


def _merged(found: list[Double]) -> list[Double]:
    """Keep one double of a chain of calls, of a fake child, and of those that flow into each other."""
    by_node = {double.node: double for double in found}
    inner: set[Double] = set()
    # Of two that flow into each other, a call stays before a function.
    for double in sorted(by_node.values(), key=lambda each: each.node.type in FUNCTIONS):
        if double not in inner:
            for other in (by_node[node] for node in double.answer.nodes if node in by_node):
                if other is not double:
                    inner.add(other)
                    double.parts.append(other.node)
    firsts: dict[object, Double] = {}
    for double in sorted(by_node.values(), key=lambda each: (each.node.order, each.node.end)):
        if double not in inner:
            node = double.node
            is_stream = double.boundary.name == "a child's output" and node.receiver
            key = (node.function, written(node.receiver).rpartition(".")[0]) if is_stream else node.order
            first = firsts.setdefault(key, double)
            if first is not double:
                first.parts.append(node)
                first.answer.nodes |= double.answer.nodes
    return list(firsts.values())
