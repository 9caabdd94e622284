"""The places where code crosses a boundary, what each calls, and the thin wrappers around them."""

import ast
import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from .resolver import Resolver
from .scopes import Function, Module, Scope, argument
from .values import CALL, Place, Value, boundary_of

# A wrapper's statements, not counting its docstring and its error handlers.
_THIN, _PLAIN, _THIN_AROUND_ANOTHER = 14, 50, 6
#: Stands around the name of a part that the code does not spell out.
BLANK = "\0"


class Request(NamedTuple):
    """What the code shows of a call. Any text may have blanks in it."""

    argv: tuple[str, ...] = ()
    url: str = ""
    method: str = ""
    model: str = ""


class Site(NamedTuple):
    """A call that crosses a boundary."""

    kind: str
    name: str
    call: ast.Call
    scope: Scope


class Sites:
    """Finds sites, and reads their arguments."""

    def __init__(self, resolver: Resolver) -> None:
        self._resolver = resolver
        self._wrapped: dict[Scope, Site | None] = {}

    def in_module(self, module: Module) -> list[Site]:
        """Every site of a file."""
        sites = (site for scope in module.scopes.values() for site in self.in_scope(scope))
        return sorted(sites, key=lambda site: site.call.lineno)

    def in_scope(self, scope: Scope) -> Iterator[Site]:
        """The sites in a function's own statements."""
        for call in _calls(scope):
            called = self._resolver.value(call.func, scope)
            boundary = boundary_of(called.dotted)
            if (
                boundary
                and boundary[1] == called.dotted
                and called.steps[-1] != CALL
                and not called.dotted.endswith("getresponse")
            ):
                yield Site(*boundary, call, scope)

    def reached_from(self, scope: Scope, depth: int = 3) -> Iterator[Site]:
        """The sites in the project's functions that a function calls."""
        for call in _calls(scope) if depth else ():
            if function := self._function(call, scope):
                yield from self.in_scope(function)
                yield from self.reached_from(function, depth - 1)

    def wrapped_by(self, function: Scope) -> Site | None:
        """The site whose answer a short function of the application passes on, if it is such a wrapper."""
        if function not in self._wrapped:
            self._wrapped[function] = None  # it may call itself
            self._wrapped[function] = self._find_wrapped(function)
        return self._wrapped[function]

    def request(self, site: Site) -> Request:
        """What a site asks for."""
        call, scope, verb = site.call, site.scope, site.name.rpartition(".")[2]
        if site.kind == "model":
            return Request(model=self.text(argument(call, None, "model"), scope))
        if site.kind == "process":
            whole = (
                ast.List(call.args) if verb.endswith("_exec") else argument(call, 0, "args", "cmd", "command")
            )
            return Request(argv=self.words(whole, scope))
        method_first = verb in ("request", "stream") and "httplib2" not in site.name
        method = self.text(argument(call, 0, "method"), scope) if method_first else verb
        url = self.text(argument(call, int(method_first), "url"), scope)
        return Request(url=url if "://" in url else self._base_url(call, scope) + url, method=method)

    def words(self, node: ast.AST | None, scope: Scope, depth: int = 0) -> tuple[str, ...]:
        """A command as words."""
        place = self._literal(node, scope) if depth < 8 else None
        match place and place.node:
            case ast.List(items) | ast.Tuple(items) if place:
                parts = (
                    self.words(item.value, place.scope, depth + 1)
                    if isinstance(item, ast.Starred)
                    else (self.text(item, place.scope),)
                    for item in items
                )
                return tuple(word for part in parts for word in part)
            case ast.BinOp(left, ast.Add(), right) if place and self._is_list(left, place.scope):
                return self.words(left, place.scope, depth + 1) + self.words(right, place.scope, depth + 1)
            case _:
                if re.search(r"[|&;<>$*`\n]", line := self.text(node, scope)):
                    return "sh", "-c", line
                with suppress(ValueError):
                    return tuple(shlex.split(line))
                return ()

    def text(self, node: ast.AST | None, scope: Scope, depth: int = 0) -> str:
        """An expression as text, with a blank for each part that is only known at run time."""
        if node is None:
            return ""
        place = self._literal(node, scope) if depth < 8 else None
        match place and place.node:
            case ast.Constant(str() | int() as constant) if (
                isinstance(constant, str) or abs(constant) < 2**64
            ):
                return str(constant)
            case ast.JoinedStr(parts) if place:
                return "".join(
                    self.text(
                        getattr(part, "value", part) if isinstance(part, ast.FormattedValue) else part,
                        place.scope,
                        depth + 1,
                    )
                    for part in parts
                )
            case ast.BinOp(left, ast.Add(), right) if place:
                return self.text(left, place.scope, depth + 1) + self.text(right, place.scope, depth + 1)
            case _ if self._resolver.value(node, scope).dotted == "sys.executable":
                return "python"
            case _:
                while isinstance(node, ast.Call):
                    node = node.args[0] if node.args else getattr(node.func, "value", node.func)
                name = getattr(node, "id", None) or getattr(node, "attr", None) or "value"
                return f"{BLANK}{name.strip('_').upper() or 'VALUE'}{BLANK}"

    def _literal(self, node: ast.AST | None, scope: Scope) -> Place | None:
        if (
            isinstance(node, ast.Call)
            and node.args
            and re.search(r"(?:Request|shlex\.split|shutil\.which)$", self._resolver.callee(node, scope))
        ):
            node = node.args[0]
        elif (
            isinstance(node, ast.Name)
            and (found := scope.lookup(node))
            and isinstance(found[0].value, ast.Call)
            and found[0].value.args
            and self._resolver.callee(found[0].value, found[1]).endswith(("Request", "shutil.which"))
        ):
            node, scope = found[0].value.args[0], found[1]
        value = self._resolver.value(node, scope) if node else None
        return value.root if value and isinstance(value.root, Place) and not value.steps else None

    def _is_list(self, node: ast.AST, scope: Scope) -> bool:
        place = self._literal(node, scope)
        left = place and place.node
        return isinstance(left, ast.List | ast.Tuple) or (
            isinstance(left, ast.BinOp) and isinstance(left.left, ast.List)
        )

    def _base_url(self, call: ast.Call, scope: Scope) -> str:
        """The `base_url` of the one client that the file builds, if it builds one."""
        given = [
            (argument(each, None, "base_url"), inner)
            for inner in scope.module.scopes.values()
            for each in _calls(inner)
        ]
        urls = {self.text(*each).rstrip("/") for each in given if each[0]}
        return urls.pop() if len(urls) == 1 else ""

    def _function(self, call: ast.Call, scope: Scope) -> Scope | None:
        called: Value = self._resolver.value(call.func, scope)
        root = called.root
        return (
            root if isinstance(root, Scope) and isinstance(root.node, Function) and not called.steps else None
        )

    def _find_wrapped(self, function: Scope) -> Site | None:
        if not isinstance(function.node, Function) or (length := _length(function.node)) > _PLAIN:
            return None
        candidates = [(site.call, site) for site in self.in_scope(function)]
        if not candidates and length <= _THIN_AROUND_ANOTHER:
            inner = ((call, self._function(call, function)) for call in _calls(function))
            candidates = [(call, site) for call, each in inner if each and (site := self.wrapped_by(each))]
        if len({site.name for _, site in candidates}) != 1:
            return None
        call, site = candidates[-1]
        # Around another wrapper, or at some length, it must hand the answer on as it is.
        if site.scope is not function or length > _THIN:
            given = [result for result in function.results if not isinstance(result, ast.Constant)]
            calls = [call for call, _ in candidates]
            plainly = all(any(self._is_part_of(result, call, function) for call in calls) for result in given)
            return site if given and plainly else None
        passes_on = any(self._depends_on(result, call, function, set()) for result in function.results)
        return site if passes_on or not function.results else None

    def _is_part_of(self, node: ast.AST, call: ast.Call, scope: Scope) -> bool:
        for _ in range(8):
            if node is call:
                return True
            if (
                isinstance(node, ast.Name)
                and (found := scope.lookup(node))
                and isinstance(found[0].value, ast.expr)
            ):
                node = found[0].value
            elif isinstance(node, ast.Attribute | ast.Await):
                node = node.value
            elif isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and not node.args:
                node = node.func
        return False

    def _depends_on(self, node: ast.AST, call: ast.Call, scope: Scope, seen: set[str]) -> bool:
        for part in ast.walk(node):
            if part is call:
                return True
            if isinstance(part, ast.Name) and part.id not in seen:
                seen.add(part.id)
                values = [
                    each.value for each in scope.bindings.get(part.id, ()) if isinstance(each.value, ast.expr)
                ]
                if any(self._depends_on(value, call, scope, seen) for value in values):
                    return True
        return False


def _calls(scope: Scope) -> Iterator[ast.Call]:
    return (use.node for use in scope.uses if isinstance(use.node, ast.Call))


def _length(node: ast.AST) -> int:
    inner = (child for child in ast.iter_child_nodes(node) if isinstance(child, ast.stmt))
    return sum(
        1 + _length(each)
        for each in inner
        if not (isinstance(each, ast.Expr) and isinstance(each.value, ast.Constant))
    )
