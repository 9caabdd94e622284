"""A request that fieldtape makes for itself, and stores nowhere."""

from collections.abc import Callable
from dataclasses import replace

from ....cassettes.errors import FieldtapeError
from ....cassettes.kinds import HTTP
from ....cassettes.model import HttpInteraction, HttpOutcome, HttpRequest
from ....cassettes.protocols.http.matching import origin_of, split_url
from ...tape import bypass
from ...tape.draft import Draft
from ...tape.logged_call import LoggedCall
from . import sending, wire
from .failures import Failure
from .response_recorder import ResponseRecorder


def app_url(base: str, path: str) -> str:
    """Where a message goes. A base with a path of its own replaces the message's, but for the query."""
    scheme, server, own, query = split_url(base)
    if scheme not in ("http", "https") or not server:
        raise FieldtapeError(f"{base} is not an HTTP URL. Write one like http://127.0.0.1:8000.")
    path, _, more = path.partition("?")
    query = "&".join(filter(None, (query, more)))
    return origin_of(base) + (own if own != "/" else path or "/") + (f"?{query}" if query else "")


def fetch(
    request: sending.Request, timeout: float, limit: int, heard: Callable[[bytes], object] = len
) -> HttpInteraction:
    """Send a request straight to its server. `heard` gets the answer's own bytes as they come."""
    draft = Draft(LoggedCall(HTTP.name, HttpRequest(request.method, request.url), None), HTTP, limit)
    draft.verbatim = True
    notes = ResponseRecorder(draft)
    tee = wire.Tee(request.method, notes)

    def arrived(data: bytes) -> bool:
        heard(data)
        tee.feed(data)
        return tee.done

    try:
        with bypass.live():
            sending.from_here(replace(request, direct=True), timeout, arrived)
    except Failure as failure:
        notes.fail(failure.name, str(failure))
    if not draft.outcome:
        draft.outcome = HttpOutcome(error="dropped")
    return draft.close()
