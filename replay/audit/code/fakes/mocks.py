"""Collect the tests' mocks and patches: what each one replaces, and the values that are set on it."""

import ast
from collections.abc import Iterable, Iterator
from itertools import chain, takewhile
from typing import NamedTuple

from .. import idioms
from ..resolver import Resolver
from ..scopes import Imported, Scope, argument, code_of, is_self, last_name, method_name, passed_to
from ..values import CALL, Place, Value, library

_MAX_DEPTH = 5


class Setting(NamedTuple):
    """A value that is set on a mock, at the attribute path `steps`. With no steps, it replaces the mock."""

    steps: tuple[str, ...]
    value: ast.expr
    scope: Scope
    #: The call or the assignment that sets it, and its statement.
    node: ast.expr | ast.stmt
    statement: ast.stmt


class Target(NamedTuple):
    """What a mock replaces, and the name that the test wrote for it."""

    value: Value
    written: str
    #: Whether the patch is made by a caller of the helper that has this mock.
    is_passed: bool = False


class Mocks:
    """Every mock in some scopes. A mock's key is its root: the call or the parameter that it comes from."""

    def __init__(self, resolver: Resolver, scopes: Iterable[Scope]) -> None:
        self.settings: dict[object, dict[Scope, list[Setting]]] = {}
        self.targets: dict[object, Target] = {}
        #: The statement that creates each mock.
        self.statements: dict[object, ast.stmt] = {}
        #: The helpers' parameters that each mock is passed as, with the part of it that is passed.
        self._passed: dict[object, list[tuple[Place, tuple[str, ...]]]] = {}
        self._resolver = resolver
        for scope in scopes:
            for node, statement, _ in scope.uses:
                if isinstance(node, ast.Call):
                    self._read_call(node, scope, statement)
            for target, value, statement in scope.assignments:
                self._read_assignment(target, value, scope, statement)
        self._propagate_targets(list(self.targets))

    def adopt(self, injected: Iterable[tuple[object, Target, Setting | None]]) -> list[object]:
        """Give mocks that have no target one, and return them with the mocks that are set on them."""
        before = len(self.targets)
        for root, target, setting in injected:
            self.targets.setdefault(root, target)
            if setting:
                self._add(root, setting)
        self._propagate_targets(list(self.targets)[before:])
        return list(self.targets)[before:]

    def visible(self, root: Place, scope: Scope) -> Iterator[Setting]:
        """Yield the settings of a mock that apply in a scope: its own, and those near the mock's creation."""
        for owner, settings in self.settings.get(root, {}).items():
            is_nested_in_creator = root.scope.parent and owner.parent is root.scope
            if owner in scope.outward or owner in root.scope.outward or is_nested_in_creator:
                yield from settings

    def _add(self, root: object, setting: Setting) -> None:
        self.settings.setdefault(root, {}).setdefault(setting.scope, []).append(setting)

    def _read_call(self, call: ast.Call, scope: Scope, statement: ast.stmt) -> None:
        root, steps = Place(call, scope), ()
        called = self._resolver.called(call, scope)
        patch = idioms.PATCH.fullmatch(called.dotted)
        is_patch = patch or idioms.SETATTR.fullmatch(called.dotted)
        if is_patch:
            by_object = patch[1] == ".object" if patch else _setattr_takes_object(call)
            if not (target := self._target(call, scope, by_object=by_object)):
                return
            self.targets[root] = target
            if new := argument(call, 2 if by_object else 1, "new", "value"):
                self._add(root, Setting((), new, scope, call, statement))
        elif idioms.MOCK.fullmatch(called.dotted):
            if spec := argument(call, 0, "spec", "spec_set"):
                self.targets[root] = Target(self._resolver.value(spec, scope), code_of(spec))
        elif called.steps[-1:] == ("configure_mock",):
            root, steps = called.root, called.steps[:-1]
        else:
            if method_name(call) in ("and_return", "and_raise", "and_yield") and call.args:
                self._read_expectation(call, scope, statement)
            elif idioms.SETS_ITEMS.fullmatch(called.dotted):
                self._read_items(call, scope, statement)
            elif called.definition and called.definition.module.is_test:
                self._read_passed(call, called.definition, scope)
            return
        self.statements.setdefault(root, statement)
        for name, value in _keywords(call):
            if not (is_patch and name in ("new", "value")):
                self._add(root, Setting((*steps, *name.split(".")), value, scope, call, statement))

    def _read_passed(self, call: ast.Call, helper: Scope, scope: Scope) -> None:
        for parameter, given in passed_to(helper, call):
            if isinstance(given, ast.Name | ast.Attribute):
                root, steps = self._resolver.value(given, scope)
                self._passed.setdefault(root, []).append((Place(parameter, helper), steps))

    def _read_items(self, call: ast.Call, scope: Scope, statement: ast.stmt) -> None:
        """Read `patch.dict(table, {key: fake})` or `setitem(table, key, fake)`, for a table of functions."""
        match call.args:
            case [table, ast.Dict() as new, *_]:
                pass
            case [table, key, value]:
                new = ast.Dict([key], [value])
            case _:
                return
        name = self._dotted_name(table, scope)
        real = (
            self._resolver.imported(Imported(name, 0), scope.module)
            if name
            else self._resolver.value(table, scope)
        )
        for fake, replaced in self._replaced_items(real, new):
            root = Value(Place(fake, scope))
            self.targets[root] = Target(replaced, code_of(table))
            self._add(root, Setting((), fake, scope, fake, statement))

    def _replaced_items(self, table: Value, new: ast.Dict) -> Iterator[tuple[ast.expr, Value]]:
        """Yield each value of `new`, however deep, with the function or module that a table has there."""
        if table.dotted == "sys.modules":
            for name, value in _items(new):
                yield value, library(name)
        if not table.place or not isinstance(table.place.node, ast.Dict):
            return
        old = dict(_items(table.place.node))
        for key, value in zip(new.keys, new.values, strict=True):
            if isinstance(key, ast.Constant) and str(key.value) in old:
                replaced = self._resolver.value(old[str(key.value)], table.place.scope)
                if isinstance(value, ast.Dict):
                    yield from self._replaced_items(replaced, value)
                elif replaced.definition or replaced.dotted:
                    yield value, replaced

    def _read_expectation(self, call: ast.Call, scope: Scope, statement: ast.stmt) -> None:
        """Read `flexmock(owner).should_receive("name").and_return(value)`."""
        link: ast.expr = call
        while isinstance(link, ast.Call) and isinstance(link.func, ast.Attribute):
            match link:
                case ast.Call(
                    ast.Attribute(ast.Call(_, [owner]), "should_receive"), [ast.Constant(str(name))]
                ):
                    value = self._resolver.attribute(self._resolver.value(owner, scope), name)
                    root = Place(link, scope)
                    self.targets[root] = Target(_as_library_name(value), f"{code_of(owner)}.{name}")
                    self._add(root, Setting(("return_value",), call.args[0], scope, call, statement))
                    return
                case _:
                    link = link.func.value

    def _read_assignment(self, target: ast.Attribute, value: ast.expr, scope: Scope, node: ast.stmt) -> None:
        owner = self._resolver.value(target.value, scope)
        if isinstance(owner.root, Place):
            self._add(owner.root, Setting((*owner.steps, target.attr), value, scope, node, node))
        elif not is_self(target.value):
            # This patches by plain assignment, or configures a mock that was patched in elsewhere.
            whole = self._resolver.attribute(owner, target.attr)
            path = tuple(takewhile(lambda step: step not in ("return_value", "side_effect"), whole.steps))
            is_real = path == whole.steps and CALL in path and whole.root != "responses"
            if is_real and self._is_plain_value(value, scope):
                return  # It only sets an attribute of a real object.
            root = Value(whole.root, path)
            self.targets[root] = Target(root, code_of(target))
            self._add(root, Setting(whole.steps[len(path) :], value, scope, node, node))

    def _is_plain_value(self, node: ast.expr, scope: Scope) -> bool:
        if isinstance(node, ast.Call):
            return not idioms.MOCK.fullmatch(self._resolver.callee(node, scope))
        return isinstance(node, ast.Constant)

    def _target(self, call: ast.Call, scope: Scope, *, by_object: bool) -> Target | None:
        owner = argument(call, 0, "target")
        name_node = argument(call, 1, "attribute", "name") if by_object else owner
        name = self._dotted_name(name_node, scope) if owner and name_node else None
        if owner is None or name is None:
            return None
        if by_object:
            value = self._resolver.attribute(self._resolver.value(owner, scope), name)
            return Target(_as_library_name(value), f"{code_of(owner)}.{name}")
        return Target(_as_library_name(self._resolver.imported(Imported(name, 0), scope.module)), name)

    def _dotted_name(self, node: ast.AST, scope: Scope, depth: int = 0) -> str | None:
        """Return the string that an expression builds, with `_` for each unknown part."""
        if isinstance(node, ast.Attribute) and node.attr == "__name__" and last_name(node.value):
            return last_name(node.value)
        match self._resolver.value(node, scope).root if depth < _MAX_DEPTH else None:
            case Place(ast.Constant(str() as text)):
                return text
            case Place(ast.JoinedStr(values), owner):
                parts = [part.value if isinstance(part, ast.FormattedValue) else part for part in values]
            case Place(ast.BinOp(left, ast.Add(), right), owner):
                parts = [left, right]
            case _:
                return None
        return "".join(self._dotted_name(part, owner, depth + 1) or "_" for part in parts)

    def _propagate_targets(self, stack: list[object]) -> None:
        """Give each mock that is set on another, or passed to a helper, its part of the target."""
        while stack:
            root = stack.pop()
            target = self.targets[root]
            for parameter, steps in self._passed.get(root, ()):
                if parameter not in self.targets:
                    self.targets[parameter] = Target(
                        target.value.then(*steps), target.written, is_passed=True
                    )
                    stack.append(parameter)
            for setting in chain.from_iterable(self.settings.get(root, {}).values()):
                given = self._resolver.value(setting.value, setting.scope)
                if isinstance(given.root, Scope) and len(given.root.results) == 1:
                    given = self._resolver.value(given.root.results[0], given.root)
                mock = given.place
                if mock and isinstance(mock.node, ast.Call) and mock not in self.targets:
                    self.targets[mock] = target._replace(value=target.value.then(*setting.steps))
                    stack.append(mock)


