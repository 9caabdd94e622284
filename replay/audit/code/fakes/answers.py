"""Decide whether a value that a test gives to a mock is an invented answer.

An answer is output or a failure. A bare success, a call to the real thing, and an error that only says
"this must not be called" are not answers. `name` is always the field that the value is given for.
"""

import ast
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from .. import idioms
from ..resolver import Resolver
from ..scopes import Scope, code_of, method_name
from ..values import CALL, REMEMBERED_NAMES, TRANSPARENT_STEPS, Place, boundary_of, response_kind
from .mocks import Mocks, Setting

_MAX_DEPTH = 30
_MAX_SEARCHED_CODE = 300
_HANDLERS = ("handler", "callback")


@lru_cache(maxsize=REMEMBERED_NAMES)
def answer_row(name: str) -> idioms.Answer | None:
    """Return the row of `idioms.ANSWERS` for a dotted name."""
    return next((row for row in idioms.ANSWERS if re.fullmatch(row.call, name)), None) if name else None


def named_arguments(call: ast.Call, row: idioms.Answer) -> Iterator[tuple[str, ast.expr]]:
    """Yield a call's arguments with the names of their parameters."""
    yield from zip(row.positions.split(), call.args, strict=False)
    yield from ((keyword.arg or "more", keyword.value) for keyword in call.keywords)


