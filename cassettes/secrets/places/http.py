"""Find credentials in HTTP headers and fields by their names."""

import base64
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

from ..heuristics import is_always_a_credential, is_no_value, is_plain, looks_random, names_credential
from ..span import SecretSpan, compiled

_LINE = rb"(?m)^([^:\s]+): *(\S.*)"
_SECRET_HEADER = re.compile(
    r"(?s)(?!access-control-).*(?:authorization|authentication|(?:^|-)(?:auth|jwt|signature(?:-(?!time)\w+)?"
    r"|hmac.*|credentials?"
    r"|session(?:-?id)?|csrf|xsrf|stripe-(?:account|context))"
    r"|(?<!idempotency)(?<!cache)(?<!public)(?<!websocket)(?<!surrogate)-key)"
)
#: The headers that say whose account a key belongs to, which go with the key.
ACCOUNT_HEADER = (
    r"(?:x-)?(?:openai|anthropic|goog|groq|mistral|cohere|together|xai|hf|ms|amzn?|cf|databricks|scaleway)-"
    r"(?:(?:user|quota|source|client|billing)-)?"
    r"(?:organi[sz]ation|org|project|account|workspace|team|tenant|subscription)(?:-(?:id|uuid|name))?"
    r"|x-amz-(?:source-)?expected-bucket-owner|x-hf-bill-to|chatgpt-account-id"
)
_SCHEME = rb"(?:[A-Za-z][\w-]* +(?=\S))?"
# Escaped quotes round a value are no part of it: some clients send it back without them.
_COOKIE = (
    rb'(?:^|;) *([^\s=;]+)=(?:"(?:\\")?((?:[^"\\]|\\.(?!"))++|(?:[^"\\]|\\.)++)(?:\\")?"'
    rb"""|([^\s;"](?: *+[^; ]++)*+)) *(?=;|\Z)"""
)
_SENSITIVE_NAME = re.compile(r"(?i)sess|sid\b|auth|token|jwt|csrf|xsrf|api|secret|pass")
_LOGIN_NAME = re.compile(r"(?i)login|remember|cred|pwd?\b|(?<![a-z])(?:pin|otp)\b|ticket|access")
PERSONAL_COOKIE = re.compile(
    _SENSITIVE_NAME.pattern + r"|key|id\b|user|login|remember|cred|pwd?\b|pin\b|otp|code|sig|ticket|access"
)
# A word, two short ones, a small number or a locale.
_PREFERENCE = re.compile(
    rb"[A-Za-z]?[a-z]{1,11}|[a-z]{1,7}[_:-][a-z]{1,7}|[A-Z]{1,5}|\d{1,3}|[a-z]{2}[_-][A-Za-z]{2}"
)
_FORM = rb"[?&;#]([\w%.\[\]-]{1,80})=([^&\s#;]++)(?=[&#;]|\s*\Z)"
_JSON = rb'"([\w-]{1,40})": ?(?:"((?:[^"\\]{1,8192}+|\\.){1,8192}+)"|(\d{6,}))'
_LONGEST_VALUE = 8192
#: In a request these hold a credential too, unless the value is plain.
_SENT_CREDENTIAL = re.compile(
    r"pwd?|pass|auth|jwt|token|secret|(?:j|php)?sess(?:ion)?_?id|code_verifier|(?:client_)?assertion|appid"
    r"|subscription.key|password\d?_?(?:confirm\w*|again|repeat|\d)"
)
#: An OAuth client makes these anew for each login.
OF_ONE_LOGIN = ("state", "nonce", "code_challenge")
# In JSON, also within a JSON string, in GraphQL and in a form. This runs on lower-cased text.
_PASSWORD_FIELD = (
    rb"""pass(?:word|wd|phrase)(?:\\*+"?: ?\\*+"([^\s"\\]{1,200}+)\\*+"|=([^\s&"'\\<(),]{1,200}+)(?=&|\Z))"""
)
_START_OF_NAME = rb'(?:\A|[?&"\n({]|, )([\w-]{0,40})\Z'


