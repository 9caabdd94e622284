"""Give a JSON-RPC server's recorded output the ids that this run's caller chose. No other byte changes."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from ...cassettes.model import HttpOutcome
from ...cassettes.protocols import framing, jsonrpc
from ...cassettes.protocols.jsonrpc import Message
from ...cassettes.redaction import placeholders
from ...cassettes.redaction.placeholders import Edit
from .mcp_sessions import session_of
from .stream import Cursor


class Ids:
    """This run's id for each recorded one."""

    def __init__(self, pairs: Iterable[tuple[Message, Message]]) -> None:
        """Take each recorded request with the one that matched it."""
        self._ids: dict[tuple[tuple[str, ...], str | None], str | None] = {}
        self._subscriptions: set[str | None] = set()
        for old, new in pairs:
            for path in (jsonrpc.ID, jsonrpc.PROGRESS_TOKEN):
                if old.method and old.token(*path) != new.token(*path):
                    self._ids[path, old.token(*path)] = new.token(*path)
            if old.method == jsonrpc.LISTEN:
                self._subscriptions.add(old.id)

    def __bool__(self) -> bool:
        return bool(self._ids)

    def in_line(self, line: bytes) -> bytes:
        """Return a line of output with this run's ids."""
        return placeholders.apply(line, self._edits(line, 0)) if self else line

    def in_body(self, body: bytes) -> list[Edit]:
        """Return the edits for an HTTP answer: JSON, or server-sent events."""
        if not framing.is_event_stream(body):
            return self._edits(body, 0)
        edits: list[Edit] = []
        for event in framing.events(body):
            start, end = event.span
            data = bytearray(b" " * (end - start))  # Blanks keep the data at its place in the body.
            for first, last in event.data_spans:
                data[first - start : last - start] = body[first:last]
            edits += self._edits(bytes(data), start)
        return edits

    def _edits(self, data: bytes, offset: int) -> list[Edit]:
        edits: list[Edit] = []
        for message in jsonrpc.unbatched(data, offset):
            for path, token in self._changes(message):
                if token:
                    edits.append(Edit(*message.span(path), token.encode()))
                elif not message.in_batch:  # This caller did not ask for progress.
                    return [Edit(offset, offset + len(data), b"")]
        return sorted(edits)

    def _changes(self, message: Message) -> Iterator[tuple[tuple[str, ...], str | None]]:
        for here, there, old in message.echoes():
            # Apart from a subscription, a server cancels only its own requests, which have its own ids.
            is_callers = message.method != jsonrpc.CANCELLED or old in self._subscriptions
            if is_callers and (there, old) in self._ids:
                yield here, self._ids[there, old]


class PostCursor(Cursor):
    """Follows an HTTP request that holds a JSON-RPC message, or a batch."""

    _sent = b""

    def take_all_input(self, sent: bytes) -> None:
        """Keep the request, for its ids."""
        super().take_all_input(sent)
        self._sent = sent or self._sent

    def feed(self, sent: bytearray, *, ended: bool) -> None:
        """Keep the request, for its ids."""
        super().feed(sent, ended=ended)
        if ended:
            self._sent = bytes(sent)

    def choose(self) -> None:
        """Commit to this recording, and put this run's ids and session into its answer."""
        super().choose()
        old, new = session_of(self.interaction.request), session_of(self._request)
        if old != new and isinstance(outcome := self.outcome, HttpOutcome):  # Some clients adopt any echo.
            headers = (outcome.headers or "").replace(f": {old}\n", f": {new}\n")
            self.outcome = replace(outcome, headers=headers)
        recorded, asked = (
            sorted(jsonrpc.unbatched(body), key=lambda message: message.key(self._index.ignore))
            for body in (self.interaction.sent, self._sent)
        )
        if not self._sent or not (ids := Ids(zip(recorded, asked, strict=False))):
            return
        if self.interaction.status == 202 and all(message.id for message in recorded):
            # The answer comes on another stream, which may have been played already.
            self.refusal = (
                "Its JSON-RPC id is not the recorded one, and this server answers on another stream, where "
                "ids cannot be changed. Send the requests in the recorded order, or record again."
            )
        self._events = tuple(placeholders.rewrite(self._events, ["body"], ids.in_body))
