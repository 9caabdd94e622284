"""Detect an output's layout: JSON and the text around it, events, a table, labelled lines or plain text."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from ..protocols import framing
from ..protocols.loose_json import LooseJson
from ..protocols.terminal import screen
from . import tables

#: A line such as `session_id: 12` or `name=value`.
LABELLED = re.compile(r"\s*([A-Za-z_][\w ()-]{0,38}?(?:\.\w+)*?)\s*(?::\s|=(?!=))\s*(\S.*)")
_JSON_START = re.compile(r'\{\s*["}]|\[\s*["{\[\]]|^\[[-\d][\d, .-]*\]$', re.MULTILINE)
_MAX_FALSE_STARTS = 200
_MAX_LINES = 20_000
_TRAITS = {
    "a byte order mark": r"\A\ufeff",
    "terminal escapes": r"\x1b",
    "CRLF line ends": r"\A[^\n]*\r\n",
    "NUL bytes": r"\0",
    "a block of reasoning": r"\A\s*<think(?:ing)?>",
}
_EVENT_TYPE_KEYS = ("type", "event", "object", "method")


@dataclass
class Layout:
    """What one output is made of."""

    kind: str
    lines: list[str] = field(default_factory=list[str])
    traits: frozenset[str] = frozenset()
    #: The JSON values, by their event type. Those that have none are under "".
    values: dict[str, list[Any]] = field(default_factory=dict[str, list[Any]])
    #: The lines that come before the JSON, and after its start.
    before: list[str] = field(default_factory=list[str])
    after: list[str] = field(default_factory=list[str])
    table: tables.Table | None = None

    @property
    def all_values(self) -> list[Any]:
        """The JSON values of every event type."""
        return [value for group in self.values.values() for value in group]


def of(data: bytes) -> Layout:
    """Return the layout of some bytes."""
    try:
        text = data.decode()
    except UnicodeDecodeError:
        if re.search(rb"[\0-\x08\x0e-\x1a]", data[:4096]) or data[:1] > b"\x7f":
            return Layout("binary data")
        text = data.decode(errors="replace")
    traits = frozenset(name for name, pattern in _TRAITS.items() if re.search(pattern, text))
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\0", "\n")
    if re.search(r"[\x1b\x08\r]", text):
        text = screen.cleaned(text, fold=False)
    layout = _as_events(data) or _as_json(text) or _as_lines(text)
    layout.traits, layout.lines = traits, _non_blank_lines(text)
    return layout


def _non_blank_lines(text: str) -> list[str]:
    return [line.rstrip() for line in text.split("\n", _MAX_LINES)[:_MAX_LINES] if line.strip()]


def _as_events(body: bytes) -> Layout | None:
    if not framing.is_event_stream(body) or not (events := list(framing.events(body))):
        return None
    layout = Layout("an event stream")
    for name, data, _, _ in events:
        value = framing.json_value(data)
        kind = name or _type_of(value) or (data.strip() if re.fullmatch(r"\s*\[[A-Z]+\]", data) else "")
        is_json = data.lstrip()[:1] in "{[" and value is not None
        layout.values.setdefault(kind, []).append(value if is_json else {"text": data})
    for name in ("ping", "heartbeat", "keepalive", "keep-alive"):  # these come only if the server is slow
        layout.values.pop(name, None)
    return layout


def _type_of(value: Any) -> str:
    return next(filter(None, (LooseJson(value)[key].text for key in _EVENT_TYPE_KEYS)), "")


def _as_json(text: str) -> Layout | None:
    spans = list(_json_spans(text))
    if not spans:
        return None
    if len(spans) > 1 and not all(
        _starts_a_line(text, at) and _ends_a_line(text, end) for at, end, _ in spans
    ):
        spans = [max(spans, key=lambda span: span[1] - span[0])]
    layout = Layout("JSON", before=_non_blank_lines(text[: spans[0][0]]))
    for number, (_, end, value) in enumerate(spans, 1):
        layout.values.setdefault(_type_of(value) if len(spans) > 1 else "", []).append(value)
        layout.after += _non_blank_lines(text[end : spans[number][0] if number < len(spans) else None])
    return layout


def _starts_a_line(text: str, at: int) -> bool:
    return not text[max(0, at - 80) : at].rpartition("\n")[2].strip()


def _ends_a_line(text: str, at: int) -> bool:
    return not text[at : at + 80].partition("\n")[0].strip()


def _json_spans(text: str) -> Iterator[tuple[int, int, Any]]:
    """Yield each JSON object or array that starts or ends a line."""
    if text.lstrip().startswith("[") and (whole := framing.json_value(text)) is not None:
        yield 0, len(text), whole
        return
    position, false_starts, decode = 0, 0, json.JSONDecoder().raw_decode
    while false_starts < _MAX_FALSE_STARTS and (found := _JSON_START.search(text, position)):
        try:
            value, position = decode(text, found.start())
        except (ValueError, RecursionError) as error:
            # Skip past the error, so that a value nested in broken JSON is not taken for a whole one.
            position = max(found.end(), getattr(error, "pos", len(text)))
            false_starts += 1
            continue
        starts, ends = _starts_a_line(text, found.start()), _ends_a_line(text, position)
        is_most_of_text = 2 * (position - found.start()) > len(text)
        if (starts and ends) or is_most_of_text or (value and found[0][0] == "{" and (starts or ends)):
            yield found.start(), position, value


def _as_lines(text: str) -> Layout:
    lines = _non_blank_lines(text)
    if not lines:
        return Layout("nothing")
    if root := re.match(r"(?is)\s*(?:<[?!][^>]*>\s*)*<(?!secret:|path:)([\w:-]+)[\s>/]", text[:2000]):
        if re.match(r"(?i)html|head|body|div|p$|h\d", root[1]):
            return Layout("HTML")
        return Layout("XML", values={"": [dict.fromkeys(re.findall(r"<([A-Za-z][\w:-]*)", text), "")]})
    pairs = [found for line in lines if (found := LABELLED.fullmatch(line))]
    if len(pairs) >= max(2, 0.8 * len(lines)):
        return Layout("labelled lines", values={"": [{pair[1]: pair[2] for pair in pairs}]})
    table = tables.of(lines)
    if not table and len(lines) > 2 and LABELLED.fullmatch(lines[0]):
        table = tables.of(lines[1:])
    return Layout("a table", table=table) if table else Layout("text")
