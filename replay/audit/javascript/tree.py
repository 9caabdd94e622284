"""Turn a parsed file into a small tree without types, casts, brackets or awaits, and bind its names.

Nothing here recurses, so a file may be nested to any depth.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from operator import itemgetter
from pathlib import Path
from sys import intern

import tree_sitter

from ....cassettes._base.text import to_text

FUNCTIONS = {
    "arrow_function", "function_expression", "function_declaration", "method_definition",
    "generator_function", "generator_function_declaration",
}  # fmt: skip
CLASSES = {"class", "class_declaration", "abstract_class_declaration"}
CALLS = {"call_expression", "new_expression"}
STRINGS = {"string", "template_string"}
NAMES = {"identifier", "shorthand_property_identifier"}
_BLOCKS = {*FUNCTIONS, "statement_block", "for_statement", "for_in_statement", "catch_clause"}
_TRANSPARENT = {
    "parenthesized_expression", "await_expression", "as_expression", "satisfies_expression",
    "non_null_expression", "type_assertion", "instantiation_expression",
}  # fmt: skip
_LEFT_OUT = {
    "type_annotation", "type_arguments", "type_parameters", "interface_declaration",
    "type_alias_declaration", "optional_chain", "accessibility_modifier", "string_fragment",
    "escape_sequence",
}  # fmt: skip
# An assertion about a variable supplies no answer, and such lines are much of a test.
_PLAIN_CHECK = re.compile(rb"expect\([\w.?!\[\] ]{1,200}(?:\(\))?\)\.")
_LISTS = {"object", "array", "arguments", "statement_block", "string"}
_MAX_SCOPES, _MAX_ROLES, _MAX_WRAPPER_BYTES = 100, 20, 8000


class Node:
    """A piece of syntax. `role` is its field in its parent, and `block` the scope that it lies in."""

    __slots__ = (
        "arguments", "block", "callee", "children", "end", "line", "module", "name", "order", "parent",
        "receiver", "role", "text", "type",
    )  # fmt: skip

    def __init__(self, type: str, role: str | None, parent: "Node | None", module: "Module") -> None:
        self.type, self.role, self.parent, self.module = type, role, parent, module
        self.block: Node | None = parent if not parent or parent.type in _BLOCKS else parent.block or parent
        self.children: list[Node] = []
        #: A leaf's text, and the last name in a call, a member, a property or a declaration.
        self.text = self.name = ""
        #: For a call: what it calls, the object whose method that is, and what it passes.
        self.callee: Node | None = None
        self.receiver: Node | None = None
        self.arguments: Sequence[Node] = ()
        self.line = self.end = self.order = 0

    def get(self, *roles: str) -> "Node | None":
        """Return the first child in any of these roles."""
        children = self.children
        for child in children if len(children) <= _MAX_ROLES else children[:_MAX_ROLES]:
            if child.role in roles:
                return child
        return None

    def scopes(self) -> "Iterator[Node]":
        """Yield the blocks and functions around it, the nearest first."""
        block = self.block
        for _ in range(_MAX_SCOPES):
            if not block:
                return
            yield block
            block = block.block

    @property
    def function(self) -> "Node | None":
        """The nearest function around it."""
        return next((block for block in self.scopes() if block.type in FUNCTIONS), None)


#: Where a name gets a value: that place's order, the value, and the keys by which it is taken apart.
Definition = tuple[int, Node, tuple[str, ...]]


class Module:
    """A parsed file. A parameter, and a variable that has no value, is defined by its own name."""

    def __init__(self, path: Path, tree: tree_sitter.Tree, source: bytes, *, is_test: bool) -> None:
        self.path, self.is_test = path, is_test
        self.root = Node("program", None, None, self)
        #: In the order of the text.
        self.nodes: list[Node] = []
        #: Each comment's first line, last line and text, and whether only space precedes it.
        self.comments: list[tuple[int, int, str, bool]] = []
        self.returns: dict[Node, list[Node]] = {}
        self.exports: dict[str, Node] = {}
        self.reexported: list[Node] = []
        self._names: dict[tuple[Node, str], list[Definition]] = {}
        self._build(tree, source)
        for node in reversed(self.nodes):
            _name(node)
        for node in self.nodes:
            if node.children or node.role in ("parameter", "body"):
                self._declare(node)
        self.assignments = [node for node in self.nodes if node.type == "assignment_expression"]
        for node in self.assignments:
            self._assign(node)
        for definitions in self._names.values():
            definitions.sort(key=itemgetter(0))
        #: For the value of a variable, the assignments to its properties.
        self.filled_in: dict[Node, list[Node]] = {}
        for node in self.assignments:
            holder = node.children[0].get("object")
            if holder and holder.type == "identifier" and (found := self.definition(holder)):
                self.filled_in.setdefault(found[1], []).append(node)
        self.calls = [node for node in self.nodes if node.type in CALLS]

    def definition(self, name: Node) -> Definition | None:
        """Return the last definition before a use of a name, or else the first that has a value."""
        found = self.definitions(name)
        if not found:
            return None
        index = max(0, bisect_left(found, name.order, key=itemgetter(0)) - 1)
        is_bare = found[index][1].role == "name" and index + 1 < len(found)
        return found[index + is_bare]

    def definitions(self, name: Node) -> list[Definition] | None:
        """Return all the places that give a name's variable a value."""
        return next(filter(None, (self._names.get((block, name.text)) for block in name.scopes())), None)

    def _build(self, tree: tree_sitter.Tree, source: bytes) -> None:
        breaks = [found.start() for found in re.finditer(b"\n", source)]
        todo: list[tuple[tree_sitter.Node, str | None, Node]] = []
        todo += ((raw, None, self.root) for raw in reversed(tree.root_node.named_children))
        while todo:
            raw, role, parent = todo.pop()
            type, start, end = intern(raw.type), raw.start_byte, raw.end_byte
            if type in _LEFT_OUT or (type == "expression_statement" and _PLAIN_CHECK.match(source, start)):
                continue
            if not self.is_test and (
                type == "jsx_element" or (type == "statement_block" and end - start > _MAX_WRAPPER_BYTES)
            ):
                continue  # The application is read only for its wrappers.
            if type == "augmented_assignment_expression" and raw.children[1].type in ("??=", "||="):
                type = "assignment_expression"
            inner = raw.named_children if type != "identifier" else ()
            if type in _TRANSPARENT:
                code = [each for each in inner if each.type not in ("comment", "type_arguments")]
                kept = code[:1] + [each for each in inner if each.type == "comment"]
                todo += ((each, role, parent) for each in kept)
                continue
            line, last = bisect_left(breaks, start) + 1, bisect_left(breaks, end) + 1
            if type == "comment":
                before = source[max(0, start - 200) : start].rpartition(b"\n")[2]
                self.comments.append((line, last, to_text(source[start:end]), not before.strip()))
                continue
            node = Node(type, role, parent, self)
            node.line, node.end, node.order = line, last, start
            parent.children.append(node)
            self.nodes.append(node)
            if type in STRINGS:
                pieces = (each for each in inner if each.type != "template_substitution")
                text = b"".join(source[each.start_byte : each.end_byte] for each in pieces)
                node.text = re.sub(r"""\\(["'`])""", r"\1", to_text(text))
            elif not inner and type not in (
                "object",
                "array",
                "arguments",
                "formal_parameters",
                "statement_block",
            ):
                node.text = intern(to_text(source[start:end]))
            if not inner:
                continue
            has_roles = type not in _LISTS  # Looking up a role takes longer, the more children there are.
            for index in reversed(range(len(inner))):
                role = raw.field_name_for_named_child(index) if has_roles and index < _MAX_ROLES else None
                todo.append((inner[index], role, node))

    def _declare(self, node: Node) -> None:
        type, block = node.type, node.block or self.root
        if type == "variable_declarator" and (name := node.get("name")):
            is_var = node.parent and node.parent.type == "variable_declaration"
            self._bind(name, node.get("value"), (node.function or self.root) if is_var else block)
        elif node.role in ("parameters", "parameter"):
            self._bind(node, None, block)
        elif type == "for_in_statement" and (left := node.get("left")):
            self._bind(left, node.get("right"), node, ("[]",))
        elif type.endswith("_declaration") and (name := node.get("name")):
            self._bind(name, node, block)
        elif type == "import_statement" and (
            source := next((n for n in walk(node) if n.role == "source"), None)
        ):
            for part in walk(node):
                if part.type == "import_specifier" and part.children:
                    self._bind(part.children[-1], source, block, (part.name,))
                elif part.type == "identifier" and part.parent and part.parent.type != "import_specifier":
                    self._bind(part, source, block, ("default",) * (part.parent.type == "import_clause"))
        elif type == "export_statement":
            self._export(node)
        elif type == "return_statement" and (function := node.function):
            self.returns.setdefault(function, []).extend(node.children)
        if (
            node.role == "body"
            and type != "statement_block"
            and block is node.parent
            and block.type == "arrow_function"
        ):
            self.returns[block] = [node]

    def _bind(
        self, pattern: Node, value: Node | None, block: Node | None, keys: tuple[str, ...] = ()
    ) -> None:
        """Define the names in a pattern. With no block, they are assigned where they were declared."""
        todo = [(pattern, keys)]
        while todo:
            node, keys = todo.pop()
            if node.type in ("identifier", "type_identifier", "shorthand_property_identifier_pattern"):
                keys += (node.text,) * node.type.startswith("shorthand")
                found = None if block else self.definitions(node)
                if found is None:
                    found = self._names.setdefault((block or self.root, node.text), [])
                found.append((node.order, value, keys) if value else (node.order, node, ()))
            elif inner := node.get("pattern", "left", "value"):
                todo.append(
                    (inner, (*keys[:_MAX_SCOPES], node.name) if node.type == "pair_pattern" else keys)
                )
            else:
                todo += ((child, keys) for child in node.children)

    def _assign(self, node: Node) -> None:
        left, right = node.get("left"), node.get("right")
        if not left or not right:
            return
        if not (holder := left.get("object")):
            if left.text != "fetch" or self.definition(left):
                self._bind(left, right, None)
        elif holder.name == "exports":
            self.exports[left.name] = right
        elif left.name == "exports":
            self.exports["default"] = right

    def _export(self, node: Node) -> None:
        source = node.get("source")
        if source and node.children[0].type != "export_clause":
            self.reexported.append(source)
        elif value := node.get("value"):
            self.exports["default"] = value
        elif declared := node.get("declaration"):
            for each in [declared] if declared.get("name") else declared.children:
                self.exports[each.name] = each.get("value") or each
            if declared.get("name"):
                self.exports.setdefault("default", declared)
        else:
            for each in walk(node):
                if each.type == "export_specifier":
                    name = each.get("alias") or each
                    self.exports[name.name] = each if source else each.get("name") or each


def _name(node: Node) -> None:
    """Fill in a node's name, and a call's parts. Its children have theirs already."""
    if node.type in CALLS and (callee := node.get("function", "constructor")):
        node.callee, node.receiver = callee, callee.get("object")
        node.name = "" if callee.type in CALLS else callee.name
        if given := node.get("arguments"):
            node.arguments = given.children if given.type == "arguments" else [given]
    elif node.type in ("import_specifier", "export_specifier"):
        node.name = name.text if (name := node.get("name")) else "default"  # A keyword has no node.
    else:
        named = node.get("property", "index", "key", "name") if node.children else None
        node.name = (named or node).text


def walk(node: Node) -> Iterator[Node]:
    """Yield a node and all that is in it, in the order of the text."""
    todo = [node]
    while todo:
        yield (node := todo.pop())
        todo += reversed(node.children)
