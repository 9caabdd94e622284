"""Mocks and patches as one thing: an object, what it is put in place of, and what the tests set on it."""

import ast
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from . import idioms
from .resolver import Resolver
from .scopes import Imported, Module, Scope, argument, code_of
from .values import CALL, Place, Value, library


class Setting(NamedTuple):
    """A value that is given to a mock, some steps down: by a keyword, by an assignment, or as a whole."""

    steps: tuple[str, ...]
    value: ast.expr
    scope: Scope
    #: The call or the assignment that does it, and its statement.
    node: ast.expr | ast.stmt
    statement: ast.stmt


class Target(NamedTuple):
    """What a mock replaces, and the name that the test wrote for it."""

    value: Value
    written: str


class Mocks:
    """Every mock of some test files. A mock is known by its root: the call or the parameter it comes from."""

    def __init__(self, resolver: Resolver, modules: Iterable[Module]) -> None:
        self.settings: dict[object, dict[Scope, list[Setting]]] = {}
        self.targets: dict[object, Target] = {}
        #: The statement that creates each mock.
        self.statements: dict[object, ast.stmt] = {}
        self._resolver = resolver
        for scope in (scope for module in modules for scope in module.scopes.values()):
            for node, statement, _ in scope.uses:
                if isinstance(node, ast.Call):
                    self._read_call(node, scope, statement)
            for target, value, statement in scope.assignments:
                self._read_assignment(target, value, scope, statement)
        self._pass_targets_down()

    def visible(self, root: Place, scope: Scope) -> Iterator[Setting]:
        """The settings of a mock that are in force in a scope: its own, and those from where it was made."""
        for owner, settings in self.settings.get(root, {}).items():
            if (
                owner in scope.outward
                or owner in root.scope.outward
                or root.scope in owner.outward[: bool(root.scope.parent) + 1]
            ):
                yield from settings

    def _set(self, root: object, setting: Setting) -> None:
        self.settings.setdefault(root, {}).setdefault(setting.scope, []).append(setting)

    def _read_call(self, call: ast.Call, scope: Scope, statement: ast.stmt) -> None:
        resolver, root, steps = self._resolver, Place(call, scope), ()
        called = resolver.value(call.func, scope)
        patch, is_setattr = idioms.PATCH.fullmatch(called.dotted), idioms.SETATTR.fullmatch(called.dotted)
        if patch or is_setattr:
            by_object = (
                patch[1] == ".object"
                if patch
                else len(call.args) > 2
                or bool(argument(call, None, "name"))
                or (len(call.args) == 2 and bool(argument(call, None, "value")))
            )
            if (target := self._target(call, scope, by_object=by_object)) is None:
                return
            self.targets[root] = target
            if new := argument(call, 2 if by_object else 1, "new", "value"):
                self._set(root, Setting((), new, scope, call, statement))
        elif idioms.MOCK.fullmatch(called.dotted):
            if spec := argument(call, 0, "spec", "spec_set"):
                self.targets[root] = Target(resolver.value(spec, scope), code_of(spec))
        elif called.steps[-1:] == ("configure_mock",):
            root, steps = called.root, called.steps[:-1]
        else:
            return
        self.statements.setdefault(root, statement)
        for name, value in _keywords(call):
            if name not in ("new", "value") or not (patch or is_setattr):
                self._set(root, Setting((*steps, *name.split(".")), value, scope, call, statement))

    def _read_assignment(
        self, target: ast.Attribute, value: ast.expr, scope: Scope, statement: ast.stmt
    ) -> None:
        owner = self._resolver.value(target.value, scope)
        if isinstance(owner.root, Place):
            self._set(owner.root, Setting((*owner.steps, target.attr), value, scope, statement, statement))
        elif getattr(target.value, "id", "") not in ("self", "cls"):
            # A patch by plain assignment, or a setting on what was patched in elsewhere.
            whole = self._resolver.attribute(owner, target.attr)
            cut = next(
                (n for n, step in enumerate(whole.steps) if step in ("return_value", "side_effect")),
                len(whole.steps),
            )
            root = Value(whole.root, whole.steps[:cut])
            if (
                cut == len(whole.steps)
                and CALL in whole.steps
                and isinstance(value, ast.Constant | ast.Call)
                and not self._is_mock(value, scope)
            ):
                return  # an attribute of a real object
            self.targets[root] = Target(root, code_of(target))
            self._set(root, Setting(whole.steps[cut:], value, scope, statement, statement))

    def _is_mock(self, node: ast.expr, scope: Scope) -> bool:
        return isinstance(node, ast.Call) and bool(idioms.MOCK.fullmatch(self._resolver.callee(node, scope)))

    def _target(self, call: ast.Call, scope: Scope, *, by_object: bool) -> Target | None:
        resolver = self._resolver
        owner = argument(call, 0, "target")
        name = argument(call, 1, "attribute", "name") if by_object else owner
        if not owner or (text := self._name_in(name, scope)) is None:
            return None
        if by_object:
            value, text = (
                resolver.attribute(resolver.value(owner, scope), text),
                f"{code_of(owner)}.{text}",
            )
        else:
            value = resolver.imported(Imported(text, 0), scope.module)
        return Target(_by_its_last_parts(value), text)

    def _name_in(self, node: ast.AST | None, scope: Scope, depth: int = 0) -> str | None:
        """A dotted name, perhaps put together from constants. An unknown start is as good as any."""
        root = self._resolver.value(node, scope).root if node and depth < 5 else None
        match root.node if isinstance(root, Place) else None:
            case ast.Constant(str() as text):
                return text
            case ast.JoinedStr(parts) if isinstance(root, Place):
                inner = (part.value if isinstance(part, ast.FormattedValue) else part for part in parts)
                return "".join(self._name_in(part, root.scope, depth + 1) or "_" for part in inner)
            case ast.BinOp(left, ast.Add(), right) if isinstance(root, Place):
                return "".join(self._name_in(part, root.scope, depth + 1) or "_" for part in (left, right))
            case _:
                return None

    def _pass_targets_down(self) -> None:
        """A mock that is given to another stands for that part of the other's target."""
        waiting = list(self.targets)
        while waiting:
            target = self.targets[root := waiting.pop()]
            for setting in (each for settings in self.settings.get(root, {}).values() for each in settings):
                given = self._resolver.value(setting.value, setting.scope)
                if isinstance(given.root, Scope) and len(given.root.results) == 1:
                    given = self._resolver.value(given.root.results[0], given.root)
                is_mock = (
                    isinstance(given.root, Place)
                    and isinstance(given.root.node, ast.Call)
                    and not given.steps
                )
                if is_mock and given.root not in self.targets:
                    self.targets[given.root] = Target(target.value.then(*setting.steps), target.written)
                    waiting.append(given.root)


