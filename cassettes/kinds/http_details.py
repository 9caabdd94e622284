"""Compare what the caller of an HTTP request or a WebSocket chose, beyond the URL and the body."""

import os
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from .._base.text import to_bytes, to_text
from ..model.grpc_records import GrpcRequest
from ..model.http_records import HttpRequest, Origin, WebSocketRequest
from ..model.secret import PLACEHOLDER
from ..protocols.http import chosen, matching
from ..protocols.http.chosen import Sent
from ..protocols.json_diff import Difference
from ..secrets.checks import checks_behind
from ..secrets.heuristics import names_secret_variable
from ..settings.ignore import Ignore

WebRequest = HttpRequest | WebSocketRequest | GrpcRequest

_PORT = re.compile(r"(://[^/\s]*):\d+")
_NO_ORIGIN = Origin("")
#: A command's author cannot know these of the client that will replay it.
_LEFT_TO_THE_CLIENT = re.compile(
    r"(?s)header (?:accept: [^,]*json.*|(?:content-type|user-agent|[\w-]*(?:version|idempotency-key)): .*)"
)


def are_alike(recorded: WebRequest, asked: WebRequest, method: str) -> bool:
    """Whether two requests surely have no `differences`. This is quick, and true of most calls."""
    if recorded.socket != asked.socket or recorded.origins:
        return False
    if recorded.url != asked.url and _host_and_query(recorded.url) != _host_and_query(asked.url):
        return False
    return _headers_are_alike(recorded.headers or "", asked.headers or "", method)


def _host_and_query(url: str) -> tuple[str, str]:
    _, server, _, query = matching.split_url(url)
    return matching.host_of(server), query


@lru_cache(maxsize=1024)
def _headers_are_alike(recorded: str, asked: str, method: str) -> bool:
    before, after = chosen.sent_in(recorded, method), chosen.sent_in(asked, method)
    if matching.host_of(before.host) != matching.host_of(after.host):
        return False
    if before.values != after.values or _schemes(before) != _schemes(after):
        return False
    return all(
        "<secret:" in old or old == after.credentials.get(place) for place, old in before.credentials.items()
    )


def _schemes(sent: Sent) -> dict[str, str]:
    given = (pair for pair in sent.credentials.items() if not chosen.is_blank(*pair))
    return {place: chosen.split_scheme(place, value)[0] for place, value in given}


@lru_cache(maxsize=1024)
def credentials(recorded: str, asked: str, method: str) -> tuple[tuple[bytes, bytes], ...]:
    """Pair the placeholders in a recording's headers and cookies with what a call sends there."""
    after = chosen.sent_in(asked, method).credentials
    pairs = (
        (chosen.split_scheme(place, old)[1], chosen.split_scheme(place, after[place])[1])
        for place, old in chosen.sent_in(recorded, method).credentials.items()
        if place in after and not chosen.is_blank(place, after[place])
    )
    return tuple((to_bytes(old), to_bytes(new)) for old, new in pairs if PLACEHOLDER.fullmatch(old))


def differences(recorded: WebRequest, asked: WebRequest, method: str, ignore: Ignore) -> Iterator[Difference]:
    """Yield what differs between a call and a recording that has `chosen_by`."""
    if recorded.socket != asked.socket and "socket" not in ignore.names:
        old, new = (path and ignore.cut(path) for path in (recorded.socket, asked.socket))
        yield "socket", old, new
    if recorded.url != asked.url:
        yield from _in_query(recorded, asked, ignore)
    if recorded.headers != asked.headers:
        before, after = (chosen.sent_in(each.headers or "", method) for each in (recorded, asked))
        hosts = _chosen_host(recorded, before), _chosen_host(asked, after)
        if hosts[0] != hosts[1] and not ignore.has_header("host"):
            yield "header host", *hosts
        by_browser = before.by_browser or after.by_browser
        for place, old, new in (
            *_in_values(recorded, asked, before, after),
            *_in_credentials(recorded, before, after),
        ):
            if by_browser and chosen.BROWSER_PLACES.fullmatch(place):
                continue
            if not ignore.has_header(place.partition(" ")[2]) and not (
                place.startswith("cookie ") and ignore.has_header("cookie")
            ):
                yield place, _without_ignored(old, ignore), _without_ignored(new, ignore)


def in_form(recorded: bytes, asked: bytes, ignore: Ignore) -> Iterator[Difference]:
    """Yield the types of a multipart body's parts, or the order of a form's repeated keys, if they differ."""
    if not matching.is_multipart(asked):
        yield from _reordered("form", *(matching.form_pairs(form, ignore) for form in (recorded, asked)))
    elif matching.is_multipart(recorded) and not ignore.has_header("content-type"):
        for old, new in zip(matching.parts(recorded, ignore), matching.parts(asked, ignore), strict=False):
            if old.media_type != new.media_type and not (_may_be_guessed(old) and _may_be_guessed(new)):
                label = f"type of part {to_text(old.name)}"
                yield label, to_text(old.media_type) or None, to_text(new.media_type) or None


def _may_be_guessed(part: matching.Part) -> bool:
    """Whether a client may have chosen a part's type. Each machine has its own table of extensions."""
    import mimetypes

    media_type, name = to_text(part.media_type), to_text(part.file_name)
    if media_type in ("", *chosen.GUESSED_TYPES):
        return True
    guess = mimetypes.guess_type(name)[0]
    if guess is None:
        return "." in name
    return media_type == guess or any("/x-" in each or "/vnd." in each for each in (media_type, guess))


