"""Find the places in a source file that build a call, and the bugs that can be planted there.

A value is recognized by the name that it is bound to (`env=`, `headers[...] =`, `"json":`), or by the
function that receives it. A command's program and a URL's host are left alone.
"""

import ast
import copy
import difflib
import re
from collections.abc import Iterator
from dataclasses import dataclass

SORTS = ("argv", "stdin", "input file", "environment", "folder", "URL", "headers", "body")

#: The last word of a name, and the part of a call that such a name holds.
NAMES = {
    "argv": "args|argv|arguments|cmd|command",
    "stdin": "input|stdin",
    "environment": "env|environ|environment",
    "folder": "cwd|workdir",
    "URL": "url|uri|endpoint|params|query",
    "headers": "headers?|auth|cookies",
    "body": "json|data|body|content|payload|files|messages",
}
#: The last word of a function's name, and the part of a call that its positional arguments are.
FUNCTIONS = {
    "argv": "run|popen|call|output|spawn|exec|shell|system|cmd|git",
    "URL": "get|post|put|patch|delete|head|request|urlopen",
}
#: Functions whose first argument is data that a child reads.
WRITERS = {"input file": "write|write_text|write_bytes", "stdin": "communicate|sendline"}
#: Functions that are called only for their effect on later calls.
SETTERS = {"folder": "chdir", "environment": "setenv|putenv|delenv", "headers": "add_header|putheader"}
#: Names whose value says where a call goes. Without it, a client may call its default host.
HOST = re.compile(r"(?i)url|uri|endpoint|host|prox[yi]")

#: The sort, the node to replace, and the code that replaces it.
Change = tuple[str, ast.AST, str]


@dataclass(frozen=True)
class Bug:
    sort: str
    path: str
    #: A test that runs any of these lines reaches the bug.
    lines: range
    source: str
    diff: str


def find_bugs(path: str, source: str) -> list[Bug]:
    bugs = {}
    for first_line, (sort, node, code) in _walk(ast.parse(source), None, 1):
        changed = _replace(source, node, code)
        try:
            ast.parse(changed)
        except SyntaxError:
            continue
        diff = difflib.unified_diff(source.splitlines(), changed.splitlines(), path, path, n=0, lineterm="")
        bugs[changed] = Bug(sort, path, range(first_line, node.end_lineno + 1), changed, "\n".join(diff))
    return list(bugs.values())


def _walk(node: ast.AST, sort: str | None, first_line: int) -> Iterator[tuple[int, Change]]:
    if isinstance(node, ast.Assert | ast.Raise):
        return
    if isinstance(node, ast.stmt):
        first_line = node.lineno
    for change in _changes(node, sort):
        yield first_line, change
    # Before Python 3.12, the nodes inside an f-string have no usable positions.
    if not isinstance(node, ast.JoinedStr):
        for child in ast.iter_child_nodes(node):
            yield from _walk(child, _sort_of_child(node, child, sort), first_line)


def _sort_of_child(node: ast.AST, child: ast.AST, sort: str | None) -> str | None:
    """Return the part of a call that `child` builds, given the part that its parent builds."""
    match node:
        case ast.FunctionDef() | ast.AsyncFunctionDef():
            return _by_last_word(NAMES, node.name) if isinstance(child, ast.Return) else None
        case ast.Assign(targets=[target, *_]) | ast.AnnAssign(target=target) | ast.AugAssign(target=target):
            return _by_last_word(NAMES, _name(target)) if child is node.value else None
        case ast.keyword(arg=str(name)):
            return _by_last_word(NAMES, name)
        case ast.Dict() if child in node.values:
            key = _text(node.keys[node.values.index(child)])
            return None if HOST.search(key) else sort or _by_last_word(NAMES, key)
        case ast.Call(func=ast.Attribute(attr="append" | "extend" | "update")):
            return _by_last_word(NAMES, _name(node.func.value))
        case ast.Call() if child in node.args:
            return _by_last_word(FUNCTIONS, _name(node.func)) or sort
        case ast.Return() | ast.List() | ast.Tuple() | ast.BinOp() | ast.IfExp() | ast.BoolOp():
            return sort
    return None


def _changes(node: ast.AST, sort: str | None) -> Iterator[Change]:
    match node:
        case ast.Call():
            yield from _call_changes(node)
        case ast.Dict():
            yield from _dict_changes(node, sort)
        case ast.List() | ast.Tuple() if isinstance(node.ctx, ast.Load):
            yield from _list_changes(node, sort)
        case ast.Constant(value=str()) | ast.JoinedStr():
            yield from _string_changes(node, sort)
        case ast.Expr() | ast.Assign() | ast.AugAssign():
            if changed := _sort_changed_by(node):
                yield changed, node, "pass"


