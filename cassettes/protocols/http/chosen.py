"""Tell the request headers that a caller chose from those that a client adds or that each run makes anew."""

import re
from functools import lru_cache
from typing import NamedTuple

from ... import secrets
from ..._base.text import to_bytes
from . import user_agent
from .headers import Headers
from .matching import OPERATION_HEADERS

#: The headers whose values are new for each request.
NEW_EACH_TIME = (
    r".*idempoten.*|.*nonce.*|.*timestamp.*|(?:x-(?:\w+-)?)?date|x-request-(?:time|start)|repeatability-.*"
    r"|(?:.*-)?(?:req(?:uest)?|correlation|trace|span|invocation|operation|transaction)-?(?:uu)?id"
    r"|traceparent|tracestate|baggage|b3|x-b3-.*|sentry-trace|newrelic|request-context|.*-trace-?(?:context|parent)"
    r"|(?:x-)?(?:datadog|newrelic|instana|honeycomb|ot)-.*|uberctx-.*|sw8.*|grpc-trace-bin|.*telemetry.*"
)
_NEVER_CHOSEN = re.compile(
    # The connection, the framing and the client's name.
    r"(?s)host|connection|keep-alive|te|trailer|expect|upgrade|http2-settings|via|priority|proxy-.*|:.*"
    r"|accept-encoding|transfer-encoding|content-(?:length|encoding|md5|digest)|(?:repr-)?digest"
    r"|(?:.*-)?(?:user-?agent|ua)|sec-(?!websocket-protocol).*|upgrade-insecure-requests|dnt"
    f"|{NEW_EACH_TIME}"
    r"|(?:.*-)?retry-(?:count|attempt)"
    # What SDKs say about themselves, and what they derive from the body or from the kind of key.
    r"|x-stainless-.*|x-fern-.*|(?:.*-)?sdk(?:-.*)?|x-(?:\w+-)?client-(?:version|info|name|os|sku|ver|cpu)"
    r"|x-amz-(?:content-sha256|checksum-.*|trailer|decoded-content-length|api-version)"
    r"|x-amzn-query-mode|x-goog-(?:api-client|gcs-.*|hash)|x-ms-return-client-request-id"
    r"|stripe-request-trigger|mcp-(?:protocol-version|method|name|param-.*)"
)
#: Its value is new each time, but without it a retry may do its work twice.
_IDEMPOTENCY_KEY = ("idempotency-key", "x-idempotency-key")
_SDK = re.compile(r"x-stainless-|x-fern-|x-stripe-client-|amz-sdk-|x-goog-api-client|x-ms-client-request-id")
#: What a browser fills in by itself, from the page, its settings and its cache.
BROWSER_PLACES = re.compile(
    r"cookie .*|header (?:accept-language|origin|referer|user-agent|cache-control|pragma"
    r"|if-none-match|if-modified-since)"
)
#: One machine's AWS key has a session token, and another's has none.
SESSION_TOKEN = "header x-amz-security-token"
_JSON = "application/json"
_DEFAULTS = {
    ("accept", "*/*"),
    ("accept", "application/json, text/plain, */*"),  # axios
    ("accept", "application/json, */*;q=0.5"),  # HTTPie
    ("accept-language", "*"),  # Node
}
#: These clients call any body a form. So may one that gives no name.
_GUESSES_FORM = re.compile(r"(?i)python-urllib/|tornado|(?:py|lib)?curl|wget|fieldtape|\Z")
#: Some clients give these to a body that has no type. The clients in `_NEVER_GUESSES` do not.
GUESSED_TYPES = ("text/plain", "application/octet-stream")
_NEVER_GUESSES = re.compile(r"(?i)python-(?:httpx|requests|urllib)|boto|curl/|fieldtape")
_TYPE_NOISE = re.compile(r'; ?(?:boundary=(?:"[^"]*"|[^;]*)|charset="?utf-?8"?)', re.IGNORECASE)
_LISTS = ("accept", "accept-language", "cache-control", "sec-websocket-protocol")
_SETS = ("anthropic-beta", "openai-beta")


class Sent(NamedTuple):
    """What a block of request headers says. A place is "header NAME" or "cookie NAME"."""

    #: The normalised value at each place that a caller can choose, apart from credentials.
    values: dict[str, str]
    #: The places among those whose value is the client's default.
    defaults: frozenset[str]
    #: The value of each credential and cookie. A cassette holds placeholders for these.
    credentials: dict[str, str]
    host: str
    by_browser: bool
    by_sdk: bool


