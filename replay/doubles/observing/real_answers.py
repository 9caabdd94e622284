"""Tell an answer that came from the real thing, or from a cassette, from a typed one."""

import json
import sys
import threading
from functools import cache

from ....cassettes.kinds import KINDS
from ....cassettes.model import Cassette, Interaction

_REAL_EVENTS = frozenset({"subprocess.Popen", "os.system", "socket.connect", "http.client.send"})
_thread = threading.local()


def real_calls() -> int:
    """Count this thread's real or taped calls. If that grows while a double answers, it is a spy."""
    _listen()
    return getattr(_thread, "count", 0)


def note_real_call() -> None:
    """Count one real or taped call."""
    _thread.count = getattr(_thread, "count", 0) + 1


@cache
def _listen() -> None:
    sys.addaudithook(lambda event, _: note_real_call() if event in _REAL_EVENTS else None)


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


def _outputs(call: Interaction) -> set[int]:
    kind = KINDS[call.kind]
    streams = (call.stream(name).strip() for name in kind.streams if name != kind.input)
    return {hash(_without_layout(data)) for data in streams if data}


def _without_layout(data: bytes) -> str | bytes:
    try:
        return json.dumps(json.loads(data), sort_keys=True)
    except (ValueError, RecursionError):
        return data
