"""Guess whether a name belongs to a credential, and whether a value is too ordinary to be one."""

import re
from functools import lru_cache

_CREDENTIAL_NAME = re.compile(
    r"(?:pass(?:word|wd|phrase|code)|secret(?:_?string|_key_base)?|token|(?:api|access|account|secret|private|auth"
    r"|master|signing|encryption|subscription|license|consumer|application)[_-]?key)\Z"
)
_ALWAYS_A_CREDENTIAL = re.compile(
    r"pass|key|(?:access|refresh|id|auth|api|client|session|bearer|bot)[_-]?(?:token|secret)"
)
# Names that end like a credential's and are not: a switch, a cursor, a version, a tokenizer's symbol.
_HARMLESS_NAME = re.compile(
    r"(?:^|[_-])(?:no|ask|show|with|prompt|use|max|num|per)[_-]"
    r"|(?:pag(?:e|ing|ination)|next|prev(?:ious)?|continu(?:e|ation)|cursor|sync|skip|delta|forward|backward"
    r"|marker|scroll|resum(?:e|ption)|starting|sequence|idempotency|client_?request"
    r"|(?<![a-z])(?:eos|bos|eot|pad|unk|sep|cls|mask|stop|start|end|after|before|offset|last|change"
    r"|lock|version|concurrency|etag|batch|trace|creation))[_-]?token\Z"
)
_SECRET_VARIABLE = re.compile(
    r"(?:TOKEN|SECRETS?|PASS(?:WORD|WD|PHRASE)|APIKEY|CREDENTIALS?|COOKIE)(?:_|\d|$)"
    r"|(?:^|_)(?:KEYS?|AUTH|AUTHORIZATION|BEARER|PASS|PAT|JWT|CREDS|SSHPASS)(?:_|\d|$)|_PWD?$"
)
_HARMLESS_VARIABLE = re.compile(
    r"_(?:FILE|PATH|DIR|SOCK|URL|URI|ENDPOINT|HOST|DOMAIN|NAME|USER|USERNAME|EMAIL|TYPE|MODE|METHOD|PROVIDER"
    r"|BACKEND|HEADER|PREFIX|REGION|VERSION|LIMIT|LENGTH|TTL|TIMEOUT|ALGORITHM|ARN|EXPIR[A-Z_]{1,12})$"
    r"|(?:PUBLIC|CACHE|SORT|PARTITION|PRIMARY|OBJECT|KMS|GIT_CONFIG)_KEY"
)
_PLAIN = re.compile(
    rb"[A-Za-z]?[a-z]{0,11}|[A-Z]{0,12}|[\d.]{0,11}|\$.*|<.*>|[*xX.]+"  # word, number, variable, blank
)
_CHANGE_OF_KIND = re.compile(rb"\d(?=[A-Za-z])|[A-Za-z](?=\d)|[a-z](?=[A-Z][^a-z])")
_PATH = re.compile(rb"(?:~|\.{0,2})(?:/[a-z.][\w.-]{0,30})+/?")
# A switch, a variable or a template, stars, or a word that a manual puts in a value's place.
_NO_VALUE = re.compile(
    rb"(?is)true|false|yes|no|null|none|string|value"
    rb"|\$[{(a-z_].*|[{<\[].*[>}\]]|%[(\w)]+%?|[*x.]+|your[_ -].*"
)


def is_plain(value: bytes, shortest: int = 8) -> bool:
    """Whether a value is too short or ordinary to be looked for in other text, such as `postgres`."""
    if len(value) < shortest or _PLAIN.fullmatch(value):
        return True
    # Base64 may start with a slash too, but has many more capitals.
    return bool(_PATH.fullmatch(value)) and len(re.findall(rb"[A-Z]", value)) * 6 < len(value)


def looks_random(value: bytes, shortest: int) -> bool:
    """Whether a value could be a generated secret: not plain, not prose, and no public address."""
    ordinary = re.fullmatch(
        rb"0x[\da-fA-F]{40}|[\^~<>=v]*\d+(?:\.\d+)+(?:-[a-z]+[.\d]*)?|[a-z]+(?:[-_][a-z]+)*", value
    )
    if ordinary or len(value) < shortest or b" " in value:
        return False
    is_template_or_url = value.startswith((b"${", b"<", b"{", b"https:", b"http:"))
    return not is_template_or_url and not is_plain(value.lstrip(b"$"), 1)


def looks_generated(value: bytes) -> bool:
    """Whether a value surely is no name or path: its digits and capitals come at random."""
    return len(_CHANGE_OF_KIND.findall(value[:64])) > 2 and not (is_plain(value) or value.startswith(b"0x"))


@lru_cache(maxsize=1024)
def names_credential(name: str) -> bool:
    """Whether a flag, field or query key is one that carries a credential."""
    name = name.lower().lstrip("-")
    return bool(_CREDENTIAL_NAME.search(name)) and not _HARMLESS_NAME.search(name)


def names_password(name: str) -> bool:
    """Whether a field holds what a person chose, so that even a plain word in it is a secret."""
    name = name.lower()
    return name in ("pwd", "pass") or (names_credential(name) and "pass" in name[-10:])


def is_no_value(value: bytes) -> bool:
    """Whether the text in a credential's place only says that one belongs there."""
    return bool(_NO_VALUE.fullmatch(value))


def is_always_a_credential(name: str) -> bool:
    """Whether a credential's name has no other use. `token` and `secret` alone have many."""
    return bool(_ALWAYS_A_CREDENTIAL.search(name.lower()))


@lru_cache(maxsize=1024)
def names_secret_variable(name: str) -> bool:
    """Whether an upper-case name is that of a variable which holds a secret."""
    return bool(_SECRET_VARIABLE.search(name)) and not _HARMLESS_VARIABLE.search(name)
