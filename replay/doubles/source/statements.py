"""Split a Python file into statements, each with a digest and the names that it sets."""

import ast
import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from ..observation import Place

_Function = ast.FunctionDef | ast.AsyncFunctionDef
Definition = _Function | ast.ClassDef
_BODIES = ("body", "orelse", "finalbody", "handlers", "cases")
_CHANGES_ITS_OBJECT = re.compile(
    r"append|extend|insert|update|setdefault|pop|remove|clear|configure_mock|write\w*|__setitem__"
)


@dataclass(eq=False)
class Statement:
    """A simple statement, the head of a compound one, a decorator, or a whole definition."""

    node: ast.stmt | ast.expr
    parts: list[ast.AST]
    block: "Block"
    #: For a `patch` decorator, the function that gets its mock.
    patched: "Block | None" = None

    def walk(self) -> Iterator[ast.AST]:
        """Yield its nodes in the order of the source, without docstrings."""
        stack = self.parts[::-1]
        while stack:
            node = stack.pop()
            if not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)):
                yield node
                stack += [*ast.iter_child_nodes(node)][::-1]

    @property
    def place(self) -> Place:
        """Its first line."""
        return Place(self.block.module.path, self.node.lineno)

    @property
    def lines(self) -> range:
        """The lines at which it, or a statement that it defines, may start."""
        last = self.node.end_lineno if isinstance(self.node, Definition) else None
        return range(self.node.lineno, (last or self.node.lineno) + 1)

    @cached_property
    def code(self) -> str:
        """A digest that no formatter and no Python version changes."""
        return hashlib.sha256(" ".join(map(_token, self.walk())).encode()).hexdigest()[:12]

    @cached_property
    def head(self) -> str:
        """A digest of what it sets or calls, and on what. An edit of its answer leaves this alone."""
        calls = (node for node in self.walk() if isinstance(node, ast.Call))
        first = (
            [] if isinstance(self.node, ast.Assign | Definition) else getattr(next(calls, None), "args", [])
        )
        words = [getattr(self.node, "name", "") or "".join(self.names[:1])]
        words += (_token(node) for argument in first[:1] for node in ast.walk(argument))
        return hashlib.sha256(ascii(words).encode()).hexdigest()[:4]

    @cached_property
    def names(self) -> list[str]:
        """The names that it uses, with their attributes, as in `self.reply.text`."""
        return list(dict.fromkeys(filter(None, map(dotted_name, self.walk()))))


@dataclass(eq=False)
class Block:
    """A module, a class or a function."""

    name: str
    node: ast.Module | Definition
    module: "Module"
    parent: "Block | None" = None
    #: For each name, the statements that set it or change its value.
    setters: dict[str, list[Statement]] = field(default_factory=dict[str, list[Statement]])
    decorators: list[Statement] = field(default_factory=list[Statement])

    @property
    def outward(self) -> "list[Block]":
        """It, and the blocks around it."""
        return [self, *(self.parent.outward if self.parent else ())]

    @property
    def is_fixture(self) -> bool:
        """Whether it is a pytest fixture."""
        return any("fixture" in name.split(".") for each in self.decorators for name in each.names)

    @property
    def is_called_by_pytest(self) -> bool:
        """Whether it is a test or a fixture."""
        return self.is_fixture or self.name.rpartition(".")[2].startswith("test")

    @cached_property
    def parameters(self) -> list[str]:
        """A function's parameters."""
        found = ast.walk(self.node.args) if isinstance(self.node, _Function) else ()
        return [node.arg for node in found if isinstance(node, ast.arg) and node.arg not in ("self", "cls")]


