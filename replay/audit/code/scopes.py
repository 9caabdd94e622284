"""Parse one file into scopes, and list what each scope binds, calls, assigns and returns."""

import ast
import warnings
from pathlib import Path
from typing import Any, NamedTuple, get_args

Function = ast.FunctionDef | ast.AsyncFunctionDef
Definition = Function | ast.ClassDef | ast.Lambda
# The commonest nodes that bind, change and return nothing, and those of them that hold no other node.
_PLAIN = {ast.keyword, ast.Expr, ast.List, ast.Tuple, ast.Compare, ast.If, ast.Await, ast.BinOp}
_LEAVES = {ast.Name, ast.Constant, ast.Load, ast.Store, str, int, bool, type(None)}
_DEFINITIONS = set(get_args(Definition))
_STATEMENTS = set(ast.stmt.__subclasses__())
_CHANGING_METHODS = {"append", "extend", "insert", "remove", "pop"}


class Imported(NamedTuple):
    """The name that an import refers to. `level` counts the dots of a relative import."""

    dotted: str
    level: int


class Binding(NamedTuple):
    """A name's value after a line. With `is_element`, the name is one element of that value."""

    line: int
    value: ast.expr | ast.arg | Function | ast.ClassDef | Imported
    is_element: bool = False


class Use(NamedTuple):
    """A call or a dict literal, with the statement that contains it."""

    node: ast.Call | ast.Dict
    statement: ast.stmt
    in_assertion: bool


class Scope:
    """A module, a class, a function or a lambda."""

    def __init__(self, node: ast.Module | Definition, parent: "Scope | None", module: "Module") -> None:
        self.node = node
        self.parent = parent
        self.module = module
        self.name: str = getattr(node, "name", "")
        self.is_class = isinstance(node, ast.ClassDef)
        self.decorators: list[ast.expr] = getattr(node, "decorator_list", [])
        #: This scope and the enclosing ones, innermost first.
        self.outward: list[Scope] = [self, *parent.outward] if parent else [self]
        self.children: list[Scope] = []
        self.bindings: dict[str, list[Binding]] = {}
        self.uses: list[Use] = []
        self.calls: list[ast.Call] = []
        #: Assignments to attributes, as (target, value, statement).
        self.assignments: list[tuple[ast.Attribute, ast.expr, ast.stmt]] = []
        #: The expressions that it returns or yields.
        self.results: list[ast.expr] = []
        self.raises: list[ast.expr] = []
        #: The names whose value is changed in place, as by `append` or `+=`.
        self.changed: set[str] = set()

    @property
    def qualified_name(self) -> str:
        """The dotted name within the module."""
        return ".".join(scope.name for scope in reversed(self.outward) if scope.name)

    def bind(self, name: str, binding: Binding) -> None:
        """Add a binding of a name."""
        self.bindings.setdefault(name, []).append(binding)

    def assigned_to(self, name: str) -> list[ast.expr]:
        """Return the expressions that this scope assigns to a name."""
        values = (binding.value for binding in self.bindings.get(name, ()))
        return [value for value in values if isinstance(value, ast.expr)]

    def lookup(self, node: ast.AST | None) -> "tuple[Binding, Scope] | None":
        """If a node is a name, find its latest binding other than `None`, and that binding's scope."""
        if not isinstance(node, ast.Name):
            return None
        for owner in self.outward:
            bindings = owner.bindings.get(node.id)
            if not bindings or (owner.is_class and owner is not self):
                continue
            if owner is self:
                bindings = [binding for binding in bindings if binding.line < node.lineno] or bindings
            not_none = [binding for binding in bindings if not is_none(binding.value)]
            return (not_none or bindings)[-1], owner
        return None


