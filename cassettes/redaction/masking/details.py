"""Find personal details in text, by their format or by the key that they are stored under."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from urllib.parse import unquote_plus

from ..._base.placeholder_syntax import EITHER
from . import people

#: A start, an end and a label: "phone", "email", "name", "address" or a field's name.
Span = tuple[int, int, str]

#: In JSON, URLs and HTML a character may be spelt as an escape.
ESCAPE = r"\\+u[\da-fA-F]{4}|\\+.|%[\da-fA-F]{2}|&#?\w{2,6};|<literal:>|" + EITHER
_AT, _PLUS = r"(?:@|%40|\\+u0040|&#64;)", r"(?:\+|%2[bB]|\\+u002[bB]|&#43;)"
_GAP = r"(?:[ ().+\xa0\u2010-\u2013\u202f-]|%2[089]|\\+u(?:00[aA]0|201[0-3]|202[fF])|&nbsp;)"
# Chinese and Japanese have no spaces, so their letters must not count as part of an address.
_WORD = r"0-9A-Za-z_\xc0-\u052f"
_LETTER = rf"[{_WORD}]|\\u0[0-4][89a-fA-F][\da-fA-F]"
_PHONE = (
    rf"{_PLUS}[1-9](?:{_GAP}{{0,2}}\d){{6,14}}|(?<=wa\.me/)\d{{7,15}}|(?<=tel:)\d{{7,15}}"
    rf"|(?:(?:\(|%28)\d{{3}}(?:\)|%29){_GAP}?|(?:1-)?\d{{3}}[ .-])\d{{3}}[ .-]\d{{4}}"
    r"|\(?0[1-9]\d{0,3}\)?[ /-]\d{3,8}(?:[ -]\d{2,4}){0,3}|0[1-9](?:[ .]\d\d){4}"
)
#: The domain of a chat address, such as `s.whatsapp.net`. It identifies nobody, so it is not masked.
CHANNEL = r"(?:(?:[\w-]+\.)*whatsapp\.net|[cg]\.us|[a-z]+(?:\.lid)?)(?![\w-]|\.\w)"
_TOP_DOMAIN = r"[a-zA-Z]{2,24}|[\u0430-\u044f]{2,6}"

_PHONE_KEY = re.compile(
    r"(?:.*[_-])?(?:msisdn|tel|wa_?id|whatsapp|fax|cell)|.*(?:phone|mobile)(?:_?n(?:umber|o))?s?"
)
_LIKELY_PHONE_KEY = re.compile(
    r"(?:.*[_-])?(?:from|to|sender|recipient(?:_?id)?|call(?:er|ee|ed)|sms)(?:_?n(?:umber|o))?"
)
_BARE_PHONE = re.compile(rf"(?:[a-z]+(?::|%3[aA]))?({_GAP}*(?:\d{_GAP}*){{7,15}})")
_TIME = re.compile(r"1\d{9}(?:\d{3})?(?:\.\d+)?|\d{1,4}([./-])\d\d?\1\d{2,4}(?: .*)?|\d+\.\d+")
_NO_PERSON = re.compile(r"git|no-?reply")
_PROVIDERS = re.compile(
    r"(?:.*\.)?(?:example|gmail|googlemail|outlook|hotmail|live|yahoo|icloud|proton(?:mail)?|gmx|aol|qq|github)\."
)
_FILE_TYPES = ("png", "jpg", "jpeg", "gif", "svg", "webp", "js", "css", "service")

_MAX_PATH_DEPTH = 32
_JSON_TOKEN = re.compile(r'"((?:[^"\\]|\\.)*+)"(\s*:)?|(-?\d[\d.]*)[\deE+-]*|[{}\[\]]')
_XML_TOKEN = re.compile(
    r"<(?!secret:|encoded:|literal:)(?P<closes>\\?/)?(?:[\w.-]{1,60}+:)?(?P<key>[\w.-]{1,60}+)(?:\s[^<>]{0,1000}+|/)?>"
    r"(?:\s*+(?:<!\[CDATA\[(?P<cdata>[^\]<]{1,4096}+)\]\]>\s*+|(?P<text>[^<]{1,4096}+))(?=<\\?/))?"
)
_HEADER = re.compile(r"(?m)^([^:\s]+): *(.*)")
_FORM = re.compile(r"[^\s=&{\[\"<]+=[^\s\"]*\s*")
# A key and its value wherever they stand: in JSON inside a log line, a string or a URL; in an attribute,
# multipart or a vCard.
_PAIRS = [
    re.compile(pattern)
    for pattern in (
        r'(?<!\\)(\\*+)"(?P<key>[\w.-]{1,60}+)\1"\s*:\s*'
        r'(?:\1"(?P<text>(?:[^"\\]|\\++[^"\\]){0,4096}+)|(?P<bare>\d++))',
        r"'(?P<key>[\w.-]{1,60}+)':\s*'(?P<text>[^']{0,4096}+)",
        r"%22(?P<key>[\w.-]{1,60}+)%22%3[aA]\+?%22(?P<text>(?:(?!%22)[^&\s]){0,4096}+)",
        r'(?<![\w%.\[\]-])(?P<key>[\w%.\[\]-]{1,80}+)=(?:\\?"(?P<text>[^"\\\n]{0,4096}+)\\?"|(?P<bare>[^&\s#"\'\\][^&\s#"\\]*+))',
        r"(?<![\w.-])(?P<key>[\w.-]{1,80}+)='(?P<text>[^'\n]{0,4096}+)'",
        r'name="(?P<key>[\w.\[\]-]{1,60}+)"\r\n\r\n(?P<text>[^\r]{1,4096}+)',
        r"(?P<key>TEL|FN|ADR|(?:(?<=\n)|(?<=\\n))N)(?:;[\w=,;-]{0,80}+)?:(?P<text>[^\r\n\\]{1,200}+)",
    )
]


@cache
def _details(*, is_form: bool) -> re.Pattern[str]:
    inside_a_name = r"[.'-]|%2[bB]" if is_form else r"[.'-]|%2[bB]|\+"  # In a form, + is a space.
    return re.compile(
        rf"(?P<address>(?:{_PLUS})?\d{{5,20}}(?:(?:[:_-]|%3[aA])\d{{1,20}})?)(?={_AT}{CHANNEL})"
        rf"|(?P<name>(?:{_LETTER})(?:{_LETTER}|{inside_a_name}){{0,63}}+){_AT}"
        rf"(?P<domain>(?:[{_WORD}-]{{1,63}}+\.){{1,8}})(?P<top>{_TOP_DOMAIN})(?![{_WORD}-])"
        rf"|(?P<phone>{_PHONE})(?![{_WORD}]|[.:-]\d)"
        # These are consumed whole, so that no match starts inside one.
        rf"|{ESCAPE}|\d[\d.]*+[eE]\+\d+|[{_WORD}]+(?:[.-][{_WORD}]+)*+"
    )


def digits_of(text: str) -> str:
    """Return the digits of a number, however it is spaced or escaped."""
    return re.sub(rf"{ESCAPE}|\D", "", text)


def by_form(text: str) -> Iterator[Span]:
    """Find phone numbers, chat addresses and e-mail addresses."""
    for match in _details(is_form=bool(_FORM.fullmatch(text))).finditer(text):
        if match["address"]:
            for part in re.compile(rf"{ESCAPE}|(\d{{5,}})").finditer(text, *match.span()):
                if part[1]:
                    yield *part.span(), "phone"
        elif match["phone"]:
            min_digits = 9 if match[0].startswith("0") else 7
            if len(digits_of(match[0])) >= min_digits:
                yield *match.span(), "phone"
        elif match["name"]:
            if _NO_PERSON.fullmatch(match["name"]) or match["top"].lower() in _FILE_TYPES:
                continue
            yield *match.span("name"), "email"
            if not _PROVIDERS.fullmatch(match["domain"].lower()):
                yield *match.span("domain"), "email"


def by_key(text: str, fields: Sequence[list[str]], *, is_headers: bool) -> Iterator[Span]:
    """Find the values of the named fields, and those whose key suggests a number, a name or an address."""
    values = list(_values(text, is_headers))
    if not is_headers:
        yield from _names_and_addresses(text, values)
    for path, start, end in values:
        for field in fields:
            if any(path[index : index + len(field)] == field for index in range(len(path))):
                address = re.compile(rf"\d++(?={_AT}{CHANNEL})").match(text, start, end)
                yield start, address.end() if address else end, ".".join(field)
        if path and not is_headers and (number := _BARE_PHONE.fullmatch(text, start, end)):
            is_likely = _LIKELY_PHONE_KEY.fullmatch(path[-1]) and len(digits_of(number[1])) > 8
            if _PHONE_KEY.fullmatch(path[-1]) or (is_likely and not _TIME.fullmatch(number[1])):
                yield *number.span(1), "phone"


def _names_and_addresses(text: str, values: list[tuple[list[str], int, int]]) -> Iterator[Span]:
    keyed = [([people.normal(key) for key in path if not key.isdigit()], *span) for path, *span in values]
    persons = {tuple(path[:-1]) for path, *_ in keyed if path and people.describes_a_person(path[-1])}
    # A pair is also found without its parents, and is judged by the longest path that it has.
    longest = {start: (path, end) for path, start, end in sorted(keyed, key=lambda value: len(value[0]))}
    for start, (path, end) in longest.items():
        parent, key = ["", "", *path][-2:]
        if label := people.label(parent, key, text[start:end], is_in_a_person=tuple(path[:-1]) in persons):
            yield start, end, label


def _values(text: str, is_headers: bool) -> Iterator[tuple[list[str], int, int]]:
    """Yield (lower-case key path, start, end) for each value."""
    if is_headers:
        yield from (([line[1].lower()], *line.span(2)) for line in _HEADER.finditer(text))
        return
    if text.lstrip("\ufeff \t\r\n").startswith(("{", "[")):
        yield from _json_values(text)
    yield from _xml_values(text)
    for pair in (pair for pattern in _PAIRS for pair in pattern.finditer(text)):
        key = "fn" if pair["key"] == "N" else unquote_plus(pair["key"]).lower()  # A vCard's two names.
        yield re.findall(r"[^.:\[\]]+", key), *pair.span("bare" if pair["text"] is None else "text")


def _xml_values(text: str) -> Iterator[tuple[list[str], int, int]]:
    keys: list[str] = []
    for tag in _XML_TOKEN.finditer(text):
        if tag["closes"]:
            del keys[-1:]
        elif not tag[0].partition(">")[0].endswith("/"):
            keys.append(tag["key"].lower())
            if tag.lastgroup in ("cdata", "text"):
                yield keys[-_MAX_PATH_DEPTH:], *tag.span(tag.lastgroup)


def _json_values(text: str) -> Iterator[tuple[list[str], int, int]]:
    keys: list[str] = []
    for token in _JSON_TOKEN.finditer(text):
        if token[0] in "{[":
            keys.append("")
        elif token[0] in "}]":
            del keys[-1:]
        elif token[2]:  # A colon follows, so this string is a key.
            with suppress(ValueError):
                keys[-1:] = [json.loads(f'"{token[1]}"').lower()]
        else:
            yield [key for key in keys[-_MAX_PATH_DEPTH:] if key], *token.span(3 if token[3] else 1)
