"""Let a tape skip a sleep. The hooks are in place only while one expects to.

The built-in `time.sleep` itself is redirected, because replacing the attribute would miss every reference
that was taken earlier, and would fight with a user's own patch. asyncio's sleeps are seen where they set
their timer (`workers/event_loops.py`).
"""

import sys
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import cache
from types import BuiltinFunctionType, ModuleType
from typing import Any

_SLEEP = time.sleep
_TAKES_ONE_ARGUMENT = 8  # METH_O

_skippers: list[Callable[[float], bool]] = []
_lock = threading.RLock()
_hooks = ExitStack()


def is_skipped(seconds: object) -> bool:
    """Whether a sleep that begins here is to end at once."""
    if not _skippers or not isinstance(seconds, int | float) or not 0 < seconds < 1e6:
        return False
    return any(skips(seconds) for skips in list(_skippers))


def add(skips: Callable[[float], bool]) -> None:
    """Have a function asked about each sleep."""
    with _lock:
        if not _skippers:
            _hook_time()
            _hook_trio()
        if skips not in _skippers:
            _skippers.append(skips)


def remove(skips: Callable[[float], bool]) -> None:
    """Undo `add`."""
    with _lock:
        if skips in _skippers:
            _skippers.remove(skips)
        if not _skippers:
            _hooks.close()


class _Sleep(ModuleType):
    """What `time.sleep` calls. It is a module so that the function keeps its name, and can be pickled."""

    real: Callable[[float], None]

    def __call__(self, seconds: float) -> None:
        __tracebackhide__ = True
        if not is_skipped(seconds):
            self.real(seconds)


def _hook_time() -> None:
    if redirection := _redirection():
        fields, real, hooked, _ = redirection
        fields[:] = hooked
        _hooks.callback(fields.__setitem__, slice(None), real)


@cache
def _redirection() -> tuple[Any, list[int], list[int], object] | None:
    """Return the function's fields `m_ml` and `m_self`, their real and hooked values, and what those need.

    The C function of a built-in with one argument is called as `function(m_self, argument)`, which is also
    how `PyObject_CallOneArg` is called. Unlike a ctypes callback, that lets exceptions through.
    """
    if type(_SLEEP) is not BuiltinFunctionType or sys.implementation.name != "cpython":
        return None
    import ctypes

    fields = (ctypes.c_size_t * 2).from_address(id(_SLEEP) + object.__basicsize__)
    if fields[1] != id(time):
        return None
    name, _, flags, doc = (ctypes.c_size_t * 4).from_address(fields[0])
    if flags != _TAKES_ONE_ARGUMENT:
        return None
    call = ctypes.cast(ctypes.pythonapi.PyObject_CallOneArg, ctypes.c_void_p).value
    definition = (ctypes.c_size_t * 4)(name, call, flags, doc)
    new_function = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_size_t, ctypes.py_object, ctypes.c_void_p)
    hook = _Sleep("time")
    hook.real = new_function(("PyCFunction_NewEx", ctypes.pythonapi))(fields[0], time, None)
    return fields, list(fields), [ctypes.addressof(definition), id(hook)], (definition, hook)


def _hook_trio() -> None:
    timeouts: Any = sys.modules.get("trio._timeouts")
    if not timeouts:
        return
    real, trio = timeouts.sleep_until, sys.modules["trio"]

    async def sleep_until(deadline: float) -> None:
        now = trio.current_time()
        await real(now if is_skipped(deadline - now) else deadline)

    timeouts.sleep_until = sleep_until
    _hooks.callback(setattr, timeouts, "sleep_until", real)
