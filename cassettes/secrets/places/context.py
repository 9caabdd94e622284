"""Find credentials in free text by what precedes them, without flagging help pages or source code."""

import re
from collections.abc import Iterator

from ..heuristics import (
    is_always_a_credential,
    is_plain,
    looks_random,
    names_credential,
    names_secret_variable,
)
from ..span import SecretSpan, compiled
from . import labels, markup, oauth
from .http import ACCOUNT_HEADER, in_cookies, in_headers

_SLASH = rb"(?:/|\\/|(?:%5c)?%2f)"
# These run on lower-cased text.
_RULES = (
    ("url-password", rb"""://[^\s/:@"'<>]{0,200}+:(?P<secret>[^\s/"'<>?#]{1,500})@(?!sha256:)"""),
    ("url-token", rb"""://(?P<secret>[\w-]{20,500}+)@(?!sha256:)"""),
    ("signature", rb"""sig(?<=[?&;-]sig)(?:nature)?=(?P<secret>[\w%+/=.~-]{16,})"""),
    (
        "authorization",
        rb"""authorization\\?["']?[:=] ?\\?["']?(?:bearer|basic|token|bot) +(?P<secret>[\w.~+/=-]{4,})""",
    ),
    ("authorization", rb"bearer (?=[a-z._~+/-]{0,40}\d)(?P<secret>[\w.~+/=-]{16,})"),
    (
        "slack-webhook",
        rb"hooks\.slack\.com%s(?:services|actions|commands|app|workflows|triggers)%s" % (_SLASH, _SLASH)
        + rb"(?P<secret>(?:[\w+]|%s){20,})" % _SLASH,
    ),
    ("discord-webhook", rb"discord(?:app)?\.com/api/webhooks/\d{1,30}/(?P<secret>[\w-]{40,})"),
    ("teams-webhook", rb"/incomingwebhook/(?P<secret>[a-z\d]{32}/[\w/-]{36,})"),
    ("session", rb"_gitlab_session=(?P<secret>[a-z\d]{32,})"),
    ("password", rb"machine \S{1,200}+\s++login \S{1,200}+\s++password (?P<secret>[^\s\\\"]++)"),  # .netrc
    ("telegram-token", rb":(?<=\d{6}:)(?P<secret>aa[\w-]{30,40})"),
    ("auth", rb'''"auth": ?"(?P<secret>[a-z\d+/]{16,}={0,2})"'''),
    ("parameter", rb'''"securestring",\s{0,60}+"value": ?"(?P<secret>(?:[^"\\]|\\.){1,8192}+)"'''),  # AWS
    ("password", rb"""curl [^\n|;&]{0,300}?(?<= )(?:-u|--user)[ =]?["']?[^\s:"']++:(?P<secret>[^\s"']+)"""),
)
_MULTIPART_FIELD = rb'; name="([\w-]{1,40})"\r\n(?:[^\r\n]{1,200}\r\n){0,3}\r\n([^\r\n]{1,4096})\r\n--'
# A header in curl's arguments, and an account's header wherever a program prints it.
_CURL_HEADER = rb"""-(?:h|-header)[ =]?\\?["']([\w-]{1,60}: ?[^\s"'\\$<{][^\r\n"'\\$<{]{7,4096}+)\\?["']"""
_ACCOUNT_END = (
    rb"""-(?:organization|project|account|workspace|org)(?:-id)?\\?["']?: ?\\?["']?([\w-]++)(?![^\s"'\\])"""
)
_COOKIE_LINE = rb"""cookie: ([^\s=;]+=(?:"[^"\r\n]*"|[^"'\\\r\n])*+)"""
_QUOTED = (
    rb"""["](?P<double>(?:[^"\\\n]|\\.){1,4096}+)"|'(?P<single>[^'\n]{1,4096}+)'"""
    rb'|\\"(?P<in_a_string>(?:[^"\\\n]|\\\\\\.|\\[^"\n]){1,4096}+)\\"'
)
_BARE = rb"""[^\s"'&;,<>()\[\]{}\\`]"""
# Only the start of a bare value is checked, or `key=key=key=...` would take quadratic time.
_CHECKED_LENGTH = 256
_FIELD = (
    rb"""(?=(?P<separator>\]?\\?["']?[ \t]{0,40}+[:=][ \t]{0,40}+| )"""
    rb"(?:%s|(?P<bare>%s{1,%d}+(?![(\[]))))" % (_QUOTED, _BARE, _CHECKED_LENGTH)
)
_FIELD_ENDINGS = (b"pass(?:word|wd|phrase|code)", b"secret", b"token", b"key")
_NAME_BEFORE = re.compile(rb"[?&]?[\w-]{0,60}+\Z")
# These run on the text as it is. In NAME=value, the value goes on to the next white space.
_ASSIGNED = rb"""=(?<=[A-Z]{2}=)(?:%s|(?P<bare>(?:[^\s"'\\&;]|[&;](?!\w+=|[\s&]|\Z))++))""" % _QUOTED
_VARIABLE_BEFORE = re.compile(rb"(?:(?<![\w-])|(?<=\\n))[A-Z][A-Z\d_]*\Z")

