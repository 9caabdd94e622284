"""The rules for HTTP exchanges: one request, and one response or failure. Each redirect hop is one."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from .. import secrets
from .._base.text import shorten, to_bytes
from ..errors import Malformed
from ..model import HttpInteraction, HttpOutcome, HttpRequest, Interaction, Source
from ..protocols import framing, json_diff, jsonrpc, parser_pitfalls
from ..protocols.http import matching
from ..protocols.http.headers import HEADER_BLOCK, Headers
from ..protocols.http.response import FAILURES, error_event, has_body
from ..protocols.json_diff import Difference
from ..settings.ignore import Ignore
from . import http_details
from .kind import Kind

_KEY_PARTS = ("host", "method", "scheme", "path")


class Http(Kind[HttpRequest, HttpOutcome]):
    """Requests, matched on their method, URL and body, and on the headers that the caller chose."""

    name = "http"
    streams = ("sent", "body", "compressed")
    input = "sent"
    is_local = False
    request_type = HttpRequest
    outcome_type = HttpOutcome

    def check(self, request: HttpRequest, outcome: HttpOutcome) -> None:
        """Require a status or a failure, and headers that are safe to write to a socket."""
        if outcome.status is None:
            has_end = outcome.closed_early if outcome.error is None else outcome.error in FAILURES
        else:
            has_end = 100 <= outcome.status < 1000
        if not has_end:
            raise Malformed("has no valid `status`")
        if outcome.error is not None and outcome.error not in FAILURES:
            raise Malformed("has an `error` that this fieldtape does not know")
        if not HEADER_BLOCK.fullmatch(outcome.headers or "") or "\n" in (outcome.reason or ""):
            raise Malformed("has `headers` that are not lines of a name and a value")

    def subject(self, request: HttpRequest) -> str:
        """Return the host, with its port unless that is the default."""
        return matching.split_url(request.url)[1]

    def aliases(self, request: HttpRequest) -> Sequence[str]:
        """Return the host with and without its port and scheme."""
        scheme, server, _, _ = matching.split_url(request.url)
        host = matching.host_of(server)
        return host, server, f"{server}:{443 if scheme == 'https' else 80}", f"{scheme}://{server}"

    def key(self, request: HttpRequest, ignore: Ignore) -> tuple[str, ...]:
        """Return the host, then the method and the rest of the URL."""
        return matching.url_key(request.method, request.url, request.headers or "", ignore)

    def input_key(self, request: HttpRequest, data: bytes, ignore: Ignore) -> bytes:
        """Normalise the body, so that it matches by value."""
        return matching.body_key(data, ignore)

    def key_without_secrets(self, recorded: HttpRequest, ignore: Ignore) -> tuple[str, ...] | None:
        """Return the key without the query values that came from variables. `details` checks those."""
        if not recorded.origins:
            return None
        places = (origin.place for origin in recorded.origins if origin.variable)
        optional = tuple(f"{place}=" for place in places if place.startswith("query "))
        if not optional:
            return None
        return tuple(part for part in self.key(recorded, ignore) if not part.startswith(optional))

    def details(
        self, recorded: HttpInteraction, request: HttpRequest, ignore: Ignore
    ) -> Iterable[Difference]:
        """Return the differences in headers, credentials, the socket, and what a form's key leaves out."""
        stored = recorded.request
        if not stored.chosen_by:
            return ()
        found: list[Difference] = []
        if not http_details.are_alike(stored, request, request.method):
            found += http_details.differences(stored, request, request.method, ignore)
        if request.form:
            found += http_details.in_form(recorded.sent, request.form, ignore)
        return found

    def credentials(self, recorded: HttpRequest, request: HttpRequest) -> Iterable[tuple[bytes, bytes]]:
        """Pair the secrets in headers and cookies."""
        return http_details.credentials(recorded.headers or "", request.headers or "", request.method)

    def hints(self, request: HttpRequest, given: bytes) -> Iterable[str]:
        """Return what an MCP client calls itself, so that each gets the session that it had."""
        client = b'"clientInfo"' in given and jsonrpc.Message.of(given).token("params", "clientInfo", "name")
        return (client,) if client else ()

    def is_housekeeping(self, interaction: HttpInteraction) -> bool:
        """Whether an MCP client sends it by itself. That includes a stream that stayed idle."""
        request = interaction.request
        if request.method == "GET" and "mcp-session-id" in Headers.parse(request.headers):
            return not framing.messages(interaction.body)
        return jsonrpc.Message.of(interaction.sent).is_housekeeping

    def details_hint(self, labels: Sequence[str]) -> str | None:
        """Suggest ignoring the headers or cookies in which a call differs."""
        names = [label.partition(" ")[2] for label in labels if label.startswith(("header ", "cookie "))]
        if not names or len(names) < len(labels):
            return None
        return f"If that makes no difference to the answer: ignore={json.dumps(names)}"

    def related(self, recorded: tuple[str, ...], asked: tuple[str, ...]) -> bool:
        """Whether two keys name the same server, or the same request to different servers."""
        same_host = matching.host_of(recorded[0]) == matching.host_of(asked[0])
        same_request = (recorded[1], recorded[3]) == (asked[1], asked[3])
        return recorded[0] == asked[0] or (same_request and (same_host or asked[3] != "/"))

    def option_hint(self, recorded: tuple[str, ...], asked: tuple[str, ...]) -> str | None:
        """Suggest an option for a call that went to another port or host than was recorded."""
        if recorded[0] == asked[0]:
            return None
        if matching.host_of(recorded[0]) == matching.host_of(asked[0]):
            return 'If the port changes from run to run: ignore=["port"]'
        return f"To let it run for real: passthrough=[{asked[0]!r}]"

    def source(self, interaction: HttpInteraction) -> Source:
        """Return the source with its server, and for a model call the model that answered."""
        server = self.subject(interaction.request)
        model = interaction.model
        answered = model.name if model and model.answered else None
        return replace(interaction.source, name=answered or server, server=server)

    def secrets(self, interaction: HttpInteraction) -> Iterator[tuple[str, secrets.SecretSpan]]:
        """Yield the credentials in the fields of the request's body."""
        return ((self.input, found) for found in secrets.in_fields(interaction.sent, sent=True))

    def failed(self, interaction: HttpInteraction) -> bool:
        """Whether the request got no response, an incomplete one, or an error as its status or body."""
        outcome = interaction.outcome
        return outcome.error is not None or (outcome.status or 500) >= 400 or bool(error_in_body(interaction))

    def title(self, request: HttpRequest) -> str:
        """Return the method and URL."""
        return f"{request.method} {request.url}"

    def result(self, interaction: HttpInteraction) -> str:
        """Describe the status, and what cut the call short."""
        if error := error_in_body(interaction):
            return f"{describe(interaction.outcome)}, then an error: {shorten(' '.join(error.split()), 200)}"
        return describe(interaction.outcome)

    def differences(self, recorded: tuple[str, ...], asked: tuple[str, ...]) -> Iterator[Difference]:
        """Yield the URL parts, query parameters and headers in which two keys differ."""
        for part, old, new in zip(_KEY_PARTS, recorded, asked, strict=False):
            if old != new:
                yield part, old, new
        before, after = (_by_name(key[len(_KEY_PARTS) :]) for key in (recorded, asked))
        yield from _changed("", before, after)

    def input_differences(self, recorded: str, asked: str) -> Iterator[Difference]:
        """Compare JSON and forms by path, multipart bodies by part, and other bodies whole."""
        form, multipart = matching.FORM.decode(), matching.MULTIPART.decode()
        if recorded.startswith(multipart) and asked.startswith(multipart):
            yield from _changed("part", _by_part(recorded), _by_part(asked))
            return
        old, new = (framing.json_value(text.removeprefix(form)) for text in (recorded, asked))
        if old is not None and new is not None and recorded.startswith(form) == asked.startswith(form):
            yield from json_diff.changes("form" if asked.startswith(form) else "body", old, new)
        elif recorded != asked:
            yield "body", recorded.removeprefix("\0"), asked.removeprefix("\0")

    def surprises(self, interaction: HttpInteraction) -> Iterator[str]:
        """Warn of a failure, a redirect, or a body that is empty or does not match its Content-Type."""
        outcome, body = interaction.outcome, interaction.body
        status, headers = outcome.status or 0, Headers.parse(outcome.headers)
        says_json = re.search(r"[/+]json\b", headers.get("content-type") or "")
        if self.failed(interaction):
            yield f"the request failed ({self.result(interaction)})"
        elif "location" in headers and 300 <= status < 400:
            yield f"it redirects to {headers['location']}"
        elif model := interaction.model:
            if not model.text and not model.tool_calls:
                yield "the model's answer is empty"
            for surprise in parser_pitfalls.surprises(to_bytes(model.text)):
                yield f"the model's text {surprise}"
        elif not body and has_body(interaction.request.method, status):
            yield "the body is empty"
        elif says_json and framing.json_value(body) is None and body.strip() != b"null":
            yield "the body is not one JSON value, though its Content-Type says so"


