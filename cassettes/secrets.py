"""What counts as a secret: variable names, token forms, and credentials known by what stands before them."""

import base64
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from functools import cache
from typing import NamedTuple
from urllib.parse import quote, quote_plus, unquote_to_bytes

from .text import to_bytes, to_text


class Found(NamedTuple):
    """A secret at `data[start:end]`, and the name that its placeholder will carry."""

    start: int
    end: int
    name: str


# Each pattern starts with fixed text, which keeps a search through a large output fast.
_TOKEN_FORMS = (
    ("anthropic-key", rb"sk-ant-[\w-]{20,}"),
    ("openai-key", rb"sk-(?:(?:proj|svcacct|admin|or)-[\w-]{20,}|(?=[\w-]{0,80}?[A-Za-z0-9]{20})[\w-]{20,})"),
    ("github-token", rb"gh[pousr]_[A-Za-z0-9]{30,}"),
    ("github-token", rb"github_pat_\w{30,}"),
    ("gitlab-token", rb"glpat-[\w-]{20,}"),
    ("aws-access-key", rb"AKIA[A-Z0-9]{16}\b"),
    ("aws-access-key", rb"ASIA[A-Z0-9]{16}\b"),
    ("google-key", rb"AIza[\w-]{35,}"),
    ("google-token", rb"ya29\.[\w.-]{20,}"),
    ("slack-token", rb"x(?:ox[abeoprs]|app)-[\w-]{10,}"),
    ("slack-webhook", rb"hooks\.slack\.com/services/(?P<secret>[\w/]{20,})"),
    ("stripe-key", rb"sk_(?:live|test)_[A-Za-z0-9]{16,}"),
    ("stripe-key", rb"rk_(?:live|test)_[A-Za-z0-9]{16,}"),
    ("webhook-secret", rb"whsec_[A-Za-z0-9+/=]{24,}"),
    ("huggingface-token", rb"hf_[A-Za-z0-9]{30,}"),
    ("groq-key", rb"gsk_[A-Za-z0-9]{40,}"),
    ("npm-token", rb"npm_[A-Za-z0-9]{36,}"),
    ("pypi-token", rb"pypi-AgE[\w-]{40,}"),
    ("sendgrid-key", rb"SG\.[\w-]{20,24}\.[\w-]{40,}"),
    ("vault-token", rb"hvs\.[\w-]{24,}"),
    ("age-key", rb"AGE-SECRET-KEY-1[A-Z0-9]{50,}"),
    ("jwt", rb"eyJ[\w-]{8,2000}+\.eyJ[\w-]{4,}+\.[\w-]*"),
)
PRIVATE_KEY = (
    rb"-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?=[\s\\nr]*+[\w+/-]{7})"
    rb"(?:(?:[^-]|-(?!----))*+-----END [A-Z ]{5,40}-----|(?:[\s\\nr]*+[\w+/=]{16,})*+)"
)
# A token may follow an escape such as \n, %20 or a colour code, but not the rest of a word.
_MAY_PRECEDE = re.compile(rb"(?:(?<![A-Za-z0-9])|\\[nrt]|%[0-9A-Fa-f]{2}|\x1b\[[\d;]*[mK])\Z")

