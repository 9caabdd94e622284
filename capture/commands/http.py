"""`capture http`: one real request, from here or from a target, into a cassette."""

import re
from collections.abc import Callable
from dataclasses import replace
from urllib.parse import quote, unquote, urljoin, urlsplit

from ...cassettes._base.text import to_bytes, to_text
from ...cassettes.errors import FieldtapeError
from ...cassettes.kinds import HTTP
from ...cassettes.model import HttpOutcome, HttpRequest, Source, Step
from ...cassettes.protocols.http.headers import Headers, block_of
from ...cassettes.protocols.http.matching import split_url, tidy_url
from ...cassettes.protocols.http.response import FAILURES
from ...cassettes.store import writing
from ..kinds.http import sending, wire
from ..kinds.http.failures import Failure
from ..kinds.http.response_recorder import ResponseRecorder
from ..kinds.http.sending import Request
from ..kinds.process.child import TimedOut
from ..kinds.process.via_target import ProgramNotFound
from ..tape.draft import HttpDraft
from .common import CaptureSession

_MOST_REDIRECTS = 20
_NEXT_STEPS = {
    "tls": "Name its certificate authority with --cacert FILE.",
    "timeout": "Raise --timeout.",
    "unresolved": "Check the host's name.",
}


def capture_request(
    capture: CaptureSession, request: Request, *, follow: bool, show: Callable[[bytes], None]
) -> writing.Saved:
    """Make a request, and with `follow` each redirect's, pass the last body to `show`, and store them."""
    step = Step(
        capture="http",
        method=request.method,
        url=request.url,
        headers=block_of(request.headers.as_bytes()),
        location=follow,
        insecure=request.insecure,
        cacert=request.cacert,
    )
    with capture.running(step):
        for _ in capture.each_take():
            _follow(capture, request, show) if follow else exchange(capture, request, show)
    return capture.save()


def _follow(capture: CaptureSession, first: Request, show: Callable[[bytes], None]) -> None:
    request = first
    for _ in range(_MOST_REDIRECTS):
        if not (request := _redirect(request, exchange(capture, request, show, quiet_if_redirected=True))):
            return
    raise FieldtapeError(f"{first.url} redirects {_MOST_REDIRECTS} times or more. Nothing was stored.")


def exchange(
    capture: CaptureSession,
    request: Request,
    show: Callable[[bytes], None],
    *,
    quiet_if_redirected: bool = False,
    case: str | None = None,
    unmatched: tuple[str, ...] = (),
) -> HttpOutcome:
    """Make one request, as a draft of the capture, and give its outcome.

    `case` and `unmatched` are stored with it. No response at all is an error.
    """
    request = _completed(request)
    stored = HttpRequest(
        request.method, request.url, block_of(request.headers.as_bytes()), case, unmatched=unmatched
    )
    capture.redactor.learn_record(stored)
    draft = capture.draft(HTTP, stored, request.body or b"")

    def noted(data: bytes) -> None:
        if not (quiet_if_redirected and _redirect(request, notes.outcome)):
            show(data)

    draft.source = Source() if capture.via else capture.provenance.here
    notes = ResponseRecorder(draft, listener=noted)
    tee = wire.Tee(request.method, notes)
    try:
        if capture.via:
            _by_curl(capture, request, draft, tee)
        else:
            sending.from_here(request, capture.timeout, lambda data: (tee.feed(data), tee.done)[1])
    except Failure as failure:
        notes.fail(failure.name, str(failure))
    if draft.error:
        raise draft.error
    outcome = draft.outcome or HTTP.no_outcome
    if not outcome.status or outcome.error == "timeout":
        cause, said = (outcome.error or "dropped"), (outcome.message or "")
        details = f" ({said})" if said.lower() not in FAILURES[cause] else ""
        raise FieldtapeError(
            f"No whole answer from {request.url}: {FAILURES[cause]}{details}. "
            + "Nothing was stored.\n"
            + _NEXT_STEPS.get(cause, "Check the URL, and that the server is up.")
        )
    return outcome


def _by_curl(capture: CaptureSession, request: Request, draft: HttpDraft, tee: wire.Tee) -> None:
    said = bytearray()

    def heard(channel: str, data: bytes) -> None:
        if not data:
            draft.restart_clock()
        elif channel == "stdout":
            tee.feed(data)
        else:
            said.extend(data)

    try:
        answer = capture.in_target(sending.curl_command(request), request.body or b"", (), heard)
    except TimedOut:
        raise Failure("timeout", "timed out") from None
    except ProgramNotFound:
        raise FieldtapeError(
            f"The target ({capture.via}) has no curl, which makes the request there. Nothing was stored.\n"
            "Install curl in it, or capture its own HTTP client with `fieldtape capture run --via`."
        ) from None
    draft.source = replace(answer.source, name=None, executable=None, sha256=None)
    if answer.exit_code:
        raise sending.curl_failure(answer.exit_code, to_text(bytes(said)))
    tee.feed(b"")


def _completed(request: Request) -> Request:
    """A request as it goes out: a checked URL, with its user in a header, and the usual headers."""
    url = quote(
        to_bytes(request.url if "://" in request.url else f"http://{request.url}"), "%/:?#[]@!$&'()*+,;=~"
    )
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        parts, valid = None, False
    if not parts or not valid:
        raise FieldtapeError(
            f"{request.url} is not an HTTP URL. Write one like https://api.example.com/items."
        )
    usual = {"User-Agent": "fieldtape", "Accept": "*/*"}
    if parts.username:
        usual["Authorization"] = sending.basic(unquote(f"{parts.username}:{parts.password or ''}"))
    if request.body is not None:
        usual["Content-Type"] = "application/x-www-form-urlencoded"
    headers = Headers([*request.headers, *(pair for pair in usual.items() if pair[0] not in request.headers)])
    return replace(request, url=tidy_url(url), headers=headers)


def _redirect(request: Request, outcome: HttpOutcome) -> Request | None:
    status, location = outcome.status, Headers.parse(outcome.headers).get("location")
    if not status or status not in (301, 302, 303, 307, 308) or not location:
        return None
    before = request.url if re.match(r"\w+://", request.url) else f"http://{request.url}"
    request = replace(request, url=urljoin(before, location))
    if split_url(request.url)[:2] != split_url(before)[:2]:  # credentials are for the server that was named
        kept = Headers(
            [pair for pair in request.headers if pair[0].lower().startswith(("accept", "content-", "user-"))]
        )
        request = replace(request, headers=kept)
    if (status == 303 and request.method != "HEAD") or (status < 303 and request.method == "POST"):
        headers = request.headers.without("content-type", "content-length")
        request = replace(request, method="GET", body=None, headers=headers)
    return request
