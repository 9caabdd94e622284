"""People's details in inbound messages, replaced by others of the same form and length.

A replacement depends on the value and on a random key that is never stored with it. So equal values stay
equal
within a capture, and trying all numbers tells nothing.
"""

import hashlib
import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from urllib.parse import unquote_plus

from .model import Event, Interaction
from .text import to_bytes, to_text

# In JSON and in URLs, a character may be spelt as an escape. Those that separate stay as they are.
_ESCAPE = r"\\+u[\da-fA-F]{4}|\\+.|%[\da-fA-F]{2}|<(?:secret:[\w.-]+|literal:)>"
_AT, _PLUS = r"(?:@|%40|\\+u0040)", r"(?:\+|%2[bB]|\\+u002[bB])"
_GAP = r"(?:[ ().+\xa0-]|%2[089])"
_LETTER = r"[^\W\udc80-\udcff]|\\u0[0-4][89a-fA-F][\da-fA-F]"
_DETAILS = re.compile(
    rf"(?P<address>(?:{_PLUS})?\d{{5,20}}(?:(?:[:_-]|%3[aA])\d{{1,20}})?)(?={_AT}[a-z])"
    rf"|(?P<name>(?:{_LETTER})(?:{_LETTER}|[.+'-]|%2[bB]){{0,63}}+){_AT}(?P<domain>(?:[\w-]{{1,63}}+\.){{1,8}})(?P<top>[a-zA-Z]{{2,24}})(?![\w-])"
    rf"|(?P<phone>{_PLUS}[1-9](?:{_GAP}{{0,2}}\d){{6,14}}"
    rf"|(?:(?:\(|%28)\d{{3}}(?:\)|%29){_GAP}?|(?:1-)?\d{{3}}[ .-])\d{{3}}[ .-]\d{{4}}"
    r"|\(?0[1-9]\d{0,3}\)?[ /-]\d{3,8}(?:[ -]\d{2,4}){0,3}|0[1-9](?:[ .]\d\d){4})(?![\w:]|[.-]\d)"
    rf"|{_ESCAPE}|\d[\d.]*+[eE]\+\d+|\w+(?:[.-]\w+)*+"  # passed over whole, so that no match starts inside
)
_PHONE_KEY = re.compile(
    r"(?i)(?:.*[_-])?(?:from|to|sender|recipient|caller|callee|called|msisdn|tel|wa_?id|recipient_?id|whatsapp|sms"
    r"|fax|cell)(?:_?n(?:umber|o))?|.*(?:phone|mobile)(?:_?n(?:umber|o))?s?"
)
_BARE_PHONE = re.compile(rf"(?:[a-z]+:)?{_GAP}*(?:\d{_GAP}*){{7,15}}")
_NO_PERSON = re.compile(r"git|no-?reply")
_PROVIDERS = re.compile(
    r"(?:.*\.)?(?:example|gmail|googlemail|outlook|hotmail|live|yahoo|icloud|proton(?:mail)?|gmx|aol|qq|github|whatsapp)\."
)
_FILE_TYPES = ("png", "jpg", "jpeg", "gif", "svg", "webp", "js", "css", "service")
_JSON_TOKEN = re.compile(r'"((?:[^"\\]|\\.)*+)"(\s*:)?|(-?\d[\d.]*)[\deE+-]*|[{}\[\]]')
_PAIR = re.compile(r"(?:\A|[?&])([\w%.\[\]-]{1,80})=([^&\s#]*)")
_HEADER = re.compile(r"(?m)^([^:\s]+): *(.*)")
_CHARACTER = re.compile(rf"(?s)(?:%[89a-fA-F][\da-fA-F])+|{_ESCAPE}|.")

_Span = tuple[int, int, str]


