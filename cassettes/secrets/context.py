"""Find credentials in free text by what precedes them, without flagging help pages or source code."""

import re
from collections.abc import Iterator

from .heuristics import is_always_a_credential, is_plain, names_credential, names_secret_variable
from .http import in_cookies
from .span import SecretSpan, compiled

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
    ("telegram-token", rb":(?<=\d{6}:)(?P<secret>aa[\w-]{30,40})"),
    ("auth", rb'''"auth": ?"(?P<secret>[a-z\d+/]{16,}={0,2})"'''),
    ("password", rb"""curl [^\n|;&]{0,300}?(?<= )(?:-u|--user)[ =]?["']?[^\s:"']++:(?P<secret>[^\s"']+)"""),
)
# A multipart field and an XML element.
_WRAPPED = (
    rb'; name="([\w-]{1,40})"\r\n(?:[^\r\n]{1,200}\r\n){0,3}\r\n([^\r\n]{1,4096})\r\n--',
    rb"<(\w{0,40}(?:key|token|password|secret))>([^<\s]{8,4096})</",
)
_COOKIE_LINE = rb"""cookie: ([^\s=;]+=(?:"[^"\r\n]*"|[^"'\\\r\n])*+)"""
_QUOTED = rb"""\\?"(?P<double>(?:[^"\\\n]|\\[^"\n]){1,4096}+)\\?"|'(?P<single>[^'\n]{1,4096}+)'"""
_BARE = rb"""[^\s"'&;,<>()\[\]{}\\`]"""
# Only the start of a bare value is checked, or `key=key=key=...` would take quadratic time.
_CHECKED_LENGTH = 256
_FIELD = (
    rb"""(?=(?P<separator>\\?["']?[ \t]{0,40}+[:=][ \t]{0,40}+| )"""
    rb"(?:%s|(?P<bare>%s{1,%d}+(?![(\[]))))" % (_QUOTED, _BARE, _CHECKED_LENGTH)
)
_FIELD_ENDINGS = (b"pass(?:word|wd|phrase|code)", b"secret", b"token", b"key")
_NAME_BEFORE = re.compile(rb"[?&]?[\w-]{0,60}+\Z")
# These run on the text as it is. In NAME=value, the value goes on to the next white space.
_ASSIGNED = rb"""=(?<=[A-Z]{2}=)(?:%s|(?P<bare>(?:[^\s"'\\&;]|[&;](?!\w+=|[\s&]|\Z))++))""" % _QUOTED
_VARIABLE_BEFORE = re.compile(rb"(?:(?<![\w-])|(?<=\\n))[A-Z][A-Z\d_]*\Z")

# A version, a measure, a line of output, a link, or a piece of advice.
_ORDINARY = re.compile(
    rb"[\^~<>=v]*\d+\.[\dx]\S*|[\d.]+[a-z]{1,2}|\d+:.*|https?:.*"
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
    for pattern in _WRAPPED:
        for match in compiled(pattern).finditer(lowered):
            if names_credential(name := match[1].decode()):
                yield SecretSpan(*match.span(2), name)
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
    for ending in _FIELD_ENDINGS:
        yield from _in_fields(data, lowered, ending)


def _in_fields(data: bytes, lowered: bytes, ending: bytes) -> Iterator[SecretSpan]:
    covered_until = 0
    for match in compiled(ending + _FIELD).finditer(lowered):
        start, end = match.span(match.lastgroup or 0)
        quoted = match.lastgroup != "bare"
        if end <= covered_until:
            continue
        before = _NAME_BEFORE.search(lowered, max(0, match.start() - 40), match.end())
        name = before[0].decode() if before else ""
        if _is_credential(name, match["separator"], data[start:end], quoted=quoted):
            if not quoted and (rest := compiled(_BARE + b"+").match(lowered, end)):
                covered_until = end = rest.end()
            yield SecretSpan(start, end, name.lstrip("?&-"))


def _is_prose_or_code(value: bytes) -> bool:
    """Whether a value is a version, an instruction or code that fetches the secret."""
    return bool(_ORDINARY.fullmatch(value) or re.match(rb"os\.|process\.|[\w.]+[(\[][)\]]?\Z", value))


def _is_credential(name: str, separator: bytes, value: bytes, *, quoted: bool) -> bool:
    if name in ("?key", "&key"):
        return len(value) >= 20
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
