"""Tell the project's thin wrappers round a boundary from its other functions."""

from itertools import islice
from typing import NamedTuple

from . import idioms
from .tree import CALLS, FUNCTIONS, Module, Node, walk
from .values import Value, Values, boundary_kind, kind_by_name, written

# The most nodes in a wrapper, and in one that wraps another wrapper.
_MAX_NODES, _MAX_OUTER_NODES = 350, 80
_MAX_DEPTH = 2


class Boundary(NamedTuple):
    """What a double replaces. `call` is the real call, if that is in a wrapper."""

    kind: str
    name: str
    call: Node | None = None


def makes_a_client(value: Value) -> bool:
    """Whether a library's function gives a client, and not yet an answer."""
    is_by_name = value.steps and idioms.MAKES_A_CLIENT.fullmatch(value.steps[-1])
    is_old_api = value.dotted.endswith(("Completion", "Embedding", "Message"))
    return bool((is_by_name and not is_old_api) or idioms.CLIENT_BY_PATH.fullmatch(value.dotted))


class Wrappers:
    """Looks into the application's functions."""

    def __init__(self, values: Values) -> None:
        self._values = values
        self._wrapped: dict[tuple[Node, int], Boundary | None] = {}
        self._is_pure: dict[Module, bool] = {}

    def wrapped_by(self, function: Node, depth: int = _MAX_DEPTH) -> Boundary | None:
        """Return the one boundary whose answer a short function makes its result from."""
        if (function, depth) not in self._wrapped:
            self._wrapped[function, depth] = self._only_boundary(function, depth)
        return self._wrapped[function, depth]

    def _only_boundary(self, function: Node, depth: int) -> Boundary | None:
        nodes = list(islice(walk(function), _MAX_NODES))
        if len(nodes) == _MAX_NODES or function not in function.module.returns:
            return None
        found = [each for node in nodes if node.type in CALLS and (each := self._called(node, depth))]
        if not found:
            return None
        # In `spawn(...).stdout.on(...)`, only the first call crosses. It may be tried twice.
        first = min(found, key=lambda each: len(each.name))
        is_one = all(each.name.startswith(first.name) for each in found)
        is_thin = len(nodes) <= _MAX_OUTER_NODES or first.call in nodes
        return first if is_one and is_thin and sum(each.name == first.name for each in found) <= 2 else None

    def is_pure(self, module: Module) -> bool:
        """Whether a file of the application calls no boundary, even through a wrapper."""
        if module not in self._is_pure:
            self._is_pure[module] = not any(self._called(call, 1) for call in module.calls)
        return self._is_pure[module]

    def _called(self, call: Node, depth: int) -> Boundary | None:
        if not call.callee or call.type == "new_expression":
            return None
        value = self._values.of(call.callee)
        if kind := boundary_kind(value):
            return None if makes_a_client(value) else Boundary(kind, value.dotted, call)
        if value.node and value.node.type in FUNCTIONS:
            return self.wrapped_by(value.node, depth - 1) if depth else None
        path = written(call.callee)
        kind = kind_by_name(path)
        is_sure = kind and (kind != "process" or path == "exec")  # Any pattern has an exec.
        return Boundary(kind, path.removeprefix("this."), call) if kind and is_sure else None
