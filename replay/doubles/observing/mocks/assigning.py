"""See a plain assignment in test code, such as `app.run = fake`, as the patch that it is.

Python has no hook for one. So a test file that has any is compiled with a call before and after each, as
pytest compiles its assertions. That code never reaches a `.pyc` file.
"""

import ast
import re
from collections.abc import Callable, Generator
from contextlib import contextmanager
from functools import partial
from importlib.machinery import SourceFileLoader
from pathlib import Path
from sys import _getframe  # pyright: ignore[reportPrivateUsage]
from types import CodeType, FunctionType, ModuleType
from typing import Any

from .....capture.tape.patches import Patches
from ..peeking import is_a, is_mock, own, peek
from ..places import read_test_code
from .answers import quietly

_Function = Callable[..., Any]
#: No program can spell these names, so they hide none.
_BEFORE, _AFTER = "@fieldtape_before", "@fieldtape_after"
_MAY_ASSIGN = re.compile(rb"\.(?!return_value|side_effect)\w+ ?= ?[A-Za-z_(]|[^.\w]setattr\(")
_MAY_BE_A_DOUBLE = (ast.Name, ast.Attribute, ast.Call, ast.Lambda)
#: Each takes the owner, the name, and what was there before.
_listeners: list[Callable[[Any, str, Any], None]] = []
#: The same, by the id of each frame that is about to assign.
_pending: dict[int, list[tuple[Any, str, Any]]] = {}


@contextmanager
def watching(root: Path, assigned: Callable[[Any, str, Any], None]) -> Generator[None]:
    """Call `assigned` after each assignment to an attribute, in the test code that the block imports."""

    def get_code(real: _Function) -> _Function:
        def compiled(loader: Any, name: str) -> CodeType:
            __tracebackhide__ = True
            return quietly(_compile, root, loader.path) or real(loader, name)

        return compiled

    def hook_pytest(_: str, rewrite: Any) -> None:
        def exec_module(real: _Function) -> _Function:
            def run(loader: Any, module: Any) -> None:
                __tracebackhide__ = True
                asserts = partial(rewrite.rewrite_asserts, config=loader.config)
                if code := quietly(_compile, root, module.__spec__.origin, asserts):
                    exec(code, module.__dict__)
                else:
                    real(loader, module)

            return run

        hooks.wrap(rewrite.AssertionRewritingHook, "exec_module", exec_module)

    hooks = Patches()
    hooks.wrap(SourceFileLoader, "get_code", get_code)
    hooks.when_imported(["_pytest.assertion.rewrite"], hook_pytest)
    _listeners.append(assigned)
    try:
        yield
    finally:
        _listeners.remove(assigned)
        _pending.clear()
        hooks.undo()


def before(owner: Any, name: str) -> Any:
    """Note what an attribute is before the caller sets it, and return its owner."""
    if _listeners and (real := quietly(_replaced, owner, name)) is not None:
        _pending.setdefault(id(_getframe(1)), []).append((owner, name, real))
    return owner


def after() -> None:
    """Report the assignments that the caller has just made."""
    for assignment in _pending.pop(id(_getframe(1)), ()):
        for assigned in _listeners:
            quietly(assigned, *assignment)


def _replaced(owner: Any, name: str) -> object:
    real = peek(owner, name)
    if is_mock(owner):
        return None
    if not is_a(owner, (type, ModuleType)) and name not in own(owner):
        if is_a(real, property):
            return None
        if is_a(real, (FunctionType, classmethod, staticmethod)):
            return real.__get__(owner, type(owner))
    return real


def _compile(root: Path, file: str, rewrite_asserts: _Function | None = None) -> CodeType | None:
    """Return the code of a test file with its assignments surrounded, or None if it has none."""
    source = read_test_code(root, file)
    if not _MAY_ASSIGN.search(source):
        return None
    tree, surround = ast.parse(source, file), _Surround()
    surround.visit(tree)
    if not surround.has_any:
        return None
    # A docstring and the imports from `__future__` must stay first.
    first = next(node for node in tree.body if not _must_lead(node))
    hook = ast.ImportFrom(__name__, [ast.alias("before", _BEFORE), ast.alias("after", _AFTER)], 0)
    tree.body.insert(tree.body.index(first), ast.copy_location(hook, first))
    ast.fix_missing_locations(tree)
    if rewrite_asserts:
        rewrite_asserts(tree, source, file)
    return compile(tree, file, "exec", dont_inherit=True)


def _must_lead(node: ast.stmt) -> bool:
    is_text = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    return is_text or (isinstance(node, ast.ImportFrom) and node.module == "__future__")


class _Surround(ast.NodeTransformer):
    has_any = False

    def visit_Assign(self, node: ast.Assign) -> list[ast.stmt]:
        targets = [each for each in node.targets if isinstance(each, ast.Attribute) and not _is_own(each)]
        if not targets or not isinstance(node.value, _MAY_BE_A_DOUBLE):
            return [node]
        for target in targets:
            target.value = _call(_BEFORE, target.value, ast.Constant(target.attr))
        return self._with_after(node)

    def visit_Expr(self, node: ast.Expr) -> list[ast.stmt]:
        match node.value:
            case ast.Call(ast.Name("setattr"), [owner, ast.Constant() | ast.Name() as name, _]) as call:
                call.args[0] = _call(_BEFORE, owner, name)
                return self._with_after(node)
            case _:
                return [node]

    def _with_after(self, node: ast.stmt) -> list[ast.stmt]:
        self.has_any = True
        return [node, ast.copy_location(ast.Expr(_call(_AFTER)), node)]


def _is_own(target: ast.Attribute) -> bool:
    """Whether an object sets its own attribute, which patches nothing."""
    return isinstance(target.value, ast.Name) and target.value.id == "self"


def _call(name: str, *arguments: ast.expr) -> ast.Call:
    return ast.Call(ast.Name(name, ast.Load()), list(arguments), [])
