"""See a plain assignment in test code, such as `app.run = fake`, as the patch that it is.

Python has no hook for one. So a test file that has any is compiled with a `with` round each, as pytest
compiles its assertions. That code never reaches a `.pyc` file.
"""

import ast
import re
from collections.abc import Callable, Generator
from contextlib import contextmanager
from functools import partial, reduce
from importlib.machinery import SourceFileLoader
from io import FileIO
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

from .....capture.tape.patches import Patches
from ...observation import Place
from ..places import is_test_code, project_path
from .answers import quietly
from .peeking import is_a, is_mock, own, peek

_Function = Callable[..., Any]
#: No program can spell this name, so it hides none.
_HOOK = "@fieldtape_assigning"
_MAY_ASSIGN = re.compile(rb"\.(?!return_value|side_effect)\w+ ?= ?[A-Za-z_(]|[^.\w]setattr\(")
_MAY_BE_A_DOUBLE = (ast.Name, ast.Attribute, ast.Call, ast.Lambda)
#: Each takes the owner, the name, and what was there before.
_listeners: list[Callable[[Any, str, Any], None]] = []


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
        hooks.undo()


class Assigning:
    """Surrounds an assignment. `names` lead from `start` to the attribute that it sets."""

    def __init__(self, start: object, *names: str) -> None:
        self._before = quietly(_before, start, names) if _listeners else None

    def __enter__(self) -> None:
        pass

    def __exit__(self, error: object, *_: object) -> None:
        if self._before and not error:
            for assigned in _listeners:
                quietly(assigned, *self._before)


def _before(start: Any, names: tuple[str, ...]) -> tuple[Any, str, Any] | None:
    owner, name = reduce(peek, names[:-1], start), names[-1]
    real = peek(owner, name)
    if real is None or is_mock(owner):
        return None
    if not is_a(owner, (type, ModuleType)) and name not in own(owner):
        if is_a(real, property):
            return None
        if is_a(real, (FunctionType, classmethod, staticmethod)):
            real = real.__get__(owner, type(owner))
    return owner, name, real


def _compile(root: Path, file: str, rewrite_asserts: _Function | None = None) -> CodeType | None:
    """Return the code of a test file with its assignments surrounded, or None if it has none."""
    path = project_path(root, file)
    if not path or not is_test_code(Place(path, 0)):
        return None
    with FileIO(file) as opened:  # Tests mock `open`.
        source = opened.readall()
    if not _MAY_ASSIGN.search(source):
        return None
    tree, surround = ast.parse(source, file), _Surround()
    surround.visit(tree)
    if not surround.has_any:
        return None
    # A docstring and the imports from `__future__` must stay first.
    first = next(node for node in tree.body if not _must_lead(node))
    hook = ast.ImportFrom(__name__, [ast.alias(Assigning.__name__, _HOOK)], 0)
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

    def visit_Assign(self, node: ast.Assign) -> ast.stmt:
        targets = node.targets if isinstance(node.value, _MAY_BE_A_DOUBLE) else []
        ways = (_way(each.value, ast.Constant(each.attr)) for each in targets if type(each) is ast.Attribute)
        return self._surrounded(node, [way for way in ways if way])

    def visit_Expr(self, node: ast.Expr) -> ast.stmt:
        match node.value:
            case ast.Call(ast.Name("setattr"), [owner, ast.Constant() | ast.Name() as name, _]):
                return self._surrounded(node, [way] if (way := _way(owner, name)) else [])
            case _:
                return node

    def _surrounded(self, node: ast.stmt, ways: list[list[ast.expr]]) -> ast.stmt:
        # In `a = a.b = c`, there is no `a` before the statement.
        names = (each for each in ast.walk(node) if isinstance(each, ast.Name))
        bound = {name.id for name in names if isinstance(name.ctx, ast.Store)}
        ways = [way for way in ways if bound.isdisjoint(getattr(each, "id", "") for each in way)]
        items = [ast.withitem(ast.Call(ast.Name(_HOOK, ast.Load()), way, [])) for way in ways]
        self.has_any |= bool(items)
        return ast.copy_location(ast.With(items, [node]), node) if items else node


def _way(owner: ast.expr, name: ast.expr) -> list[ast.expr] | None:
    """Return the arguments for `Assigning`. They run no code, so nothing happens twice."""
    names = [name]
    while isinstance(owner, ast.Attribute):
        owner, names = owner.value, [ast.Constant(owner.attr), *names]
    # An object that sets its own attribute patches nothing.
    if not isinstance(owner, ast.Name) or (owner.id == "self" and len(names) == 1):
        return None
    return [owner, *names]
