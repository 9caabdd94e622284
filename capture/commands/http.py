"""`capture http`: make one request, from here or from a target, and store it."""

import re
from collections.abc import Callable
from dataclasses import replace
from urllib.parse import quote, unquote, urljoin, urlsplit

from ...cassettes._base import clock
from ...cassettes._base.text import to_bytes, to_text
from ...cassettes.errors import FieldtapeError, NothingStored
from ...cassettes.kinds import HTTP
from ...cassettes.model import HttpOutcome, HttpRequest, Source, Step
from ...cassettes.model.http_records import Origin
from ...cassettes.protocols.http.headers import Headers, to_header_block
from ...cassettes.protocols.http.matching import normalise_url, split_url
from ...cassettes.protocols.http.response import FAILURES
from ...cassettes.store import writing
from ..kinds.http import sending, wire
from ..kinds.http.failures import Failure
from ..kinds.http.response_recorder import ResponseRecorder
from ..kinds.http.sending import Request
from ..kinds.process.child import TimedOut
from ..tape.draft import HttpDraft
from .common import CaptureSession
from .targets.target import ProgramNotFound

_MAX_REDIRECTS = 50
_NEXT_STEPS = {
    "tls": "Name its certificate authority with --cacert FILE.",
    "timeout": "Raise --timeout.",
    "unresolved": "Check the host's name.",
}


def add_implied_headers(headers: Headers, user: str | None, is_json: bool) -> Headers:
    """Add the headers that curl's --user and --json imply, unless they are already there."""
    implied = {"Authorization": sending.basic(user)} if user else {}
    if is_json:
        implied |= {"Content-Type": "application/json", "Accept": "application/json"}
    return _with_defaults(headers, implied)


def capture_request(
    capture: CaptureSession,
    request: Request,
    *,
    follow: bool,
    keeps_method: bool,
    show: Callable[[bytes], None],
) -> writing.Saved:
    """Make a request and store it, with its redirects if `follow`. `show` gets the last body.

    With `keeps_method`, each redirect is followed with the same method, as after curl's -X.
    """
    is_plain = bool(request.body) or (request.body is None and request.method == "GET")
    step = Step(
        capture="http",
        method=request.method,
        url=request.url,
        headers=to_header_block(request.headers.as_bytes()),
        omitted_headers=request.omitted,
        body=None if is_plain else "none" if request.body is None else "empty",
        location=follow,
        keeps_method=keeps_method,
        insecure=request.insecure,
        cacert=request.cacert,
    )
    with capture.running(step):
        for _ in capture.each_take():
            if follow:
                _follow_redirects(capture, request, keeps_method, show)
            else:
                exchange(capture, request, show)
    return capture.save()


def _follow_redirects(
    capture: CaptureSession, first: Request, keeps_method: bool, show: Callable[[bytes], None]
) -> None:
    request, started = first, clock.ticks()
    for _ in range(_MAX_REDIRECTS + 1):
        outcome = exchange(capture, request, show, quiet_if_redirected=True)
        if capture.timeout and clock.ticks() - started > capture.timeout:
            raise NothingStored(f"{first.url} timed out, with its redirects", _NEXT_STEPS["timeout"])
        # curl treats any request with a body as a POST, and -X only changes the word that it sends.
        usual = "GET" if request.body is None else "POST"
        request = redirected(replace(request, method=usual) if keeps_method else request, outcome)
        if request is None:
            return
        if keeps_method:
            request = replace(request, method=first.method)
    raise NothingStored(
        f"{first.url} redirects more than {_MAX_REDIRECTS} times", "Drop -L to capture one hop."
    )


