"""Define a double, as the scan finds it."""

import ast
from dataclasses import dataclass, field

from ..scopes import Scope
from ..sites import Site
from .inputs import Inputs
from .mocks import Target


@dataclass(eq=False)
class Double:
    """An invented answer. `kind` is process, http, model, or function for a boundary from the settings."""

    kind: str
    replaces: str
    #: The node that supplies the answer, and its statement.
    node: ast.expr | ast.stmt
    statement: ast.stmt
    scope: Scope
    inputs: Inputs
    #: All the statements that build it. A claim may be at any of them.
    parts: list[tuple[ast.stmt, Scope]]
    #: The real call, if the patched function is a wrapper of it.
    site: Site | None = None
    target: Target | None = None
    mock: object = None
    #: The doubles that are part of this one. A baseline may know it by one of them.
    inner: "list[Double]" = field(default_factory=list["Double"])