class Module:
    """The statements of one file."""

    def __init__(self, path: str, tree: ast.Module) -> None:
        self.path = path
        self.top = Block("", tree, self)
        self.scopes: dict[str, list[Statement]] = {}
        self.by_line: dict[int, Statement] = {}
        self._all: list[Statement] = []
        for node in tree.body:
            self._add(node, self.top)

    @cached_property
    def by_code(self) -> dict[str, list[Statement]]:
        """The statements for each digest."""
        found: dict[str, list[Statement]] = {}
        for statement in self._all:
            found.setdefault(statement.code, []).append(statement)
        return found

    def _add(self, node: ast.AST, block: Block) -> None:
        inner = [child for name in _BODIES for child in getattr(node, name, ())]
        if isinstance(node, Definition):
            block = self._define(node, block)
        elif isinstance(node, ast.stmt):
            nested = set(inner)
            head = [child for child in ast.iter_child_nodes(node) if child not in nested]
            statement = self._statement(node, head if inner else [node], block)
            last = inner[0].lineno - 1 if inner and hasattr(inner[0], "lineno") else node.end_lineno
            for line in range(node.lineno, max(last or 0, node.lineno) + 1):
                self.by_line[line] = statement
            for name in dict.fromkeys(_set_by(statement)):
                classes = (each for each in block.outward if isinstance(each.node, ast.ClassDef))
                owner = next(classes, block) if name.startswith(".") else block
                owner.setters.setdefault(name.lstrip("."), []).append(statement)
        for child in inner:
            self._add(child, block)

    def _define(self, node: Definition, outer: Block) -> Block:
        block = Block(f"{outer.name}.{node.name}".lstrip("."), node, self, outer)
        whole = self._statement(node, [node], block)
        outer.setters.setdefault(node.name, []).append(whole)
        self.by_line |= dict.fromkeys(range(node.lineno, node.body[0].lineno + 1), whole)
        for decorator in node.decorator_list:
            block.decorators.append(self._statement(decorator, [decorator], outer))
            if "patch" in ast.unparse(getattr(decorator, "func", decorator)):
                block.decorators[-1].patched = block
            # The first line of a fake function is that of its decorator, but a test's decorator is a patch.
            is_of_a_test = re.match("(?i)test", node.name) or block.decorators[-1].patched
            lines = range(decorator.lineno, (decorator.end_lineno or 0) + 1)
            self.by_line |= dict.fromkeys(lines, block.decorators[-1] if is_of_a_test else whole)
        return block

    def _statement(self, node: ast.stmt | ast.expr, parts: list[ast.AST], block: Block) -> Statement:
        self._all.append(Statement(node, parts, block))
        self.scopes.setdefault(block.name, []).append(self._all[-1])
        return self._all[-1]


def _token(node: ast.AST) -> str:
    if isinstance(node, ast.Constant):  # Python refuses to print a huge number in decimal.
        return hex(node.value) if type(node.value) is int else ascii(node.value)
    words = (getattr(node, key, None) for key in ("id", "attr", "arg", "name"))
    children = sum(1 for _ in ast.iter_child_nodes(node) if not isinstance(node, Definition))
    return f"{type(node).__name__}{children}{next(filter(None, words), '')!a}"


def dotted_name(node: ast.AST) -> str:
    """Return the name and the attributes that an expression starts with."""
    words: list[str] = []
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
        words = [node.attr, *words] if isinstance(node, ast.Attribute) else []
        node = node.func if isinstance(node, ast.Call) else node.value
    return ".".join([node.id, *words]) if isinstance(node, ast.Name) else ""


def bound_by(statement: Statement) -> Iterator[str]:
    """Yield the names that a statement binds anew."""
    if isinstance(statement.node, Definition):
        yield statement.node.name
        return
    for node in statement.walk():
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            yield node.id
        elif isinstance(node, ast.alias):
            yield node.asname or node.name.partition(".")[0]


def _set_by(statement: Statement) -> Iterator[str]:
    """Yield the names that a statement binds or changes. An attribute of `self` starts with a dot."""
    yield from bound_by(statement)
    for node in statement.walk():
        changed: list[ast.expr] = []
        if isinstance(node, ast.Attribute | ast.Subscript) and not isinstance(node.ctx, ast.Load):
            changed = [node]
        elif isinstance(node, ast.Call) and isinstance(statement.node, ast.Expr):
            if isinstance(node.func, ast.Attribute) and _CHANGES_ITS_OBJECT.fullmatch(node.func.attr):
                changed = [node.func.value]
            elif dotted_name(node.func) == "setattr":
                changed = node.args[:1]
        for name, *attributes in (dotted_name(each).split(".") for each in changed):
            yield f".{attributes[0]}" if name in ("self", "cls") and attributes else name
