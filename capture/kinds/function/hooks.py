"""Hook a function by its dotted name.

A Python function stays the same object, and only its `__code__` is swapped. So `from` imports, tool
registries and callbacks all reach the tape, even if they took their reference earlier.
"""

import functools
import inspect
import pkgutil
import sys
import threading
import types
from collections.abc import Callable
from typing import Any

from ....cassettes.errors import FieldtapeError
from ....cassettes.model import FunctionRequest
from ...tape import bypass, stack
from .calls import AsyncFunctionCall, FunctionCall

_Function = Callable[..., Any]

_lock = threading.RLock()
_hooked: dict[str, tuple[Callable[[], None], int]] = {}  # Name to (undo, number of tapes using it).


def hook(name: str) -> Callable[[], None]:
    """Send a function's calls to the tapes that name it. Return a function that releases the hook."""
    with _lock:
        undo, users = _hooked.get(name) or (_install(name), 0)
        _hooked[name] = undo, users + 1

    def release() -> None:
        with _lock:
            _, users = _hooked.pop(name)
            if users > 1:
                _hooked[name] = undo, users - 1
            else:
                undo()

    return release


def _install(name: str) -> Callable[[], None]:
    try:
        with bypass.live():
            found = pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        raise FieldtapeError(
            f"functions names {name}, which cannot be found ({error}). Write it as package.module.function."
        ) from None
    function = getattr(found, "__func__", found)
    if inspect.isclass(function) or not callable(function):
        raise FieldtapeError(f"functions names {name}, which is no function. Name a function or a method.")
    if type(function).__module__.endswith("mock"):
        raise FieldtapeError(f"functions names {name}, which is a mock now. Only real things are recorded.")
    if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
        raise FieldtapeError(
            f"functions names {name}, which is a generator. Name a function that returns its items as a list."
        )
    return _swap_code(name, function) if isinstance(function, types.FunctionType) else _rebind(name, found)


def _dispatcher(name: str, real: _Function) -> _Function:
    is_async = inspect.iscoroutinefunction(real) or inspect.iscoroutinefunction(inspect.unwrap(real))

    def dispatch(*args: Any, **kwargs: Any) -> Any:
        __tracebackhide__ = True
        tape = stack.current()
        if (
            tape is None
            or name not in tape.settings.functions
            or tape.is_passthrough(FunctionCall.kind, FunctionRequest(name))
        ):
            return real(*args, **kwargs)
        return tape.answer((AsyncFunctionCall if is_async else FunctionCall)(tape, name, real, args, kwargs))

    return dispatch


def _swap_code(name: str, function: types.FunctionType) -> Callable[[], None]:
    code, had_wrapped = function.__code__, hasattr(function, "__wrapped__")
    real = types.FunctionType(
        code, function.__globals__, function.__name__, function.__defaults__, function.__closure__
    )
    real.__kwdefaults__ = function.__kwdefaults__
    vars(real).update(vars(function))
    real.__annotations__ = function.__annotations__ if sys.version_info < (3, 14) else {}
    # The new code must close over as many variables as the old. It finds the dispatcher among its constants.
    cells = [f"cell{number}" for number in range(len(code.co_freevars))]
    kind, wait = ("async def", "await") if code.co_flags & inspect.CO_COROUTINE else ("def", "")
    source = (
        f"def outer({', '.join(cells)}):\n"
        f"    {kind} hooked(*args, **kwargs):\n"
        f"        if False: ({''.join(cell + ',' for cell in cells)})\n"
        "        dispatch = 'dispatcher'\n"
        f"        return {wait} dispatch(*args, **kwargs)\n"
        "    return hooked"
    )
    namespace: dict[str, Any] = {}
    exec(compile(source, "<frozen fieldtape>", "exec"), namespace)
    hooked: types.CodeType = namespace["outer"](*cells).__code__
    constants = tuple(_dispatcher(name, real) if item == "dispatcher" else item for item in hooked.co_consts)
    function.__code__ = hooked.replace(
        co_consts=constants, co_name=code.co_name, co_qualname=code.co_qualname
    )
    vars(function).setdefault("__wrapped__", real)  # for whoever reads its signature or source meanwhile

    def undo() -> None:
        function.__code__ = code
        if not had_wrapped:
            vars(function).pop("__wrapped__", None)

    return undo


def _rebind(name: str, real: _Function) -> Callable[[], None]:
    """Hook a callable that has no `__code__`, by replacing it in its owner and in every module."""
    hooked = functools.wraps(real)(_dispatcher(name, real))
    path, _, attribute = name.replace(":", ".").rpartition(".")
    owner = pkgutil.resolve_name(path)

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
            f"functions names {name}, which is built in and cannot be replaced. "
            "Name the function that calls it."
        ) from None
    return lambda: swap(hooked, real)
