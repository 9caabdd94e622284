"""Whether an expression supplies an invented answer, and what that answer is made of."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from . import idioms
from .mocks import Mocks, Setting
from .resolver import Resolver
from .scopes import Imported, Scope, argument, code_of
from .values import Place, boundary_of, response_kind

_DEEPEST = 30


@dataclass
class Ingredients:
    """All that flows into an answer."""

    nodes: set[ast.AST] = field(default_factory=set[ast.AST])
    from_cassette: bool = False
    reads_a_file: bool = False
    #: Its texts that look like file names.
    file_names: list[str] = field(default_factory=list[str])


def answer_row(name: str) -> idioms.Answer | None:
    """The row for a call that states or builds an answer."""
    return next((row for row in idioms.ANSWERS if re.fullmatch(row.call, name)), None) if name else None


def fields(call: ast.Call, row: idioms.Answer) -> Iterator[tuple[str, ast.expr]]:
    """A call's arguments by name."""
    yield from zip(row.positions.split(), call.args, strict=False)
    yield from ((keyword.arg or "more", keyword.value) for keyword in call.keywords)


class Answers:
    """Judges the values that tests give to their doubles."""

    def __init__(self, resolver: Resolver, mocks: Mocks) -> None:
        self._resolver = resolver
        self._mocks = mocks
        self._verdicts: dict[tuple[ast.AST, str], bool] = {}

    def states_one(self, call: ast.Call, row: idioms.Answer, scope: Scope, depth: int = 0) -> bool:
        """Whether a call from the table says more than that it worked."""
        if len(call.args) == 1 and not call.keywords and row.positions.startswith("method"):
            return self.invented(
                call.args[0], scope, "", depth + 1
            )  # a response object that was built before
        return row.fails or any(
            self.invented(value, scope, name, depth + 1) for name, value in fields(call, row)
        )

    def sets_one(self, setting: Setting, name: str = "", depth: int = 0) -> bool:
        """Whether a setting of a mock is an answer. `name` is what the mock itself is given as."""
        names = [
            step
            for step in (name, *setting.steps)
            if step not in ("return_value", "side_effect", "()", "[]", "__enter__", "__aenter__")
        ]
        if any(step in ("__exit__", "__aexit__", "close") for step in names):
            return False
        return self.invented(setting.value, setting.scope, names[-1] if names else "", depth + 1)

    def invented(self, node: ast.AST, scope: Scope, name: str, depth: int = 0) -> bool:
        """Whether a value that is given for a field supplies output or a failure."""
        if (node, name) not in self._verdicts:
            self._verdicts[node, name] = False  # a mock may contain itself
            self._verdicts[node, name] = self._judge(node, scope, name, depth)
        return self._verdicts[node, name]

    def _judge(self, node: ast.AST, scope: Scope, name: str, depth: int) -> bool:
        if depth > _DEEPEST or (idioms.SILENT.fullmatch(name) and name not in ("create", "request", "wait")):
            return False
        match node:
            case ast.Constant(constant):
                plain = (values for pattern, values in idioms.SUCCESS.items() if re.fullmatch(pattern, name))
                return constant is not None and constant not in next(plain, ())
            case ast.Await(inner) | ast.Starred(inner):
                return self.invented(inner, scope, name, depth + 1)
            case ast.List(items) | ast.Tuple(items) if items:
                part = "stdout" if name == "communicate" else name
                return any(self.invented(item, scope, part, depth + 1) for item in items)
            case ast.IfExp(_, one, other):
                return any(self.invented(each, scope, name, depth + 1) for each in (one, other))
            case ast.Call():
                return self._call_is(node, scope, name, depth)
            case ast.Name() if (
                (found := scope.lookup(node))
                and isinstance(found[0].value, ast.expr)
                and not found[0].is_element
            ):
                return self.invented(found[0].value, found[1], name, depth + 1) or self._mock_is(
                    node, scope, name, depth
                )
            case _:
                return self._value_is(node, scope, name, depth)

    def ingredients(self, node: ast.AST, scope: Scope, into: Ingredients, depth: int = 0) -> None:
        """Follow an expression through variables, fixtures, mocks and the tests' own functions."""
        waiting = [node]
        while waiting and depth <= _DEEPEST:
            if (part := waiting.pop()) in into.nodes:
                continue
            into.nodes.add(part)
            if (inner := scope.module.scopes.get(part)) and inner is not scope:
                for child in getattr(part, "body", ()) if not isinstance(part, ast.Lambda) else [part.body]:
                    self.ingredients(child, inner, into, depth + 1)
                continue
            waiting += ast.iter_child_nodes(part)
            if isinstance(part, ast.Constant) and isinstance(part.value, str):
                into.file_names += re.findall(r"\A(?:[\w./-]*/)?([\w.-]+\.[a-z]{2,6})\Z", part.value[:200])
            elif isinstance(part, ast.Name | ast.Attribute | ast.Call):
                into.reads_a_file |= bool(
                    idioms.FILE_READ.fullmatch(getattr(part, "id", getattr(part, "attr", "")))
                )
                into.from_cassette |= self._resolver.value(part, scope).root == "fieldtape"
                for origin in self._origins(part, scope, into):
                    self.ingredients(*origin, into, depth + 1)

    def _origins(
        self, node: ast.Name | ast.Attribute | ast.Call, scope: Scope, into: Ingredients
    ) -> Iterator[Place]:
        root = self._resolver.value(node, scope).root
        if isinstance(root, Place):
            yield root
            for setting in self._mocks.visible(root, scope):
                if isinstance(setting.node, ast.stmt):
                    into.nodes.add(setting.node)
                yield Place(setting.value, setting.scope)
        elif (
            isinstance(root, Scope)
            and root.parent
            and root not in scope.outward
            and (root.module.is_test or idioms.FACTORY_NAME.search(root.name))
        ):
            yield Place(root.node, root.parent)
        if isinstance(node, ast.Attribute) and getattr(node.value, "id", "") == "self":
            methods = (
                method
                for owner in scope.outward
                if isinstance(owner.node, ast.ClassDef)
                for method in owner.children
            )
            yield from (
                Place(value, method)
                for method in methods
                for target, value, _ in method.assignments
                if target.attr == node.attr
            )
        if isinstance(node, ast.Name) and (found := scope.lookup(node)):
            yield from self._bound_to(node.id, found[0].value, found[1])

    def _bound_to(self, name: str, value: ast.AST | Imported, owner: Scope) -> Iterator[Place]:
        if isinstance(value, ast.expr):
            yield Place(value, owner)
        elif isinstance(value, Imported):
            found = self._resolver.sources.find(value, owner.module)
            if found and found[0].is_test and found[1]:
                bindings = found[0].top.bindings.get(found[1][0], ())
                yield from (
                    Place(each.value, found[0].top) for each in bindings if isinstance(each.value, ast.expr)
                )
        elif isinstance(value, ast.arg) and owner.parent:
            if fixture := self._resolver.fixtures.find(name, owner):
                yield from (Place(result, fixture) for result in fixture.results)
            for decorator in owner.decorators:
                if isinstance(decorator, ast.Call) and getattr(decorator.func, "attr", "") == "parametrize":
                    names, cases = argument(decorator, 0, "argnames"), argument(decorator, 1, "argvalues")
                    if names and cases and name in re.findall(r"\w+", code_of(names)):
                        yield Place(cases, owner.parent)

    def _call_is(self, call: ast.Call, scope: Scope, name: str, depth: int) -> bool:
        called = self._resolver.value(call.func, scope)
        if row := answer_row(called.dotted):
            return self.states_one(call, row, scope, depth)
        if idioms.MOCK.fullmatch(called.dotted) or response_kind(called.dotted):
            return self._mock_is(call, scope, name, depth)
        if boundary_of(called.dotted, holders=True):  # the real thing, unless it is given a fake transport
            return any(
                self.invented(each.value, scope, "", depth + 1)
                for each in call.keywords
                if each.arg in ("transport", "http_client")
            )
        if idioms.TRIPWIRE.search(code_of(call)[:300]) and re.search(
            r"Error|Exception|fail", code_of(call.func)
        ):
            return False
        if (
            getattr(call.func, "attr", "") in ("append", "extend", "add", "setdefault", "update")
            or called.dotted == "print"
        ):
            return False
        if called.dotted.endswith(("functools.partial", "functools.wraps", "call_recorder")) and call.args:
            return self.invented(call.args[0], scope, name, depth + 1)
        if called.dotted.endswith("Response") and not call.args:  # another library's, such as werkzeug's
            return any(self.invented(each.value, scope, each.arg or "", depth + 1) for each in call.keywords)
        root = called.root
        if isinstance(root, Scope) and not called.steps:
            given = [*call.args, *(keyword.value for keyword in call.keywords)]
            if (
                not root.module.is_test
            ):  # the application's own function is the real thing, or builds an object
                return isinstance(root.node, ast.ClassDef) or not any(
                    isinstance(each, ast.Starred) for each in given
                )
            is_class = isinstance(root.node, ast.ClassDef)
            return self._scope_is(root, name, depth) or (
                is_class and any(self.invented(each, scope, name, depth + 1) for each in given)
            )
        # A call that hands on its caller's own arguments goes to the real thing.
        return not any(isinstance(each, ast.Starred) for each in call.args)

    def _mock_is(self, node: ast.AST, scope: Scope, name: str, depth: int) -> bool:
        root = self._resolver.value(node, scope).root
        settings = self._mocks.visible(root, scope) if isinstance(root, Place) else ()
        return any(self.sets_one(setting, name, depth + 2) for setting in settings)

    def _value_is(self, node: ast.AST, scope: Scope, name: str, depth: int) -> bool:
        value = self._resolver.value(node, scope)
        root = value.root
        if (
            getattr(node, "id", "") == "self"
            or boundary_of(value.dotted, holders=True)
            or idioms.TRIPWIRE.fullmatch(value.dotted)
            or value.dotted.endswith("mock.DEFAULT")
        ):
            return False
        if isinstance(root, Scope) and value.steps in ((), ("()",)):
            is_error = isinstance(root.node, ast.ClassDef) and re.search("Error|Exception", root.name)
            return bool(is_error) or (root.module.is_test and self._scope_is(root, name, depth))
        if isinstance(root, Place) and root.node is not node and not value.steps:
            if isinstance(root.node, ast.arg):  # a helper's handler is judged where it is written
                return name not in ("handler", "callback") or root.scope.name.startswith("test")
            return self.invented(*root, name, depth + 1) or self._mock_is(node, scope, name, depth)
        is_mock = (
            isinstance(root, Place) and isinstance(root.node, ast.Call) and root in self._mocks.statements
        )
        return (
            self._mock_is(node, scope, name, depth)
            if is_mock
            else not idioms.MOCK.fullmatch(value.dotted) and getattr(node, "attr", "") != "append"
        )

    def _scope_is(self, scope: Scope, name: str, depth: int) -> bool:
        """Whether a fake function or class answers with anything."""
        if not isinstance(scope.node, ast.ClassDef):
            if scope.name in ("__exit__", "__aexit__", "__repr__"):
                return False
            name = "" if name in ("handler", "callback") else name
            kept = [
                (value, target.attr)
                for target, value, _ in scope.assignments
                if isinstance(value, ast.Constant) and scope.name == "__init__" and value.value
            ]
            given = [*((each, name) for each in (*scope.results, *scope.raises)), *kept]
            return any(self.invented(node, scope, field, depth + 1) for node, field in given)
        constants = [
            (each[-1].value, key)
            for key, each in scope.bindings.items()
            if isinstance(each[-1].value, ast.Constant)
        ]
        return any(
            self._scope_is(inner, inner.name.strip("_"), depth + 1) for inner in scope.children
        ) or any(self.invented(node, scope, key, depth + 1) for node, key in constants)
