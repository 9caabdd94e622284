"""Find the credentials that another tool's file leaks.

Recording removes whatever may be a secret. Here a report accuses someone, so only what can be revoked counts.
Nothing is rewritten either, so each text is searched once, and sound and pictures not at all.
"""

import base64
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache, partial

from ... import secrets
from ..._base.text import to_bytes
from ..._base.trees import texts_in
from ...model import HttpOutcome, HttpRequest, Interaction
from ...protocols import containers
from ...redaction import by_position
from ...secrets import SecretSpan, encodings, search
from ...settings import Settings
from .verdicts import Place, is_live

#: A secret's value and its name.
_Leak = tuple[bytes, str]
#: The distinct texts of each place, in their order.
_Texts = dict[Place, dict[bytes, None]]
_MARK_BASE64 = bytes(ord("a" if re.match(rb"[\w+/-]", bytes([byte])) else " ") for byte in range(256))
_LONGEST_TOKEN = 4096
# An answer that grants a token is short. In a longer one, the search of all text is enough.
_LONGEST_GRANT = 2**13
# In bytes: all pieces that are remembered as clean, and what Python adds to each.
_MOST_REMEMBERED, _OVERHEAD = 2**26, 80
_BLOB = b"a" * 400
# A tool that stores an upload as text has replaced the bytes that are no UTF-8.
_MEDIA = re.compile(
    rb"(?:\x89|\xef\xbf\xbd)PNG|(?:\xef\xbf\xbd){4}..(?:JFIF|Exif)|"
    rb"\xff[\xd8\xfb\xf3]|GIF8|RIFF|ID3|OggS|fLaC|%PDF|\x1aE\xdf\xa3|....ftyp",
    re.DOTALL,
)
_BOUNDARY = re.compile(rb"--[ -~]{1,70}(?=\r\n)")
_PAGE = re.compile(rb"(?i)\s*+<(?:!doctype )?html")
# Before a JSON member, unless it is the value that goes with a name.
_BETWEEN_MEMBERS = re.compile(rb',(?= ?"(?!value"))')
_SIGNER_OF_A_LINK = re.compile(
    rb"AKIA(?:(?<=AWSAccessKeyId=AKIA)|(?=\w{16}(?:/|%2F)\d{8}(?:/|%2F)[a-z\d-]{1,30}(?:/|%2F)s3))"
)
_TEXT = re.compile(rb"[\t\n\r -~]{24}")


