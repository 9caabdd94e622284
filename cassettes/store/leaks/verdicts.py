"""Judge whether a value that recording would redact is a credential that somebody must revoke."""

import base64
import re
from typing import Literal

from ...protocols.framing import json_value
from ...protocols.loose_json import LooseJson
from ...secrets import token_formats
from ...secrets.heuristics import looks_random, names_password
from ...secrets.places.http import ACCOUNT_HEADER, OF_ONE_LOGIN, basic_credentials

#: Where a value stands: in a header, in the rest of a request, in an answer, or in a web page.
Place = Literal["header", "sent", "answer", "page"]

# Names of values that say who calls, prove one request, route it, or are meant to be published.
_OPENS_NOTHING = re.compile(
    rf"(?:{ACCOUNT_HEADER}|stripe-(?:account|context)|{'|'.join(OF_ONE_LOGIN)}|code|code_verifier|ice-pwd)\Z"
    r"|.*(?:signature|hmac|[cx]srf|authenticity|verification_?token|forgery|captcha|challenge"
    r"|public|publishable|site_?key|track|analytic|visit|anon|guest|affinity|sticky|routing|partition"
    r"|model-session|waf|incap|awsalb|bigip|_hj|consent|cursor|hashed|digest|fingerprint|hidtoken)"
)
_LOGIN_COOKIE = re.compile(r"sess|sid\b|auth|token|jwt")
_SESSION_ID = re.compile(r"(?!cookie\.).*session(?:[-_]?id)?\Z")
_UUID = re.compile(rb"(?i)[\da-f]{8}(?:-?[\da-f]{4}){3}-?[\da-f]{12}")
# In an answer these are parts of a link that is handed out, such as an embedded player's.
_OF_A_LINK = ("key", "url-token")
# Keys that their vendors publish in web pages, and the id of a temporary AWS key.
_PUBLIC = re.compile(rb"(?:pk[_.-]|phc_|pub[\da-f]{32}\Z|6L[\w-]{38}\Z|ASIA[A-Z\d]{16}\b)")
# What other tools, manuals and people put in a secret's place. This runs on lower-cased text.
_SCRUBBED = re.compile(
    rb"[<{\[][^<{\[\n]*[>}\]]|redact|dummy|filter|scrub|censor|placeholder|fake|invalid|example"
    rb"|sanitiz|obfuscat|removed|masked|xxxxxx|\*[*#]{2}|#[*#]{2}|\.\.\."
)
_MADE_UP = re.compile(rb"(?i)(?<![a-z])(?:test|mock|sample|your|foo|bogus|wrong|change_?me|not[-_]|hidden)")
_RANDOM_RUN = re.compile(rb"[A-Za-z\d]{16}")
_WORDS = re.compile(rb"(?:[A-Z]?[a-z]++|[A-Z]++|\d{1,4}+)(?:[-_.](?:[A-Z]?[a-z]++|[A-Z]++|\d{1,4}+))++")
_JWT = re.compile(rb"eyJ[\w-]++\.(eyJ[\w-](?:[\w-]{4})*+(?:[\w-]{2,3})?)\.[\w-]*+")
_LIFE_OF_A_LINK = 600


def is_live(name: str, value: bytes, place: Place) -> bool:
    """Whether a value that was found under some name opens something."""
    name = name.lower()
    if (is_cookie := name.startswith("cookie.")) and not _LOGIN_COOKIE.search(name):
        return False
    if _OPENS_NOTHING.match(name) or _PUBLIC.match(value) or _is_made_up(name, value):
        return False
    if is_cookie:
        return True
    if _SESSION_ID.match(name) and _UUID.fullmatch(value):  # It ties calls together, beside the real key.
        return False
    if place == "page":  # Whatever a site gives to every browser is public, unless it is a vendor's secret.
        is_secret_format = token_formats.prefix_length(value) and not value.startswith((b"AIza", b"ey"))
        return bool(is_secret_format) or name == "private-key" or names_password(name)
    if name.startswith("x-amz-"):  # Outside a header, it is part of a signed link or form.
        return place == "header"
    return place != "answer" or name not in _OF_A_LINK


def _is_made_up(name: str, value: bytes) -> bool:
    if b"PRIVATE KEY" in value:
        return len(value) < 400 and bool(_SCRUBBED.search(value.lower()))
    if jwt := _JWT.fullmatch(value):
        return _is_harmless_jwt(base64.urlsafe_b64decode(jwt[1] + b"=="))
    if "authorization" in name and (basic := basic_credentials(value)):
        secret = max(basic, key=len) if len(basic[1]) < 2 else basic[1]  # Some APIs take a key as the user.
        return secret.lower() in (b"", b"pass", b"passwd", b"password", b"secret") or _is_stand_in(secret)
    if _is_stand_in(value) or not looks_random(value.strip(b"="), 12) or b"\n" in value:
        return True
    if name == "telegram-token":  # A commit's hash may follow a number and a colon too.
        return not value.startswith(b"AA")
    return "pass" not in name and (
        not value.isascii() or (bool(_WORDS.fullmatch(value)) and not _is_random(value))
    )


def _is_stand_in(value: bytes) -> bool:
    if _SCRUBBED.search(value.lower()) or len(set(value) - set(b"-_")) < 2:
        return True
    return not _is_random(value) and bool(_MADE_UP.search(value))


def _is_random(value: bytes) -> bool:
    return bool(_RANDOM_RUN.search(value))


def _is_harmless_jwt(payload: bytes) -> bool:
    """Whether a JWT is a manual's example, or signs a link for some minutes."""
    claims = LooseJson(json_value(payload))
    start, end = (claims["nbf"] or claims["iat"]).value, claims["exp"].value
    if isinstance(start, int) and isinstance(end, int) and end - start <= _LIFE_OF_A_LINK:
        return True
    return claims["name"].text.lower() in ("john doe", "none", "test")
