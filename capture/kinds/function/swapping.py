"""Redirect a Python function in place, so that it stays the same object."""

import inspect
import sys
import types
from collections.abc import Callable
from typing import Any

_Function = Callable[..., Any]


def swap_code(function: types.FunctionType, wrap: Callable[[_Function], _Function]) -> Callable[[], None]:
    """Send the calls of `function` to `wrap(a copy of it)`, and return what undoes that."""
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
    constants = tuple(wrap(real) if item == "dispatcher" else item for item in hooked.co_consts)
    function.__code__ = hooked.replace(
        co_consts=constants, co_name=code.co_name, co_qualname=code.co_qualname
    )
    vars(function).setdefault("__wrapped__", real)  # for whoever reads its signature or source meanwhile

    def undo() -> None:
        function.__code__ = code
        if not had_wrapped:
            vars(function).pop("__wrapped__", None)

    return undo
