"""Redirect a Python function in place, so that it stays the same object."""

import inspect
import sys
import types
from collections.abc import Callable
from contextlib import suppress
from typing import Any

_Function = Callable[..., Any]
#: The new code for each sort of function. It must be of the same sort, which callers may ask about.
_BODIES = {
    0: ("def", "return dispatch(*args, **kwargs)"),
    inspect.CO_COROUTINE: ("async def", "return await dispatch(*args, **kwargs)"),
    inspect.CO_GENERATOR: ("def", "return (yield from dispatch(*args, **kwargs))"),
    inspect.CO_ASYNC_GENERATOR: (
        "async def",
        """items = dispatch(*args, **kwargs)
        step, sent = items.asend, None
        while True:
            try: item = await step(sent)
            except StopAsyncIteration: return
            try: step, sent = items.asend, (yield item)
            except BaseException as error: step, sent = items.athrow, error""",
    ),
}


def swap_code(
    function: types.FunctionType, wrap: Callable[[_Function], _Function], *, as_wrapper: bool = True
) -> Callable[[], None]:
    """Send the calls of `function` to `wrap(a copy of it)`, and return what undoes that.

    With `as_wrapper` it gets the copy as its `__wrapped__`, which leads `inspect` to its source.
    """
    code = function.__code__
    real = types.FunctionType(
        code, function.__globals__, function.__name__, function.__defaults__, function.__closure__
    )
    real.__kwdefaults__ = function.__kwdefaults__
    vars(real).update(vars(function))
    real.__annotations__ = function.__annotations__ if sys.version_info < (3, 14) else {}
    # The new code must close over as many variables as the old. It finds the dispatcher among its constants.
    cells = [f"cell{number}" for number in range(len(code.co_freevars))]
    kind, body = _BODIES[code.co_flags & sum(_BODIES)]
    source = (
        f"def outer({', '.join(cells)}):\n"
        f"    {kind} hooked(*args, **kwargs):\n"
        f"        if False: ({''.join(cell + ',' for cell in cells)})\n"
        "        dispatch = 'dispatcher'\n"
        f"        {body}\n"
        "    return hooked"
    )
    namespace: dict[str, Any] = {}
    exec(compile(source, "<frozen fieldtape>", "exec"), namespace)
    hooked: types.CodeType = namespace["outer"](*cells).__code__
    constants = tuple(wrap(real) if item == "dispatcher" else item for item in hooked.co_consts)
    function.__code__ = hooked.replace(
        co_consts=constants, co_name=code.co_name, co_qualname=code.co_qualname
    )
    shown: dict[str, object] = {"__wrapped__": real} if as_wrapper else {}
    with suppress(Exception):
        shown["__signature__"] = inspect.signature(real)
    added = shown.keys() - vars(function).keys()
    vars(function).update({name: shown[name] for name in added})

    def undo() -> None:
        function.__code__ = code
        for name in added:
            vars(function).pop(name, None)

    return undo