# These run on lower-cased text.
_CREDENTIAL = r"pass(?:word|wd|phrase)|secret|token|(?:api|access|secret|private|auth)[_-]?key"
_VALUE = (
    rb"""(?:\\?"(?P<a>(?:[^"\\\n]|\\[^"\n]){1,4096}+)\\?\""""
    rb"""|'(?P<b>[^'\n]{1,4096}+)'"""
    rb"""|(?P<c>[^\s"'&;,<>()\[\]{}\\`]++(?![(\[])))"""
)
_AFTER_NAME = rb"""(?P<joint>\\?["']?[ \t]?[:=][ \t]?| )""" + _VALUE
_FIELD_ENDINGS = (b"pass(?:word|wd|phrase)", b"secret", b"token", b"key")
_NAME_BEFORE = re.compile(rb"[?&]?[\w-]*\Z")
_BY_CONTEXT = (
    ("url-password", rb"""://[^\s/:@"'<>]{0,200}+:(?P<secret>[^\s/"'<>?#]{1,500})@"""),
    ("url-token", rb"""://(?P<secret>[\w-]{20,500}+)@"""),
    (
        "authorization",
        rb"""authorization\\?["']?[:=] ?\\?["']?(?:bearer|basic|token|bot) +(?P<secret>[\w.~+/=-]{4,})""",
    ),
    ("authorization", rb"bearer (?=[a-z._~+/-]{0,40}\d)(?P<secret>[\w.~+/=-]{16,})"),
    ("password", rb"""curl [^\n|;&]{0,300}?(?<= )(?:-u|--user)[ =]?["']?[^\s:"']++:(?P<secret>[^\s"']+)"""),
)
_CREDENTIAL_NAME = re.compile(rf"(?:{_CREDENTIAL})\Z")
# Names that end like a credential's and are not: a switch, a page cursor, a tokenizer's symbol.
_HARMLESS_NAME = re.compile(
    r"(?:^|[_-])(?:no|ask|show|with|prompt|use|max|num|per)[_-]"
    r"|(?:page|next|continuation|cursor|sync|eos|bos|eot|pad|unk|sep|stop|start|end|idempotency)[_-]?token\Z"
)
_SECRET_VARIABLE = re.compile(
    r"(?:TOKEN|SECRETS?|PASS(?:WORD|WD|PHRASE)|APIKEY|CREDENTIALS?|COOKIE)(?:_|\d|$)"
    r"|(?:^|_)(?:KEYS?|AUTH|AUTHORIZATION|BEARER|PASS|PAT|JWT|CREDS|SSHPASS)(?:_|\d|$)|_PWD?$"
)
_HARMLESS_VARIABLE = re.compile(
    r"_(?:FILE|PATH|DIR|SOCK|URL|URI|ENDPOINT|HOST|DOMAIN|NAME|USER|USERNAME|EMAIL|TYPE|MODE|METHOD|PROVIDER"
    r"|BACKEND|HEADER|PREFIX|REGION|VERSION|LIMIT|LENGTH|TTL|TIMEOUT|ALGORITHM)$"
    r"|(?:PUBLIC|CACHE|SORT|PARTITION|PRIMARY|GIT_CONFIG)_KEY"
)
_PLAIN = re.compile(
    rb"[A-Za-z]?[a-z]{0,11}|[A-Z]{0,12}|[\d.]{0,11}|\$.*|<.*>|[*xX.]+"  # word, number, variable, blank
    rb"|(?:~|\.{0,2})(?:/[a-z.][\w.-]{0,30})+/?"  # a path
)


def is_plain(value: bytes, shortest: int = 8) -> bool:
    """Whether a value is too short or ordinary to be looked for in other text, such as `postgres`."""
    return len(value) < shortest or bool(_PLAIN.fullmatch(value))


def names_credential(name: str) -> bool:
    """Whether a flag, field or query key is one that carries a credential."""
    name = name.lower().lstrip("-")
    return bool(_CREDENTIAL_NAME.search(name)) and not _HARMLESS_NAME.search(name)


class Named:
    """What `--secret` and the `secrets` setting add: variable names, with `*` if wanted, and patterns."""

    def __init__(self, entries: Iterable[str] = ()) -> None:
        self.variables: list[str] = []
        self.patterns: list[re.Pattern[bytes]] = []
        for entry in entries:
            if re.fullmatch(r"[\w*]+", entry):
                self.variables.append(entry.upper())
            else:
                self.patterns.append(re.compile(to_bytes(entry)))


def in_environment(environment: Mapping[str, str], named: Named) -> Iterator[tuple[str, bytes]]:
    """The secrets among a set of variables, as (name, value)."""
    for name, text in environment.items():
        value, upper = to_bytes(text).strip(), name.upper()
        if any(fnmatchcase(upper, variable) for variable in named.variables):
            if value:
                yield name, value
        elif _SECRET_VARIABLE.search(upper) and not _HARMLESS_VARIABLE.search(upper):
            if not is_plain(value):
                yield name, value
        elif b"://" in value:
            for found in _by_context(value):
                if not is_plain(part := value[found.start : found.end]):
                    yield f"{name}.password", part


def in_arguments(argv: Sequence[str]) -> Iterator[tuple[int, Found]]:
    """The credentials that flags give away, each with the index of its argument."""
    program = argv[0].rpartition("/")[2] if argv else ""
    for index, argument in enumerate(argv):
        flag, before = argument.partition("=")[0], argv[index - 1] if index else ""
        if flag.startswith("-") and "=" in argument and names_credential(flag):
            name, start = flag, len(flag) + 1
        elif before.startswith("-") and "=" not in before and names_credential(before):
            name, start = before, len(argument) if argument.startswith("-") else 0
        elif before in ("-u", "--user", "--proxy-user", "--auth") and not re.fullmatch(
            r"\w+:\d+|(\w+):\1", argument
        ):
            name, start = "password", argument.find(":") + 1 or len(argument)
        elif program.startswith(("mysql", "mariadb")) and argument.startswith("-p"):
            name, start = "password", 2
        elif (before == "-p" and ("login" in argv[:index] or argv[max(0, index - 2)] == "sshpass")) or (
            before == "-a" and program == "redis-cli"
        ):
            name, start = "password", 0
        else:
            continue
        if start < len(argument):
            yield index, Found(len(to_bytes(argument[:start])), len(to_bytes(argument)), name.lstrip("-"))


