"""Follow what a fake gives back, to tell whether any of it is invented output."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from . import idioms
from .tree import CALLS, FUNCTIONS, NAMES, STRINGS, Node
from .values import Values, boundary_kind, written

# Each answer is followed this far, so that many doubles which share a huge value cost no more than its size.
_MAX_NODES = 1000
_MAX_RESULTS = 30
_NO_OUTPUT_ROLES = ("condition", "parameters", "parameter", "key", "name", "property", "index", "left")
_NO_OUTPUT_TYPES = (
    "lexical_declaration",
    "variable_declaration",
    "function_declaration",
    "unary_expression",
    "regex",
)


class Answer:
    """All that flows into some expressions. With `is_body`, a number or an empty object is output too."""

    def __init__(self, values: Values, starts: Iterable[Node], *, is_body: bool = False) -> None:
        self._values = values
        self.nodes: dict[Node, None] = {}
        self.has_output = False
        self.from_cassette = False
        self.calls_a_boundary = False
        #: The functions around it whose parameters flow into it, each with those parameters.
        self.parameters: dict[Node, list[Node]] = {}
        todo = deque((node, is_body) for node in starts)
        while todo and len(self.nodes) < _MAX_NODES:
            node, is_body = todo.popleft()
            if node not in self.nodes:
                self.nodes[node] = None
                todo += islice(self._follow(node, is_body), max(1, _MAX_NODES - len(todo)))

    def _follow(self, node: Node, is_body: bool) -> Iterator[tuple[Node, bool]]:
        type = node.type
        if type in STRINGS:
            self.has_output |= bool(node.text) and not self._is_a_word_of_the_fake(node)
        elif type in ("number", "true", "false", "object", "array"):
            is_a_success = type == "true" and node.role != "value"
            self.has_output |= (is_body and not is_a_success) or (type == "number" and node.role == "value")
            self.has_output |= is_a_failed_status(node, self._values)
        if type in NAMES or type == "member_expression":
            if type == "shorthand_property_identifier" and node.text in idioms.SILENT_KEYS and not is_body:
                self.has_output |= is_a_failed_status(node, self._values)
                return
            yield from ((each, is_body) for each in self._sources(node, is_body))
        elif type in CALLS:
            yield from self._of_call(node, is_body)
        elif type in ("pair", "method_definition", "assignment_expression"):
            left = node.get("left")
            name = (left or node).name
            if left and left.type == "identifier":
                return  # It counts where it is used.
            if name in ("status", "statusCode", "ok") and (status := node.get("value", "right")):
                self.has_output |= status.type == "false" or is_a_failed_status(status, self._values)
            if (is_body or name not in idioms.SILENT_KEYS) and (value := node.get("value", "body", "right")):
                self.nodes[node.get("key", "name") or node] = None
                yield value, is_body or name in idioms.BODY_NAMES
        elif type == "binary_expression":
            if node.role != "condition":
                yield from ((child, is_body) for child in node.children)
        elif type != "throw_statement" or not _refuses(node):
            for child in node.children[:_MAX_NODES]:
                is_case = type == "switch_case" and child.role == "value"
                if child.role not in _NO_OUTPUT_ROLES and child.type not in _NO_OUTPUT_TYPES and not is_case:
                    yield child, is_body

    def _is_a_word_of_the_fake(self, text: Node) -> bool:
        call = text.parent.parent if text.parent else None
        is_event = call and call.type in CALLS and call.name in idioms.EVENTS and text in call.arguments[:1]
        if call and call.type in CALLS and idioms.FAILS.fullmatch(call.name) and _refuses(call):
            return True
        return bool(is_event or text.text in ("utf8", "utf-8", "data", "close", "exit", "end", "function"))

    def _sources(self, node: Node, is_body: bool) -> Iterator[Node]:
        root = self._values.of(node).root
        definition = node.module.definition(node) if node.type in NAMES else None
        is_local = definition and definition[1].role != "source" and not definition[2]
        if definition and _is_in_another_test(definition[1], node):
            return  # It is that test's answer.
        if definition and is_local:
            yield from node.module.filled_in.get(definition[1], [])[:_MAX_NODES]
        if isinstance(root, str):
            if definition and is_local:  # As in `const reply = new Response("a")`.
                yield definition[1]
            self.from_cassette |= root.startswith("fieldtape")
            self.has_output |= root.startswith(".") and bool(root.endswith(".json") or "fixture" in root)
        elif root.type.endswith(("identifier", "identifier_pattern")) and root.role != "name":
            if root.block in self.nodes:
                self.has_output |= is_body  # A builder makes a body of whatever it is given.
            elif root.block and root.block.type in FUNCTIONS:
                self.parameters.setdefault(root.block, []).append(root)
        elif root.type != "program":
            is_data = root.module.is_test or root.type in (*STRINGS, "object", "array")
            # The definition comes first, since it may be a call that has arguments.
            if definition and is_local and (is_data or definition[1].type == "new_expression"):
                yield definition[1]
            elif is_data:
                yield root

    def _of_call(self, call: Node, is_body: bool) -> Iterator[tuple[Node, bool]]:
        name, given, path = call.name, call.arguments[:_MAX_NODES], written(call.callee)
        is_a_call = call.type != "new_expression" and not idioms.PASSES_ON.fullmatch(name)
        if is_a_call and call.callee and boundary_kind(self._values.of(call.callee)):
            self.calls_a_boundary = True
            return
        is_a_statement = call.parent and call.parent.type == "expression_statement"
        if is_a_statement and call.receiver and not idioms.PASSES_ON.fullmatch(name):
            return  # A spy's notes.
        if name in ("require", "import"):
            yield from ((each, is_body) for each in self._sources(call, is_body))
        self.has_output |= name.startswith(("readFile", "readJson", "createReadStream"))
        self.has_output |= name == "status" and any(is_a_failed_status(each, self._values) for each in given)
        if idioms.SILENT_CALLS.fullmatch(name) or path.startswith(("expect", "assert", "console")):
            if call.receiver and name in ("toString", "join", "split"):
                yield call.receiver, is_body
            return
        if name == "push" and not any(word in path for word in ("std", "stream", "res", "body")):
            return  # A spy's list of calls.
        if name.endswith("Error") or path == "HttpResponse.error":
            if _refuses(call) or _is_optional(call):
                return
            self.has_output = True
        if name in ("setTimeout", "setInterval"):
            given = given[:1]
        if call.callee:
            is_known = call.receiver is None or self._values.of(call.callee).node
            yield call.callee if is_known else call.receiver or call.callee, is_body
        for index, each in enumerate(given):
            yield each, is_body or (name in idioms.BODY_NAMES and not index)


def is_a_failed_status(node: Node, values: Values) -> bool:
    """Whether a value is an HTTP status other than a success. No exit code is so high."""
    found = values.of(node).node
    return bool(found and found.type == "number" and len(found.text) == 3 and "300" < found.text < "600")


def _refuses(node: Node) -> bool:
    """Whether an error says that the fake should not have been called."""
    error = node.children[0] if node.type == "throw_statement" and node.children else node
    return any(idioms.REFUSAL.search(each.text[:200]) for each in error.arguments[:1])


def _is_in_another_test(value: Node, use: Node) -> bool:
    function = value.function
    call = function.parent.parent if function and function.parent else None
    return bool(call and call.name in ("it", "test") and function and function not in use.scopes())


def _is_optional(error: Node) -> bool:
    """Whether a builder such as `makeChild(code, fails)` gives an error only if its caller asks for one."""
    branch = next((each.parent for each in error.scopes() if each.role == "consequence"), None)
    flag = branch.get("condition") if branch else None
    flag = flag and (flag.get("right") or flag)
    definition = flag.module.definition(flag) if flag and flag.type == "identifier" else None
    return bool(definition and definition[1].block and definition[1].block.type == "function_declaration")


def shape_of(answers: Sequence[Node], values: Values) -> str | None:
    """Return the kind of boundary whose answer a value, or a function's result, looks like."""
    todo = list(answers)
    for node in islice(todo, _MAX_RESULTS):
        found = values.of(node)
        if found.dotted in ("Response", "Response.json"):
            return "http"
        if node.type in CALLS and node.name == "resolve":
            todo += node.arguments
        elif found.node and found.node is not node:
            todo.append(found.node)
        todo += node.module.returns.get(node, ())
        members = values.members(node) if node.type == "object" else {}
        for kind, keys in idioms.SHAPES:
            if members.keys() >= keys and (kind != "process" or _is_text(members[min(keys)], values)):
                return kind
    return None


def _is_text(node: Node, values: Values) -> bool:
    """Whether a `stdout` is output, as opposed to a stream that the code under test writes to."""
    found = values.of(node).node or node
    is_parameter = found is not node and found.block and found.block.type in FUNCTIONS and not found.children
    return bool(found.type in STRINGS or is_parameter or found.name in ("from", "stringify", "join"))
