"""Define a fault and the calls that it applies to, and count how often it fires."""

import re
import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any, cast

from ...cassettes._base.quantities import count
from ...cassettes.errors import FieldtapeError
from ...cassettes.kinds import Kind
from ...cassettes.kinds.http_details import WebRequest
from ...cassettes.model import FunctionRequest, ProcessRequest, Request
from ...cassettes.protocols.http.matching import split_url
from ...cassettes.settings.ignore import Ignore

_UNBOUNDED = 2**40
_NETWORK = ("http", "websocket", "grpc")
#: Each fault with the values that it takes, and the kinds of call that it applies to without `on`.
_FAULTS: dict[str, tuple[range | None, tuple[str, ...]]] = {
    "status": (range(200, 600), _NETWORK),
    "exit_code": (range(-64, 256), ("process",)),
    "refuse": (None, _NETWORK),
    "hang": (None, (*_NETWORK, "process")),
    "cut": (range(_UNBOUNDED), (*_NETWORK, "process")),
    "corrupt": (None, (*_NETWORK, "process")),
}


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
        if values is None:
            is_valid, takes = self.value is None, "no value"
        else:
            is_valid = type(self.value) is int and self.value in values
            takes = f"a whole number from {values.start}"
            if values.stop != _UNBOUNDED:
                takes += f" to {values[-1]}"
        if not is_valid:
            raise FieldtapeError(f"The fault {self.name} takes {takes}, and got {self.value!r}.")
        are_times_valid = self.times is None or (type(self.times) is int and self.times >= 1)
        if not are_times_valid or type(self.on or "") is not str:
            raise FieldtapeError(f"Bad fault {self}: on is a glob, and times a whole number from 1.")

    def __repr__(self) -> str:
        parts = {"": self.value, "on=": self.on, "times=": self.times}
        arguments = (f"{prefix}{value!r}" for prefix, value in parts.items() if value is not None)
        return f"{self.name}({', '.join(arguments)})"

    @staticmethod
    def parse(text: str) -> "Fault":
        """Read the command line's spelling, as in `status=500,on=*/chat/*,times=1`."""
        parts = re.split(r",\s*(?=on=|times=)", text.strip())
        (name, _, value), *rest = (part.partition("=") for part in parts)
        options = {key: given for key, _, given in rest}
        times = _number(options.get("times", ""))
        return Fault(name.lower().replace("-", "_"), _number(value), options.get("on"), times)

    @property
    def needs_a_recording(self) -> bool:
        """Whether it is made of the real answer's bytes."""
        return self.name in ("cut", "corrupt")

    def is_for(self, kind: str, names: Sequence[str]) -> bool:
        """Whether it is meant for a call of a kind, which goes by these names."""
        is_usual = kind in _FAULTS[self.name][1]
        if self.on is None:
            return is_usual
        is_possible = is_usual or kind in ("function", "tool") or (self.name, kind) == ("refuse", "process")
        return is_possible and any(name == self.on or fnmatchcase(name, self.on) for name in names)


def _number(text: str) -> Any:
    """Parse a whole number. Other text is kept, for `Fault` to refuse."""
    if re.fullmatch(r"-?\d{1,12}", text):
        return int(text)
    return text or None


def names_of(kind: Kind, request: Request) -> Iterator[str]:
    """Yield every name of a call that `on` can match."""
    yield from (kind.title(request), *kind.aliases(request))
    if isinstance(request, WebRequest):
        yield from (request.url, request.url.partition("?")[0], split_url(request.url)[2])
    elif isinstance(request, ProcessRequest):
        yield from (" ".join(request.argv), " ".join(kind.key(request, Ignore())))
    elif isinstance(request, FunctionRequest):
        yield kind.subject(request).rpartition(".")[2]


def read_faults(value: object) -> list[Fault]:
    """Read the `faults` option. A single fault counts as a list of one."""
    given = cast(Sequence[object], value if isinstance(value, list | tuple) else [value])
    faults = [each for each in given if isinstance(each, Fault)]
    if len(faults) < len(given):
        raise ValueError("expected a list such as [replay.faults.status(500)]")
    return faults


class FaultCounter:
    """The faults of one tape, and how often each has fired."""

    def __init__(self, faults: Sequence[Fault]) -> None:
        self._faults = faults
        self._fired = [0] * len(faults)
        self._lock = threading.Lock()

    def fire(self, kind: str, names: Sequence[str], applies: Callable[[Fault], bool]) -> Fault | None:
        """Fire and return the first fault that is meant for a call, has times left and `applies`."""
        with self._lock:
            for number, fault in enumerate(self._faults):
                if self._fired[number] != fault.times and fault.is_for(kind, names) and applies(fault):
                    self._fired[number] += 1
                    return fault
        return None

    @property
    def unfired(self) -> list[Fault]:
        """The faults that never fired."""
        return [fault for fault, times in zip(self._faults, self._fired, strict=True) if not times]

    @property
    def report(self) -> str:
        """A line for a failure's report, or nothing if there are no faults."""
        counts = zip(self._faults, self._fired, strict=True)
        reports = (f"{fault} fired {count(times, 'time')}" for fault, times in counts)
        return f"Faults: {'; '.join(reports)}." if self._faults else ""
