"""The listener of `capture inbound --port`."""

import socket
import sys
from collections.abc import Callable

from ....cassettes._base.quantities import size
from ....cassettes._base.text import to_text
from ....cassettes.kinds import HTTP
from ....cassettes.model import InboundRequest
from ....cassettes.protocols.http import codings
from ....cassettes.protocols.http.headers import Headers, to_header_block
from ....cassettes.settings import Settings
from ..http import fetch, sending, wire
from ..http.client_connection import ClientConnection, forwardable_body
from . import handshakes

LONGEST_HEAD = 2**16
_APP_TIMEOUT = 300


class Webhooks:
    """Hands each request to `keep` before it is answered. If that gives False, it is not acknowledged.

    A sender's handshake is no message, and holds a token: it is answered, and never kept.
    """

    def __init__(
        self,
        settings: Settings,
        forward: str | None,
        keep: Callable[[InboundRequest, bytes], bool],
        report: Callable[[str, str], None],
    ) -> None:
        self._settings = settings
        self._forward = forward
        self._keep = keep
        self._report = report
        #: The connections whose request has come and is not yet answered.
        self.busy: set[socket.socket] = set()

    def serve(self, connection: socket.socket) -> None:
        """Serve one sender."""
        settings = self._settings
        peer = ClientConnection(
            connection,
            longest_body=settings.max_message,
            longest_head=LONGEST_HEAD,
            patience=settings.patience,
        )
        for request in peer.requests(""):
            self.busy.add(connection)
            try:
                if not self._answer(request, peer):
                    break
            finally:
                self.busy.discard(connection)
        if peer.refusal:
            self._report("warning", f"refused a request with {peer.refusal}")

    def _answer(self, request: wire.Request, peer: ClientConnection) -> bool:
        if not request.url.startswith("/"):
            peer.answer(400, "This is no proxy. Ask for a path.\n")
            return False
        headers = Headers((to_text(name), to_text(value)) for name, value in request.headers)
        stored, body = headers, request.body
        limit = self._settings.max_message
        # Store the body decompressed, or redaction and masking could not see into it.
        if (plain := codings.unpacked(body, headers.get("content-encoding"), limit)) is not None:
            stored, body = headers.without("content-encoding"), plain
        if len(body) > limit:
            peer.refuse(413, f"its body unpacks to more than the limit of {size(limit)}")
            return False
        if handshake := handshakes.recognise(request.method, request.url, headers, body):
            sender, reply = handshake
            done = "passed to the app" if self._forward else "answered"
            self._report("note", f"a handshake like that of {sender} was {done}, and is not stored")
            if not self._forward:
                peer.answer(200, reply.text.encode(errors="replace").decode(), reply.headers)
                return True
        is_kept = bool(handshake) or self._keep(
            InboundRequest(request.method, request.url, to_header_block(stored.as_bytes())), body
        )
        if self._forward:
            return self._to_app(self._forward, request, headers.without("transfer-encoding", "expect"), peer)
        peer.answer(200 if is_kept else 503, method=request.method)
        return is_kept

    def _to_app(self, app: str, request: wire.Request, headers: Headers, peer: ClientConnection) -> bool:
        url, first_bytes = fetch.app_url(app, request.url), bytearray()

        def relay(data: bytes) -> None:
            first_bytes.extend(data[:1])
            peer.socket.sendall(data)

        sent = sending.Request(request.method, url, headers, forwardable_body(request))
        answer = fetch.fetch(sent, _APP_TIMEOUT, sys.maxsize, relay)
        if not first_bytes:
            self._report(
                "warning", f"the app at {app} gave no answer ({HTTP.result(answer)}), so the sender got 502"
            )
            peer.answer(502, "The app behind fieldtape gave no answer.\n", method=request.method)
        return answer.outcome.keeps_alive(request.method, Headers.parse(answer.outcome.headers))
