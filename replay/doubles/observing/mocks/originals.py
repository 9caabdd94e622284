"""Name the real thing that a double, or a part of one, stands in for, and call it in a dry run."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from importlib import import_module
from inspect import isawaitable
from sys import modules, stdlib_module_names
from types import BuiltinFunctionType, FunctionType, MethodType, ModuleType
from typing import Any, Literal, NamedTuple, Self

from ..peeking import class_of, is_a, is_mock, members, peek
from ..wrappers import may_cross_a_boundary

_VERB = r"(?:get|post|put|patch|delete|head|options|request|send|stream)"
_PROCESS = re.compile(
    r"subprocess\.(?:run|call|check_call|check_output|Popen|get(?:status)?output)|os\.(?:system|popen)"
    r"|asyncio\.create_subprocess_(?:exec|shell)"
)
_HTTP = re.compile(
    rf"(?:requests|httpx2?|aiohttp)(?:\.(?:Session|Client|AsyncClient|ClientSession))?\._?{_VERB}"
    r"|urllib\.request\.(?:urlopen|OpenerDirector\.open)|requests\.HTTPAdapter\.send"
    r"|httpx2?\.(?:Async)?HTTPTransport\.handle_(?:async_)?request"
)
#: SDKs make their resources on first use, so only a dry run tells what lies behind an attribute.
_SDK = re.compile(r"openai|anthropic|groq|together|ollama|litellm|mistralai|cohere|google|langchain_\w+")
_LIBRARIES = ("subprocess", "os", "asyncio", "urllib", "requests", "httpx", "httpx2", "aiohttp")
_TELLING = {"subprocess", "Popen", "check_output", "requests", "httpx", "urlopen", "completions"}
ENTERING = ("__enter__", "__aenter__")
_MOST_STEPS = 8
_FUNCTIONS = (FunctionType, MethodType, BuiltinFunctionType, partial)


class Arguments(NamedTuple):
    """What a call was given."""

    args: tuple[Any, ...] = ()
    kwargs: Mapping[str, Any] = {}


@dataclass(frozen=True, eq=False)
class Original:
    """The way from a real object to another, by attributes and calls that have not been made."""

    start: Any
    name: str
    #: What is at the end of the way. For an "instance" that is its class, and in an "sdk" it is not known.
    known: Any
    form: Literal["function", "class", "instance", "object", "sdk"]
    steps: tuple[str | Arguments, ...] = ()

    @classmethod
    def of(cls, real: object) -> Self | None:
        """Start at a real object, unless it cannot lead to a boundary."""
        form = _form_of(real)
        return form and cls(real, _name_of(real), real, form)

    @classmethod
    def of_client(cls, dotted: str) -> Self:
        """Start at a client that is only made in the dry run, where its library is imported too."""
        library, _, name = dotted.rpartition(".")

        def make() -> object:
            if is_mock(modules.get(library)):
                del modules[library]
            return getattr(import_module(library), name)()

        return cls(make, dotted, None, "sdk", (Arguments(),))

    @property
    def kind(self) -> Literal["process", "http"] | None:
        """The kind of boundary that it is itself."""
        return "process" if _PROCESS.fullmatch(self.name) else "http" if _HTTP.fullmatch(self.name) else None

    @property
    def is_near_a_boundary(self) -> bool:
        """Whether it is a boundary or names one, so that its double counts even if a dry run fails."""
        names = getattr(getattr(self.known, "__code__", None), "co_names", ())
        return bool(self.kind or _SDK.fullmatch(self.name.partition(".")[0]) or _TELLING.intersection(names))

    @property
    def is_installed(self) -> bool:
        """Whether it is a library's function, and not the project's."""
        return "-packages/" in getattr(getattr(self.known, "__code__", None), "co_filename", "")

    def attribute(self, name: str) -> Self | None:
        """Go on to an attribute, unless it cannot lead to a boundary."""
        steps = (*self.steps, name)
        if len(steps) > _MOST_STEPS or (name.startswith("__") and name not in (*ENTERING, "__call__")):
            return None
        if name == "__call__" and self.form in ("function", "class"):
            return self
        if self.form == "function":
            return None
        if name in ENTERING and self.form != "class":
            return replace(self, form="sdk" if self.form == "sdk" else "function", steps=steps)
        if self.form == "class" and is_a(peek(self.known, name), FunctionType):
            return self.result(Arguments()).attribute(name)  # The class's double serves as an object of it.
        found = None if self.form == "sdk" else _unbound(peek(self.known, name))
        form = _form_of(found)
        if form and (form != "object" or self.form != "instance"):
            return replace(self, name=_name_of(found), known=found, form=form, steps=steps)
        if _SDK.fullmatch(self.name.partition(".")[0]) and not name.startswith("_"):
            return replace(self, name=f"{self.name}.{name}", known=None, form="sdk", steps=steps)
        return None

    @property
    def is_entering(self) -> bool:
        """Whether it is the `__enter__` of a client, which gives that client."""
        return self.form == "function" and bool(self.steps) and self.steps[-1] in ENTERING

    def result(self, given: Arguments) -> Self:
        """Go on to what a call returns."""
        if self.is_entering:
            form = "instance" if is_a(self.known, type) else "object"
            return replace(self, form=form, steps=self.steps[:-1])
        return replace(self, form="instance" if self.form == "class" else "sdk", steps=(*self.steps, given))

    def call(self, given: Arguments) -> Callable[[], object]:
        """Return the real call, for a dry run. That caches by the arguments, so the name is one of them."""
        if self.name.startswith("aiohttp.") or "__aenter__" in self.steps:
            return partial(_follow_async, self.name, self.start, (*self.steps, given))
        if not self.steps:
            return partial(self.start, *given.args, **given.kwargs)
        return partial(_follow, self.name, self.start, (*self.steps, given))


def _take(value: Any, step: str | Arguments) -> Any:
    return getattr(value, step) if isinstance(step, str) else value(*step.args, **step.kwargs)


def _follow(_name: str, value: Any, steps: tuple[str | Arguments, ...]) -> object:
    for step in steps:
        value = _take(value, step)
    return value


async def _follow_async(_name: str, value: Any, steps: tuple[str | Arguments, ...]) -> object:
    for step in steps:
        value = _take(value, step)
        if not isinstance(step, str) and isawaitable(value):
            value = await value
    return value


def _name_of(real: Any) -> str:
    """Return a dotted name, in which a boundary's library has no inner modules."""
    if is_a(real, ModuleType):
        return str(peek(real, "__name__"))
    real = real.func if is_a(real, partial) else real
    named = real if is_a(real, (*_FUNCTIONS, type)) or peek(real, "__wrapped__") else class_of(real)
    module, name = str(getattr(named, "__module__", "")), getattr(named, "__qualname__", "")
    short = f"{'os' if module == 'posix' else module.partition('.')[0]}.{name}"
    return short if _PROCESS.fullmatch(short) or _HTTP.fullmatch(short) else f"{module}.{name}"