@lru_cache(maxsize=256)
def sent_in(block: str, method: str) -> Sent:
    """Sort a request's headers. The result is shared, and must not be changed."""
    headers: dict[str, str] = {}
    for name, value in Headers.parse(block):
        name = name.lower()
        separator = "; " if name == "cookie" else ", "
        headers[name] = headers[name] + separator + value if name in headers else value
    by_sdk = any(map(_SDK.match, headers))
    by_browser = _is_browser(headers)
    values: dict[str, str] = {}
    credentials: dict[str, str] = {}
    defaults: set[str] = set()
    for name, value in headers.items():
        role, place = _role(name), f"header {name}"
        if role == "cookies":
            pairs = (cookie.strip().partition("=") for cookie in value.split(";") if cookie.strip())
            credentials |= {f"cookie {key}": text.strip('"\\') for key, _, text in pairs}
        elif role == "credential":
            credentials[place] = value
        elif role == "choice":
            values[place] = value = _normalise(name, value)
            if _is_default(name, value, headers, method) or (by_sdk and _is_sdk_default(name, value)):
                defaults.add(place)
    if not by_browser and (agent := user_agent.chosen_part(headers.get("user-agent", ""))):
        values["header user-agent"] = agent
    if by_browser and headers.get("sec-fetch-dest") != "empty" and "*/*;q=" in headers.get("accept", ""):
        defaults.add("header accept")  # of a page, an image or a style sheet
    return Sent(values, frozenset(defaults), credentials, headers.get("host", "").lower(), by_browser, by_sdk)


def split_scheme(place: str, value: str) -> tuple[str, str]:
    """Return a credential's scheme in lower case, such as "bearer", and the secret after it."""
    scheme, space, secret = value.partition(" ")
    if place == "header authorization" and (space or scheme.lower() in ("bearer", "basic", "token")):
        return scheme.lower(), secret.strip()
    return "", value


def is_blank(place: str, value: str) -> bool:
    """Whether a credential is what code makes of a missing value, such as `Bearer None`."""
    return split_scheme(place, value)[1] in ("", "None", "undefined")


@lru_cache(maxsize=1024)
def _role(name: str) -> str | None:
    if name == "cookie":
        return "cookies"
    if name in _IDEMPOTENCY_KEY:
        return "choice"
    if name in OPERATION_HEADERS or _NEVER_CHOSEN.fullmatch(name):
        return None
    if re.fullmatch(secrets.ACCOUNT_HEADER, name):  # It goes with the key, which may be another or none.
        return None
    is_secret = any(secrets.in_headers(to_bytes(f"{name}: value")))
    return "credential" if is_secret else "choice"


def _is_browser(headers: dict[str, str]) -> bool:
    if "sec-fetch-site" in headers:
        return True
    # A browser sends that header only to HTTPS and to loopback.
    has_page = not headers.keys().isdisjoint(("referer", "origin", "upgrade-insecure-requests"))
    return has_page and "accept-language" in headers and headers.get("user-agent", "").startswith("Mozilla/")


def _normalise(name: str, value: str) -> str:
    if name in _IDEMPOTENCY_KEY:
        return "(any value)"
    if name == "content-type":
        media_type, separator, parameters = _TYPE_NOISE.sub("", value).partition(";")
        return media_type.lower() + separator + parameters.strip()
    if name in _LISTS or name in _SETS:
        items = [item.strip().replace("; ", ";") for item in value.split(",")]
        return ", ".join(sorted(set(items)) if name in _SETS else items)
    return value


def _is_default(name: str, value: str, headers: dict[str, str], method: str) -> bool:
    if name == "content-type" and method in ("GET", "HEAD", "OPTIONS"):
        return True
    if name == "content-type" and value in GUESSED_TYPES:
        return not _NEVER_GUESSES.match(headers.get("user-agent", ""))
    if (name, value) == ("content-type", "application/x-www-form-urlencoded"):
        return bool(_GUESSES_FORM.match(headers.get("user-agent", "")))
    return (name, value) in _DEFAULTS


def _is_sdk_default(name: str, value: str) -> bool:
    return name in _IDEMPOTENCY_KEY or (name in ("accept", "content-type") and value == _JSON)
