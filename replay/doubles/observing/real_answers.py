"""Tell an answer that came from the real thing, or from a cassette, from a typed one."""

import json
import threading
from collections.abc import Callable, Generator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import wraps
from typing import Any

from ....capture.tape.active import ActiveTape
from ....capture.tape.patches import Patches
from ....cassettes._base.runtime import audit_events
from ....cassettes.kinds import KINDS
from ....cassettes.model import Cassette, Interaction
from ....cassettes.store import reading
from .wrappers import stop_at_a_double

_REAL_EVENTS = ("subprocess.Popen", "os.system", "socket.connect", "http.client.send")
_thread = threading.local()
_observed = ContextVar("fieldtape_observed_calls", default=0)


def real_calls() -> int:
    """Count the real, taped and observed calls. If that grows while a double answers, it is a spy."""
    return getattr(_thread, "count", 0) + _observed.get()


def note_observed_call() -> None:
    """Count one call that a double has answered, so that what passes the answer on is no second double."""
    stop_at_a_double()
    _observed.set(_observed.get() + 1)


def note_real_call() -> None:
    """Count one real or taped call."""
    _thread.count = getattr(_thread, "count", 0) + 1


def _note_event(_event: str, _arguments: object) -> None:
    note_real_call()


class LoadedAnswers:
    """The outputs in the cassettes that tests have loaded, to hand them to a double."""

    def __init__(self) -> None:
        self._outputs: set[int] = set()

    def add(self, cassette: Cassette) -> None:
        """Remember a cassette's outputs."""
        for call in cassette.interactions:
            self._outputs.update(_outputs(call))

    def __contains__(self, call: Interaction) -> bool:
        outputs = self._outputs and _outputs(call)
        return bool(outputs) and outputs <= self._outputs


@contextmanager
def watching(loaded: LoadedAnswers) -> Generator[None]:
    """Count the calls that tapes and vcrpy serve, and fill `loaded`."""

    def counted(original: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(original)
        def serve(*args: Any, **kwargs: Any) -> Any:
            __tracebackhide__ = True
            note_real_call()
            return original(*args, **kwargs)

        return serve

    def count_played(_: str, module: Any) -> None:
        with suppress(AttributeError):
            patches.wrap(module.Cassette, "play_response", counted)

    audit_events.listen(_REAL_EVENTS, _note_event)
    patches = Patches()
    patches.wrap(ActiveTape, "answer", counted)
    patches.when_imported(["vcr.cassette"], count_played)
    reading.load_listeners.append(loaded.add)
    try:
        yield
    finally:
        reading.load_listeners.remove(loaded.add)
        patches.undo()


def _outputs(call: Interaction) -> set[int]:
    kind = KINDS[call.kind]
    streams = (call.stream(name).strip() for name in kind.streams if name != kind.input)
    return {hash(_without_layout(data)) for data in streams if data}


def _without_layout(data: bytes) -> str | bytes:
    try:
        return json.dumps(json.loads(data), sort_keys=True)
    except (ValueError, RecursionError):
        return data
