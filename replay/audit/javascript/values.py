"""Work out what an expression stands for, through imports, variables, objects and mocks."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from . import idioms
from .imports import Imports
from .tree import CALLS, CLASSES, FUNCTIONS, NAMES, STRINGS, Module, Node

_GLOBALS = ("global", "globalThis", "window", "self")
_NO_STEP = ("default", "prototype", "mock", "and", "promises")
_MAX_DEPTH, _MAX_STEPS = 60, 12
_SETTERS = (idioms.GIVES, idioms.FAILS, idioms.CALLS_BACK, idioms.RUNS)


class Value(NamedTuple):
    """A package, a global or a piece of code, and the names that follow it. Calls leave no trace."""

    root: str | Node
    steps: tuple[str, ...] = ()

    @property
    def dotted(self) -> str:
        """Its path, with `?` for a root that has no name."""
        return ".".join((self.root if isinstance(self.root, str) else "?", *self.steps))

    @property
    def node(self) -> Node | None:
        """The code that it is, if it is any."""
        return self.root if isinstance(self.root, Node) and not self.steps else None


class Values:
    """Evaluates expressions. `load` parses a file of the project."""

    def __init__(self, imports: Imports, load: Callable[[Path], Module | None]) -> None:
        self._imports, self._load = imports, load
        self._known: dict[Node, Value] = {}
        self._members: dict[Node, dict[str, Node]] = {}
        self._reexports: dict[tuple[Node, str], Value | None] = {}
        self._depth = 0

    def forget(self, module: Module) -> None:
        """Drop what is known of a file, so that its memory can be freed."""
        for node in module.nodes:
            self._known.pop(node, None)
            self._members.pop(node, None)

    def of(self, node: Node) -> Value:
        """Return what an expression stands for."""
        if node not in self._known and self._depth < _MAX_DEPTH:
            self._known[node] = Value(node)  # For a definition that refers to itself.
            self._depth += 1
            self._known[node] = self._evaluate(node) or Value(node)
            self._depth -= 1
        return self._known.get(node) or Value(node)

    def module(self, name: str, importer: Module) -> Value:
        """Return the project's file or the package that an import names."""
        file = None if boundary_kind(Value(name)) else self._imports.file(name, importer.path)
        module = self._load(file) if file else None
        return Value(module.root if module else name.removeprefix("node:"))

    def attribute(self, value: Value, name: str) -> Value:
        """Return a property of a value."""
        if value == Value(_GLOBALS[0]):
            return Value(name)
        if (node := value.node) and (found := self._member(node, name)):
            return found
        if name in _NO_STEP:
            return value
        return Value(value.root, (*value.steps[-_MAX_STEPS:], name))

    def members(self, node: Node) -> dict[str, Node]:
        """Return the properties of an object, the members of a class, or the exports of a file."""
        if node.type == "program":
            return node.module.exports
        if node not in self._members:
            body = node.get("body") if node.type in CLASSES else node if node.type == "object" else None
            parts = [each for each in body.children if each.name] if body else []
            found = self._members[node] = {each.name: each.get("value") or each for each in parts}
            code = found.get("constructor", node).get("body")
            for statement in code.children if code else ():
                left, right = (
                    statement.children[0].get(side) if statement.children else None
                    for side in ("left", "right")
                )
                if left and right and (left.get("object") or left).type == "this":
                    found[left.name] = right
        return self._members[node]

    def _member(self, node: Node, name: str) -> Value | None:
        members = self.members(node)
        if name in members:
            return self.of(members[name])
        if node.type != "program" or name == "default" or self._depth >= _MAX_DEPTH:
            return None
        if (node, name) in self._reexports:
            return self._reexports[node, name]
        self._reexports[node, name] = None  # Files may export each other's names in a circle.
        self._depth += 1
        others = [*node.module.reexported, *filter(None, [node.module.exports.get("default")])]
        values = (self.attribute(self.of(other), name) for other in others)
        found = next((each for each in values if each.node or boundary_kind(each)), None)
        self._depth -= 1
        self._reexports[node, name] = found
        return found

    def _evaluate(self, node: Node) -> Value | None:
        if node.type in NAMES:
            if not (definition := node.module.definition(node)):
                return Value(_GLOBALS[0] if node.text in _GLOBALS else node.text)
            holder = definition[1].parent if definition[1].role in ("pattern", "left") else None
            # In the application, a parameter's default is the real thing, as in `deps = { exec }`.
            default = holder.get("value", "right") if holder and not node.module.is_test else None
            value = self.of(default or definition[1])
            for key in definition[2]:
                value = self.attribute(value, key)
            return value
        if node.type == "export_specifier" and node.parent and node.parent.parent:
            source = node.parent.parent.get("source")
            return self.attribute(self.of(source), node.name) if source else None
        if node.role == "source":
            return self.module(node.text, node.module)
        if node.type in ("member_expression", "subscript_expression") and (holder := node.get("object")):
            return self.attribute(self.of(holder), node.name)
        if node.type == "this":
            method = next((each for each in node.scopes() if each.type == "method_definition"), None)
            owner = method.parent if method else None
            return Value(owner.parent or owner if owner.type == "class_body" else owner) if owner else None
        if node.type == "assignment_expression" and (right := node.get("right")):
            return self.of(right)
        return self._result(node, node.callee) if node.type in CALLS and node.callee else None

    def _result(self, call: Node, callee: Node) -> Value | None:
        name, given, receiver = call.name, call.arguments, call.receiver
        if name in idioms.IMPORTS and given and given[0].type in STRINGS:
            return self.module(given[0].text, call.module)
        if name in idioms.SAME_VALUE and given:
            return self.of(given[0])
        if patched := self.patched(call):
            return patched
        if receiver and receiver.name == "fake":  # `sinon.fake.returns(...)` makes a mock.
            return None
        if receiver and (is_setter(name) or idioms.SAME_MOCK.fullmatch(name)):
            return self.of(receiver)
        if name in idioms.NEW_MOCKS and not self.of(callee).dotted.startswith(("fetch-mock", "fetchMock")):
            return None
        is_decorated = given and given[0].type in FUNCTIONS and not call.function and not call.module.is_test
        if is_decorated:  # As in `export const load = memoize(async () => …)`.
            return Value(given[0])
        called = self.of(given[0] if name == "hoisted" and given else callee)
        if (function := called.node) and function.type in FUNCTIONS:
            returned = function.module.returns.get(function)
            return self.of(returned[-1]) if returned else None
        return called

    def is_a_body(self, node: Node) -> bool:
        """Whether a literal is a response's body, as opposed to a response."""
        return node.type == "array" or (node.type == "object" and "status" not in self.members(node))

    def name_of(self, node: Node | None) -> str:
        """Return the path of the variable, the property or the parameter that a fake is given to."""
        if node and node.type in FUNCTIONS and node.type != "method_definition" and node.name:
            return written(node.get("name"))
        names = [node.name] if node and node.type == "method_definition" else []
        while node and (parent := node.parent) and len(names) < _MAX_STEPS:
            if names and (builder := _returned_by(node)):
                names.append(idioms.BUILDER_WORDS.sub("", builder))
            elif parent.type in ("variable_declarator", "assignment_expression", *CLASSES):
                names.append(written(parent.get("name", "left")))
            elif parent.type == "arguments" and node.module.is_test:
                parameter = self.parameter_for(node)
                names.append((parameter.get("pattern", "left") or parameter).text if parameter else "")
            elif parent.type in ("pair", "public_field_definition", "field_definition"):
                names.append(idioms.FAKE_WORDS.sub("", parent.name[:100]))
                node = parent
                continue
            elif parent.type in ("object", "class_body") or node.role in ("object", "function"):
                node = parent
                continue
            break
        return ".".join(filter(None, reversed(names)))

    def parameter_for(self, given: Node) -> Node | None:
        """Return the parameter by which a function or a class of the application takes an argument."""
        call = given.parent.parent if given.parent else None
        called = self.of(call.callee).node if call and call.callee else None
        if not call or not called or called.module.is_test:
            return None
        parameters = self.members(called).get("constructor", called).get("parameters")
        pairs = zip(call.arguments, parameters.children if parameters else (), strict=False)
        return next((parameter for each, parameter in pairs if each is given), None)

    def patched(self, call: Node) -> Value | None:
        """Return what a call such as `spyOn(object, "name")` replaces."""
        given = call.arguments
        if call.name in idioms.PATCHES and len(given) > 1 and given[1].type in STRINGS:
            return self.attribute(self.of(given[0]), given[1].text)
        return Value(given[0].text) if call.name == "stubGlobal" and given else None


