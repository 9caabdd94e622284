"""Build a recorded exception again, and raise it with the links that it had."""

import builtins
import sys
from functools import cache
from typing import Any, NoReturn

from ....cassettes.errors import FieldtapeError


class Lost:
    """A part of an exception's cause that could not be stored. It prints as it did, and refuses all else."""

    def __init__(self, text: str, shown: str) -> None:
        self._text, self._shown = text, shown

    def __str__(self) -> str:
        return self._text

    def __repr__(self) -> str:
        return self._shown

    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("_"):
            raise AttributeError(name)
        raise FieldtapeError(
            f"{self._shown}, in the cause of a replayed exception, could not be stored, so it has no {name}. "
            "Copy what you need of it to the exception that the function raises."
        )


def built_in_base(kind: type) -> Any:
    """Return the nearest built-in class of an exception."""
    return next(each for each in kind.__mro__ if each.__module__ == "builtins")


@cache
def stand_in(name: str, base: str) -> type:
    """Make a class with the name of an exception that is not loaded."""
    parent = vars(builtins)[base]
    if not issubclass(parent, BaseException):
        raise TypeError(f"{base} is no exception")
    module, _, path = name.partition(":")
    return type(path.rpartition(".")[2], (parent,), {"__module__": module, "__qualname__": path})


def build(kind: Any, fields: dict[str, Any]) -> BaseException:
    """Fill in an exception, without calling its class's own code."""
    base, arguments = built_in_base(kind), fields.pop("$args")
    error: Any = base.__new__(kind, *arguments)
    if kind.__module__ == "builtins" or issubclass(kind, OSError | UnicodeError | StopIteration | SystemExit):
        base.__init__(error, *arguments)
    if issubclass(kind, ImportError | AttributeError | NameError):
        error.name = fields.pop("name", None)
    cause, context = fields.pop("$cause", None), fields.pop("$context", None)
    if isinstance(context, str):
        context = {"cause": cause, "handled": sys.exception()}[context]
    links = {
        "__cause__": cause,
        "__context__": context,
        "__suppress_context__": fields.pop("$suppress_context", False),
    }
    for name, link in links.items():
        vars(BaseException)[name].__set__(error, link)  # The class may be a frozen dataclass.
    if notes := fields.pop("$notes", None):
        fields["__notes__"] = notes
    error.__dict__.update(fields)
    return error


def raise_again(error: BaseException) -> NoReturn:
    """Raise an exception. The one that the caller is handling goes at the end of its contexts."""
    __tracebackhide__ = True
    context, handled = error.__context__, sys.exception()
    last = context
    while last is not None and last is not handled and last.__context__ is not None:
        last = last.__context__
    if last is not None and last is not handled:
        last.__context__ = handled
    try:
        raise error
    except BaseException:
        if context is not None:  # `raise` has put the handled one in its place.
            vars(BaseException)["__context__"].__set__(error, context)
        raise
