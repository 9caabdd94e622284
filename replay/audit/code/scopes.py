"""One parsed file: its scopes, and what each binds, calls, sets and returns."""

import ast
import warnings
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

Function = ast.FunctionDef | ast.AsyncFunctionDef


class Imported(NamedTuple):
    """What an import binds. `level` counts the dots of a relative one."""

    dotted: str
    level: int


class Binding(NamedTuple):
    """What a name stands for from the end of a line on. `item` means an element of that value."""

    line: int
    value: ast.expr | ast.arg | Function | ast.ClassDef | Imported
    item: bool = False


class Use(NamedTuple):
    """A call or a dict, in its statement. `expected` means that it is part of an assertion."""

    node: ast.Call | ast.Dict
    statement: ast.stmt
    expected: bool


@dataclass(eq=False, repr=False)
class Scope:
    """A module, a class, a function or a lambda."""

    node: ast.Module | ast.ClassDef | Function | ast.Lambda
    parent: "Scope | None"
    module: "Module"
    bindings: dict[str, list[Binding]] = field(default_factory=dict[str, list[Binding]])
    uses: list[Use] = field(default_factory=list[Use])
    #: Assignments to attributes, as (target, value or annotation, statement).
    settings: list[tuple[ast.Attribute, ast.expr, ast.stmt]] = field(
        default_factory=list[tuple[ast.Attribute, ast.expr, ast.stmt]]
    )
    results: list[ast.expr] = field(default_factory=list[ast.expr])
    raises: list[ast.expr] = field(default_factory=list[ast.expr])
    children: list["Scope"] = field(default_factory=list["Scope"])

    @property
    def name(self) -> str:
        """Its own name, if it has one."""
        return getattr(self.node, "name", "")

    @property
    def outward(self) -> list["Scope"]:
        """This scope and those around it."""
        return [self, *self.parent.outward] if self.parent else [self]

    @property
    def qualified_name(self) -> str:
        """Its name within its module."""
        return ".".join(scope.name for scope in reversed(self.outward) if scope.name)

    @property
    def decorators(self) -> list[ast.expr]:
        """Its decorators, top first."""
        return getattr(self.node, "decorator_list", [])


class Module:
    """A parsed file. Raises `SyntaxError`, `ValueError` or `RecursionError` for one that is not Python."""

    def __init__(self, path: Path, source: bytes, *, is_test: bool) -> None:
        self.path = path
        self.source = source
        #: It is a test, or a helper of tests.
        self.is_test = is_test
        self.scopes: dict[ast.AST, Scope] = {}
        self.star_imports: list[Imported] = []
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source)
        self.top = self.scopes[tree] = Scope(tree, None, self)
        for statement in tree.body:
            self._visit(statement, self.top, statement, False)

    def _visit(self, node: ast.AST, scope: Scope, statement: ast.stmt, expected: bool) -> None:
        if isinstance(node, ast.Name | ast.Constant):
            return
        if isinstance(node, ast.stmt):
            statement, expected = node, isinstance(node, ast.Assert)
        if isinstance(node, Function | ast.ClassDef | ast.Lambda):
            self._enter(node, scope, statement, expected)
            return
        if isinstance(node, ast.Call | ast.Dict):
            scope.uses.append(Use(node, statement, expected))
            expected = expected or getattr(getattr(node, "func", None), "attr", "").startswith("assert")
        else:
            self._note(node, scope, statement)
        for child in ast.iter_child_nodes(node):
            self._visit(child, scope, statement, expected)

    def _enter(
        self, node: Function | ast.ClassDef | ast.Lambda, outer: Scope, statement: ast.stmt, expected: bool
    ) -> None:
        scope = self.scopes[node] = Scope(node, outer, self)
        outer.children.append(scope)
        for decorator in scope.decorators:
            self._visit(decorator, outer, statement, False)
        if not isinstance(node, ast.ClassDef):
            for parameter in (
                *node.args.posonlyargs,
                *node.args.args,
                *node.args.kwonlyargs,
                node.args.vararg,
                node.args.kwarg,
            ):
                if parameter:
                    scope.bindings[parameter.arg] = [Binding(0, parameter)]
        if isinstance(node, ast.Lambda):
            scope.results.append(node.body)
            self._visit(node.body, scope, statement, expected)
            return
        outer.bindings.setdefault(node.name, []).append(Binding(node.lineno, node))
        for inner in node.body:
            self._visit(inner, scope, inner, False)

    def _note(self, node: ast.AST, scope: Scope, statement: ast.stmt) -> None:
        match node:
            case ast.Assign(targets, value):
                for target in targets:
                    _bind(target, value, scope, statement)
            case ast.AnnAssign(target, annotation, value):
                _bind(
                    target,
                    value or ast.copy_location(ast.Call(annotation, [], []), annotation),
                    scope,
                    statement,
                )
            case ast.NamedExpr(target, value) | ast.withitem(value, ast.expr() as target):
                _bind(target, value, scope, statement)
            case ast.For(target, value) | ast.AsyncFor(target, value) | ast.comprehension(target, value):
                _bind(target, value, scope, statement, item=True)
            case ast.Return(ast.expr() as value) | ast.Yield(ast.expr() as value) | ast.YieldFrom(value):
                scope.results.append(value)
            case ast.Raise(ast.expr() as error):
                scope.raises.append(error)
            case ast.Import(names):
                for alias in names:
                    name = alias.asname or alias.name.partition(".")[0]
                    scope.bindings.setdefault(name, []).append(
                        Binding(0, Imported(alias.name if alias.asname else name, 0))
                    )
            case ast.ImportFrom(module, names, level):
                for alias in names:
                    if alias.name == "*":
                        self.star_imports.append(Imported(module or "", level))
                    else:
                        imported = Imported(f"{module}.{alias.name}" if module else alias.name, level)
                        scope.bindings.setdefault(alias.asname or alias.name, []).append(Binding(0, imported))
            case _:
                pass


def _bind(
    target: ast.expr, value: ast.expr, scope: Scope, statement: ast.stmt, *, item: bool = False
) -> None:
    if isinstance(target, ast.Name):
        scope.bindings.setdefault(target.id, []).append(Binding(value.end_lineno or 0, value, item))
    elif isinstance(target, ast.Attribute):
        scope.settings.append((target, value, statement))
    elif isinstance(target, ast.Tuple | ast.List):
        paired = isinstance(value, ast.Tuple | ast.List) and len(value.elts) == len(target.elts) and not item
        for index, part in enumerate(target.elts):
            _bind(part, getattr(value, "elts")[index] if paired else value, scope, statement, item=not paired)  # noqa: B009


def argument(call: ast.Call, position: int | None, *names: str) -> ast.expr | None:
    """A call's argument, by position or by any of its names."""
    if position is not None and position < len(call.args):
        return call.args[position]
    return next((keyword.value for keyword in call.keywords if keyword.arg in names), None)


def code_of(node: ast.AST) -> str:
    """A node as code, or nothing if it is nested too deeply for that."""
    try:
        return ast.unparse(node)
    except RecursionError:
        return ""
