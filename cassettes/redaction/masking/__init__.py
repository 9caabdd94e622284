"""Replace personal details in inbound messages with fake ones of the same form and length.

A replacement depends on the value and on a random key that is never stored with it. So equal values stay
equal within a capture, and the original cannot be found by brute force.
"""

import base64
import datetime as dt
import hashlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from urllib.parse import quote

from ..._base.text import to_bytes, to_text
from ...model import Event, InboundInteraction
from .details import ESCAPE, Span, by_form, by_key, digits_of

_CHARACTER = re.compile(rf"(?s)(?:%[89a-fA-F][\da-fA-F])+|{ESCAPE}|.")
# WhatsApp's message ids hold the other side's number, in base64.
_WAMID = re.compile(r"(?<=wamid\.)(?:[A-Za-z\d+/]{4}){5,}")
# A word of prose, and not a key, a tag, or a whole value such as `"type": "User"`.
_WORD = re.compile(r"""(?:(?<![\w</.-])|(?<=%20)|(?<=\\n))(?!(?<=")\w+\\?")[^\W\d_]{3,}+(?![\w=>-])""")
_MAX_ATTEMPTS = 100


class Masker:
    """Masks phone numbers, names, e-mail and postal addresses, and the fields that the settings name."""

    def __init__(self, fields: Sequence[str], key: bytes) -> None:
        self._key = key
        paths = (re.sub(r"\[[\d*]*\]|^\$", "", field).lower().split(".") for field in fields)
        self._fields = [[step for step in path if step] for path in paths]

    def message(self, message: InboundInteraction) -> InboundInteraction:
        """Mask a message's personal details, and list what was masked in its `redacted` field."""
        used, spans = set[str](), dict[str, list[Span]]()
        texts = {
            "path": message.path,
            "headers": message.request.headers or "",
            "body": to_text(message.body),
        }
        for key, text in texts.items():
            spans[key] = [*by_form(text), *by_key(text, self._fields, is_headers=key == "headers")]
        # A number identified as a phone number in one place is masked everywhere in the message.
        numbers = {
            digits_of(texts[key][start:end])
            for key in texts
            for start, end, label in spans[key]
            if label == "phone"
        }
        spans["body"] += _repeated_names(texts["body"], spans["body"])
        for key, text in texts.items():
            repeats = [
                (*match.span(), "phone") for match in re.finditer(r"\d{7,}", text) if match[0] in numbers
            ]
            texts[key] = _WAMID.sub(self._mask_wamid, self._mask_spans(text, [*spans[key], *repeats], used))
        body = to_bytes(texts["body"])
        return replace(
            message,
            request=replace(message.request, path=texts["path"] or None, headers=texts["headers"] or None),
            events=(Event(0, "body", body),) if body else (),
            redacted=tuple(sorted({*message.redacted, *(f"mask:{label}" for label in used)})),
        )

    def _mask_wamid(self, match: re.Match[str]) -> str:
        inside = base64.b64decode(match[0]).decode("latin-1")
        masked = re.sub(
            r"(?s)\A(.{3})([0-9]{7,15})", lambda parts: parts[1] + self._fake_value(parts[2], "phone"), inside
        )
        return base64.b64encode(masked.encode("latin-1")).decode()

    def _mask_spans(self, text: str, spans: list[Span], used: set[str]) -> str:
        pieces: list[str] = []
        position = 0
        for start, end, label in sorted(spans, key=lambda span: (span[0], -span[1])):
            if position <= start < end:
                pieces += text[position:start], self._fake_value(text[start:end], label)
                position = end
                used.add(label)
        return "".join([*pieces, text[position:]])

    def _fake_value(self, value: str, label: str) -> str:
        if date := re.fullmatch(r"(?:19|20)\d\d-\d\d-\d\d(.*)", value):  # A date must stay valid.
            days = int.from_bytes(hashlib.shake_256(self._key + to_bytes(value)).digest(4)) % 15_000
            return f"{dt.date(1960, 1, 1) + dt.timedelta(days)}{date[1]}"
        characters: list[str] = _CHARACTER.findall(value)
        # However a number is spaced or a name capitalised, it gets the same letters.
        letters = "".join(char for char in characters if char.isalnum() or _is_escaped_letter(char)).lower()
        first = next((index for index, char in enumerate(characters) if char.isalnum()), 0)
        for attempt in range(_MAX_ATTEMPTS):
            seed = self._key + bytes([attempt]) + to_bytes(letters)
            noise = iter(hashlib.shake_256(seed).digest(len(characters)))
            fake = "".join(
                _fake_character(char, noise, is_first=index == first, is_phone=label == "phone")
                for index, char in enumerate(characters)
            )
            if fake != value:
                return fake
        return value


def _repeated_names(text: str, spans: list[Span]) -> list[Span]:
    """Find where a message's text repeats a word of a person's name."""
    names = (text[start:end] for start, end, label in spans if label == "name")
    words = {word for name in names for word in _WORD.findall(name) if word.istitle()}
    return [(*word.span(), "name") for word in _WORD.finditer(text) if word[0] in words] if words else []


def _is_escaped_letter(character: str) -> bool:
    return bool(re.fullmatch(r"\\+u(?!00[0-7])\w{4}|(?:%[89a-fA-F]\w)+", character))


def _fake_character(character: str, noise: Iterator[int], *, is_first: bool, is_phone: bool) -> str:
    """Return a character of the same class. A number never gains or loses a leading zero."""
    if _is_escaped_letter(character):
        letter = ord("à") + next(noise) % 16
        if "u" in character:
            return f"{character[:-4]}{letter:04x}"
        escaped = quote(chr(letter))
        return escaped * max(1, len(character) // len(escaped))
    if len(character) > 1 or not character.isalnum():
        return character
    number = next(noise)
    if character.isdigit():
        if is_first and (is_phone or character == "0"):
            return character
        return str(1 + number % 9 if is_first else number % 10)
    letter = chr(ord("a") + number % 26)
    return letter.upper() if character.isupper() else letter
