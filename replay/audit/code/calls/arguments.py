"""Read a call's command or URL from its arguments, as far as the code spells them out."""

import ast
import re
import shlex
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ..resolver import Resolver
from ..scopes import Function, Scope, argument, default_of, is_none, method_name
from ..sites import Site
from ..values import Place

#: Stands for text that is only known at run time.
UNKNOWN_TEXT = "\0"
# Lists that are built from each other can double in length at each step.
_MAX_STEPS = 300
_MAX_DEPTH = 30
# Arguments that shape a call in a way that its command or URL does not show.
_MORE_INPUT = ("input", "params", "data", "json", "content", "headers", "auth")


class Request(NamedTuple):
    """What the code shows of a call. `has_more` is set if it also has a body, headers or input."""

    argv: tuple[str, ...] = ()
    url: str = ""
    method: str = ""
    has_more: bool = False


class Arguments:
    """Reads expressions. `through` are the calls that lead to them, and so give parameters their values."""

    def __init__(self, resolver: Resolver, through: Sequence[tuple[Place, Scope]] = ()) -> None:
        self._resolver = resolver
        self._steps = 0
        self._given: dict[ast.AST, Place] = {}
        for call, function in through:
            self._given |= _parameters(call, function)

    def words(self, node: ast.AST | None, scope: Scope, depth: int = 0) -> tuple[str, ...]:
        """Return a command, given as a list or as a string, as words."""
        literal, is_changed = self._literal(node, scope, depth)
        match literal:
            case Place(ast.List(items) | ast.Tuple(items), owner):
                words: tuple[str, ...] = ()
                for item in items:
                    if isinstance(item, ast.Starred):
                        words += self.words(item.value, owner, depth + 1)
                    else:
                        words += (self.text(item, owner, depth + 1),)
            case Place(ast.BinOp(left, ast.Add(), right), owner) if self._is_list(left, owner, depth):
                words = self.words(left, owner, depth + 1) + self.words(right, owner, depth + 1)
            case _:
                return _split(self.text(node, scope, depth + 1))
        return (*words, UNKNOWN_TEXT) if is_changed else words

    def text(self, node: ast.AST | None, scope: Scope, depth: int = 0) -> str:
        """Return an expression as text, with `UNKNOWN_TEXT` for each part that the code does not show."""
        literal, is_changed = self._literal(node, scope, depth)
        match literal:
            case Place(ast.Constant(str() as text)):
                pass
            case Place(ast.Constant(int() as number)) if abs(number) < 2**64:
                text = str(number)
            case Place(ast.FormattedValue(value, -1, None), owner):
                text = self.text(value, owner, depth + 1)
            case Place(ast.JoinedStr(parts), owner):
                text = "".join(self.text(part, owner, depth + 1) for part in parts)
            case Place(ast.BinOp(left, ast.Add(), right), owner):
                text = self.text(left, owner, depth + 1) + self.text(right, owner, depth + 1)
            case Place(other, owner) if self._resolver.value(other, owner).dotted == "sys.executable":
                text = "python"
            case _:
                text = UNKNOWN_TEXT
        return text + UNKNOWN_TEXT if is_changed else text

    def is_given(self, node: ast.AST | None, scope: Scope) -> bool:
        """Whether an argument is there, and may be something other than None."""
        literal, _ = self._literal(node, scope, 0)
        return node is not None and not (literal and is_none(literal.node))

    def _literal(self, node: ast.AST | None, scope: Scope, depth: int) -> tuple[Place | None, bool]:
        """Follow names to the expression behind them. Also return whether the code may change it later."""
        is_changed = False
        while node is not None and depth < _MAX_DEPTH and self._steps < _MAX_STEPS:
            self._steps += 1
            found = scope.lookup(node)
            if found and isinstance(node, ast.Name):
                is_changed |= node.id in found[1].changed or len(found[1].bindings[node.id]) > 1
            if found and isinstance(found[0].value, ast.AST) and not found[0].is_element:
                node, scope = self._given.get(found[0].value, (found[0].value, found[1]))
            elif isinstance(node, ast.Call) and len(node.args) == 1 and self._keeps_value(node, scope):
                is_changed |= bool(node.keywords)
                node = node.args[0]
            elif isinstance(node, ast.Name | ast.Attribute) and (constant := self._constant(node, scope)):
                node, scope = constant
            else:
                return Place(node, scope), is_changed
        return None, is_changed

    def _constant(self, node: ast.AST, scope: Scope) -> Place | None:
        """Return the value of a module's or a class's constant. An instance's attribute may be anything."""
        place = self._resolver.value(node, scope).place
        return place if place and not isinstance(place.scope.node, Function) else None

    def _keeps_value(self, call: ast.Call, scope: Scope) -> bool:
        name = self._resolver.callee(call, scope)
        return name in ("list", "tuple", "str", "shlex.split", "shutil.which", "urllib.request.Request")

    def _is_list(self, node: ast.AST, scope: Scope, depth: int) -> bool:
        match self._literal(node, scope, depth)[0]:
            case Place(ast.BinOp(left), owner):
                return self._is_list(left, owner, depth + 1)
            case literal:
                return literal is not None and isinstance(literal.node, ast.List | ast.Tuple)


