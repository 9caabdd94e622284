"""Find the comments that claim a source and a date for a double."""

import ast
import io
import tokenize
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

from ....cassettes.model.claims import Claim
from .fakes.double import Double
from .scopes import Module


def claims_for(double: Double) -> Iterator[Claim]:
    """Yield the claims on or above any part of a double, then those above its test or fixture."""
    for statement, scope in double.parts:
        yield from _claims_at(scope.module, *_header_lines(statement))
        if statement is double.statement and double.node is not statement:
            yield from _claims_at(scope.module, double.node.lineno, double.node.end_lineno or 0)
    for owner in dict.fromkeys(owner for _, scope in double.parts for owner in scope.outward):
        if isinstance(owner.node, ast.stmt):
            yield from _claims_at(owner.module, *_header_lines(owner.node))


def _header_lines(statement: ast.stmt) -> tuple[int, int]:
    """Return a statement's first and last line, with its decorators and without its body."""
    first = min(node.lineno for node in (statement, *getattr(statement, "decorator_list", ())))
    if not hasattr(statement, "body"):
        return first, statement.end_lineno or first
    header = (child for child in ast.iter_child_nodes(statement) if not isinstance(child, ast.stmt))
    ends = [getattr(node, "end_lineno", 0) for child in header for node in ast.walk(child)]
    return first, max([statement.lineno, *ends])


def _claims_at(module: Module, first: int, last: int) -> Iterator[Claim]:
    """Yield the claims on these lines and in the comment block above them, from the bottom up."""
    comments = _comments(module)
    while first - 1 in comments and comments[first - 1].line.lstrip().startswith("#"):
        first -= 1
    for line in range(last, first - 1, -1):
        if line in comments and (claim := Claim.in_comment(comments[line].string)):
            yield claim


@lru_cache(maxsize=16)
def _comments(module: Module) -> dict[int, tokenize.TokenInfo]:
    """Return a module's comments by line, or none if it cannot hold a claim."""
    comments: dict[int, tokenize.TokenInfo] = {}
    if b"fieldtape" in module.source.lower():
        source = io.BytesIO(b"\n".join(module.source.splitlines()))
        with suppress(tokenize.TokenError, SyntaxError, ValueError):
            for token in tokenize.tokenize(source.readline):
                if token.type == tokenize.COMMENT:
                    comments[token.start[0]] = token
    return comments