def exchange(
    capture: CaptureSession,
    request: Request,
    show: Callable[[bytes], None],
    *,
    quiet_if_redirected: bool = False,
    case: str | None = None,
    unmatched: tuple[str, ...] = (),
    chosen_by: str = "capture http",
) -> HttpOutcome:
    """Make one request, as a draft of the capture, and return its outcome.

    `case`, `unmatched` and `chosen_by` are stored with it. No response at all is an error.
    """
    request = _prepare(request)
    headers = to_header_block(request.headers.as_bytes())
    stored = HttpRequest(
        request.method,
        request.url,
        headers,
        case,
        chosen_by,
        _implied(request, chosen_by),
        unmatched=unmatched,
    )
    capture.redactor.learn_record(stored)
    draft = capture.draft(HTTP, stored, request.body or b"")

    def on_body(data: bytes) -> None:
        if not (quiet_if_redirected and redirected(request, recorder.outcome)):
            show(data)

    def feed(data: bytes) -> bool:
        tee.feed(data)
        return tee.done

    draft.source = Source() if capture.via else capture.provenance.here
    recorder = ResponseRecorder(draft, listener=on_body)
    tee = wire.Tee(request.method, recorder)
    try:
        if capture.via:
            _send_with_curl(capture, request, draft, tee)
        else:
            sending.from_here(request, capture.timeout, feed)
    except Failure as failure:
        recorder.fail(failure.name, str(failure))
    if draft.error:
        raise draft.error
    outcome = draft.outcome or HTTP.no_outcome
    if not outcome.status or outcome.error == "timeout":
        cause = outcome.error or "dropped"
        message = outcome.message or ""
        details = f" ({message})" if message.lower() not in FAILURES[cause] else ""
        fix = _NEXT_STEPS.get(cause, "Check the URL, and that the server is up.")
        raise NothingStored(f"No whole answer from {request.url}: {FAILURES[cause]}{details}", fix)
    return outcome


def _implied(request: Request, chosen_by: str) -> tuple[Origin, ...]:
    """Return an origin for each header that the command added, and that code need not send."""
    names: list[str] = []
    if chosen_by == "capture model":
        names = ["content-type", "anthropic-version"]
    elif request.headers.get("accept") == request.headers.get("content-type") == "application/json":
        names = ["accept"]  # as --json gives it
    return tuple(Origin(f"header {name}", given_by="client") for name in names if name in request.headers)


def _send_with_curl(capture: CaptureSession, request: Request, draft: HttpDraft, tee: wire.Tee) -> None:
    stderr = bytearray()

    def on_output(channel: str, data: bytes) -> None:
        if not data:
            draft.restart_clock()
        elif channel == "stdout":
            tee.feed(data)
        else:
            stderr.extend(data)

    try:
        answer = capture.in_target(sending.curl_command(request), request.body or b"", (), on_output)
    except TimedOut:
        raise Failure("timeout", "timed out") from None
    except ProgramNotFound:
        raise NothingStored(
            f"The target ({capture.via}) has no curl, which makes the request there",
            "Install curl in it, or capture its own HTTP client with `fieldtape capture run --via`.",
        ) from None
    draft.source = replace(answer.source, name=None, executable=None, sha256=None)
    if answer.exit_code:
        raise sending.curl_failure(answer.exit_code, to_text(bytes(stderr)))
    tee.feed(b"")


def _prepare(request: Request) -> Request:
    """Return the request to send: a checked URL, its user moved to a header, and the default headers."""
    url = request.url if "://" in request.url else f"http://{request.url}"
    url = quote(to_bytes(url), safe="%/:?#[]@!$&'()*+,;=~")
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        parts, valid = None, False
    if not parts or not valid:
        raise FieldtapeError(
            f"{request.url} is not an HTTP URL. Write one like https://api.example.com/items."
        )
    defaults = {"User-Agent": "fieldtape", "Accept": "*/*"}
    if parts.username:
        defaults["Authorization"] = sending.basic(unquote(f"{parts.username}:{parts.password or ''}"))
    if request.body is not None:
        defaults["Content-Type"] = "application/x-www-form-urlencoded"
    headers = _with_defaults(request.headers, defaults).without(*request.omitted)
    return replace(request, url=normalise_url(url), headers=headers)


def _with_defaults(headers: Headers, defaults: dict[str, str]) -> Headers:
    return Headers([*headers, *((name, value) for name, value in defaults.items() if name not in headers)])


def redirected(request: Request, outcome: HttpOutcome) -> Request | None:
    """Return the request that a response redirects to, if it does."""
    status, location = outcome.status, Headers.parse(outcome.headers).get("location")
    if not status or status not in (301, 302, 303, 307, 308) or not location:
        return None
    before = request.url if re.match(r"\w+://", request.url) else f"http://{request.url}"
    request = replace(request, url=urljoin(before, location))
    if split_url(request.url)[:2] != split_url(before)[:2]:  # Credentials must not reach another server.
        kept = [
            pair for pair in request.headers if pair[0].lower().startswith(("accept", "content-", "user-"))
        ]
        request = replace(request, headers=Headers(kept))
    if (status == 303 and request.method != "HEAD") or (status < 303 and request.method == "POST"):
        headers = request.headers.without("content-type", "content-length", "transfer-encoding")
        request = replace(request, method="GET", body=None, headers=headers)
    return request
