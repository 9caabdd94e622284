"""Note where the values in a request came from, which decides how strictly a replay compares them."""

import base64
import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from urllib.parse import parse_qsl

from ....cassettes import secrets
from ....cassettes._base.text import to_bytes, to_text
from ....cassettes.kinds.http_details import WebRequest
from ....cassettes.model.http_records import Origin
from ....cassettes.protocols.http import chosen
from ....cassettes.protocols.http.matching import split_url
from ....cassettes.secrets.checks import checks_of
from ....cassettes.secrets.heuristics import names_secret_variable

#: The headers in which an SDK names the API version that it was built for: its module and that constant.
_PINNED_VERSIONS = {
    "anthropic-version": ("anthropic._client", "ANTHROPIC_API_VERSION"),
    "stripe-version": ("stripe._api_version", "_ApiVersion.CURRENT"),
}
_PINNED_VERSION = re.compile(rf"\n({'|'.join(_PINNED_VERSIONS)}): (.*)")
_OLDEST_ANTHROPIC_VERSION = "2023-06-01"
_SHORTEST_PART = 4


def from_sdk(block: str) -> tuple[Origin, ...]:
    """Return an origin for each API version in a lower-case header block that is its SDK's own."""
    found: list[Origin] = []
    for name, value in _PINNED_VERSION.findall(block):
        if not chosen.sent_in(block, "").by_sdk:
            continue
        module, constant = _PINNED_VERSIONS[name]
        pinned: object = sys.modules.get(module)
        for attribute in constant.split("."):
            pinned = getattr(pinned, attribute, None)
        is_other_language = "python" not in block
        if is_other_language or value == (pinned or _OLDEST_ANTHROPIC_VERSION):
            found.append(Origin(f"header {name}", given_by="client"))
    return tuple(found)


def of_recording(request: WebRequest, method: str) -> tuple[Origin, ...]:
    """Return all the origins to store with a request that is being made for real."""
    return (*request.origins, *_of_headers(request, method), *_of_query(request))


def _of_headers(request: WebRequest, method: str) -> Iterator[Origin]:
    sent = chosen.sent_in(request.headers or "", method)
    for place, value in sent.values.items():
        if place in sent.defaults or place == "header content-type":
            continue
        if variable := _secret_variable_in(value):
            yield Origin(place, variable)
    for place, value in sent.credentials.items():
        scheme, secret = chosen.split_scheme(place, value)
        if chosen.is_blank(place, value):
            yield Origin(place, given_by="client")
        elif variable := _variable_behind(scheme, secret, value):
            yield Origin(place, variable)
        elif place.startswith("cookie ") and _is_preference(place.partition(" ")[2], secret):
            yield Origin(place, check=checks_of(to_bytes(secret))[0])


def _of_query(request: WebRequest) -> Iterator[Origin]:
    for name, value in parse_qsl(split_url(request.url)[3]):
        place = f"query {name}"
        if chosen.is_blank(place, value):
            yield Origin(place, given_by="client")
        elif len(value) >= _SHORTEST_PART and (variable := _secret_variable_in(value)):
            yield Origin(place, variable)


def _variable_behind(scheme: str, secret: str, whole: str) -> str | None:
    """Return the variable that a credential was made from. Any name counts if it holds the whole secret."""
    if scheme == "basic" and not _secret_variable_in(whole):
        with suppress(ValueError):
            whole = to_text(base64.b64decode(secret, validate=True))
            secret = whole.partition(":")[2] or whole.rstrip(":")
    if variable := _secret_variable_in(whole):
        return variable
    names = (name for name, value in os.environ.items() if value.strip() in (secret, whole))
    return next(names, None) if len(secret) >= _SHORTEST_PART else None


def _secret_variable_in(text: str) -> str | None:
    """Return the variable with a secret's name that makes up the most of a text."""
    values = {name: os.environ[name].strip() for name in os.environ if _names_secret(name)}
    words = re.split(r"[\s:/=,]+", text)
    found = [
        name
        for name, value in values.items()
        if value and (value in words or (len(value) >= 2 * _SHORTEST_PART and value in text))
    ]
    return max(sorted(found), key=lambda name: len(values[name]), default=None)


@lru_cache(maxsize=1024)
def _names_secret(variable: str) -> bool:
    return names_secret_variable(variable.upper())


def _is_preference(name: str, value: str) -> bool:
    """Whether a cookie is an ordinary one, such as `theme=dark`, and not a secret."""
    return all(span.only_here for span in secrets.in_headers(to_bytes(f"cookie: {name}={value}")))
