"""Describe the form of a secret, and make a stand-in that has it.

A form is text in which `<36 letters>` stands for a run of characters, `<base64>…</base64>` for the encoding
of another form, `<private-key …>` for a key that loads, and `<lt>` for `<`.
"""

import base64
import hashlib
import re
import string
from collections.abc import Callable
from functools import lru_cache
from itertools import count

from ..._base.text import to_bytes, to_text
from ...model import Secret
from ...protocols import framing
from ...secrets import token_formats
from . import private_keys

MAX_LENGTH = 2**16
#: The narrowest comes first. The first character of each fills a stand-in, and is zero in base64 and base32.
_ALPHABETS = {
    "digits": string.digits,
    "hex": "0123456789abcdef",
    "HEX": "0123456789ABCDEF",
    "lower": string.ascii_lowercase,
    "upper": string.ascii_uppercase,
    "letters": string.ascii_uppercase + string.ascii_lowercase,
}
# Only this many characters of a run vary, which keeps a stand-in far from what scanners take for random.
_VARIED = 6
_MAX_KEYS = 4
_RUN = re.compile(rf"<(\d{{1,5}}) ({'|'.join(_ALPHABETS)})>")
_ENCODED = re.compile(r"<(base64(?:url)?)>((?:[^<]|<lt>)*+)</\1>")
# In a shorter secret, which a person may have chosen, the places of the punctuation would say too much.
_SHORTEST_STRUCTURED = 20
_SEPARATORS = r"([.:|,;&@ ]|=+)"
_UUID = re.compile(r"(?i)[\da-f]{8}-[\da-f]{4}-([1-8])[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}")
_JWT = re.compile(r"(eyJ[\w-]+)\.(eyJ[\w-]+)\.([\w-]*)")
_JSON_VALUE = re.compile(r'"((?:[^"\\]|\\.)*+)"(\s*:)?|\d+')

#: Says whether a form may show a value of a JSON secret, given its key and whether it is a JWT's claim.
IsHarmless = Callable[[str, str, bool], bool]


def form_of(value: bytes, is_harmless: IsHarmless) -> str:
    """Describe a secret by its fixed prefix, its structure, and the alphabets and lengths of its parts."""
    text = to_text(value[:MAX_LENGTH])
    if key := private_keys.described(text):
        return key
    if jwt := _JWT.fullmatch(text):
        header, claims = (_from_base64(part) for part in jwt.groups()[:2])
        if header and claims and framing.json_value(header) and framing.json_value(claims):
            parts = [f"<base64url>{_json(part, is_harmless, True)}</base64url>" for part in (header, claims)]
            return ".".join([*parts, f"<{len(jwt[3])} letters>"])
    if text.startswith("{") and framing.json_value(text):
        return _json(text, is_harmless, False)
    if uuid := _UUID.fullmatch(text):
        return "<8 {0}>-<4 {0}>-{1}<3 {0}>-8<3 {0}>-<12 {0}>".format(
            "HEX" if text.isupper() else "hex", uuid[1]
        )
    if prefix := token_formats.prefix_length(value):
        return _literal(text[:prefix]) + _runs(text[prefix:], separated=True)
    inner = (
        _from_base64(text)
        if len(text) >= 8 and not re.fullmatch(r"[\da-fA-F]+|[a-z]+|[A-Z]+", text)
        else None
    )
    if inner and (form := _decoded(inner, is_harmless)):
        encoding = "base64" if len(text) % 4 == 0 and not re.search("[-_]", text) else "base64url"
        return f"<{encoding}>{form}</{encoding}>" + ("=" * text.count("=") if encoding == "base64url" else "")
    body = text.rstrip("=")
    return _runs(body, separated=len(text) >= _SHORTEST_STRUCTURED) + text[len(body) :]


@lru_cache(maxsize=1024)
def stand_in_for(secret: Secret) -> bytes:
    """Make the stand-in for a secret that has a form. It is the same on every machine."""
    numbers, left = count(), MAX_LENGTH

    def fill(run: re.Match[str]) -> str:
        nonlocal left
        length, alphabet = min(int(run[1]), left), _ALPHABETS[run[2]]
        left -= length
        noise = hashlib.sha256(to_bytes(f"{secret.identity} {next(numbers)}")).digest()[:_VARIED]
        # A number has no leading zero, and the end of base64 has no spare bits.
        varied = "".join(alphabet[1 + byte % (len(alphabet) - 1)] for byte in noise)
        return (varied[: max(1, length - 1)] + alphabet[0] * length)[:length]

    def encode(part: re.Match[str]) -> str:
        data = to_bytes(part[2].replace("<lt>", "<"))
        encoded = (
            base64.b64encode(data) if part[1] == "base64" else base64.urlsafe_b64encode(data).rstrip(b"=")
        )
        return encoded.decode()

    def key(directive: re.Match[str]) -> str:
        return private_keys.stand_in(directive, to_bytes(f"{secret.identity} {next(numbers)}"))

    text = private_keys.DIRECTIVE.sub(key, _RUN.sub(fill, secret.form or ""), _MAX_KEYS)
    return to_bytes(_ENCODED.sub(encode, text).replace("<lt>", "<"))


def _decoded(text: str, is_harmless: IsHarmless) -> str | None:
    """Describe what some base64 holds, if that is text."""
    if text.startswith("{") and framing.json_value(text):
        return _json(text, is_harmless, False)
    if text.isascii() and text.isprintable():
        return _runs(text, separated=":" in text)
    return private_keys.described(text)


def _runs(text: str, *, separated: bool) -> str:
    if not separated:
        return _run(text)
    parts: list[str] = []
    for number, part in enumerate(re.split(_SEPARATORS, text)):
        is_grouped = re.fullmatch(r"[\da-f-]+|[\dA-Z-]+", part)  # such as a licence key
        parts.append(part if number % 2 else "-".join(map(_run, part.split("-") if is_grouped else [part])))
    return "".join(parts)


def _run(text: str) -> str:
    if not text:
        return ""
    fitting = (name for name, alphabet in _ALPHABETS.items() if not text.strip(alphabet))
    by_case = "lower" if text.islower() else "upper" if text.isupper() else "letters"
    return f"<{len(to_bytes(text))} {next(fitting, by_case)}>"


def _json(text: str, is_harmless: IsHarmless, are_claims: bool) -> str:
    """Describe a JSON document: its keys and its harmless values stay."""
    key = ""

    def describe(found: re.Match[str]) -> str:
        nonlocal key
        if found[2]:
            key = found[1]
        value = found[0] if found[1] is None else found[1]
        if found[2] or is_harmless(key, value, are_claims):
            return found[0]
        if found[1] is None:
            return _run(value)
        if private_key := private_keys.described(value):
            return f'"{private_key}"'
        is_uuid = _UUID.fullmatch(value)
        form = form_of(to_bytes(value), is_harmless) if is_uuid else _runs(value, separated="@" in value)
        return f'"{form}"'

    return _JSON_VALUE.sub(describe, _literal(text))


def _literal(text: str) -> str:
    return text.replace("<", "<lt>")


def _from_base64(text: str) -> str | None:
    try:
        return base64.b64decode(text + "=" * (-len(text) % 4), altchars=b"-_", validate=True).decode()
    except ValueError:
        return None
