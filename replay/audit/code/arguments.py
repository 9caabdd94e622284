"""Read a call's command, URL and model from its arguments, as far as the code spells them out."""

import ast
import re
import shlex
from typing import NamedTuple

from .resolver import Resolver
from .scopes import Scope, argument, last_name
from .sites import Site
from .values import Place

#: Text that is only known at run time appears as a name between two NUL characters.
PLACEHOLDER = re.compile(r"\0(\w*)\0")
_MAX_DEPTH = 8


class Request(NamedTuple):
    """What the code shows of a call. Any field may contain placeholders."""

    argv: tuple[str, ...] = ()
    url: str = ""
    method: str = ""
    model: str = ""


class Arguments:
    """Reads the arguments of calls in one scope."""

    def __init__(self, resolver: Resolver, scope: Scope, depth: int = 0) -> None:
        self._resolver = resolver
        self._scope = scope
        self._depth = depth

    def words(self, node: ast.AST | None) -> tuple[str, ...]:
        """Return a command, given as a list or as a string, as words."""
        match self._literal(node):
            case Place(ast.List(items) | ast.Tuple(items), scope):
                words: list[str] = []
                for item in items:
                    if isinstance(item, ast.Starred):
                        words += self._deeper(scope).words(item.value)
                    else:
                        words.append(Arguments(self._resolver, scope).text(item))
                return tuple(words)
            case Place(ast.BinOp(left, ast.Add(), right), scope) if self._is_list(left, scope):
                return self._deeper(scope).words(left) + self._deeper(scope).words(right)
            case _:
                return _split(Arguments(self._resolver, self._scope).text(node))

    def text(self, node: ast.AST | None) -> str:
        """Return an expression as text, with a placeholder for each part that is only known at run time."""
        if node is None:
            return ""
        match self._literal(node):
            case Place(ast.Constant(str() as text)):
                return text
            case Place(ast.Constant(int() as number)) if abs(number) < 2**64:
                return str(number)
            case Place(ast.JoinedStr(parts), scope):
                inner = (part.value if isinstance(part, ast.FormattedValue) else part for part in parts)
                return "".join(map(self._deeper(scope).text, inner))
            case Place(ast.BinOp(left, ast.Add(), right), scope):
                return self._deeper(scope).text(left) + self._deeper(scope).text(right)
            case _ if self._resolver.value(node, self._scope).dotted == "sys.executable":
                return "python"
            case _:
                while isinstance(node, ast.Call):
                    node = node.args[0] if node.args else getattr(node.func, "value", node.func)
                return f"\0{last_name(node).strip('_').upper() or 'VALUE'}\0"

    def _deeper(self, scope: Scope) -> "Arguments":
        return Arguments(self._resolver, scope, self._depth + 1)

    def _literal(self, node: ast.AST | None) -> Place | None:
        """Find the literal behind a node, looking through calls such as `Request(url)`."""
        if node is None or self._depth >= _MAX_DEPTH:
            return None
        scope, callee = self._scope, self._resolver.callee
        if isinstance(node, ast.Call) and node.args:
            if callee(node, scope).endswith(("Request", "shlex.split", "shutil.which")):
                node = node.args[0]
        elif (found := scope.lookup(node)) and isinstance(found[0].value, ast.Call):
            call, owner = found[0].value, found[1]
            if call.args and callee(call, owner).endswith(("Request", "shutil.which")):
                node, scope = call.args[0], owner
        return self._resolver.value(node, scope).place

    def _is_list(self, node: ast.AST, scope: Scope) -> bool:
        match Arguments(self._resolver, scope)._literal(node):
            case Place(ast.List() | ast.Tuple() | ast.BinOp(left=ast.List())):
                return True
            case _:
                return False

    def base_url(self) -> str:
        """Return the `base_url` that the file gives its clients, if it gives only one."""
        urls: set[str] = set()
        for scope in self._scope.module.scopes.values():
            for call in scope.calls:
                if url := argument(call, None, "base_url"):
                    urls.add(Arguments(self._resolver, scope).text(url).rstrip("/"))
        return urls.pop() if len(urls) == 1 else ""


def request_at(site: Site, resolver: Resolver) -> Request:
    """Return the request that a site makes."""
    call, verb, read = site.call, site.name.rpartition(".")[2], Arguments(resolver, site.scope)
    if site.kind == "model":
        return Request(model=read.text(argument(call, None, "model")))
    if site.kind == "process" and verb.endswith("_exec"):
        return Request(argv=read.words(ast.List(call.args)))
    if site.kind == "process":
        return Request(argv=read.words(argument(call, 0, "args", "cmd", "command")))
    method_first = verb in ("request", "stream") and "httplib2" not in site.name
    method = read.text(argument(call, 0, "method")) if method_first else verb
    url = read.text(argument(call, 1 if method_first else 0, "url"))
    return Request(url=url if "://" in url else read.base_url() + url, method=method)


def _split(line: str) -> tuple[str, ...]:
    if re.search(r"[|&;<>$*`\n]", line):
        return "sh", "-c", line
    try:
        return tuple(shlex.split(line))
    except ValueError:
        return ()
