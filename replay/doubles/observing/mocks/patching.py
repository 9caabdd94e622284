"""Hook mocks, monkeypatch and assignments, to learn what each double replaces and when it is called.

No double is replaced by one of ours: mocks are seen from their base classes, and a fake function gets
another `__code__`. So identities, signatures and the calls that a mock remembers stay as they are.
"""

import inspect
from collections import deque
from collections.abc import Callable, Generator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial, wraps
from pathlib import Path
from sys import _getframe  # pyright: ignore[reportPrivateUsage]
from types import FunctionType, MethodType, ModuleType
from typing import Any

from .....capture.tape.patches import Patches
from ...observation import FindRecording, Note, Place
from ..peeking import is_a, own, peek
from ..places import made_at
from . import assigning
from .answers import Answers, Call, quietly
from .injected import InjectedFakes, injected_role, role_by_spec
from .originals import Arguments, Original
from .roles import Patch, Role, Roles
from .supply_lines import SupplyLines

_Function = Callable[..., Any]
_MOCK_MODULES = ("unittest.mock", "mock.mock")
_MOST_ASSIGNED = 50


@contextmanager
def observe(note: Note, root: Path, find: FindRecording) -> Generator[Callable[[], None]]:
    """Note the answers of mocks and fakes inside the block. Call what it yields after each test."""
    observer, hooks = _Observer(note, root, find), Patches()
    hooks.when_imported(_MOCK_MODULES, lambda _, module: observer.hook_mocks(module, hooks))
    hooks.when_imported(["_pytest.monkeypatch"], lambda _, module: observer.hook_monkeypatch(module, hooks))
    hooks.when_imported(["_pytest.runner"], lambda _, module: observer.hook_runner(module, hooks))
    hooks.wrap(inspect, "findsource", observer.find_source)
    try:
        with assigning.watching(root, observer.assigned):
            yield observer.end_test
    finally:
        observer.fakes.stop()
        hooks.undo()
        observer.roles.keep([])


