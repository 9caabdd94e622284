"""The opening of a connection, as a call on the tape."""

import re
import socket

from ....cassettes.kinds.websocket import WEBSOCKET
from ....cassettes.model import HttpOutcome, WebSocketRequest
from ....cassettes.protocols.http.matching import tidy_url
from ...tape import stack
from ...tape.call import Call
from ...tape.draft import WebSocketDraft
from ...tape.provenance import Provenance
from ...tape.script import WebSocketScript
from . import stand_in
from .recording import Listener


def opening(url: str) -> Listener | socket.socket | None:
    """What becomes of a connection: a listener for the real one, a socket that replays, or None to leave it
    be.

    Raises `Failure` where the recorded connection failed.
    """
    __tracebackhide__ = True
    tape, call = stack.current(), _Opening(url)
    return None if tape is None or tape.is_passthrough(WEBSOCKET, call.request) else tape.answer(call)


class _Opening(Call[Listener | socket.socket, WebSocketRequest, HttpOutcome]):
    kind = WEBSOCKET

    def __init__(self, url: str) -> None:
        self.input = None
        self.request = WebSocketRequest(
            re.sub("^http", "ws", tidy_url(re.sub("^ws", "http", url))), streamed=True
        )

    def record(self, draft: WebSocketDraft, provenance: Provenance) -> Listener:
        draft.source = provenance.here
        return Listener(draft)

    def play(self, script: WebSocketScript) -> socket.socket:
        return stand_in.connect(script)