def _form_of(real: Any) -> Literal["function", "class", "object"] | None:
    if real is None or is_mock(real):
        return None
    if is_a(real, ModuleType):
        return "object" if _holds_a_boundary(real) else None
    if is_a(real, type):
        return "class" if _leads_out(real) else None
    if is_a(real, _FUNCTIONS) or (callable(real) and peek(real, "__wrapped__")):
        return "function" if _crosses(real) else None
    return "object" if _leads_out(class_of(real)) else None


def _crosses(function: Any) -> bool:
    name = _name_of(function)
    if _PROCESS.fullmatch(name) or _HTTP.fullmatch(name) or may_cross_a_boundary(function):
        return True
    # A method may use a client that its `__init__` made.
    owner = getattr(function, "__globals__", {}).get(getattr(function, "__qualname__", "").partition(".")[0])
    return is_a(owner, type) and may_cross_a_boundary(owner)


@lru_cache(maxsize=4096)
def _holds_a_boundary(module: ModuleType) -> bool:
    library = module.__name__.partition(".")[0]
    if library in _LIBRARIES or _SDK.fullmatch(library):
        return True
    held = [] if library in stdlib_module_names else list(vars(module).values())
    return any(_form_of(item) for item in held if is_a(item, (FunctionType, type)))


@lru_cache(maxsize=4096)
def _leads_out(cls: type) -> bool:
    """Whether a class is a boundary or a client, or has a method that may reach one."""
    if _PROCESS.fullmatch(_name_of(cls)) or _SDK.fullmatch(str(cls.__module__).partition(".")[0]):
        return True
    found = map(_unbound, members(cls).values())
    return any(_crosses(item) for item in found if is_a(item, FunctionType))


def _unbound(member: Any) -> Any:
    return member.__func__ if is_a(member, (staticmethod, classmethod)) else member