# A version, a measure, a line of output, a link, a time, a secret's address, a mask, a label or advice.
_ORDINARY = re.compile(
    rb"[\^~<>=v]*\d+\.[\dx]\S*|[\d.]+[a-z]{1,2}|\d+:.*|https?:.*|string\?"
    rb"|\d{4}-\d\d-\d\d(?:[T ]\d\d:.*)?|(?:arn:aws|workspace:).*|projects/[\w-]+/secrets/[\w/-]+"
    rb"|(?i:\W*(?:redacted|filtered|masked|hidden|sensitive(?: value)?)\W*)"
    rb"|[A-Z][a-z]+ (?:[a-z]+ )*password\??"
    rb"|(?is:your[_ -].*|(?:.* )?(?:must|is|should|cannot|required|invalid|too|your)(?: .*)?)"
)
_MIXED = re.compile(rb"\d|[a-z][A-Z][a-z]?[A-Z]|[!@#%^+]")
_DASHED_WORDS = re.compile(rb"[a-z]+(?:[-_][a-z]+){2,}")


def in_data(data: bytes) -> Iterator[SecretSpan]:
    """Find the credentials in URLs, header lines, assignments and fields."""
    lowered = data.lower()
    for name, pattern in _RULES:
        for match in compiled(pattern).finditer(lowered):
            if not match["secret"].startswith((b"$", b"*", b"{")):
                yield SecretSpan.at(match, name)
    yield from markup.in_data(data, lowered)
    yield from oauth.in_urls(data)
    for match in compiled(_MULTIPART_FIELD).finditer(lowered):
        if names_credential(name := match[1].decode()):
            yield SecretSpan(*match.span(2), name)
    for match in compiled(_CURL_HEADER).finditer(lowered):
        for span in in_headers(header := data[match.start(1) : match.end(1)]):
            if not _is_prose_or_code(value := header[span.start : span.end]) and looks_random(value, 8):
                yield span.moved(match.start(1))
    for match in compiled(_ACCOUNT_END).finditer(lowered):
        before = compiled(rb"(?:\\n)?([\w-]++)\W*+\Z").search(
            lowered, max(0, match.start() - 30), match.start(1)
        )
        if before and re.fullmatch(ACCOUNT_HEADER, name := before[1].decode()):
            value = data[match.start(1) : match.end(1)]
            yield SecretSpan(*match.span(1), name, only_here=not looks_random(value, 12))
    for match in compiled(_COOKIE_LINE).finditer(lowered):
        several = not lowered.endswith(b"set-", 0, match.start())
        cookies = in_cookies(data[match.start(1) : match.end(1)], several=several)
        yield from (span.moved(match.start(1)) for span in cookies if not span.only_here)
    for match in compiled(_ASSIGNED).finditer(data):
        before = _VARIABLE_BEFORE.search(data, max(0, match.start() - 60), match.start())
        name = before[0].decode() if before else ""
        value = match[match.lastgroup or 0]
        if names_secret_variable(name) and not is_plain(value) and not _is_prose_or_code(value):
            yield SecretSpan(*match.span(match.lastgroup or 0), name)
    fields = (span for ending in _FIELD_ENDINGS for span in _in_fields(data, lowered, ending))
    for span in (*fields, *labels.in_data(data, lowered)):
        if not data.endswith(b":secret:", 0, span.start):  # In an ARN, that is followed by a secret's name.
            yield span


def _in_fields(data: bytes, lowered: bytes, ending: bytes) -> Iterator[SecretSpan]:
    covered_until = 0
    for match in compiled(ending + _FIELD).finditer(lowered):
        start, end = match.span(match.lastgroup or 0)
        quoted = match.lastgroup != "bare"
        if end <= covered_until:
            continue
        before = _NAME_BEFORE.search(lowered, max(0, match.start() - 40), match.end())
        name = before[0].decode() if before else ""
        if not quoted and _is_identifier(data, match.end() - len(name), start, end):
            continue
        if _is_credential(name, match["separator"], data[start:end], quoted=quoted):
            if not quoted and (rest := compiled(_BARE + b"+").match(lowered, end)):
                covered_until = end = rest.end()
            yield SecretSpan(start, end, name.lstrip("?&-"))


def _is_identifier(data: bytes, name_start: int, start: int, end: int) -> bool:
    """Whether a bare value is a variable or a type in source code, as in `f(api_key=next_api_key)`."""
    value = data[start:end]
    if not re.fullmatch(rb"[A-Za-z_][\w.]*(?:_(?:key|token|secret|password)|Key|Token|Secret)", value):
        return False
    is_assigned = b"=" in data[name_start:start] and data.endswith((b"  ", b"\t", b"."), 0, name_start)
    return is_assigned or data.startswith((b",", b")"), end)


def _is_prose_or_code(value: bytes) -> bool:
    """Whether a value is a version, an instruction or code that fetches the secret."""
    return bool(_ORDINARY.fullmatch(value) or re.match(rb"os\.|process\.|[\w.]+[(\[][)\]]?\Z", value))


def _is_credential(name: str, separator: bytes, value: bytes, *, quoted: bool) -> bool:
    if name in ("?key", "&key"):
        return len(value) >= 20 and not _DASHED_WORDS.fullmatch(value)
    if not names_credential(name) or value.startswith((b"-", b"$", b"=")) or _is_prose_or_code(value):
        return False
    if separator == b" " and not name.startswith("-"):
        return False
    if name.startswith(("?", "&")) or (name.startswith("--") and separator == b"="):
        return not re.fullmatch(rb"[A-Z_]+|\*+|\.+|string|value", value)
    certain = is_always_a_credential(name)
    if is_plain(value, 6 if certain else 12) or re.fullmatch(rb"0x[\da-fA-F]{40}", value):
        return False
    if quoted and "pass" in name:
        return True
    is_passphrase = _DASHED_WORDS.fullmatch(value) and (certain or re.search(rb"secret|token", value))
    return bool(_MIXED.search(value) or is_passphrase) and b" " not in value
