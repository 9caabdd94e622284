"""A request that came through the proxy, as a call on the tape."""

import ssl
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from ..kinds.http import sending, wire
from ..kinds.http.call import HttpCall
from ..kinds.http.client_connection import ClientConnection, body_to_pass_on, headers_to_pass_on
from ..kinds.http.failures import Failure
from ..kinds.http.response_player import ResponsePlayer
from ..kinds.http.response_recorder import ResponseRecorder
from ..tape.active import ActiveTape
from ..tape.draft import HttpDraft
from ..tape.provenance import Provenance
from ..tape.script import HttpScript


class ProxiedCall(HttpCall[bool]):
    """Its result says whether the client's connection can take another request."""

    def __init__(
        self,
        tape: ActiveTape,
        request: wire.Request,
        peer: ClientConnection,
        trust: Callable[[], ssl.SSLContext],
        mend_head: Callable[[bytes], bytes],
    ) -> None:
        """`trust` verifies the real server. `mend_head` may change the response's head on its way out."""
        headers = headers_to_pass_on(request)
        super().__init__(tape, request.method, request.url, headers.as_bytes(), request.body)
        self._real = sending.Request(
            request.method, request.url, headers, body_to_pass_on(request), trust=trust
        )
        self._peer = peer
        self._mend_head: Callable[[bytes], bytes] | None = mend_head
        self._patience = tape.settings.patience

    @property
    def has_answered(self) -> bool:
        """Whether the client has been sent anything."""
        return self._mend_head is None

    def run(self) -> bool:
        """Pass the request on, unrecorded."""
        self._real.headers.append(("Connection", "close"))
        with suppress(Failure):
            sending.from_here(self._real, None, lambda data: self._give(data) or not data, self._is_wanted)
        return False

    def record(self, draft: HttpDraft, provenance: Provenance) -> bool:
        """A failure is passed on as the end of the connection, since any status would be made up."""
        draft.source = provenance.here
        notes = ResponseRecorder(draft)
        tee = wire.Tee(self.request.method, notes)
        try:
            sending.from_here(
                self._real, None, lambda data: self._give(tee.feed(data)) or tee.done, self._is_wanted
            )
        except Failure as failure:
            notes.fail(failure.name, str(failure))
        notes.leave(cancelled=True)
        return bool(draft.outcome and draft.outcome.keeps_alive(self.request.method, notes.headers))

    def play(self, script: HttpScript) -> bool:
        """Where the recorded client left or timed out, wait for this one to do the same."""
        reply = ResponsePlayer(script)
        reply.outcome = replace(reply.outcome, cancelled=True)
        try:
            for step in wire.play(reply, cancellable=True):
                if self._give(step) if isinstance(step, bytes) else self._peer.leaves_within(step):
                    return False
        except Failure as failure:
            if failure.name.endswith("timeout"):
                self._peer.leaves_within(self._patience)
        return reply.outcome.keeps_alive(self.request.method, reply.headers)

    def _is_wanted(self) -> bool:
        return not self._peer.leaves_within(0)

    def _give(self, data: bytes) -> bool:
        """Send bytes, and say whether the client has gone."""
        if data and self._mend_head:
            head, end, rest = data.partition(b"\r\n\r\n")
            data, self._mend_head = self._mend_head(head) + end + rest, None
        try:
            self._peer.socket.sendall(data)
        except OSError:
            return True
        return False
