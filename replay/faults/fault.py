"""One fault, and the calls that it is meant for."""

import re
import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any, cast

from ...cassettes._base.quantities import count
from ...cassettes.errors import FieldtapeError
from ...cassettes.kinds import Kind
from ...cassettes.model import FunctionRequest, HttpRequest, ProcessRequest, Request, WebSocketRequest
from ...cassettes.protocols.http.matching import split_url
from ...cassettes.settings.ignore import Ignore

#: Each fault with the values that it takes, and the kinds of call that it strikes unless `on` names another.
_FAULTS: dict[str, tuple[range | None, tuple[str, ...]]] = {
    "status": (range(200, 600), ("http", "websocket")),
    "exit_code": (range(-64, 256), ("process",)),
    "refuse": (None, ("http", "websocket")),
    "hang": (None, ("http", "websocket", "process")),
    "cut": (range(2**40), ("http", "websocket", "process")),
    "corrupt": (None, ("http", "websocket", "process")),
}
_STRUCK = ("http", "websocket", "process", "function", "tool")


@dataclass(frozen=True, repr=False)
class Fault:
    """A failure to put in a call's place. It prints as the call that makes it."""

    name: str
    value: int | None
    on: str | None
    times: int | None

    def __post_init__(self) -> None:
        if self.name not in _FAULTS:
            raise FieldtapeError(f"There is no fault {self.name!r}. The faults are: {', '.join(_FAULTS)}.")
        values = _FAULTS[self.name][0]
        if (
            self.value is not None
            if values is None
            else type(self.value) is not int or self.value not in values
        ):
            takes = (
                "no value"
                if values is None
                else f"a whole number from {values.start}" + f" to {values[-1]}" * (values.stop < 2**40)
            )
            raise FieldtapeError(f"The fault {self.name} takes {takes}, and got {self.value!r}.")
        if (self.times is not None and (type(self.times) is not int or self.times < 1)) or type(
            self.on or ""
        ) is not str:
            raise FieldtapeError(f"Bad fault {self}: on is a glob, and times a whole number from 1.")

    def __repr__(self) -> str:
        options = (
            f"{key}={each!r}" for key, each in (("on", self.on), ("times", self.times)) if each is not None
        )
        return f"{self.name}({', '.join([*[repr(self.value)] * (self.value is not None), *options])})"

    @staticmethod
    def parse(text: str) -> "Fault":
        """Read the command line's spelling, as in `status=500,on=*/chat/*,times=1`."""
        (name, _, value), *rest = (
            part.partition("=") for part in re.split(r",\s*(?=on=|times=)", text.strip())
        )
        options = {key: each for key, _, each in rest}
        numbers: list[Any] = [
            int(each) if re.fullmatch(r"-?\d{1,12}", each) else each or None
            for each in (value, options.get("times", ""))
        ]
        return Fault(name.lower().replace("-", "_"), numbers[0], options.get("on"), numbers[1])

    @property
    def needs_a_recording(self) -> bool:
        """Whether it is made of the real answer's bytes."""
        return self.name in ("cut", "corrupt")

    def is_for(self, kind: str, names: Sequence[str]) -> bool:
        """Whether it is meant for a call of a kind, which goes by these names."""
        if self.on is None:
            return kind in _FAULTS[self.name][1]
        is_possible = kind in _STRUCK and (self.name, kind) not in (
            ("status", "process"),
            ("exit_code", "http"),
            ("exit_code", "websocket"),
        )
        return is_possible and any(name == self.on or fnmatchcase(name, self.on) for name in names)


def names_of(kind: Kind, request: Request) -> Iterator[str]:
    """Every name by which `on` can mean a call."""
    yield from (kind.title(request), *kind.aliases(request))
    if isinstance(request, HttpRequest | WebSocketRequest):
        yield from (request.url, request.url.partition("?")[0], split_url(request.url)[2])
    elif isinstance(request, ProcessRequest):
        yield from (" ".join(request.argv), " ".join(kind.key(request, Ignore())))
    elif isinstance(request, FunctionRequest):
        yield request.function.rpartition(".")[2]


def read_faults(value: object) -> list[Fault]:
    """Read the `faults` option. A single fault counts as a list of one."""
    given = cast(Sequence[object], value if isinstance(value, list | tuple) else [value])
    faults = [each for each in given if isinstance(each, Fault)]
    if len(faults) < len(given):
        raise ValueError("expected a list such as [replay.faults.status(500)]")
    return faults


class Faults:
    """The faults of one tape, and how often each has fired."""

    def __init__(self, faults: Sequence[Fault]) -> None:
        self.every = faults
        self._fired = [0] * len(faults)
        self._lock = threading.Lock()

    def strike(self, kind: str, names: Sequence[str], can: Callable[[Fault], bool]) -> Fault | None:
        """The first fault that is meant for a call, has times left, and `can` change it.

        It counts as fired.
        """
        with self._lock:
            for number, fault in enumerate(self.every):
                if self._fired[number] != fault.times and fault.is_for(kind, names) and can(fault):
                    self._fired[number] += 1
                    return fault
        return None

    @property
    def unfired(self) -> list[Fault]:
        """Those that never fired."""
        return [fault for fault, times in zip(self.every, self._fired, strict=True) if not times]

    @property
    def report(self) -> str:
        """A line for a failure's report, or nothing if there are no faults."""
        each = (
            f"{fault} fired {count(times, 'time')}"
            for fault, times in zip(self.every, self._fired, strict=True)
        )
        return f"Faults: {'; '.join(each)}." if self.every else ""