def describe(outcome: HttpOutcome) -> str:
    """Describe a response in a few words: its status, and what cut it short."""
    status = f"{outcome.status or ''} {outcome.reason or ''}".strip()
    cut = "closed early" if outcome.closed_early else FAILURES.get(outcome.error or "")
    return ", then ".join(filter(None, (status, cut)))


def error_in_body(interaction: Interaction) -> str | None:
    """Return the failure of a call whose status and connection say that all went well."""
    if interaction.outcome.error or not 200 <= (interaction.status or 0) < 300:
        return None
    return model.error if (model := interaction.model) else error_event(interaction.body)


def _by_name(pairs: Sequence[str]) -> dict[str, str]:
    values: dict[str, list[str]] = {}
    for pair in pairs:
        name, _, value = pair.partition("=")
        values.setdefault(name, []).append(value)
    return {name: ", ".join(repeats) for name, repeats in values.items()}


def _by_part(key: str) -> dict[str, str]:
    parts = (part.partition("\n") for part in key.split(matching.PART.decode())[1:])
    return {name.strip(): content for name, _, content in parts}


def _changed(what: str, before: dict[str, str], after: dict[str, str]) -> Iterator[Difference]:
    for name in before | after:
        if before.get(name) != after.get(name):
            yield f"{what} {name}".strip(), before.get(name), after.get(name)


HTTP = Http()
