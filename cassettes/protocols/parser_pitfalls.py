"""Find what in a program's output could break a parser."""

import codecs
import json
import re
from collections.abc import Iterator
from itertools import islice

from .._base.quantities import count
from .._base.text import is_utf8
from .terminal.screen import ESCAPE

_ESCAPES = re.compile(ESCAPE)
_JSON_START = re.compile(r'\{\s*"|^[ \t]*\[\s*["{\[]|^\{\}$|^\[[\d, .-]*\]$', re.MULTILINE)
_MAX_BYTES_PARSED = 8 * 2**20
_MAX_JSON_CANDIDATES = 50


def surprises(data: bytes) -> Iterator[str]:
    """Yield warnings, each worded to follow the stream's name, as in "stdout has NUL bytes"."""
    if not is_utf8(data):
        yield "is not valid UTF-8; text=True will raise"
        return
    text = data.decode() if len(data) <= _MAX_BYTES_PARSED else ""
    if data.startswith(codecs.BOM_UTF8):
        yield "starts with a byte order mark"
    if around := _describe_text_around_json(_ESCAPES.sub("", text.lstrip("\ufeff"))):
        yield f"{around}; json.loads() will reject it"
    if b"\x1b" in data:
        yield "has terminal escape sequences (colours or cursor moves)"
    if b"\b" in data or re.search(b"\r(?!\n)", data):
        yield "redraws itself with backspaces or carriage returns"
    if b"\r\n" in data:
        yield "has CRLF line ends"
    if b"\0" in data:
        yield "has NUL bytes"
    if text.isspace():
        yield "is empty but for white space"


def _json_end(text: str, start: int) -> int | None:
    try:
        return json.JSONDecoder().raw_decode(text, start)[1]
    except (ValueError, RecursionError):
        return None


def _describe_text_around_json(text: str) -> str | None:
    first = len(text) - len(text.lstrip())
    if (end := _json_end(text, first)) and not text[end:].strip():
        return None
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    if len(lines) > 1 and all(line[0] in "{[" and _json_end(line, 0) == len(line) for line in lines):
        return f"is {len(lines):,} lines of JSON, not one value"
    spans: list[tuple[int, int]] = []
    for found in islice(_JSON_START.finditer(text), _MAX_JSON_CANDIDATES):
        start = found.end() - len(found[0].lstrip())
        if (not spans or start >= spans[-1][1]) and (end := _json_end(text, start)):
            spans.append((start, end))
    if not spans:
        return None
    start, end = max(spans, key=lambda span: span[1] - span[0])
    before, after = text[:start], text[end:]
    parts: list[str] = []
    if before.strip():
        lines_before = before.count("\n")
        parts.append(f"preceded by {count(lines_before, 'line') if lines_before else 'text'}")
    if after.strip():
        lines_after = after.rstrip("\n").count("\n")
        parts.append(f"followed by {count(lines_after, 'more line') if lines_after else 'text'}")
    return f"is JSON {' and '.join(parts)}"