class Masker:
    """Masks phone numbers, e-mail addresses, and the fields that the settings name."""

    def __init__(self, fields: Sequence[str], key: bytes) -> None:
        self._key = key
        paths = (re.sub(r"\[[\d*]*\]|^\$", "", field).lower().split(".") for field in fields)
        self._fields = [[step for step in path if step] for path in paths]

    def message(self, message: Interaction) -> Interaction:
        """A message with its details masked, and with `redacted` saying which."""
        used: set[str] = set()
        texts = {key: message.request.get(key, "") for key in ("path", "headers")}
        texts["body"] = to_text(message.body)
        named = {key: list(self._by_name(text, key)) for key, text in texts.items()}
        found = {key: list(_by_form(text)) for key, text in texts.items()}
        # A number that is known for a phone's in one place is one in all.
        spans = ((texts[key], span) for each in (named, found) for key in texts for span in each[key])
        numbers = {
            re.sub(rf"{_ESCAPE}|\D", "", text[start:end])
            for text, (start, end, what) in spans
            if what == "phone"
        }
        for key, text in texts.items():
            again = [(*each.span(), "phone") for each in re.finditer(r"\d{7,}", text) if each[0] in numbers]
            texts[key] = self._masked(text, [*found[key], *named[key], *again], used)
        body = to_bytes(texts.pop("body"))
        return replace(
            message,
            request={**message.request, **{key: text for key, text in texts.items() if text}},
            events=(Event(0, "body", body),) if body else (),
            redacted=tuple(sorted({*message.redacted, *(f"mask:{each}" for each in used)})),
        )

    def _by_name(self, text: str, part: str) -> Iterator[_Span]:
        for path, start, end in _values(text, part):
            for field in self._fields:
                if any(path[at : at + len(field)] == field for at in range(len(path))):
                    yield start, end, ".".join(field)
            is_phones = part != "headers" and path and _PHONE_KEY.fullmatch(path[-1])
            if (
                is_phones
                and _BARE_PHONE.fullmatch(text, start, end)
                and not re.match(r"\d{4}-\d\d-", text[start:end])
            ):
                yield start + text[start:end].rfind(":") + 1, end, "phone"

    def _masked(self, text: str, spans: list[_Span], used: set[str]) -> str:
        pieces: list[str] = []
        position = 0
        for start, end, what in sorted(spans, key=lambda span: (span[0], -span[1])):
            if position <= start < end:
                pieces += text[position:start], self._other(text[start:end], what)
                position = end
                used.add(what)
        return "".join([*pieces, text[position:]])

    def _other(self, value: str, what: str) -> str:
        characters: list[str] = _CHARACTER.findall(value)
        # However a number is spaced or a name capitalised, it gets the same letters.
        own = "".join(each for each in characters if each.isalnum() or _is_escaped_letter(each)).lower()
        for attempt in range(100):
            noise = iter(
                hashlib.shake_256(self._key + bytes([attempt]) + to_bytes(own)).digest(len(characters))
            )
            first = next((at for at, each in enumerate(characters) if each.isalnum()), 0)
            other = "".join(
                _like(each, noise, is_first=at == first, keeps=what == "phone")
                for at, each in enumerate(characters)
            )
            if other != value:
                return other
        return value


def _is_escaped_letter(character: str) -> bool:
    return bool(re.fullmatch(r"\\+u(?!00[0-7])\w{4}|(?:%[89a-fA-F]\w)+", character))


def _like(character: str, noise: Iterator[int], *, is_first: bool, keeps: bool) -> str:
    """Another character of the same class. A number's first digit stays, or at least stays no zero."""
    if _is_escaped_letter(character):
        letter = 0xE0 + next(noise) % 16
        return (
            f"{character[:-4]}{letter:04x}"
            if "u" in character
            else f"%C3%{letter - 0x40:X}" * max(1, len(character) // 6)
        )
    if len(character) > 1 or not character.isalnum():
        return character
    number = next(noise)
    if character.isdigit():
        return (
            character
            if is_first and (keeps or character == "0")
            else str(1 + number % 9 if is_first else number % 10)
        )
    letter = chr(ord("a") + number % 26)
    return letter.upper() if character.isupper() else letter


def _by_form(text: str) -> Iterator[_Span]:
    for found in _DETAILS.finditer(text):
        if found["address"]:  # its domain is the channel's, and its form
            for part in islice(re.finditer(rf"{_ESCAPE}|(\d{{5,}})", found["address"]), 4):
                if part[1]:
                    yield found.start() + part.start(), found.start() + part.end(), "phone"
        elif found["phone"] and len(re.sub(rf"{_ESCAPE}|\D", "", found["phone"])) >= 7 + 2 * found[
            0
        ].startswith("0"):
            yield *found.span(), "phone"
        elif (
            found["name"]
            and not _NO_PERSON.fullmatch(found["name"])
            and found["top"].lower() not in _FILE_TYPES
        ):
            yield *found.span("name"), "email"
            if not _PROVIDERS.fullmatch(found["domain"].lower()):
                yield *found.span("domain"), "email"


def _values(text: str, part: str) -> Iterator[tuple[list[str], int, int]]:
    """Each value of JSON, a form or headers: the lower-case keys that lead to it, and its place."""
    if part == "body" and text.lstrip("\ufeff \t\r\n").startswith(("{", "[")):
        keys: list[str] = []
        for token in _JSON_TOKEN.finditer(text):
            if token[0] in "{[":
                keys.append("")
            elif token[0] in "}]":
                del keys[-1:]
            elif token[2]:
                with suppress(ValueError):
                    keys[-1:] = [json.loads(f'"{token[1]}"').lower()]
            else:
                yield [key for key in keys[-32:] if key], *token.span(3 if token[3] else 1)
        return
    for pair in (_HEADER if part == "headers" else _PAIR).finditer(text):
        yield re.findall(r"[^.\[\]]+", unquote_plus(pair[1]).lower()), *pair.span(2)
