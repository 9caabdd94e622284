"""Guess from a function's code whether it may start a process or send a request."""

import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache, partial
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any, cast

from ..peeking import class_of, is_a, own

_PACKAGES = re.compile(
    r"(?:subprocess|asyncio\.subprocess|pexpect|sh|plumbum|git|docker|kubernetes|urllib\.request|http\.client|urllib3"
    r"|requests|httpx2?|httplib2|aiohttp|niquests|tornado|openai|anthropic|litellm|ollama|groq|mistralai|cohere"
    r"|google\.genai|langchain\w*|boto3|botocore)(?:\..*)?"
)
#: Names that tell of a call, or of an object that makes calls, when its class cannot be seen.
_NAMES = re.compile(
    r"(?i)system|popen|urlopen|create_subprocess_\w+|run_process|open_process|_?(?:post|request|a?invoke)"
    r"|(?:\w*_)?(?:client|session|http|api|transport|llm|runner|backend|provider|sdk|completions)"
)
_MAX_FUNCTIONS = 300


def may_cross_a_boundary(original: object) -> bool:
    """Whether a function is worth a dry run. No code of it runs."""
    return any(map(_reaches_out, _functions(original)))


@lru_cache(maxsize=4096)
def _reaches_out(start: FunctionType) -> bool:
    waiting, seen = [start], {start}
    for function in waiting:  # It grows as we go.
        module = str(function.__globals__.get("__name__"))
        if _PACKAGES.fullmatch(module):
            return True
        if module.partition(".")[0] in sys.stdlib_module_names and "__wrapped__" not in vars(function):
            continue
        names = set(_names(function.__code__))
        if any(_NAMES.fullmatch(name) or _PACKAGES.fullmatch(name) for name in names):
            return True
        for used in _used_by(function, names):
            if _PACKAGES.fullmatch(_module_of(used)):
                return True
            found = [each for each in _functions(used, names) if each not in seen]
            if len(seen) < _MAX_FUNCTIONS:
                seen.update(found)
                waiting += found
    return False


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    yield from code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


def _used_by(function: FunctionType, names: set[str]) -> Iterator[object]:
    """Yield what a function may refer to: globals, their attributes, its closure, and nearby methods."""
    scope = function.__globals__
    named = [scope.get(name, sys.modules.get(name)) for name in names]
    package = str(scope.get("__package__"))
    named += [sys.modules.get(f"{package}.{name}") for name in names]  # imports inside the function
    modules = [each for each in named if type(each) is ModuleType]
    for module in modules:
        inner = [vars(module)[name] for name in names if name in vars(module)]
        modules += [each for each in inner if type(each) is ModuleType and each not in modules]
        named += inner
    yield from named
    yield from function.__defaults__ or ()
    yield from (function.__kwdefaults__ or {}).values()
    for cell in function.__closure__ or ():
        with suppress(ValueError):
            yield cell.cell_contents
    # `self`, an attribute or an argument may be of any class that the module knows.
    for each in list(scope.values()):
        if is_a(each, type) and not _PACKAGES.fullmatch(_module_of(each)):
            yield from _methods(each, names)


def _module_of(obj: object) -> str:
    if type(obj) is ModuleType:
        return obj.__name__
    return str((cast(type, obj) if is_a(obj, type) else type(obj)).__module__)


def _methods(kind: type, names: set[str]) -> list[object]:
    return [vars(base)[name] for base in kind.__mro__[:-1] for name in names if name in vars(base)]


def _functions(obj: Any, names: set[str] | None = None, depth: int = 0) -> Iterator[FunctionType]:
    """Yield the plain functions behind a callable, and those of its methods that have one of `names`."""
    kind = class_of(obj)
    if kind is FunctionType:
        yield obj
        inner = [own(obj).get("__wrapped__")]
    elif kind in (MethodType, staticmethod, classmethod):
        inner = [obj.__func__]
    elif kind is partial:
        inner = [obj.func, *obj.args]
    elif kind is property:
        inner = [obj.fget]
    elif issubclass(kind, type):
        inner = _methods(obj, {"__init__", *(names or ())})
    elif kind.__module__ in ("builtins", "unittest.mock"):
        return
    else:
        inner = [own(obj).get("__wrapped__"), *_methods(kind, {"__call__", *(names or ())})]
    if depth < 5:
        for each in inner:
            yield from _functions(each, None, depth + 1)
