"""Record, replay or pass through a request that came to the proxy."""

import re
import ssl
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from ...cassettes.model.http_records import Origin
from ..kinds.http import sending, wire
from ..kinds.http.call import HttpCall
from ..kinds.http.client_connection import ClientConnection, forwardable_body, forwardable_headers
from ..kinds.http.failures import Failure
from ..kinds.http.response_player import ResponsePlayer
from ..kinds.http.response_recorder import ResponseRecorder
from ..tape.active import ActiveTape
from ..tape.context.provenance import Provenance
from ..tape.draft import HttpDraft
from ..tape.script import HttpScript

#: The 1xx responses that may come before the real one.
_INTERIM = re.compile(rb"\A(?:HTTP/1\.1 10[02-9].*\n(?:[^\r\n].*\n)*+\r?\n)*+")


class ProxiedCall(HttpCall[bool]):
    """A proxied request. Its result is whether the client's connection can take another request."""

    def __init__(
        self,
        tape: ActiveTape,
        request: wire.Request,
        peer: ClientConnection,
        trust: Callable[[], ssl.SSLContext],
        rewrite_head: Callable[[bytes], bytes],
    ) -> None:
        """`trust` verifies the real server. `rewrite_head` may change the response's head on its way out."""
        headers = forwardable_headers(request)
        super().__init__(tape, request.method, request.url, headers.as_bytes(), request.body)
        if tape.offline and "origin" in headers:  # A page may play what was recorded without one.
            origins = (*self.request.origins, Origin("header origin", given_by="client"))
            self.request = replace(self.request, origins=origins)
        body = forwardable_body(request)
        self._upstream = sending.Request(request.method, request.url, headers, body, trust=trust)
        self._peer = peer
        self._rewrite_head: Callable[[bytes], bytes] | None = rewrite_head
        self._patience = tape.settings.patience

    @property
    def has_answered(self) -> bool:
        """Whether the client has been sent anything."""
        return self._rewrite_head is None

    def run(self) -> bool:
        """Pass the request on, unrecorded."""
        self._upstream.headers.append(("Connection", "close"))
        with suppress(Failure):
            self._forward(lambda data: self._send(data) or not data)
        return False

    def record(self, draft: HttpDraft, provenance: Provenance) -> bool:
        """Forward and record the request. A failure closes the connection, so no status is invented."""
        draft.source = provenance.here
        recorder = ResponseRecorder(draft)
        tee = wire.Tee(self.request.method, recorder)
        try:
            self._forward(lambda data: self._send(tee.feed(data)) or tee.done)
        except Failure as failure:
            recorder.fail(failure.name, str(failure), failure.raised or None)
            self._hang_up(failure)
        recorder.leave(cancelled=True)
        return bool(draft.outcome and draft.outcome.keeps_alive(self.request.method, recorder.headers))

    def play(self, script: HttpScript) -> bool:
        """Play the response. Where the recorded client left or timed out, wait for this one to do so."""
        player = ResponsePlayer(script, self.request)
        player.outcome = replace(player.outcome, cancelled=True)
        try:
            for step in wire.play(player, cancellable=True):
                if self._send(step) if isinstance(step, bytes) else self._peer.disconnects_within(step):
                    return False
        except Failure as failure:
            if failure.name.endswith("timeout"):
                self._peer.disconnects_within(self._patience)
            self._hang_up(failure)
        return player.outcome.keeps_alive(self.request.method, player.headers)

    def _hang_up(self, failure: Failure) -> None:
        """Tell the client why its connection ends, if it has a way to learn that."""

    def _forward(self, on_data: Callable[[bytes], bool]) -> None:
        sending.from_here(self._upstream, None, on_data, lambda: not self._peer.disconnects_within(0))

    def _send(self, data: bytes) -> bool:
        """Send bytes to the client, and return whether it has gone."""
        if self._rewrite_head and (final := _INTERIM.sub(b"", data, count=1)):
            head, end, rest = final.partition(b"\r\n\r\n")
            data, self._rewrite_head = data[: -len(final)] + self._rewrite_head(head) + end + rest, None
        try:
            self._peer.socket.sendall(data)
        except OSError:
            return True
        return False
