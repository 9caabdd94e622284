"""Let MCP sessions over HTTP start in another order than they were recorded in.

All of a client's handshakes are alike, so only its first real call shows which recorded session it is.
From then on it stays in that one, since a session may have state.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from ...cassettes.kinds import HTTP, Kind
from ...cassettes.model import HttpRequest, Request
from ...cassettes.protocols import framing
from ...cassettes.protocols.http.headers import Headers
from ...cassettes.protocols.jsonrpc import Message
from ..matching.index import Candidate, Index


def session_of(request: Request) -> str | None:
    """Return the id of the session that a request is sent in."""
    return Headers.parse(request.headers).get("mcp-session-id") if isinstance(request, HttpRequest) else None


class Sessions:
    """Which recorded session each of this run's plays."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self._plays: dict[str, str] = {}

    def candidates(self, kind: Kind, request: Request, given: bytes | None) -> list[Candidate]:
        """Return the index's candidates for a call, from the session that it plays."""
        session = session_of(request) if given and b'"jsonrpc"' in given else None
        if not session or (message := Message.of(given or b"")).method == "notifications/initialized":
            return self._index.candidates(kind, request, given)
        for recorded in self._choices(session):
            if found := self._index.candidates(kind, _moved(request, session, recorded), given):
                if not message.is_housekeeping:
                    self._plays[session] = recorded
                    self._free.pop(recorded, None)
                return found
        return []

    def _choices(self, session: str) -> Iterator[str]:
        if session in self._plays or session not in self._movable:
            yield self._plays.get(session, session)
            return
        if session in self._free:
            yield session
        yield from (other for other in self._free if other != session)

    @cached_property
    def _movable(self) -> dict[str, None]:
        """The recorded sessions, but for those with a stream of messages, which may have played already."""
        calls = [each.interaction for each in self._index.recordings if HTTP.owns(each.interaction)]
        streams = (call for call in calls if call.method == "GET" and session_of(call.request))
        fixed = {session_of(call.request) for call in streams if framing.messages(call.body)}
        sessions = (session_of(call.request) for call in calls)
        return dict.fromkeys(session for session in sessions if session and session not in fixed)

    @cached_property
    def _free(self) -> dict[str, None]:
        return dict(self._movable)


def _moved(request: Request, session: str, recorded: str) -> Request:
    assert isinstance(request, HttpRequest)
    return replace(request, headers=(request.headers or "").replace(f": {session}\n", f": {recorded}\n"))
