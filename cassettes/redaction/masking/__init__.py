"""People's details in inbound messages, replaced by others of the same form and length.

A replacement depends on the value and on a random key that is never stored with it. So equal values stay
equal within a capture, and trying all numbers tells nothing.
"""

import base64
import datetime as dt
import hashlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..._base.text import to_bytes, to_text
from ...model import Event, InboundInteraction
from .details import ESCAPE, Span, by_form, by_key, digits_of

_CHARACTER = re.compile(rf"(?s)(?:%[89a-fA-F][\da-fA-F])+|{ESCAPE}|.")
# WhatsApp's message ids hold the other side's number, in base64.
_WAMID = re.compile(r"(?<=wamid\.)(?:[A-Za-z\d+/]{4}){5,}")


class Masker:
    """Masks phone numbers, e-mail addresses, and the fields that the settings name."""

    def __init__(self, fields: Sequence[str], key: bytes) -> None:
        self._key = key
        paths = (re.sub(r"\[[\d*]*\]|^\$", "", field).lower().split(".") for field in fields)
        self._fields = [[step for step in path if step] for path in paths]

    def message(self, message: InboundInteraction) -> InboundInteraction:
        """A message with its details masked, and with `redacted` saying which."""
        used, spans = set[str](), dict[str, list[Span]]()
        texts = {
            "path": message.path,
            "headers": message.request.headers or "",
            "body": to_text(message.body),
        }
        for key, text in texts.items():
            spans[key] = [*by_form(text), *by_key(text, self._fields, is_headers=key == "headers")]
        # A number that is known for a phone's in one place is one in all.
        numbers = {
            digits_of(texts[key][start:end])
            for key in texts
            for start, end, what in spans[key]
            if what == "phone"
        }
        for key, text in texts.items():
            again = [(*each.span(), "phone") for each in re.finditer(r"\d{7,}", text) if each[0] in numbers]
            texts[key] = _WAMID.sub(self._wamid, self._masked(text, [*spans[key], *again], used))
        body = to_bytes(texts["body"])
        return replace(
            message,
            request=replace(message.request, path=texts["path"] or None, headers=texts["headers"] or None),
            events=(Event(0, "body", body),) if body else (),
            redacted=tuple(sorted({*message.redacted, *(f"mask:{each}" for each in used)})),
        )

    def _wamid(self, found: re.Match[str]) -> str:
        inside = base64.b64decode(found[0]).decode("latin-1")
        masked = re.sub(
            r"(?s)\A(.{3})([0-9]{7,15})", lambda parts: parts[1] + self._other(parts[2], "phone"), inside
        )
        return base64.b64encode(masked.encode("latin-1")).decode()

    def _masked(self, text: str, spans: list[Span], used: set[str]) -> str:
        pieces: list[str] = []
        position = 0
        for start, end, what in sorted(spans, key=lambda span: (span[0], -span[1])):
            if position <= start < end:
                pieces += text[position:start], self._other(text[start:end], what)
                position = end
                used.add(what)
        return "".join([*pieces, text[position:]])

    def _other(self, value: str, what: str) -> str:
        if date := re.fullmatch(r"(?:19|20)\d\d-\d\d-\d\d(.*)", value):  # it must stay one that parses
            days = int.from_bytes(hashlib.shake_256(self._key + to_bytes(value)).digest(4)) % 15_000
            return f"{dt.date(1960, 1, 1) + dt.timedelta(days)}{date[1]}"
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
