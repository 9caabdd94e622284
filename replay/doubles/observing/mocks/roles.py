"""Know which object plays which role: a real thing on the way to a boundary, or a part of an answer."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from types import CodeType, FunctionType, MethodType
from typing import Any

from .....capture.kinds.function.swapping import swap_code
from ...observation import Place
from ..peeking import is_a, is_mock, members, own, peek
from ..places import project_path
from .exchanges import Part
from .originals import Arguments, Original

_PLAIN = (str, bytes, int, float, list, dict, set, type(None))
_MOST_DEPTH, _MOST_ROLES = 5, 12
_Function = Callable[..., Any]


@dataclass(eq=False)
class Patch:
    """An attribute that a test has replaced."""

    owner: Any
    name: str
    real: Any
    double: Any
    #: The double is a method that is not given its `self`. This is the object that it was last looked up on.
    receiver: list[object] | None = None
    undo: list[Callable[[], None]] = field(default_factory=list[Callable[[], None]])

    @property
    def is_active(self) -> bool:
        """Whether the double is still in place."""
        return peek(self.owner, self.name) is self.double


@dataclass(frozen=True, eq=False)
class Role:
    """What an object stands for, since which patch and which lines."""

    stands_for: Original | Part
    made_at: tuple[Place, ...]
    patch: Patch | None = None
    #: The attributes by which code reaches it.
    names: tuple[str, ...] = ()
    #: The arguments that a `partial` adds, and that so are no part of the call.
    preset: Arguments = field(default_factory=Arguments)

    def attribute(self, name: str) -> "Role | None":
        """Return the role of one of its attributes."""
        found = self.stands_for.attribute(name)
        return found and replace(self, stands_for=found, names=(*self.names, name))

    def instance(self) -> "Role | None":
        """Return the role of a mocked class's `return_value`, which a test may take with no call."""
        real = self.stands_for
        if isinstance(real, Original) and real.form == "class" and not real.kind:
            return replace(self, stands_for=real.result(Arguments()), names=())
        return None


class Roles:
    """The objects that have a role. Their fake functions are redirected to `wrap(function, its copy)`."""

    def __init__(self, root: Path, wrap: Callable[[FunctionType, _Function], _Function]) -> None:
        self._root, self._wrap = root, wrap
        #: By the ids of an object and of the receiver that it must be called on, which both are kept alive.
        self._roles: dict[tuple[int, int], tuple[object, object, list[Role]]] = {}
        #: For each redirected function, its own code and what puts that back.
        self._swapped: dict[FunctionType, tuple[CodeType, Callable[[], None]]] = {}

    def of(self, double: object, receiver: object = None) -> list[Role]:
        """Return the roles of an object, oldest first. A mock's child gets them from its parent."""
        if found := self._roles.get((id(double), id(receiver))):
            return found[2]
        state = own(double)
        parent, name = state.get("_mock_new_parent"), state.get("_mock_new_name")
        if parent is None or not name:
            return []
        children = (role.instance() if name == "()" else role.attribute(name) for role in self.of(parent))
        return list(filter(None, children))

    def as_written(self, thing: Any) -> object:
        """Return a redirected function's own code, and anything else as it is."""
        function = thing.__func__ if is_a(thing, MethodType) else thing
        return (
            self._swapped[function][0]
            if is_a(function, FunctionType) and function in self._swapped
            else thing
        )

    def give(self, double: Any, role: Role, receiver: object = None, depth: int = 0) -> None:
        """Give a role to an object, and theirs to the objects and functions that it holds."""
        part = role.stands_for
        if isinstance(part, Part) and depth and part.name != "json":
            part.take(double)
        if is_a(double, _PLAIN) or depth > _MOST_DEPTH:
            return
        if is_a(double, (MethodType, staticmethod, classmethod)):
            self.give(double.__func__, role, getattr(double, "__self__", None), depth)
        elif is_a(double, property):
            self.give(double.fget, role, receiver, depth)
        elif is_a(double, partial):
            self.give(double.func, replace(role, preset=Arguments(double.args, double.keywords)), None, depth)
        elif is_a(double, FunctionType):
            self._give_function(double, role, receiver, depth)
        elif double is not getattr(part, "known", None):
            self._add(double, None, role)
            self._give_members(double, role, depth)

    def _give_members(self, double: Any, role: Role, depth: int) -> None:
        is_class = is_a(double, type)
        for name, member in members(double).items():
            is_method = is_a(member, (FunctionType, property)) and name not in own(double)
            if is_class and name == "__init__":
                self.give(member, replace(role, names=(*role.names, name)), double, depth + 1)
            elif name == "__call__" and isinstance(role.stands_for, Part):
                self.give(member, role, double, depth + 1)
            elif child := role.attribute(name):
                self.give(member, child, double if is_method else None, depth + 1)

    def _give_function(self, function: Any, role: Role, receiver: object, depth: int) -> None:
        state = own(function)
        if is_mock(state.get("mock")):  # autospec made it
            self._add(state["mock"], None, role)
        elif function is getattr(role.stands_for, "known", None):
            return
        elif function in self._swapped or project_path(self._root, function.__code__.co_filename):
            self._add(function, receiver, role)
            if function not in self._swapped:
                code, wrap = function.__code__, partial(self._wrap, function)
                self._swapped[function] = code, swap_code(function, wrap, as_wrapper=False)
        elif "__wrapped__" in state:
            self.give(state["__wrapped__"], role, receiver, depth + 1)

    def _add(self, double: object, receiver: object, role: Role) -> None:
        roles = self._roles.setdefault((id(double), id(receiver)), (double, receiver, []))[2]
        roles.append(role)
        del roles[:-_MOST_ROLES]

    def keep(self, patches: list[Patch]) -> None:
        """Forget all but the real things that these patches replace, and restore the other functions."""
        for key, (_, _, roles) in list(self._roles.items()):
            roles[:] = [one for one in roles if one.patch in patches and isinstance(one.stands_for, Original)]
            if not roles:
                del self._roles[key]
        needed = {key for key, _ in list(self._roles)}
        for function in [function for function in self._swapped if id(function) not in needed]:
            _, undo = self._swapped.pop(function)
            undo()