def _setattr_takes_object(call: ast.Call) -> bool:
    """Whether a call is `setattr(owner, "name", value)` rather than `setattr("owner.name", value)`."""
    keywords = {keyword.arg for keyword in call.keywords}
    return len(call.args) > 2 or "name" in keywords or (len(call.args) == 2 and "value" in keywords)


def _keywords(call: ast.Call) -> Iterator[tuple[str, ast.expr]]:
    for keyword in call.keywords:
        if keyword.arg:
            yield keyword.arg, keyword.value
        elif isinstance(keyword.value, ast.Dict):
            yield from _items(keyword.value)


def _items(node: ast.Dict) -> Iterator[tuple[str, ast.expr]]:
    pairs = zip(node.keys, node.values, strict=True)
    return ((str(key.value), value) for key, value in pairs if isinstance(key, ast.Constant))


def _as_library_name(value: Value) -> Value:
    """Turn `app.subprocess.run` into `subprocess.run`, even where `app` cannot be read."""
    if isinstance(value.root, Scope):
        return value
    in_library = isinstance(value.root, str) and idioms.LIBRARIES.fullmatch(value.root)
    for index, step in enumerate(value.steps):
        if in_library and step not in ("subprocess", "httpx", "requests"):
            continue
        if idioms.LIBRARIES.fullmatch(step) and step not in ("http", "types", "responses", "mock"):
            rest = value.steps[index + 1 :]
            if any(map(idioms.LIBRARIES.fullmatch, rest[:-1])):  # The last library in the path wins.
                return _as_library_name(Value("app", rest))
            return Value(step, rest)
        if step in idioms.WELL_KNOWN:
            return library(idioms.WELL_KNOWN[step]).then(*value.steps[index:])
    return value
