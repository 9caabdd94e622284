"""Define the symbolic values that expressions evaluate to, and tell which of them are boundaries."""

import ast
import re
from functools import lru_cache
from typing import NamedTuple

from . import idioms
from .scopes import Module, Scope, is_none

CALL, ITEM = "()", "[]"
#: Steps that do not change which library function a value refers to.
TRANSPARENT_STEPS = {CALL, ITEM, "return_value", "__enter__", "__aenter__"}
#: A project asks the tables about the same few thousand names again and again.
REMEMBERED_NAMES = 2**14


class Place(NamedTuple):
    """A node, and the scope in which its names are looked up."""

    node: ast.AST
    scope: Scope


class Value(NamedTuple):
    """A root and the attributes, calls and subscripts applied to it.

    A string root names a library. A `Place` is an expression that cannot be followed further, such as a mock.
    """

    root: str | Module | Scope | Place | None
    steps: tuple[str, ...] = ()

    def then(self, *steps: str) -> "Value":
        """Return this value with more steps applied."""
        return Value(self.root, self.steps + steps)

    @property
    def names(self) -> list[str]:
        """The steps without calls, subscripts and a mock's `return_value`."""
        return [step for step in self.steps if step not in TRANSPARENT_STEPS]

    @property
    def dotted(self) -> str:
        """The dotted name in a library, or an empty string."""
        if not isinstance(self.root, str):
            return ""
        return ".".join([self.root, *self.names]) if self.steps else self.root

    @property
    def definition(self) -> Scope | None:
        """The project's function or class, if the value is exactly that."""
        return self.root if isinstance(self.root, Scope) and not self.steps else None

    @property
    def place(self) -> Place | None:
        """The literal, the mock or the parameter, if the value is exactly that."""
        return self.root if isinstance(self.root, Place) and not self.steps else None


UNKNOWN = Value(None)


def library(dotted: str) -> Value:
    """Return the value of a dotted name in a library."""
    root, *steps = dotted.split(".")
    return Value(root, tuple(steps))


@lru_cache(maxsize=REMEMBERED_NAMES)
def boundary_of(dotted: str, *, holders: bool = False) -> tuple[str, str] | None:
    """Return the kind and name of the boundary call that a name starts with. `holders` accepts clients."""
    if not dotted:
        return None
    for boundary in idioms.BOUNDARIES:
        if found := re.match(rf"(?:{boundary.calls})(?!\w)", dotted):
            return boundary.kind, found[0]
        if holders and re.fullmatch(boundary.holders, dotted):
            return boundary.kind, dotted
    return None


@lru_cache(maxsize=REMEMBERED_NAMES)
def response_kind(dotted: str) -> str | None:
    """If a name is a response class, return its kind of boundary."""
    return next((kind for pattern, kind in idioms.RESPONSES.items() if re.fullmatch(pattern, dotted)), None)


def best(values: list[Value]) -> Value:
    """Return the most informative of the values that an expression may have."""
    return values[0] if len(values) == 1 else min(values, key=_rank, default=UNKNOWN)


def _rank(value: Value) -> int:
    match value.root:
        case str(name):
            return 0 if idioms.LIBRARIES.fullmatch(name) else 3
        case Place(ast.Call()):  # A mock or a response.
            return 1
        case Module() | Scope():
            return 2
        case Place(node):
            return 5 if is_none(node) else 4
        case None:
            return 6