def in_headers(block: bytes) -> Iterator[SecretSpan]:
    """Find the credentials in a block of headers."""
    for line in compiled(_LINE).finditer(block):
        name = line[1].decode(errors="replace").lower().removesuffix("-bin")  # as in gRPC's metadata
        start, end = line.span(2)
        if name in ("cookie", "set-cookie"):
            yield from (span.moved(start) for span in in_cookies(line[2], several=name == "cookie"))
        elif re.fullmatch(ACCOUNT_HEADER, name):
            yield SecretSpan(start, end, name, only_here=not looks_random(line[2], 12))
        elif _SECRET_HEADER.fullmatch(name) or names_credential(name):
            if "auth" in name and (scheme := compiled(_SCHEME).match(line[2])):
                start += scheme.end()
            yield SecretSpan(start, end, name, only_here=not _is_sensitive(name, line[2]))


def in_cookies(value: bytes, *, several: bool) -> Iterator[SecretSpan]:
    """Find the values in a Cookie header (`several`), or the single value in a Set-Cookie header."""
    for cookie in compiled(_COOKIE).finditer(value):
        if cookie.start() and not several:
            return
        name, group = cookie[1].decode(errors="replace"), cookie.lastindex or 0
        if _PREFERENCE.fullmatch(cookie[group]) and not PERSONAL_COOKIE.search(name):
            continue
        yield SecretSpan(*cookie.span(group), f"cookie.{name}", not _is_sensitive(name, cookie[group]))


def _is_sensitive(name: str, value: bytes) -> bool:
    """Whether to redact a value everywhere else too. That would be wrong for `tz=Europe/Oslo`."""
    if _LOGIN_NAME.search(name) and re.search(rb"\d", value) and len(value) >= 4:
        return True
    return bool(_SENSITIVE_NAME.search(name) or (len(value) >= 16 and re.search(rb"\d", value)))


def in_fields(data: bytes, *, sent: bool) -> Iterator[SecretSpan]:
    """Find the credentials in a URL, a form or JSON. `sent` says that the data is part of a request."""
    is_json = data[:64].lstrip().startswith((b"{", b"["))
    of_oauth = ["code"] if sent and b"authorization_code" in data else []
    if sent and b"response_type=" in data:
        of_oauth += OF_ONE_LOGIN
    # With a separator before the first field too, the search can skip from one to the next.
    for field in compiled(_JSON if is_json else _FORM).finditer(b"&" + data):
        if not (name := _suspect_name(field[1])):
            continue
        group = field.lastindex or 0
        value = field[group]
        certain = names_credential(name) and is_always_a_credential(name)
        if sent:
            likely = name in of_oauth or _SENT_CREDENTIAL.fullmatch(name) is not None
            is_secret = certain or (likely and looks_random(value, 8))
        else:  # A response may say `"password": "is too short"`, so the name is not enough.
            is_secret = names_credential(name) and looks_random(value, 8 if certain else 16)
        if is_secret and len(value) <= _LONGEST_VALUE:
            yield SecretSpan(*field.span(group), name).moved(-1)


def in_password_fields(data: bytes) -> list[SecretSpan]:
    """Find the plain words in fields that are named as passwords, wherever they stand in a text."""
    spans: list[SecretSpan] = []
    for field in compiled(_PASSWORD_FIELD).finditer(data.lower()):
        start, end = field.span(field.lastindex or 0)
        before = compiled(_START_OF_NAME).search(data, max(0, field.start() - 41), field.start())
        is_named = before and names_credential(before[1].decode() + "password")
        if is_named and is_plain(value := data[start:end], 6) and not is_no_value(value):
            spans.append(SecretSpan(start, end, "password", only_here=True))
    return spans


@lru_cache(maxsize=1024)
def _suspect_name(key: bytes) -> str | None:
    """Return the last part of a field's key, if that could name a credential."""
    name = re.split(r"\[|%5b|\.", key.decode().lower().removesuffix("]").removesuffix("%5d"))[-1]
    is_of_oauth = name == "code" or name in OF_ONE_LOGIN
    return name if is_of_oauth or names_credential(name) or _SENT_CREDENTIAL.fullmatch(name) else None


def basic_credentials(encoded: bytes) -> list[bytes]:
    """Return the user and the password in Basic credentials, or nothing for any other value."""
    with suppress(ValueError):
        if b":" in (decoded := base64.b64decode(encoded, validate=True)):
            return decoded.split(b":", 1)
    return []