class Module:
    """A parsed file. Raises `SyntaxError`, `ValueError` or `RecursionError` for one that is not Python."""

    def __init__(self, path: Path, source: bytes, *, is_test: bool) -> None:
        self.path = path
        self.folder = path.parent
        self.source = source
        #: Whether it holds tests, or code that supports them.
        self.is_test = is_test
        self.scopes: dict[ast.AST, Scope] = {}
        self.star_imports: list[Imported] = []
        self._may_name_cassettes = b"fieldtape" in source
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source)
        self.top = self.scopes[tree] = Scope(tree, None, self)
        for statement in tree.body:
            self._visit(statement, self.top, statement, False)

    def _visit(self, node: Any, scope: Scope, statement: ast.stmt, in_assertion: bool) -> None:
        # This runs for every node of a project, and `isinstance` or `ast.iter_child_nodes` would double that.
        kind: type = node.__class__
        if kind is ast.Attribute:
            if node.attr in _CHANGING_METHODS and node.value.__class__ is ast.Name:
                scope.changed.add(node.value.id)
        elif kind is ast.Call:
            scope.uses.append(Use(node, statement, in_assertion))
            scope.calls.append(node)
            in_assertion = in_assertion or method_name(node).startswith("assert")
        elif kind is ast.Dict:
            scope.uses.append(Use(node, statement, in_assertion))
        elif kind in _DEFINITIONS:
            self._visit_definition(node, scope, statement if kind is ast.Lambda else node, in_assertion)
            return
        elif kind is ast.Assert:
            self._visit_assertion(node, scope)
            return
        elif kind in _LEAVES:
            return
        else:
            statement = node if kind in _STATEMENTS else statement
            if kind not in _PLAIN:
                self._collect(node, scope, statement)
        for field in node._fields:
            value = getattr(node, field)
            for child in value if value.__class__ is list else (value,):
                if child.__class__ not in _LEAVES:
                    self._visit(child, scope, statement, in_assertion)

    def _visit_assertion(self, node: ast.Assert, scope: Scope) -> None:
        """In `assert parse(reply) == 1`, the arguments of `parse` are given, and the rest is expected."""
        tested, *expected = (
            [node.test.left, *node.test.comparators] if isinstance(node.test, ast.Compare) else [node.test]
        )
        self._visit(tested, scope, node, not isinstance(tested, ast.Call))
        for each in expected:
            # A snapshot of many lines holds no double, and such snapshots may be most of a suite.
            if each.lineno == each.end_lineno or not self.is_test or self._may_name_cassettes:
                self._visit(each, scope, node, True)

    def _visit_definition(self, node: Definition, outer: Scope, statement: ast.stmt, asserted: bool) -> None:
        scope = self.scopes[node] = Scope(node, outer, self)
        outer.children.append(scope)
        for decorator in scope.decorators:
            self._visit(decorator, outer, statement, False)
        if not isinstance(node, ast.ClassDef):
            for parameter in ast.iter_child_nodes(node.args):
                if isinstance(parameter, ast.arg):
                    scope.bindings[parameter.arg] = [Binding(0, parameter)]
        if isinstance(node, ast.Lambda):
            scope.results.append(node.body)
            self._visit(node.body, scope, statement, asserted)
            return
        outer.bind(node.name, Binding(node.lineno, node))
        for inner in node.body:
            self._visit(inner, scope, inner, False)

    def _collect(self, node: ast.AST, scope: Scope, statement: ast.stmt) -> None:
        match node:
            case ast.Assign(targets, value):
                for target in targets:
                    _assign(target, value, scope, statement)
            case ast.AnnAssign(target, annotation, value):
                instance = ast.copy_location(ast.Call(annotation, [], []), annotation)
                _assign(target, value or instance, scope, statement)
            case ast.NamedExpr(target, value) | ast.withitem(value, ast.expr() as target):
                _assign(target, value, scope, statement)
            case ast.For(target, value) | ast.AsyncFor(target, value) | ast.comprehension(target, value):
                _assign(target, value, scope, statement, is_element=True)
            case ast.Return(ast.expr() as value) | ast.Yield(ast.expr() as value) | ast.YieldFrom(value):
                scope.results.append(value)
            case ast.AugAssign(ast.Name(name)) | ast.Subscript(ast.Name(name), _, ast.Store()):
                scope.changed.add(name)
            case ast.Raise(ast.expr() as error):
                scope.raises.append(error)
            case ast.Import(names):
                for alias in names:
                    dotted = alias.name if alias.asname else alias.name.partition(".")[0]
                    scope.bind(alias.asname or dotted, Binding(0, Imported(dotted, 0)))
            case ast.ImportFrom(module, [ast.alias("*")], level):
                self.star_imports.append(Imported(module or "", level))
            case ast.ImportFrom(module, names, level):
                for alias in names:
                    dotted = f"{module}.{alias.name}" if module else alias.name
                    scope.bind(alias.asname or alias.name, Binding(0, Imported(dotted, level)))
            case _:
                pass