def _returned_by(node: Node) -> str:
    """Return the name of the function whose result a node is, if it is one."""
    function = node.function
    if not function or node not in node.module.returns.get(function, ()):
        return ""
    return (
        function.parent if function.parent and function.parent.type == "variable_declarator" else function
    ).name


def is_setter(method: str) -> bool:
    """Whether a method sets what a mock does."""
    return any(pattern.fullmatch(method) for pattern in _SETTERS)


def boundary_kind(value: Value) -> str | None:
    """Return the kind of boundary that a library's value belongs to."""
    if not isinstance(value.root, str) or idioms.NO_CALL.search(dotted := value.dotted):
        return None
    return next((kind for kind, pattern in idioms.BOUNDARIES.items() if pattern.match(dotted)), None)


def written(node: Node | None) -> str:
    """Return an expression's path as it is written, without calls, and without words such as mock."""
    names: list[str] = []
    for _ in range(2 * _MAX_STEPS):
        if not node:
            break
        if node.type in CALLS:
            given, name = node.arguments, node.name
            if name in idioms.PATCHES and len(given) > 1:
                names.append(given[1].text)
            if given and (name in idioms.SAME_VALUE or name in idioms.PATCHES):
                node = given[0]
            else:
                node = node.receiver if is_setter(name) or idioms.SAME_MOCK.fullmatch(name) else node.callee
        else:
            names.append(node.name)
            node = node.get("object")
    return ".".join(filter(None, (idioms.FAKE_WORDS.sub("", name[:100]) for name in reversed(names))))


def kind_by_name(path: str) -> str | None:
    """Return the kind of boundary that a written path sounds like."""
    found = (kind for kind, pattern in idioms.BY_NAME.items() if pattern.search(path))
    return None if idioms.OTHER_OWNER.search(path) else next(found, None)
