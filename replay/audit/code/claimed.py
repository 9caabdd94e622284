"""The claim that a comment makes for a double."""

import ast
import io
import tokenize
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

from ....cassettes.model.claims import Claim
from .doubles import Double
from .scopes import Module, Scope


def claims_for(double: Double) -> Iterator[Claim]:
    """The claims on or above any part of a double, and above its test or fixture: the nearest first."""
    for statement, scope in double.parts:
        first, last = _header(statement)
        for node in (statement, double.node) if statement is double.statement else (statement,):
            yield from _around(
                scope.module, *((first, last) if node is statement else (node.lineno, node.end_lineno or 0))
            )
    owners: dict[Scope, None] = {owner: None for _, scope in double.parts for owner in scope.outward}
    for owner in owners:
        if isinstance(owner.node, ast.stmt):
            yield from _around(owner.module, *_header(owner.node))


def _header(statement: ast.stmt) -> tuple[int, int]:
    """A statement's first and last line, with its decorators and without its body."""
    first = min(node.lineno for node in (statement, *getattr(statement, "decorator_list", ())))
    if not hasattr(statement, "body"):
        return first, statement.end_lineno or first
    parts = (
        node
        for child in ast.iter_child_nodes(statement)
        if not isinstance(child, ast.stmt)
        for node in ast.walk(child)
    )
    return first, max([statement.lineno, *(getattr(node, "end_lineno", 0) for node in parts)])


def _around(module: Module, first: int, last: int) -> Iterator[Claim]:
    comments = _comments(module)
    while first - 1 in comments and comments[first - 1][1]:
        first -= 1
    lines = (comments[line][0] for line in range(last, first - 1, -1) if line in comments) if comments else ()
    yield from filter(None, map(Claim.in_comment, lines))


@lru_cache(maxsize=16)
def _comments(module: Module) -> dict[int, tuple[str, bool]]:
    """Each comment by its line, and whether it has the line to itself."""
    comments: dict[int, tuple[str, bool]] = {}
    if b"claim" in module.source.lower():
        with suppress(tokenize.TokenError, SyntaxError, ValueError):
            for token in tokenize.tokenize(
                io.BytesIO(module.source.replace(b"\r\n", b"\n").replace(b"\r", b"\n")).readline
            ):
                if token.type == tokenize.COMMENT:
                    comments[token.start[0]] = token.string, token.line.lstrip().startswith("#")
    return comments