class _Observer:
    def __init__(self, note: Note, root: Path, find: FindRecording) -> None:
        self._root = root
        self._lines = SupplyLines(root)
        self.roles = Roles(root, self._around_fake)
        self.answers = Answers(note, find, self.roles)
        self.fakes = InjectedFakes(root, partial(Call, self.answers))
        self._assigned_to_objects: deque[Patch] = deque()

    def end_test(self) -> None:
        self.fakes.stop()
        quietly(self.answers.end_test)

    def find_source(self, real: _Function) -> Callable[[object], object]:
        """Have `inspect` find a fake's source, though the fake has other code."""
        return lambda thing: real(self.roles.as_written(thing))

    def hook_runner(self, module: Any, hooks: Patches) -> None:
        def after_setup(state: Any) -> None:
            self.fakes.start(str(next(reversed(state.stack)).path))

        hooks.wrap(module.SetupState, "setup", partial(_followed_by, after_setup))

    def hook_mocks(self, module: Any, hooks: Patches) -> None:
        def after_init(patcher: Any) -> None:
            patcher.fieldtape_made_at = made_at(self._root)

        def copy(real: _Function) -> _Function:
            def copied(patcher: Any) -> Any:
                other = real(patcher)
                other.fieldtape_made_at = getattr(patcher, "fieldtape_made_at", ())
                return other

            return copied

        def after_enter(patcher: Any) -> None:
            owner, name = patcher.target, patcher.attribute
            is_inherited = not patcher.is_local and is_a(owner, type)
            real = _inherited(owner, name) if is_inherited else patcher.temp_original
            self._installed(owner, name, real, getattr(patcher, "fieldtape_made_at", None))

        def set_attribute(real: _Function) -> _Function:
            def __setattr__(mock: Any, name: str, value: Any) -> None:
                __tracebackhide__ = True
                real(mock, name, value)
                frame = _getframe(1)
                if frame.f_code.co_name == "configure_mock" and frame.f_back:
                    frame = frame.f_back
                if frame.f_globals is not vars(module):
                    quietly(self._set, mock, name, value, frame)

            return __setattr__

        hooks.wrap(module._patch, "__init__", partial(_followed_by, after_init))
        hooks.wrap(module._patch, "__enter__", partial(_followed_by, after_enter))
        hooks.wrap(module._patch, "copy", copy)
        hooks.wrap(module.NonCallableMock, "__setattr__", set_attribute)
        hooks.wrap(module.CallableMixin, "__init__", partial(_around, self._mock_built))
        for mixin in (module.CallableMixin, module.AsyncMockMixin):
            hooks.wrap(mixin, "_execute_mock_call", partial(_around, self._mock_called))
        for patcher in module._patch._active_patches:  # A conftest.py may have started some already.
            quietly(after_enter, patcher)

    def hook_monkeypatch(self, module: Any, hooks: Patches) -> None:
        def after_setattr(monkeypatch: Any) -> None:
            owner, name, real = monkeypatch._setattr[-1]
            if is_a(owner, type) and type(real).__name__.lower().startswith("notset"):
                real = _inherited(owner, name)
            self._installed(owner, name, real, None)

        hooks.wrap(module.MonkeyPatch, "setattr", partial(_followed_by, after_setattr))

    def assigned(self, owner: Any, name: str, real: Any) -> None:
        earlier = (each for each in self.answers.patches if each.owner is owner and each.name == name)
        if any(_is_same(each.real, peek(owner, name)) for each in earlier):  # It puts the real thing back.
            return
        patch = self._installed(owner, name, real, None)
        # No test undoes what it assigned to an object of its own, so only the latest are followed.
        if patch and not is_a(owner, (type, ModuleType)):
            self._assigned_to_objects.append(patch)
            if len(self._assigned_to_objects) > _MOST_ASSIGNED:
                self._assigned_to_objects.popleft().double = object()

    def _installed(self, owner: Any, name: str, real: Any, places: tuple[Place, ...] | None) -> Patch | None:
        double = peek(owner, name)
        patch, start = Patch(owner, name, real, double), real
        if is_a(owner, type):
            takes_self = is_a(double, (FunctionType, property))
            if is_a(real, classmethod):
                start = real.__func__ if is_a(double, classmethod) else MethodType(real.__func__, owner)
            elif is_a(real, staticmethod):
                start = real.__func__
            elif is_a(real, (FunctionType, property)):
                start = real.fget if is_a(real, property) else real
                patch.receiver = None if takes_self else []
        earlier = self.roles.of(own(real).get("mock", real))  # One double may lie on top of another.
        original = earlier[-1].stands_for if earlier else Original.of(start)
        if not isinstance(original, Original) or double is real:
            return None
        if earlier and (below := earlier[-1].patch) and (below.owner is owner and below.name == name):
            patch.receiver = None if is_a(double, (FunctionType, property)) or not is_a(owner, type) else []
        if patch.receiver is not None:
            _follow_lookups(patch, patch.receiver)
        self.answers.patches.append(patch)
        self.roles.give(double, Role(original, places or made_at(self._root), patch, (name,)))
        return patch

    def _set(self, mock: object, name: str, value: object, frame: Any) -> None:
        self._lines.add(mock, name, value, frame)
        for role in self.roles.of(mock):
            if isinstance(role.stands_for, Original) and (child := role.attribute(name)):
                self.roles.give(value, replace(child, made_at=made_at(self._root, frame)))

    def _mock_built(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
        if "return_value" in kwargs or "side_effect" in kwargs:
            self._lines.built(args[0])

    def _mock_called(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Call | None:
        mock, given = args[0], Arguments(args[1:], kwargs)
        role = _likeliest(self.roles.of(mock)) or injected_role(mock, given) or role_by_spec(mock)
        if not role:
            return None
        if isinstance(role.stands_for, Original):
            if _is_spy(mock, role.stands_for):
                return None
            places = (self._lines.of(mock) + role.made_at) or self._lines.birth_of(mock)
            role = replace(role, made_at=tuple(dict.fromkeys(places)))
        return Call(self.answers, role, given)

    def _around_fake(self, fake: FunctionType, real: _Function) -> _Function:
        def called(args: tuple[Any, ...], kwargs: dict[str, Any]) -> Call | None:
            first: object = args[0] if args else self
            roles = self.roles.of(fake, first) or self.roles.of(fake, type(first))
            role = _likeliest(roles or self.roles.of(fake))
            if not role:
                return None
            made = args[0] if roles and fake.__name__ == "__init__" else None
            return Call(self.answers, role, Arguments(args[1:] if roles else args, kwargs), made)

        return _around(called, real)


def _followed_by(step: Callable[[Any], None], real: _Function) -> _Function:
    @wraps(real)
    def method(self: Any, /, *args: Any, **kwargs: Any) -> Any:
        __tracebackhide__ = True
        result = real(self, *args, **kwargs)
        quietly(step, self)
        return result

    return method


def _around(begin: Callable[[tuple[Any, ...], dict[str, Any]], Call | None], real: _Function) -> _Function:
    def plain(*args: Any, **kwargs: Any) -> Any:
        __tracebackhide__ = True
        if not (call := quietly(begin, args, kwargs)):
            return real(*args, **kwargs)
        with call:
            value = real(*args, **kwargs)
        return call.returns(value)

    async def awaited(*args: Any, **kwargs: Any) -> Any:
        __tracebackhide__ = True
        if not (call := quietly(begin, args, kwargs)):
            return await real(*args, **kwargs)
        with call:
            value = await real(*args, **kwargs)
        return call.returns(value)

    return awaited if inspect.iscoroutinefunction(real) else plain


def _is_spy(mock: Any, original: Original) -> bool:
    """Whether a mock is set to call the real thing, as by `wraps` or `mocker.spy`."""
    if mock.side_effect is None:
        state = own(mock)
        if state["_mock_wraps"] is None:
            return False
        return type(state["_mock_return_value"]).__name__ == "_SentinelObject"
    called = own(mock.side_effect).get("__wrapped__", mock.side_effect)
    function = peek(called, "__func__")
    return called is original.known or (function is not None and function is original.known)


def _is_same(one: object, other: object) -> bool:
    """Whether two values are one function. A method is bound anew each time that it is looked up."""
    function = peek(one, "__func__")
    return one is other or (function is not None and function is peek(other, "__func__"))


def _inherited(cls: type, name: str) -> object:
    return next((vars(base)[name] for base in cls.__mro__[1:] if name in vars(base)), None)


def _follow_lookups(patch: Patch, receiver: list[object]) -> None:
    """Keep in `receiver` the object that a patched method was last looked up on."""
    cls: Any = patch.owner
    hooks, real = Patches(), cls.__getattribute__

    def __getattribute__(self: object, name: str) -> Any:
        __tracebackhide__ = True
        if name == patch.name:
            receiver[:] = [self]
        return real(self, name)

    hooks.put(cls, "__getattribute__", __getattribute__)
    patch.undo.append(hooks.undo)


def _likeliest(roles: list[Role]) -> Role | None:
    """Choose among an object's roles by the names in its caller's code, and then the latest."""
    if len(roles) < 2:
        return roles[0] if roles else None
    frame = _getframe(1)
    while frame.f_back and (
        frame.f_code.co_filename.startswith("<")
        or str(frame.f_globals.get("__name__")).startswith((__package__ or "", *_MOCK_MODULES))
    ):
        frame = frame.f_back
    used = frame.f_code.co_names
    return max(reversed(roles), key=lambda role: sum(1 if name in used else -1 for name in role.names))
