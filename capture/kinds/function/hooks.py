"""Hook a function by its dotted name.

A Python function stays the same object, and only its `__code__` is swapped. So `from` imports, tool
registries and callbacks all reach the tape, even if they took their reference earlier.
"""

import functools
import inspect
import sys
import threading
import types
from collections.abc import Callable, Generator, Iterable
from contextlib import contextmanager, suppress
from typing import Any

from ....cassettes.errors import FieldtapeError
from ....cassettes.kinds.function import FUNCTION, dotted
from ....cassettes.model import FunctionRequest
from ...tape import stack
from ...tape.active import ActiveTape
from ...tape.context.tools import NamedFunction, functions_in
from ...tape.patches import Patches
from . import names
from .calls import AsyncFunctionCall, FunctionCall
from .swapping import swap_code

_Function = Callable[..., Any]


class _Hook:
    """One hooked function, with the name that each tape knows it by."""

    def __init__(self, name: str, owner: Any, function: _Function) -> None:
        self.function = function
        self.names: dict[ActiveTape, str] = {}
        if isinstance(function, types.FunctionType):
            self.undo = swap_code(function, lambda real: _dispatcher(self, real))
        else:
            self.undo = _rebind(self, name, owner, function)


_lock = threading.RLock()
_hooks: list[_Hook] = []


@contextmanager
def installed(tape: ActiveTape) -> Generator[None]:
    """Send to a tape the calls of the functions that it names, and of those that its cassettes hold."""
    imports = Patches()
    held = (name for name in tape.held_functions if not tape.is_passthrough(FUNCTION, FunctionRequest(name)))
    waiting = dict.fromkeys(held)

    def hook_loaded(ready: Iterable[str]) -> None:
        for name in list(ready):
            if _hook_held(name, tape):
                del waiting[name]

    def on_import(module: str, _: object) -> None:
        try:
            hook_loaded(name for name in waiting if module in names.modules_of(name))
        except FieldtapeError as error:
            raise tape.miss(str(error)) from None

    try:
        for name in tape.settings.functions:
            function = name.function if isinstance(name, NamedFunction) else None
            if function or "<" not in name or type(name) is str:  # A worker lacks the local ones.
                found = names.Found(None, function) if function else names.imported(name)
                _hook(dotted(name), found, tape, f"functions names {name}")
        hook_loaded(waiting)
        modules = {module for name in waiting for module in names.modules_of(name)}
        imports.when_imported(modules - sys.modules.keys(), on_import)
        yield
        for name in waiting:
            with suppress(LookupError):
                if names.loaded(name):
                    tape.miss(
                        f"A cassette holds calls of {name}, whose module was loaded without an import, "
                        "so they may have run for real. Load it before the tape opens."
                    )
    finally:
        imports.undo()
        _release(tape)


def _hook_held(name: str, tape: ActiveTape) -> bool:
    """Hook a function that a cassette holds, if its module is loaded."""
    if any(hook.names.get(tape) == name for hook in _hooks):
        return True
    try:
        found = names.loaded(name)
    except LookupError as error:
        if "<" in name:
            raise FieldtapeError(
                f"A cassette holds calls of {name}, which no name leads to, so they could run for real.\n"
                "Give the function itself, as when it was recorded: functions=[THE_FUNCTION]"
            ) from None
        raise FieldtapeError(
            f"A cassette holds calls of {name}, and {error.args[0]} cannot be found, so they could run "
            f"for real.\nIf it is loaded on first use, name it: functions=[{name!r}]. If it was renamed, "
            f"record again under the new name. If it is not called here: passthrough=[{name!r}]"
        ) from None
    if found:
        _hook(name, found, tape, f"A cassette holds calls of {name}")
    return bool(found)


def _hook(name: str, found: names.Found, tape: ActiveTape, subject: str) -> None:
    for function in functions_in(found.value):
        _hook_one(name, found.owner, function, tape, subject)


def _hook_one(name: str, owner: Any, function: Any, tape: ActiveTape, subject: str) -> None:
    if inspect.isclass(function) or not callable(function):
        raise FieldtapeError(f"{subject}, which is no function. Name a function, a method or a tool.")
    if type(function).__module__.endswith("mock"):
        raise FieldtapeError(
            f"{subject}, which is a mock now. Only real things are recorded. To keep the mock: "
            f"passthrough=[{name!r}]"
        )
    if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
        raise FieldtapeError(
            f"{subject}, which is a generator. Name a function that returns its items as a list."
        )
    with _lock:
        hook = next((hook for hook in _hooks if hook.function is function), None)
        if not hook:
            _hooks.append(hook := _Hook(name, owner, function))
        hook.names[tape] = name


def _release(tape: ActiveTape) -> None:
    with _lock:
        for hook in [hook for hook in _hooks if tape in hook.names]:
            del hook.names[tape]
            if not hook.names:
                _hooks.remove(hook)
                hook.undo()


def _route(hook: _Hook) -> tuple[ActiveTape, str] | None:
    """Return the tape that answers a call made here, and the name that it knows the function by."""
    tape, known = stack.current(), dict(hook.names)
    if tape is None or not known:
        return None
    if tape in known:
        return tape, known[tape]
    if tape not in stack.open_tapes():  # It refuses calls in the place of one that has ended.
        return tape, next(iter(known.values()))
    holders = (outer for outer in tape.enclosing if known.get(outer) in outer.held_functions)
    return next(((outer, known[outer]) for outer in holders), None)


def _dispatcher(hook: _Hook, real: _Function) -> _Function:
    is_async = inspect.iscoroutinefunction(real) or inspect.iscoroutinefunction(inspect.unwrap(real))

    def dispatch(*args: Any, **kwargs: Any) -> Any:
        __tracebackhide__ = True
        tape, name = _route(hook) or (None, "")
        if not tape or tape.is_passthrough(FUNCTION, FunctionRequest(name)):
            return real(*args, **kwargs)
        return tape.answer((AsyncFunctionCall if is_async else FunctionCall)(tape, name, real, args, kwargs))

    return dispatch


def _rebind(hook: _Hook, name: str, owner: Any, real: _Function) -> Callable[[], None]:
    """Hook a callable that has no `__code__`, by replacing it in its owner and in every module."""
    hooked = hook.function = functools.wraps(real)(_dispatcher(hook, real))
    for method in ("cache_clear", "cache_info"):
        if inspect.getattr_static(real, method, None):
            setattr(hooked, method, getattr(real, method))
    attribute = name.rpartition(".")[2]
    is_static = isinstance(inspect.getattr_static(owner, attribute, None), staticmethod)

    def swap(old: _Function, new: _Function) -> None:
        setattr(owner, attribute, staticmethod(new) if is_static else new)
        for module_name, module in list(sys.modules.items()):
            if type(module) is types.ModuleType and not module_name.startswith("fieldtape."):
                vars(module).update({key: new for key, value in list(vars(module).items()) if value is old})

    try:
        swap(real, hooked)
    except (TypeError, AttributeError):
        raise FieldtapeError(
            f"{name} is built in and cannot be replaced. Name the function that calls it."
        ) from None
    return lambda: swap(hooked, real)
