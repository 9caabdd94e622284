"""Symbolic values: what an expression stands for, and which boundary that is."""

import ast
import re
from typing import NamedTuple

from . import idioms
from .scopes import Module, Scope, is_none

CALL, ITEM = "()", "[]"
_PLUMBING = {CALL, ITEM, "return_value", "__enter__", "__aenter__"}


class Place(NamedTuple):
    """A node, and the scope in which its names are looked up."""

    node: ast.AST
    scope: Scope


class Value(NamedTuple):
    """A root and the steps taken from it. A text root is a library; a place is any value that ends there."""

    root: str | Module | Scope | Place | None
    steps: tuple[str, ...] = ()

    def then(self, *steps: str) -> "Value":
        """The value some attributes or calls further on."""
        return Value(self.root, (*self.steps, *steps))

    @property
    def names(self) -> list[str]:
        """Its steps without calls, items and a mock's `return_value`."""
        return [step for step in self.steps if step not in _PLUMBING]

    @property
    def dotted(self) -> str:
        """Its name in a library, or nothing."""
        return ".".join([self.root, *self.names]) if isinstance(self.root, str) else ""

    @property
    def definition(self) -> Scope | None:
        """The project's function or class, if the value is exactly that."""
        return self.root if isinstance(self.root, Scope) and not self.steps else None


UNKNOWN = Value(None)


def library(dotted: str) -> Value:
    """The value of a name in a library."""
    root, *steps = dotted.split(".")
    return Value(root, tuple(steps))


def boundary_of(dotted: str, *, holders: bool = False) -> tuple[str, str] | None:
    """The kind and the name of the boundary call that a name is or lies inside; or of a holder that it is."""
    for boundary in idioms.BOUNDARIES if dotted else ():
        if found := re.match(rf"(?:{boundary.calls})(?!\w)", dotted):
            return boundary.kind, found[0]
        if holders and re.fullmatch(boundary.holders, dotted):
            return boundary.kind, dotted
    return None


def response_kind(dotted: str) -> str | None:
    """The kind of boundary whose response class a name is."""
    return next((kind for pattern, kind in idioms.RESPONSES.items() if re.fullmatch(pattern, dotted)), None)


def best(values: list[Value]) -> Value:
    """Of the things that an expression may be, the one that tells most."""

    def rank(value: Value) -> int:
        if isinstance(value.root, Place):
            return 1 if isinstance(value.root.node, ast.Call) else 4 + is_none(value.root.node)
        if isinstance(value.root, str):
            return 0 if idioms.LIBRARIES.fullmatch(value.root) else 3
        return 6 if value.root is None else 2

    return min(values, key=rank, default=UNKNOWN)
