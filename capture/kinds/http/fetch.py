"""Make a request on fieldtape's own behalf, without storing it."""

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
    """Return the URL to deliver a message to. A path in `base` replaces `path`, but both queries stay."""
    scheme, server, base_path, query = split_url(base)
    if scheme not in ("http", "https") or not server:
        raise FieldtapeError(f"{base} is not an HTTP URL. Write one like http://127.0.0.1:8000.")
    path, _, path_query = path.partition("?")
    query = "&".join(filter(None, (query, path_query)))
    url = origin_of(base) + (base_path if base_path != "/" else path or "/")
    return f"{url}?{query}" if query else url


def fetch(
    request: sending.Request, timeout: float, limit: int, on_bytes: Callable[[bytes], object] = len
) -> HttpInteraction:
    """Send a request without a proxy. `on_bytes` gets the raw response as it arrives."""
    draft = Draft(LoggedCall(HTTP.name, HttpRequest(request.method, request.url), None), HTTP, limit)
    recorder = ResponseRecorder(draft)
    tee = wire.Tee(request.method, recorder)

    def on_data(data: bytes) -> bool:
        on_bytes(data)
        tee.feed(data)
        return tee.done

    try:
        with bypass.live():
            sending.from_here(replace(request, direct=True), timeout, on_data)
    except Failure as failure:
        recorder.fail(failure.name, str(failure))
    if not draft.outcome:
        draft.outcome = HttpOutcome(error="dropped")
    return draft.close()
