"""Work out what each fake in the tests replaces."""

import re
from collections.abc import Iterator

from . import idioms
from .tree import CALLS, NAMES, STRINGS, Module, Node
from .values import Value, Values, boundary_kind

_MAX_DEPTH = 30
_RUNS_A_PROGRAM = re.compile(r"(?:execFile|execa|spawn)(?:Sync|Async)?|exec(?:Sync|Async)")


def is_real(target: Value) -> bool:
    """Whether a value is a boundary, or code of the application."""
    return bool(boundary_kind(target) or (target.node and not target.node.module.is_test))


class Targets:
    """Knows what each fake replaces, and the place that says so."""

    def __init__(self, values: Values) -> None:
        self._values = values
        self._targets: dict[Node, tuple[Value, Node]] = {}

    def add(self, module: Module) -> None:
        """Note the module mocks, patches and assignments of a file."""
        for fake, target, place in self._replacements(module):
            self.place(fake, target, place)

    def forget(self, module: Module) -> None:
        """Drop a file's fakes, so that its memory can be freed."""
        for node in module.nodes:
            self._targets.pop(node, None)

    def places(self, mock: Value) -> list[Node]:
        """Return where a mock is made, and where it is put in."""
        root = mock.root
        return (
            [root, *self._targets.get(root, ())[1:]] if isinstance(root, Node) and root.module.is_test else []
        )

    def _replacements(self, module: Module) -> Iterator[tuple[Node, Value, Node]]:
        """Yield each fake that is put in something's place, with that thing and the code that does it."""
        values = self._values
        for call in module.calls:
            given = call.arguments
            if len(given) < 2 or not call.callee:
                continue
            if (patched := values.patched(call)) and (len(given) > 2 or call.name == "stubGlobal"):
                yield given[-1], patched, call
            elif (
                call.name in idioms.MODULE_MOCKS
                and (name := (given[0].arguments or given)[0]).type in STRINGS
            ):
                yield given[1], values.module(name.text, module), call
            elif idioms.LOADERS.fullmatch(values.of(call.callee).dotted):
                for table in filter(None, (values.of(each).node for each in given[1:])):
                    for name, fake in values.members(table).items():
                        yield fake, Value("global") if name == "import" else values.module(name, module), call
        for node in module.nodes:
            if node.role == "value" and node.type == "identifier" and node.parent:
                if node.parent.name == "fetch":
                    yield node, Value("fetch"), node
                elif _RUNS_A_PROGRAM.fullmatch(node.parent.name):
                    yield node, Value("child_process", (node.parent.name,)), node
        for given in (each for call in module.calls for each in call.arguments if each.type in NAMES):
            default = parameter.get("value", "right") if (parameter := values.parameter_for(given)) else None
            if default and default.type in NAMES and is_real(values.of(default)):
                yield given, values.of(default), given
        for node in module.assignments:
            left, right = node.get("left"), node.get("right")
            if left and right and (left.type != "identifier" or left.text == "fetch"):
                target = values.of(left)
                if is_real(target):
                    yield right, target, node
        _, found, name = module.path.with_suffix("").as_posix().rpartition("/__mocks__/")
        if found:
            own = values.module(f"../{name}", module)
            yield module.root, own if own.node else Value(name.removeprefix("node:")), module.root

    def place(self, fake: Node, target: Value, place: Node, depth: int = 0) -> None:
        """Note what a fake replaces, and so what its properties and its results replace."""
        values = self._values
        node = values.of(fake).root
        if (
            not isinstance(node, Node)
            or node in self._targets
            or depth > _MAX_DEPTH
            or not node.module.is_test
        ):
            return
        self._targets[node] = target, place
        inner = [*node.module.returns.get(node, ())]
        if node.type in CALLS and node.name in idioms.NEW_MOCKS:
            inner.extend(node.arguments[:1])
        if node.type == "object":
            inner += (
                each.children[0] for each in node.children if each.type == "spread_element" and each.children
            )
        for each in inner:
            self.place(each, target, place, depth + 1)
        for name, each in values.members(node).items():
            is_itself = name in ("namedExports", "defaultExport", "exports", "value", "constructor")
            self.place(each, target if is_itself else values.attribute(target, name), place, depth + 1)

    def of(self, mock: Value) -> Value:
        """Return what a mock replaces, or else the mock."""
        if not isinstance(mock.root, Node) or mock.root not in self._targets:
            return mock
        target = self._targets[mock.root][0]
        for step in mock.steps:
            target = self._values.attribute(target, step)
        return target