def _keywords(call: ast.Call) -> Iterator[tuple[str, ast.expr]]:
    for keyword in call.keywords:
        if keyword.arg:
            yield keyword.arg, keyword.value
        elif isinstance(keyword.value, ast.Dict):
            pairs = zip(keyword.value.keys, keyword.value.values, strict=True)
            yield from ((str(key.value), value) for key, value in pairs if isinstance(key, ast.Constant))


def _by_its_last_parts(value: Value) -> Value:
    """`app.subprocess.run` is `subprocess.run`, even where `app` cannot be read."""
    if isinstance(value.root, Scope):
        return value
    for index, step in enumerate(value.steps):
        if (
            isinstance(value.root, str)
            and idioms.LIBRARIES.fullmatch(value.root)
            and step not in ("subprocess", "httpx", "requests")
        ):
            continue
        if idioms.LIBRARIES.fullmatch(step) and step not in ("http", "types", "responses", "mock"):
            later = value.steps[index + 1 :]
            return (
                _by_its_last_parts(Value("app", later))
                if any(map(idioms.LIBRARIES.fullmatch, later[:-1]))
                else Value(step, later)
            )
        if step in idioms.WELL_KNOWN:
            return library(idioms.WELL_KNOWN[step]).then(*value.steps[index:])
    return value
