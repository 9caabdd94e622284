"""Find a generated value after a credential's name, in any syntax: Ruby, SQL, a table, coloured output.

The other places know their syntax, and so take values that a person chose. Here the value must be random.
"""

import re
import string
from collections.abc import Iterator
from functools import lru_cache

from ..heuristics import looks_generated, names_credential
from ..span import SecretSpan, compiled

# These run on lower-cased text. Each is searched for separately, because a search for fixed text is quick.
_ENDINGS = (
    rb"pass(?:word|wd|phrase)?s?", rb"secret(?:s|_id)?", rb"token", rb"key(?:s|-data| \d)?", rb"pwd", rb"psk",
    rb"jwt", rb"bearer", rb"authorization", rb"credential", rb"sessionid", rb"identified by", rb"device_code",
)  # fmt: skip
_COLOUR = rb"\x1b\[[\d;]{0,20}m"
_QUOTE = rb"(?:%s|\\?[\"']){0,4}+" % _COLOUR
_SPACE = rb"(?:%s|[ \t]){0,60}+" % _COLOUR
_BETWEEN = b"|".join(
    [
        # name => value, also in a list, or on the next line
        rb"(?: is)?%s(?:=>|:=|[:=])%s(?:[\[>|]-?)?(?:\r?\n[ \t]{1,60}+)?" % (_SPACE, _SPACE),
        # name: {value: …}, and {key: name, value: …}
        rb"(?:,|: ?\{)\s{0,60}+%svalue%s: ?" % (_QUOTE, _QUOTE),
        rb" (?=')",  # SQL
        rb"(?P<pair>, ?)",
        rb"(?P<column>%s\|%s|[ \t]{1,60}+)" % (_SPACE, _SPACE),
    ]
)
_VALUE = rb"%s(?:%s)(?:b(?=['\"]))?%s(?P<value>[\w+/~.-]{16,4096}+={0,2}+)(?![(\[:=@%%]|\\?\":)" % (
    _QUOTE,
    _BETWEEN,
    _QUOTE,
)
_IN_A_NAME = (string.ascii_lowercase + string.digits + "_-").encode()
_FIRST_WORDS = (b"api ", b"access ", b"secret ", b"private ", b"unseal ")
_OTHER_NAME = re.compile(
    r"(?:.*[_-])?(?:pwd|pass|psk|jwt|bearer|authorization|credential|secret_id|device_code)|(?:j|php)sessionid"
    r"|identified_by|.*(?:app|shared|hmac|unseal|functions|client)[_-]?key"
)
_STARTS_PAIR = re.compile(rb"[(\[]b?\\?[\"']\Z")
_STARTS_ROW = re.compile(rb"(?:\A|\n|\\n|\|)[ \t]*+(?:env |arg )?\Z")


def in_data(data: bytes, lowered: bytes) -> Iterator[SecretSpan]:
    """Find the labelled values in some data. `lowered` is the same in lower case."""
    for ending in _ENDINGS:
        for match in compiled(rb"(%s)%s" % (ending, _VALUE)).finditer(lowered):
            start, end = match.span("value")
            value = data[start:end].rstrip(b".")
            if (name := _name_of(match, lowered)) and looks_generated(value):
                yield SecretSpan(start, start + len(value), name)


def _name_of(match: re.Match[bytes], lowered: bytes) -> str | None:
    """Return the whole name that a match ends, if it is a credential's, and stands where a label does."""
    before = lowered[max(0, match.start() - 60) : match.start()]
    lead = before.rstrip(_IN_A_NAME)
    word = before[len(lead) :]
    if lead.endswith(b"\\"):  # The rest of an escape is no part of the name, nor is that of a colour.
        word = word[1:]
    elif lead.endswith((b"[", b";")) and word[:1].isdigit():
        word = word.partition(b"m")[2]
    elif not word and lead.endswith(_FIRST_WORDS):
        word = next(first for first in _FIRST_WORDS if lead.endswith(first))
    if (match["pair"] and not _STARTS_PAIR.search(lead)) or (
        match["column"] and not _STARTS_ROW.search(lead)
    ):
        return None
    return _credential_name(word + match[1])


@lru_cache(maxsize=1024)
def _credential_name(label: bytes) -> str | None:
    name = re.sub(rb"(?:(?<!pas)s|-data| \d)\Z", b"", label).decode().replace(" ", "_")
    return name if names_credential(name) or _OTHER_NAME.fullmatch(name) else None