def _sort_changed_by(statement: ast.stmt) -> str | None:
    match statement:
        case (
            ast.Expr(ast.Call(ast.Attribute(owner, "append" | "extend" | "insert" | "update" | "setdefault")))
            | ast.Assign(targets=[ast.Subscript(owner)])
            | ast.AugAssign(target=owner)
        ):
            return _by_last_word(NAMES, _name(owner))
        case ast.Expr(ast.Call(function)):
            return _look_up(SETTERS, _name(function))
    return None


def _call_changes(call: ast.Call) -> Iterator[Change]:
    for index, keyword in enumerate(call.keywords):
        sort = _by_last_word(NAMES, keyword.arg or "")
        if keyword.arg == "input":
            yield "stdin", keyword.value, _emptied(keyword.value)
        elif _may_be_dropped(sort, keyword.arg):
            yield sort, call, _without(call, index, "keywords")
    if call.args and (sort := _look_up(WRITERS, _name(call.func))):
        receiver = _name(getattr(call.func, "value", None))
        if receiver not in ("stdout", "stderr"):
            yield "stdin" if receiver == "stdin" else sort, call.args[0], _emptied(call.args[0])


def _dict_changes(node: ast.Dict, sort: str | None) -> Iterator[Change]:
    for index, key in enumerate(node.keys):
        entry_sort = sort or _by_last_word(NAMES, _text(key))
        if _may_be_dropped(entry_sort, _text(key), is_inside=bool(sort)):
            yield entry_sort, node, _without(node, index, "keys", "values")


def _list_changes(node: ast.List | ast.Tuple, sort: str | None) -> Iterator[Change]:
    has_flag = any(re.match(r"--?[a-zA-Z]", _text(item)) for item in node.elts)
    if sort == "argv" or has_flag:
        starts_with_flag = node.elts and _text(node.elts[0]).startswith("-")
        for index in range(0 if starts_with_flag else 1, len(node.elts)):
            yield "argv", node, _without(node, index, "elts")
            if re.fullmatch(r"[\w-]+", text := _text(node.elts[index])):
                yield "argv", node.elts[index], repr(text + "x")
    elif sort in ("URL", "headers", "body") and len(node.elts) > 1:
        reverse = copy.copy(node)
        reverse.elts = node.elts[::-1]
        yield sort, node, ast.unparse(reverse)


def _string_changes(node: ast.Constant | ast.JoinedStr, sort: str | None) -> Iterator[Change]:
    changed = copy.deepcopy(node)
    pieces = [piece for piece in getattr(changed, "values", [changed]) if _text(piece)]
    if not pieces:
        return
    last = pieces[-1]
    if sort == "URL" or re.match(r"https?://", pieces[0].value):
        origin, path = re.fullmatch(r"(?s)(\w*:?//[^/]*|)(.*)", last.value).groups()
        sort, text = "URL", origin + re.sub(r"([/?&]\w+)", r"\1x", path, count=1)
    elif sort == "argv":
        text = re.sub(r" +--?[\w-]+(?= |$)", "", last.value, count=1)
    elif sort in ("environment", "headers", "body"):
        text = last.value + "x"
    else:
        return
    if text != last.value:
        last.value = text
        yield sort, node, ast.unparse(changed)


def _may_be_dropped(sort: str | None, name: str | None, *, is_inside: bool = False) -> bool:
    if HOST.search(name or ""):
        return False
    return sort is not None and (is_inside or sort != "argv")


def _emptied(node: ast.expr) -> str:
    return f"({ast.unparse(node)})[:0]"


def _without(node: ast.AST, index: int, *fields: str) -> str:
    changed = copy.deepcopy(node)
    for field in fields:
        del getattr(changed, field)[index]
    return ast.unparse(changed)


def _replace(source: str, node: ast.AST, code: str) -> str:
    lines = source.encode().splitlines(keepends=True)  # columns count bytes
    before = b"".join(lines[: node.lineno - 1]) + lines[node.lineno - 1][: node.col_offset]
    after = lines[node.end_lineno - 1][node.end_col_offset :] + b"".join(lines[node.end_lineno :])
    return before.decode() + code + after.decode()


def _by_last_word(table: dict[str, str], name: str) -> str | None:
    return _look_up(table, name.rpartition("_")[2])


def _look_up(table: dict[str, str], name: str) -> str | None:
    return next((sort for sort, pattern in table.items() if re.fullmatch(pattern, name.lower())), None)


def _name(node: ast.AST | None) -> str:
    match node:
        case ast.Name(id=name) | ast.Attribute(attr=name):
            return name
        case ast.Subscript():
            return _name(node.value)
    return ""


def _text(node: ast.AST | None) -> str:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else ""