def request_at(site: Site, resolver: Resolver) -> Request:
    """Return the request that a site makes."""
    call, scope, verb = site.call, site.scope, site.name.rpartition(".")[2]
    read = Arguments(resolver, site.through)
    if site.kind == "model" or not site.is_certain:
        return Request()
    has_more = any(read.is_given(argument(call, None, name), scope) for name in _MORE_INPUT)
    for each in (call, *(place.node for place, _ in site.through)):  # `**options` may pass them on.
        keywords = {keyword.arg for keyword in getattr(each, "keywords", ())}
        has_more |= each is not call and not keywords.isdisjoint(_MORE_INPUT)
    if site.kind == "process":
        fed = (argument(each, 0, "input") for each in scope.calls if method_name(each) == "communicate")
        has_more |= any(read.is_given(node, scope) for node in fed)
        command = (
            ast.List(call.args) if verb.endswith("_exec") else argument(call, 0, "args", "cmd", "command")
        )
        return Request(argv=read.words(command, scope), has_more=has_more)
    position = 1 if verb in ("request", "stream") and "httplib2" not in site.name else 0
    method = read.text(argument(call, 0, "method"), scope) if position else verb.replace("urlopen", "get")
    # A session may have been given its headers and its login anywhere.
    has_more |= len(call.args) > position + 1 or bool(re.search("Session|Client", site.name))
    url = read.text(argument(call, position, "url"), scope)
    return Request(url=url, method=method.upper(), has_more=has_more)


def _parameters(place: Place, function: Scope) -> Mapping[ast.AST, Place]:
    """Return the expression that a call gives to each parameter of a function."""
    call, definition = place.node, function.node
    assert isinstance(call, ast.Call) and isinstance(definition, Function)
    positional = [*definition.args.posonlyargs, *definition.args.args]
    positional = [each for each in positional if each.arg not in ("self", "cls")]
    if any(isinstance(node, ast.Starred) for node in call.args[: len(positional)]):
        return {}
    given: dict[ast.AST, Place] = {}
    may_use_defaults = all(keyword.arg for keyword in call.keywords)
    for index, parameter in enumerate([*positional, *definition.args.kwonlyargs]):
        if node := argument(call, index if index < len(positional) else None, parameter.arg):
            given[parameter] = Place(node, place.scope)
        elif may_use_defaults and (node := default_of(parameter, definition.args)):
            given[parameter] = Place(node, function.outward[1])
    if definition.args.vararg:
        given[definition.args.vararg] = Place(ast.List(call.args[len(positional) :]), place.scope)
    return given


def _split(line: str) -> tuple[str, ...]:
    if re.search(r"[|&;<>$*`\n~]|^\w+=", line):
        return "sh", "-c", line
    try:
        return tuple(shlex.split(line))
    except ValueError:
        return (UNKNOWN_TEXT,)