class Answers:
    """Tells invented answers from other values. With `output_only`, a process's exit code is no answer."""

    def __init__(self, resolver: Resolver, mocks: Mocks, *, output_only: bool = False) -> None:
        self._output_only = output_only
        self._resolver = resolver
        self._mocks = mocks
        self._cache: dict[tuple[ast.AST, str], bool] = {}

    def in_library_call(self, call: ast.Call, row: idioms.Answer, scope: Scope, depth: int = 0) -> bool:
        """Whether a call such as `responses.add(...)` supplies more than a bare success."""
        if len(call.args) == 1 and not call.keywords and row.positions.startswith("method"):
            return self.invented(call.args[0], scope, "", depth + 1)  # It is given a whole response object.
        arguments = named_arguments(call, row)
        fails = row.fails and not (self._output_only and "returncode" in row.positions)
        return fails or any(self.invented(value, scope, name, depth + 1) for name, value in arguments)

    def in_setting(self, setting: Setting, name: str = "", depth: int = 0) -> bool:
        """Whether a value that is set on a mock is an answer."""
        names = [step for step in (name, *setting.steps) if step not in (*TRANSPARENT_STEPS, "side_effect")]
        if any(step in ("__exit__", "__aexit__", "close") for step in names):
            return False
        return self.invented(setting.value, setting.scope, names[-1] if names else "", depth + 1)

    def invented(self, node: ast.AST, scope: Scope, name: str, depth: int = 0) -> bool:
        """Whether an expression supplies output or a failure."""
        if (node, name) not in self._cache:
            self._cache[node, name] = False  # A mock may contain itself.
            self._cache[node, name] = self._in_expression(node, scope, name, depth)
        return self._cache[node, name]

    def _in_any(self, nodes: Iterable[ast.AST], scope: Scope, name: str, depth: int) -> bool:
        return any(self.invented(node, scope, name, depth + 1) for node in nodes)

    def _in_expression(self, node: ast.AST, scope: Scope, name: str, depth: int) -> bool:
        is_ignored = idioms.IGNORED_FIELDS.fullmatch(name) and name not in ("create", "request", "wait")
        if depth > _MAX_DEPTH or is_ignored:
            return False
        if self._output_only and _is_no_output(node, name):
            return False
        match node:
            case ast.Constant(constant):
                success = (values for field, values in idioms.SUCCESS.items() if re.fullmatch(field, name))
                return constant is not True and constant not in (None, "", b"", *next(success, ()))
            case ast.Dict([]) if name == "headers":
                return False
            case ast.Await(inner) | ast.Starred(inner):
                return self.invented(inner, scope, name, depth + 1)
            case ast.Tuple([ast.Constant(int(first)), ast.Constant(int(second)), *_]) if first and second:
                return True  # A process has only one exit code, so these were read from its output.
            case ast.List(items) | ast.Tuple(items) if items:
                return self._in_any(items, scope, "stdout" if name == "communicate" else name, depth)
            case ast.IfExp(_, if_true, if_false):
                return self._in_any((if_true, if_false), scope, name, depth)
            case ast.Call():
                return self._in_call(node, scope, name, depth)
            case _:
                return self._in_reference(node, scope, name, depth)

    def _in_call(self, call: ast.Call, scope: Scope, name: str, depth: int) -> bool:
        called = self._resolver.value(call.func, scope)
        if row := answer_row(called.dotted):
            return self.in_library_call(call, row, scope, depth)
        if idioms.MOCK.fullmatch(called.dotted) or response_kind(called.dotted):
            return self._in_mock(call, scope, name, depth)
        if boundary_of(called.dotted, holders=True):  # A real client is real unless its transport is fake.
            transports = (kw.value for kw in call.keywords if kw.arg in ("transport", "http_client"))
            return self._in_any(transports, scope, "", depth)
        is_error = re.search(r"Error|Exception|fail", code_of(call.func))
        if is_error and idioms.MUST_NOT_BE_CALLED.search(code_of(call)[:_MAX_SEARCHED_CODE]):
            return False
        if method_name(call) in idioms.COLLECTING_METHODS or called.dotted == "print":
            return False
        if called.dotted.endswith(("functools.partial", "functools.wraps", "call_recorder")) and call.args:
            return self.invented(call.args[0], scope, name, depth + 1)
        if called.dotted.endswith("Response") and not call.args:  # Werkzeug's, for example.
            return any(self.invented(kw.value, scope, kw.arg or "", depth + 1) for kw in call.keywords)
        definition = called.definition
        if definition and definition.module.is_test:
            if self.in_fake(definition, name, depth):
                return True
            arguments = [*call.args, *(keyword.value for keyword in call.keywords)]
            return definition.is_class and self._in_any(arguments, scope, name, depth)
        if definition and definition.is_class:
            fields = [
                *((node, "") for node in call.args),
                *((kw.value, kw.arg or "") for kw in call.keywords),
            ]
            has_output = (self.invented(node, scope, field, depth + 1) for node, field in fields)
            return not self._output_only or bool(is_error) or any(has_output)
        # A call that forwards its caller's `*args` goes to the real thing.
        return not any(isinstance(node, ast.Starred) for node in call.args)

    def _in_mock(self, node: ast.AST, scope: Scope, name: str, depth: int) -> bool:
        root = self._resolver.value(node, scope).root
        settings = self._mocks.visible(root, scope) if isinstance(root, Place) else ()
        return any(self.in_setting(setting, name, depth + 2) for setting in settings)

    def _in_reference(self, node: ast.AST, scope: Scope, name: str, depth: int) -> bool:
        """Whether a name, an attribute or any other expression leads to an answer."""
        found = scope.lookup(node)
        if found and isinstance(found[0].value, ast.expr) and not found[0].is_element:
            is_invented = self.invented(found[0].value, found[1], name, depth + 1)
            return is_invented or self._in_mock(node, scope, name, depth)
        value = self._resolver.value(node, scope)
        root, dotted = value.root, value.dotted
        if getattr(node, "id", "") == "self" or boundary_of(dotted, holders=True):
            return False
        if idioms.MUST_NOT_BE_CALLED.fullmatch(dotted) or dotted.endswith("mock.DEFAULT"):
            return False
        if idioms.SUCCESS_NAME.fullmatch(dotted):
            return False
        if self._output_only and dotted == "subprocess.CalledProcessError":
            return False
        if isinstance(root, Scope) and value.steps in ((), (CALL,)):
            if root.is_class and re.search("Error|Exception", root.name):
                return True
            return root.module.is_test and self.in_fake(root, name, depth)
        if isinstance(root, Place) and root.node is not node and not value.steps:
            if isinstance(root.node, ast.arg):  # A handler passed to a helper counts where it is written.
                return name not in _HANDLERS or root.scope.name.startswith("test")
            return self.invented(*root, name, depth + 1) or self._in_mock(node, scope, name, depth)
        if isinstance(root, Place) and isinstance(root.node, ast.Call) and root in self._mocks.statements:
            return self._in_mock(node, scope, name, depth)
        return not idioms.MOCK.fullmatch(dotted) and getattr(node, "attr", "") != "append"

    def in_fake(self, fake: Scope, name: str, depth: int = 0) -> bool:
        """Whether a function or a class that the tests define supplies an answer."""
        if fake.name in ("__exit__", "__aexit__", "__repr__") and not fake.is_class:
            return False
        fields: list[tuple[ast.AST, str]] = []
        if fake.is_class:
            if any(self.in_fake(method, method.name.strip("_"), depth + 1) for method in fake.children):
                return True
            for field, bindings in fake.bindings.items():
                if isinstance(bindings[-1].value, ast.Constant):
                    fields.append((bindings[-1].value, field))
        else:
            fields += ((node, "" if name in _HANDLERS else name) for node in (*fake.results, *fake.raises))
            for target, value, _ in fake.assignments:
                if fake.name == "__init__" and isinstance(value, ast.Constant) and value.value:
                    fields.append((value, target.attr))
        return any(self.invented(node, fake, field, depth + 1) for node, field in fields)


def _is_no_output(node: ast.AST, name: str) -> bool:
    """Whether a value is an exit code, or only says whether it was zero."""
    match node:
        case ast.Constant(value) | ast.UnaryOp(_, ast.Constant(value)):
            return isinstance(value, int)
        case ast.Compare():
            return True
        case _:
            return bool(idioms.EXIT_CODE.fullmatch(name))
