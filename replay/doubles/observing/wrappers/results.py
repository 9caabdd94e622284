"""Run a wrapper to its end inside a dry run, and describe its result. Here its code may run freely."""

import asyncio
import gc
import inspect
import io
import os
import re
import sys
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any, cast

from ...observation import ANY_FIELD, AS_TEXT, Value
from ..describing import MAX_ITEMS, UNKNOWN, Describer
from ..peeking import class_of, own

_KEYS = ("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GEMINI_API_KEY", "GROQ_API_KEY", "MISTRAL_API_KEY")
_KEY_NAME = re.compile(r"\b[A-Z][A-Z\d_]{1,60}_(?:KEY|TOKEN|SECRET)\b")
_PROTOCOLS = ("__getitem__", "__iter__", "__aiter__")
_MAX_ATTEMPTS = 3


class Runner:
    """Calls functions of any sort. `has_called` says whether the tape has been asked anything yet."""

    def __init__(self, has_called: Callable[[], bool]) -> None:
        self._has_called = has_called
        self._loop = _take_over_the_loop()

    def result_of(self, call: Callable[[], object]) -> Value:
        """Describe what a function returns or raises. If it lacks a key, it is given a placeholder."""
        for attempt in range(1, _MAX_ATTEMPTS + 1):
            try:
                return self._settled(call())
            except BaseException as error:
                if self._has_called() or attempt == _MAX_ATTEMPTS or not _supply_keys(error):
                    return Value("raised", type(error).__name__)
        return UNKNOWN

    def _settled(self, result: Any) -> Value:
        while inspect.isawaitable(result):
            result = self._wait(result)
        kind = class_of(result)
        if not issubclass(kind, io.IOBase) and kind.__module__ != "unittest.mock":
            if hasattr(kind, "__anext__"):
                return _RealDescriber().value(iter(self._wait(_collect(result))))
            if hasattr(kind, "__next__"):
                return _RealDescriber().value(iter(list(islice(cast(Iterator[Any], result), MAX_ITEMS + 1))))
            # A stream's manager sends its request only when it is entered.
            for name in ("__enter__", "__aenter__"):
                if hasattr(kind, name) and not self._has_called():
                    entered = getattr(result, name)()
                    inner = UNKNOWN if entered is result else self._settled(entered)
                    return Value("object", kind.__name__, fields=((f"{name}()", inner), (ANY_FIELD, UNKNOWN)))
        return _RealDescriber().value(result)

    def _wait(self, awaitable: Awaitable[Any]) -> Any:
        self._loop = self._loop or asyncio.SelectorEventLoop()
        asyncio.set_event_loop(self._loop)
        return self._loop.run_until_complete(awaitable)


def _take_over_the_loop() -> asyncio.AbstractEventLoop | None:
    """Empty the loop that was running, and return it. Clients such as aiohttp's work with no other."""
    frame, loop = inspect.currentframe(), None
    while frame and not loop:
        if frame.f_code is asyncio.BaseEventLoop.run_forever.__code__:
            loop = frame.f_locals["self"]
        frame = frame.f_back
    asyncio.events._set_running_loop(None)  # pyright: ignore[reportPrivateUsage]
    if sniffio := sys.modules.get("sniffio"):
        sniffio.thread_local.name = None
    if sys.version_info < (3, 14):
        # The policy's watcher of children may be waiting for a signal.
        asyncio.set_event_loop_policy(None)  # pyright: ignore[reportDeprecated]
    if type(loop) is not asyncio.SelectorEventLoop:
        return None
    if task := asyncio.current_task(loop):
        with suppress(RuntimeError):
            asyncio.tasks._leave_task(loop, task)  # pyright: ignore[reportPrivateUsage]
    loop.__init__()
    return loop


async def _collect(stream: AsyncIterator[object]) -> list[object]:
    items: list[object] = []
    async for item in stream:
        items.append(item)
        if len(items) > MAX_ITEMS:
            break
    return items


def _supply_keys(error: BaseException) -> bool:
    """Set the keys that an error may be about. Doing so at the start could send the code another way."""
    message = str(error)[:2000]
    if not re.search(r"(?i)key|token|secret|auth", message):
        return False
    for name in _KEY_NAME.findall(message) or _KEYS:
        os.environ[name] = os.environ.get(name) or f"<secret:{name}>"
    for client in gc.get_objects():
        name = f"{str(type(client).__module__).partition('.')[0].upper()}_API_KEY"
        if name in _KEYS and own(client).get("api_key", "absent") in (None, ""):
            client.api_key = os.environ.get(name) or f"<secret:{name}>"
    return True


class _RealDescriber(Describer):
    """Also names the methods and properties of an object, so that none is taken for an invention."""

    def _object(self, obj: Any, kind: type) -> Value:
        value = super()._object(obj, kind)
        if value.type != "object":
            return value
        fields = {name: UNKNOWN for name in own(obj) if name[0] != "_"} | dict(value.fields)
        is_model, is_response = hasattr(kind, "__pydantic_fields_set__"), "status_code" in fields
        for base in kind.__mro__[:-1]:
            is_pydantics = base.__module__.startswith("pydantic.")
            for name, item in vars(base).items():
                if name == "__getattr__" and not is_pydantics:
                    fields[ANY_FIELD] = UNKNOWN
                elif name not in fields and (name[0] != "_" or (name in _PROTOCOLS and not is_pydantics)):
                    fields[name] = UNKNOWN
                    # Another object's property might make a call that the wrapper does not.
                    if isinstance(item, property) and (is_response or is_model) and not is_pydantics:
                        with suppress(Exception):
                            fields[name] = Describer().value(getattr(obj, name))
        if is_response:
            with suppress(Exception):
                fields["json()"] = self.value(obj.json())
        if kind.__str__ is not object.__str__ and not is_model:
            with suppress(Exception):
                fields[AS_TEXT] = self.value(str(obj))
        return replace(value, fields=tuple(fields.items()))
