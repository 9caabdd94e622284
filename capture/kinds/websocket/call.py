"""Turn the opening of a WebSocket into a call on the current tape."""

import re
import socket
from collections.abc import Generator
from contextlib import contextmanager

from ....cassettes.kinds.websocket import WEBSOCKET
from ....cassettes.model import HttpOutcome, WebSocketRequest
from ....cassettes.protocols.http.matching import normalise_url
from ...tape import bypass, stack
from ...tape.call import Call
from ...tape.draft import WebSocketDraft
from ...tape.provenance import Provenance
from ...tape.script import WebSocketScript
from . import stand_in
from .recording import WebSocketRecorder


def open_websocket(url: str) -> WebSocketRecorder | socket.socket | None:
    """Return a recorder for the real connection, a socket that replays it, or None if it passes through.

    Raises `Failure` if the recorded connection failed.
    """
    __tracebackhide__ = True
    tape, call = stack.current(), _Opening(url)
    return None if tape is None or tape.is_passthrough(WEBSOCKET, call.request) else tape.answer(call)


@contextmanager
def connecting_live(recorder: WebSocketRecorder | None) -> Generator[None]:
    """Let the block make the real connection, and record its failure."""
    try:
        with bypass.live():
            yield
    except BaseException as error:
        if recorder:
            recorder.failed(error)
        raise


class _Opening(Call[WebSocketRecorder | socket.socket, WebSocketRequest, HttpOutcome]):
    kind = WEBSOCKET

    def __init__(self, url: str) -> None:
        self.input = None
        http_url = normalise_url(re.sub("^ws", "http", url))
        self.request = WebSocketRequest(re.sub("^http", "ws", http_url), streamed=True)

    def record(self, draft: WebSocketDraft, provenance: Provenance) -> WebSocketRecorder:
        draft.source = provenance.here
        return WebSocketRecorder(draft)

    def play(self, script: WebSocketScript) -> socket.socket:
        return stand_in.connect(script)
