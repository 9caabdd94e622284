"""Tell the project's wrappers round a boundary from its other functions."""

import re
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from ....cassettes._base.text import as_utf8
from ..walk import read_start
from . import idioms
from .tree import CALLS, CLASSES, FUNCTIONS, NAMES, Module, Node, walk
from .values import Value, Values, boundary_kind, kind_by_name, written

# The most nodes in a wrapper, in one that wraps another wrapper, and in such a one that returns nothing.
_MAX_NODES, _MAX_OUTER_NODES, _MAX_NODES_WITH_NO_RESULT = 1200, 300, 80
_MAX_DEPTH, _MAX_STEPS, _MAX_READ = 6, 12, 2**20
# Only a name of several words is rare enough to tell which function is meant.
_DECLARED = re.compile(
    rb"(?:async|function|export const|class) ((?<=class )[A-Z]\w{1,80}|_?[a-z]{1,30}[A-Z]\w{1,80})"
)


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
    """Looks into the functions of the application's `files`, which `load` parses."""

    def __init__(self, values: Values, files: Sequence[Path], load: Callable[[Path], Module | None]) -> None:
        self._values, self._files, self._load = values, files, load
        self._wrapped: dict[tuple[Node, int], Boundary | None] = {}
        self._is_pure: dict[Module, bool] = {}
        self._named: dict[str, Node | None] = {}

    def wrapped_by(self, function: Node, depth: int = _MAX_DEPTH) -> Boundary | None:
        """Return the boundary from whose answer a function makes its result, even if it retries or parses."""
        if (function, depth) not in self._wrapped:
            self._wrapped[function, depth] = self._behind(function, depth)
        return self._wrapped[function, depth]

    def is_pure(self, module: Module) -> bool:
        """Whether a file of the application calls no boundary, even through a wrapper."""
        if module not in self._is_pure:
            self._is_pure[module] = not any(self._called(call, _MAX_DEPTH) for call in module.calls)
        return self._is_pure[module]

    def only_named(self, name: str) -> Node | None:
        """Return the application's function or class of a name, if it has just one."""
        if name not in self._named:
            files = self._declared.get(name.encode(errors="replace"), [])
            module = self._load(files[0]) if len(files) == 1 else None
            found = (
                (each.get("value") or each for each in module.nodes if each.name == name) if module else ()
            )
            self._named[name] = next((each for each in found if each.type in (*FUNCTIONS, *CLASSES)), None)
        return self._named[name]

    @cached_property
    def _declared(self) -> dict[bytes, list[Path]]:
        files: dict[bytes, list[Path]] = {}
        for file in self._files:
            for name in _DECLARED.findall(as_utf8(read_start(file, _MAX_READ))):
                files.setdefault(name, []).append(file)
        return files

    def _behind(self, function: Node, depth: int) -> Boundary | None:
        nodes = list(islice(walk(function), _MAX_NODES)) if function.type in FUNCTIONS else []
        if len(nodes) in (0, _MAX_NODES):
            return None
        calls = [node for node in nodes if node.type in CALLS]
        inside = set(nodes)
        used = _sources_of(function.module.returns.get(function, []), inside)
        is_short = len(nodes) <= _MAX_OUTER_NODES
        uses_arguments = not used.isdisjoint(walk(function.get("parameters", "parameter") or function))
        for call in calls:
            # A request is made for its answer. A program may be run only to check something on the way.
            own = self._called(call, 0)
            if own and (
                call in used or (used and own.kind != "process") or (is_short and not uses_arguments)
            ):
                return None if self._is_one_of_many(calls) else own
        if not is_short:
            return None
        if len(nodes) <= _MAX_NODES_WITH_NO_RESULT and function not in function.module.returns:
            wrapped = [found for call in calls if (found := self._called(call, depth))]
            return wrapped[0] if len(wrapped) == 1 else None  # Its only answer is a failure.
        # To combine many answers is the application's own logic.
        inner = {call.name: found for call in calls if call in used and (found := self._called(call, depth))}
        if len(inner) not in (1, 2):
            return None
        name, found = next(iter(inner.items()))
        # So it is to answer without any, as a parser does that runs a program only for some of its input.
        results = (_sources_of([each], inside) for each in function.module.returns[function])
        is_optional = any(each and all(node.name != name for node in each) for each in results)
        return None if found.kind == "process" and is_optional else found

    def _is_one_of_many(self, calls: list[Node]) -> bool:
        return len({found.name for call in calls if (found := self._called(call, 0))}) > 2

    def _called(self, call: Node, depth: int) -> Boundary | None:
        if not call.callee or call.type == "new_expression":
            return None
        value = self._values.of(call.callee)
        if kind := boundary_kind(value):
            is_new = not makes_a_client(value) and not self._reads_an_answer(call)
            return Boundary(kind, value.dotted, call) if is_new else None
        function = value.node if value.node and value.node.type in FUNCTIONS else None
        if not function:
            path = written(call.callee)
            kind = kind_by_name(path)
            if kind and (kind != "process" or path == "exec"):  # Any pattern has an exec.
                return Boundary(kind, path.removeprefix("this."), call)
            function = self.only_named(call.name) if depth and isinstance(value.root, Node) else None
        return self.wrapped_by(function, depth - 1) if function and depth else None

    def _reads_an_answer(self, call: Node) -> bool:
        """Whether a call is made on what a boundary gave, as in `reply.json()` and `branch().trim()`."""
        node = call.receiver
        for _ in range(_MAX_STEPS):
            if not node:
                break
            if node.type in CALLS:
                value = self._values.of(node)
                is_a_library = node.name in (*idioms.IMPORTS, *idioms.SAME_VALUE) or not boundary_kind(value)
                return node.type != "new_expression" and not is_a_library and not _may_be_a_client(value)
            definition = node.module.definition(node) if node.type in NAMES else None
            node = definition[1] if definition else node.get("object")
        return False


def _may_be_a_client(value: Value) -> bool:
    return makes_a_client(value) or (not value.steps and value.root != "fetch")


def _sources_of(results: list[Node], inside: set[Node]) -> set[Node]:
    """Return the code that some results are made from. It is empty if they are all fixed."""
    used: set[Node] = set()
    todo = [*results]
    while todo:
        node = todo.pop()
        if node in inside and node not in used:
            used.add(node)
            todo += node.children
            definitions = node.module.definitions(node) if node.type in NAMES else None
            for _, value, _ in (definitions or [])[:_MAX_STEPS]:
                if value.type in ("array", "string") and not value.children and not value.text:
                    return inside  # Anything may be collected in it.
                todo.append(value)
    return used if any(node.type in NAMES or node.type == "this" for node in used) else set()