@cache
def _compiled(pattern: bytes) -> re.Pattern[bytes]:
    return re.compile(pattern)


def _found(match: re.Match[bytes], name: str) -> Found:
    return Found(*match.span("secret" if "secret" in match.re.groupindex else 0), name)


def in_data(data: bytes, named: Named) -> list[Found]:
    """The secrets that can be told from their form or their surroundings."""
    found = [_found(match, "pattern") for pattern in named.patterns for match in pattern.finditer(data)]
    if len(data) >= 8:
        found += (Found(*match.span(), "private-key") for match in _compiled(PRIVATE_KEY).finditer(data))
        for name, pattern in _TOKEN_FORMS:
            for match in _compiled(pattern).finditer(data):
                if _MAY_PRECEDE.search(data, max(0, match.start() - 16), match.start()):
                    found.append(_found(match, name))
        found += _by_context(data)
    return [each for each in found if each.start < each.end]


def _by_context(data: bytes) -> Iterator[Found]:
    lowered = data.lower()
    for name, pattern in _BY_CONTEXT:
        for match in _compiled(pattern).finditer(lowered):
            if not match["secret"].startswith((b"$", b"*", b"{")):
                yield _found(match, name)
    for ending in _FIELD_ENDINGS:
        for match in _compiled(b"%s(?=%s)" % (ending, _AFTER_NAME)).finditer(lowered):
            before = _NAME_BEFORE.search(lowered, max(0, match.start() - 40), match.end())
            name = before[0].decode() if before else ""
            start, end = match.span(match.lastgroup or 0)
            if _is_credential(name, match["joint"], data[start:end], quoted=match.lastgroup != "c"):
                yield Found(start, end, name.lstrip("?&-"))


def _is_credential(name: str, joint: bytes, value: bytes, *, quoted: bool) -> bool:
    """Judge `name`, then `joint`, then `value` in free text, where help pages and source code look alike."""
    if name in ("?key", "&key"):
        return len(value) >= 20
    if not names_credential(name) or value.startswith((b"-", b"$", b"=")):
        return False
    if joint == b" " and not name.startswith("-"):
        return False
    if name.startswith(("?", "&")) or (name.startswith("--") and joint == b"="):
        return not re.fullmatch(rb"[A-Z_]+|\*+|\.+|string|value", value)
    if is_plain(value, 6):
        return False
    if quoted and b"pass" in name.encode():
        return True
    mixed = re.search(rb"\d|[a-z][A-Z][a-z]?[A-Z]|[!@#%^+]", value) or re.fullmatch(
        rb"[a-z]+(?:-[a-z]+){2,}", value
    )
    return bool(mixed) and b" " not in value


def spellings(value: bytes) -> set[bytes]:
    """A secret as it is, and as it reads in a URL, in JSON, in a shell line, in UTF-16 and inside base64."""
    text = to_text(value)
    encoded = {quote(value), quote(value, safe=""), quote_plus(value), text.replace("'", "'\"'\"'")}
    encoded |= {re.sub(r"%..", lambda escape: escape[0].lower(), each) for each in encoded}
    for escaped in (json.dumps(text)[1:-1], json.dumps(text, ensure_ascii=False)[1:-1]):
        encoded |= {escaped, escaped.replace("/", "\\/"), json.dumps(escaped)[1:-1]}
    forms = {value, value.replace(b"\n", b"\r\n"), *map(to_bytes, encoded)}
    if len(value) >= 8:
        forms |= {text.encode("utf-16-le", "replace"), value.hex().encode()}
        if not is_plain(decoded := unquote_to_bytes(value)):
            forms.add(decoded)
        for offset in range(3):
            # Only the characters that depend on the secret alone, wherever it starts in a triplet.
            whole = base64.b64encode(bytes(offset) + value)
            core = whole[(offset * 8 + 5) // 6 : (offset + len(value)) * 8 // 6]
            forms |= {core, core.replace(b"+", b"-").replace(b"/", b"_")}
        forms.add(base64.b64encode(value))
    return forms
