"""Turn the opening of a WebSocket into a call on the current tape."""

import re
from collections.abc import Generator, Iterable
from contextlib import contextmanager
from dataclasses import replace

from ....cassettes.kinds.websocket import WEBSOCKET
from ....cassettes.model import HttpOutcome, WebSocketRequest
from ....cassettes.protocols.http.headers import Headers, to_header_block
from ....cassettes.protocols.http.matching import normalise_url
from ...tape import bypass, stack
from ...tape.call import Call
from ...tape.context.provenance import Provenance
from ...tape.draft import WebSocketDraft
from ...tape.script import WebSocketScript
from ..http import origins
from ..http.call import socket_name
from . import stand_in
from .recording import WebSocketRecorder


def open_websocket(
    url: str, headers: Iterable[tuple[str, str]], unix_socket: object
) -> WebSocketRecorder | stand_in.ClientEnd | None:
    """Return a recorder for the real connection, a socket that replays it, or None if it passes through.

    `headers` need hold only those that the caller chose. Raises `Failure` if the recorded connection failed.
    """
    __tracebackhide__ = True
    tape, call = stack.current(), _Opening(url, headers, socket_name(unix_socket))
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


class _Opening(Call[WebSocketRecorder | stand_in.ClientEnd, WebSocketRequest, HttpOutcome]):
    kind = WEBSOCKET

    def __init__(self, url: str, headers: Iterable[tuple[str, str]], unix_socket: str | None) -> None:
        self.input = None
        http_url = normalise_url(re.sub("^ws", "http", url))
        block = to_header_block(Headers(headers).as_bytes())
        self.request = WebSocketRequest(
            re.sub("^http", "ws", http_url), block, chosen_by="code", socket=unix_socket, streamed=True
        )

    def record(self, draft: WebSocketDraft, provenance: Provenance) -> WebSocketRecorder:
        draft.source = provenance.here
        draft.request = replace(draft.request, origins=origins.of_recording(draft.request, "GET"))
        return WebSocketRecorder(draft)

    def play(self, script: WebSocketScript) -> stand_in.ClientEnd:
        return stand_in.connect(script)


@contextmanager
def receiving(route: WebSocketRecorder | stand_in.ClientEnd) -> Generator[None]:
    """Note if the caller's wait for a message times out, so that on replay the message is as late."""
    try:
        yield
    except BaseException as error:
        if isinstance(error, TimeoutError) or not isinstance(error, Exception):
            route.gave_up()
        raise
