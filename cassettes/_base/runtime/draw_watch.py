"""Watch what this process draws at random. Callers get the very same values as without the watch.

Ids are often made before any tape opens, so it begins early. It ends with the pytest run, or when a program
goes on drawing with no tape open.
"""

import os
import sys
from collections.abc import Callable
from functools import partial, update_wrapper
from types import FunctionType, ModuleType
from typing import Any

from . import this_run
from .this_run import LONGEST, SHORTEST, note, note_draw

#: A number from a narrower range is too likely to be a typed one as well.
_NARROWEST_RANGE = 900
_SEEDED = "_fieldtape_seeded"


def begin(keeper: object = None) -> bool:
    """Note draws from now on, at least while `keeper` lives. Return whether that begins only now."""
    if keeper is not None:
        this_run.keepers.add(keeper)
    if this_run.undo:
        return False
    if not this_run.earlier_modules:
        this_run.earlier_modules.extend(sys.modules)
    _patch()
    return True


class _Watched:
    """Shows each result to `after`. It is no function, which would become a method where a class keeps it."""

    def __init__(self, real: Callable[..., Any], after: Callable[..., None]) -> None:
        update_wrapper(self, real)
        self._real, self._after = real, after

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        result = self._real(*args, **kwargs)
        self._after(result, *args, **kwargs)
        return result

    def __reduce__(self) -> tuple[Any, ...]:
        return partial, (self._real,)


def _patch() -> None:
    import random
    import socket
    import tempfile

    def replace(owner: Any, name: str, after: Callable[..., None], *, is_method: bool = False) -> None:
        if not (real := getattr(owner, name, None)):  # A guard against the network may stand in for sockets.
            return
        watched = _Watched(real, after)
        new = update_wrapper(lambda *args, **kwargs: watched(*args, **kwargs), real) if is_method else watched  # pyright: ignore
        setattr(owner, name, new)
        this_run.undo.append(lambda: getattr(owner, name) is new and setattr(owner, name, real))

    def rewrite(function: Any, after: Callable[..., None]) -> None:
        """Give a function other code, since `from random import choice` may have come first."""
        code = function.__code__
        real = FunctionType(code, function.__globals__, argdefs=function.__defaults__)
        real.__kwdefaults__ = function.__kwdefaults__
        name = f"_fieldtape_{code.co_name}"
        function.__globals__[name] = _Watched(real, after)
        function.__code__ = _calls_a_global.__code__.replace(co_names=(name,), co_name=code.co_name)
        function.__wrapped__ = real
        this_run.undo.append(partial(setattr, function, "__code__", code))

    shared = vars(random)["_inst"]
    for module in _that_have("urandom", os.urandom):
        if module is not sys.modules.get(os.name):  # `pickle` looks for the real one there.
            replace(module, "urandom", _note_bytes)
    replace(random, "_urandom", _note_bytes)
    replace(random, "getrandbits", lambda number, bits: _note_bits(number, shared, bits))  # pyright: ignore
    replace(random, "seed", lambda _, *args, **kwargs: _note_seed(None, shared, *args, **kwargs))  # pyright: ignore
    replace(random.Random, "seed", _note_seed, is_method=True)
    replace(socket.socket, "getsockname", _note_address, is_method=True)
    replace(vars(tempfile)["_RandomNameSequence"], "__next__", _note_name, is_method=True)
    for name, after in _METHODS.items():
        method = vars(random.Random)[name]
        if isinstance(method, FunctionType) and not method.__closure__:  # A test may have replaced it.
            rewrite(method, after)


def _that_have(name: str, function: object) -> list[ModuleType]:
    """Return the modules that have imported a function. Any plainer look would make a lazy module load."""
    modules = [module for module in list(sys.modules.values()) if ModuleType in type(module).__mro__]
    return [each for each in modules if object.__getattribute__(each, "__dict__").get(name) is function]


def _calls_a_global(*args: Any, **kwargs: Any) -> Any:
    return print(*args, **kwargs)  # `rewrite` puts another name in its place.


def _note_bytes(data: bytes, _size: int) -> None:
    note_draw(data)
    if "nanoid" in sys.modules:  # Only its own variables show how it will spell them.
        frame = sys._getframe(2).f_back  # pyright: ignore[reportPrivateUsage]
        if frame and frame.f_globals.get("__name__") == "nanoid.method":
            alphabet, mask, size = (frame.f_locals.get(name, 0) for name in ("alphabet", "mask", "size"))
            places = (byte & mask for byte in data if alphabet and byte & mask < len(alphabet))
            note("text", (frame.f_locals.get("id", "") + "".join(alphabet[at] for at in places))[:size])


def _note_seed(_: None, generator: Any, a: object = None, *__: object, **___: object) -> None:
    """What follows from a seed that a person chose is the same in each run, and is theirs."""
    vars(generator)[_SEEDED] = isinstance(a, int | str | bytes) and "pytest_randomly" not in sys.modules


def _is_random(generator: Any) -> bool:
    return not getattr(generator, _SEEDED, False)


def _note_bits(number: int, generator: Any, bits: int) -> None:
    if _is_random(generator) and bits <= 8 * LONGEST:
        note_draw(number.to_bytes((bits + 7) // 8))


def _note_random_bytes(data: bytes, generator: Any, *_: object, **__: object) -> None:
    if _is_random(generator):
        note_draw(data)


def _note_character(chosen: object, generator: Any, *_: object, **__: object) -> None:
    if type(chosen) is str and len(chosen) == 1 and _is_random(generator):
        note("character", chosen)


def _note_text(chosen: list[Any], generator: Any, *_: object, **__: object) -> None:
    is_short = SHORTEST <= len(chosen) <= LONGEST
    if is_short and _is_random(generator) and all(type(each) is str and len(each) == 1 for each in chosen):
        note("text", "".join(chosen))


def _note_number(number: int, generator: Any, start: Any, stop: Any = None, *_: object, **__: object) -> None:
    if abs(start - (stop or 0)) >= _NARROWEST_RANGE and 0 <= number < 10**40 and _is_random(generator):
        note("number", str(number))


def _note_address(address: Any, _socket: object) -> None:
    match address:
        case (str(), int(port), *_):
            note("port", str(port))
        case _:
            pass


def _note_name(name: str, _sequence: object) -> None:
    note("name", name)


_METHODS: dict[str, Callable[..., None]] = {
    "choice": _note_character,
    "choices": _note_text,
    "sample": _note_text,
    "randrange": _note_number,
    "randbytes": _note_random_bytes,
}