def _reordered(
    what: str, recorded: Iterable[tuple[str, str]], asked: Iterable[tuple[str, str]]
) -> Iterator[Difference]:
    """Yield each key of a query or a form whose values are the same, but in another order."""
    after = matching.values_by_name(asked)
    for name, old in matching.values_by_name(recorded).items():
        new = after.get(name, [])
        if old != new and sorted(old) == sorted(new):
            yield f"order of {what} {name}", ", ".join(old), ", ".join(new)


def _chosen_host(request: WebRequest, sent: Sent) -> str | None:
    """Return the name in a Host header, unless it is the URL's own."""
    host = matching.host_of(sent.host)
    return host if host and host != matching.host_of(matching.split_url(request.url)[1]) else None


def _in_query(recorded: WebRequest, asked: WebRequest, ignore: Ignore) -> Iterator[Difference]:
    old, new = (matching.query_pairs(each.url, ignore) for each in (recorded, asked))
    yield from _reordered("query", old, new)
    after = dict(new)
    for name, value in old:
        place = f"query {name}"
        if not PLACEHOLDER.fullmatch(value) or not chosen.is_blank(place, after.get(name, "")):
            continue
        origin = _origin(recorded, place)
        if origin.given_by != "client" and not _is_unset(origin):
            yield place, value, None


def _in_values(recorded: WebRequest, asked: WebRequest, before: Sent, after: Sent) -> Iterator[Difference]:
    for place in before.values | after.values:
        old, new = before.values.get(place), after.values.get(place)
        if old == new:
            continue
        was_chosen, is_chosen = _is_chosen(place, recorded, before), _is_chosen(place, asked, after)
        if not was_chosen and not is_chosen:
            continue
        if (
            not was_chosen
            and recorded.chosen_by != "code"
            and _LEFT_TO_THE_CLIENT.fullmatch(f"{place}: {new}")
        ):
            continue
        if new is None and _is_unset(_origin(recorded, place)):
            continue
        yield place, old, new


def _is_chosen(place: str, request: WebRequest, sent: Sent) -> bool:
    if place not in sent.values or place in sent.defaults:
        return False
    return _origin(request, place).given_by != "client"


def _in_credentials(recorded: WebRequest, before: Sent, after: Sent) -> Iterator[Difference]:
    sent = {place: value for place, value in after.credentials.items() if not chosen.is_blank(place, value)}
    # The key may come by another header here than it did when it was recorded.
    has_other_keys = recorded.chosen_by == "capture model" or (recorded.chosen_by != "code" and after.by_sdk)
    for place, old in before.credentials.items():
        origin = _origin(recorded, place)
        if origin.given_by == "client" or chosen.is_blank(place, old):
            continue
        if place == chosen.SESSION_TOKEN and "<secret:" in old:  # Only one that an answer gave must agree.
            continue
        if place in sent:
            yield from _in_credential(origin, place, old, sent[place])
        elif _is_unset(origin):
            has_other_keys = True
        elif not (recorded.chosen_by == "capture model" and sent):
            yield place, old, None
    for place, new in sent.items():
        is_new = place not in before.credentials and place != chosen.SESSION_TOKEN and not has_other_keys
        if is_new and not _is_from_variable(place, new):
            yield place, None, _masked(place, new)


def _in_credential(origin: Origin, place: str, old: str, new: str) -> Iterator[Difference]:
    """Yield a difference if two credentials are known to differ in more than the value of one secret."""
    old_scheme, old_secret = chosen.split_scheme(place, old)
    scheme, secret = chosen.split_scheme(place, new)
    value_here = os.environ.get(origin.variable or "", "")
    scheme_is_in_variable = origin.variable and not old_scheme and (not value_here or " " in value_here)
    if old_scheme != scheme and not scheme_is_in_variable:
        yield place, f"{old_scheme} ...".strip(), _masked(place, new)
    elif not PLACEHOLDER.fullmatch(old_secret):  # It is no secret, or the stand-in that an answer gave.
        if secret != old_secret and "<secret:" not in old_secret:
            yield place, old, new
    elif PLACEHOLDER.fullmatch(secret):  # A cassette without stand-ins gave it.
        return
    elif origin.check and origin.check not in checks_behind(to_bytes(secret)):
        yield place, "one value", "another value"
    elif value_here and value_here.strip() not in new and (other := _secret_variable_with(secret)):
        yield place, f"${origin.variable}", f"${other}"


def _secret_variable_with(value: str) -> str | None:
    names = (name for name, text in os.environ.items() if text == value)
    return next((name for name in names if names_secret_variable(name.upper())), None)


def _is_from_variable(place: str, credential: str) -> bool:
    """Whether a credential is this machine's key, which the recording's machine may have lacked."""
    return _secret_variable_with(chosen.split_scheme(place, credential)[1]) is not None


def _masked(place: str, credential: str) -> str:
    return f"{chosen.split_scheme(place, credential)[0]} ...".strip()


def _origin(request: WebRequest, place: str) -> Origin:
    return next((origin for origin in request.origins if origin.place == place), _NO_ORIGIN)


def _is_unset(origin: Origin) -> bool:
    """Whether a value came from a variable that this run does not have."""
    return origin.variable is not None and not os.environ.get(origin.variable)


def _without_ignored(value: str | None, ignore: Ignore) -> str | None:
    if value is None:
        return None
    return ignore.cut(_PORT.sub(r"\1", value) if ignore.port else value)