def _assign(
    target: ast.expr, value: ast.expr, scope: Scope, statement: ast.stmt, *, is_element: bool = False
) -> None:
    if isinstance(target, ast.Name):
        scope.bind(target.id, Binding(value.end_lineno or 0, value, is_element))
    elif isinstance(target, ast.Attribute):
        scope.assignments.append((target, value, statement))
    elif isinstance(target, ast.Tuple | ast.List):
        items = value.elts if isinstance(value, ast.Tuple | ast.List) else []
        is_paired = len(items) == len(target.elts) and not is_element
        for index, part in enumerate(target.elts):
            _assign(part, items[index] if is_paired else value, scope, statement, is_element=not is_paired)


def argument(call: ast.Call, position: int | None, *names: str) -> ast.expr | None:
    """Return a call's argument, by position or by any of its names."""
    if position is not None and position < len(call.args):
        return call.args[position]
    return next((keyword.value for keyword in call.keywords if keyword.arg in names), None)


def parameters(function: Scope) -> list[ast.arg]:
    """Return a function's parameters, without `self` or `cls`."""
    firsts = (bindings[0].value for bindings in function.bindings.values())
    return [value for value in firsts if isinstance(value, ast.arg) and value.arg not in ("self", "cls")]


def passed_to(function: Scope, call: ast.Call) -> list[tuple[ast.arg, ast.expr]]:
    """Pair a call's arguments with a function's parameters."""
    named = {parameter.arg: parameter for parameter in parameters(function)}
    by_name = [(named[each.arg], each.value) for each in call.keywords if each.arg in named]
    return [*zip(named.values(), call.args, strict=False), *by_name]


def default_of(parameter: ast.arg, arguments: ast.arguments) -> ast.expr | None:
    """Return a parameter's default value."""
    defaults = dict(zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True))
    positional = [*arguments.posonlyargs, *arguments.args]
    defaults.update(zip(reversed(positional), reversed(arguments.defaults), strict=False))
    return defaults.get(parameter)


def last_name(node: ast.AST | None) -> str:
    """Return the `b` of `b` or `a.b`, and an empty string for any other node."""
    return getattr(node, "id", "") or getattr(node, "attr", "")


def names_in(node: ast.AST) -> list[str]:
    """Return the `a`, `b` and `c` of `a.b().c` or `a[0].b.c`."""
    names: list[str] = []
    while isinstance(node, ast.Attribute | ast.Call | ast.Subscript):
        if isinstance(node, ast.Attribute):
            names.append(node.attr)
        node = node.func if isinstance(node, ast.Call) else node.value
    return [last_name(node), *reversed(names)]


def method_name(node: ast.AST) -> str:
    """Return the `b` of `a.b()`, and an empty string for any other node."""
    return node.func.attr if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) else ""


def is_self(node: ast.AST) -> bool:
    """Whether a node is the name `self` or `cls`."""
    return isinstance(node, ast.Name) and node.id in ("self", "cls")


def is_none(node: object) -> bool:
    """Whether a node is the constant None."""
    return isinstance(node, ast.Constant) and node.value is None


def code_of(node: ast.AST) -> str:
    """Return a node's source code, or an empty string if it is nested too deeply."""
    try:
        return ast.unparse(node)
    except RecursionError:
        return ""