class Leaks:
    """Searches other tools' files. `variables` gives the name of each secret in the environment."""

    def __init__(self, settings: Settings, variables: Mapping[bytes, str]) -> None:
        self._named = secrets.NamedSecrets(settings.secrets, settings.not_secret)
        self._max_size = settings.max_stream
        self._spellings = [
            (spelling, name)
            for value, name in variables.items()
            for spelling in encodings.spellings(value, nested=False)
        ]
        self._clean: dict[Place, set[bytes]] = defaultdict(set)
        self._remembered = 0
        self._in_header = lru_cache(maxsize=2**14)(self._in_new_header)

    def in_file(self, interactions: Iterable[Interaction], unread: bytes) -> dict[bytes, str]:
        """Return the name of each secret in a file's interactions, and in the rest of its text."""
        found: list[_Leak] = []
        texts: _Texts = defaultdict(dict)
        lines: _Texts = defaultdict(dict)
        texts["answer"][_without_media(unread)] = None
        for call in interactions:
            if isinstance(call.request, HttpRequest) and isinstance(call.outcome, HttpOutcome):
                found += self._in_headers(call.request.headers, lines["sent"])
                found += self._in_headers(call.outcome.headers, lines["answer"])
                found += self._in_fields(to_bytes(call.request.url), "sent", texts)
                found += self._in_fields(call.sent, "sent", texts)
                found += self._in_fields(call.body, "page" if _PAGE.match(call.body) else "answer", texts)
            else:
                for text, span in by_position.in_record(call.request):
                    found += self._judged([span], to_bytes(text), "sent")
                texts["sent"] |= dict.fromkeys(map(to_bytes, texts_in(call.request)))
                texts["answer"] |= dict.fromkeys(event.data for event in call.events)
        for place, some in texts.items():
            found += self._in_new_pieces(lines[place], some, place)
        return dict(reversed(found))  # The first name of a value is the most exact.

    def _in_new_pieces(self, lines: Iterable[bytes], texts: Iterable[bytes], place: Place) -> list[_Leak]:
        """Search each piece once. Headers, lists, streams and conversations are mostly repeats."""
        if self._remembered > _MOST_REMEMBERED:
            self._clean.clear()
            self._remembered = 0
        clean = self._clean[place]
        pieces = [line for line in lines if line not in clean]
        rejoined: list[bytes] = []
        for text in texts:
            for layer, new in self._layers(text, clean):
                pieces += new
                rejoined += (each.text for each in secrets.fragmented(layer) if each.text not in clean)
        distinct = dict.fromkeys(pieces + rejoined)
        found = list(self._in_text(whole := b"\n\0\n".join(distinct), place))
        if not found:
            clean.update(distinct)
            self._remembered += len(whole) + _OVERHEAD * len(distinct)
        return found

    def _in_headers(self, block: str | None, to_search: dict[bytes, None]) -> Iterator[_Leak]:
        for line in to_bytes(block or "").splitlines():
            yield from self._in_header(line)
            if b"ookie:" not in line[:11]:  # Those are judged by their names alone.
                to_search[line] = None

    def _in_fields(self, whole: bytes, place: Place, to_search: _Texts) -> Iterator[_Leak]:
        if (data := _without_media(whole)) not in to_search[place]:
            to_search[place][data] = None
            if place == "sent" or len(data) < _LONGEST_GRANT:
                yield from self._judged(secrets.in_fields(data, sent=place == "sent"), data, place)

    def _in_new_header(self, line: bytes) -> list[_Leak]:
        return list(self._judged(secrets.in_headers(line), line, "header"))

    def _layers(self, data: bytes, clean: set[bytes]) -> Iterator[tuple[bytes, list[bytes]]]:
        """Yield some data and the parts of its containers, each with its pieces that are not `clean`."""
        room = containers.Room(self._max_size)
        waiting = [(data, containers.MAX_DEPTH)]
        for layer, depth in waiting:
            new = [piece for piece in _pieces(layer) if piece not in clean]
            yield layer, new
            # In JSON, a container lies within one member.
            is_json = layer.startswith((b"{", b"[")) and b"\0" not in layer
            for found in containers.find(b",".join(new) if is_json else layer, room) if depth else ():
                waiting += ((_without_media(part), depth - 1) for part in found.container.parts if part)

    def _in_text(self, data: bytes, place: Place) -> Iterator[_Leak]:
        for spelling, name in self._spellings:
            if spelling.term in data and any(spelling.find(data)):
                yield spelling.value, name
        data = _SIGNER_OF_A_LINK.sub(b"", data)
        find = partial(search.in_data, named=self._named)
        yield from self._judged(spans := find(data), data, place)
        for hidden in search.in_encoded_parts(data, spans, find):
            yield from self._judged([SecretSpan(0, len(hidden.value), hidden.name)], hidden.value, place)

    def _judged(self, spans: Iterable[SecretSpan], data: bytes, place: Place) -> Iterator[_Leak]:
        spared = self._named.spared
        for span in spans:
            value, _ = encodings.unescaped(data[span.start : span.end])
            name = span.name.removeprefix("u0026")  # JSON's way to write the & before a parameter.
            if name == "pattern" or is_live(name, value, place):
                spared.learn_data(data)
                if not spared.has(name, value):
                    yield value, re.sub(r"[^\w.-]", "_", name, flags=re.ASCII)


def _without_media(data: bytes) -> bytes:
    """Drop sound and pictures, raw, uploaded or in base64. They are most of a large cassette."""
    if _MEDIA.match(data):
        return b""
    if boundary := _BOUNDARY.match(data):
        parts = (part.partition(b"\r\n\r\n") for part in data.split(boundary[0]))
        data = boundary[0].join(
            head + gap + (b"\r\n" if b"\0" in body and _MEDIA.match(body) else body)
            for head, gap, body in parts
        )
    marks, kept, position, end = data.translate(_MARK_BASE64), list[bytes](), 0, 0
    while (start := marks.find(_BLOB, end)) >= 0:
        end = marks.find(b" ", start) % (len(data) + 1)
        head = base64.urlsafe_b64decode(data[start : start + len(_BLOB)])
        is_token = end - start < _LONGEST_TOKEN and not _MEDIA.match(head)
        if not is_token and not containers.may_start(head) and (_MEDIA.match(head) or not _TEXT.search(head)):
            kept.append(data[position:start])
            position = end
    return b"".join([*kept, data[position:]]) if kept else data


def _pieces(text: bytes) -> list[bytes]:
    """Split JSON into members that can be judged alone. Kubernetes marks a whole object as secret."""
    return [text] if b'"Secret' in text else _BETWEEN_MEMBERS.split(text)
