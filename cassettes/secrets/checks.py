"""Compute a secret's check: one byte of a salted hash, which chooses between recordings.

Every cassette has the same salt. With a salt each, the bytes that many cassettes hold of one password would
add up until a guess could be confirmed. There is a second salt, for two secrets whose first checks are equal.
"""

import base64
import hashlib
import re
from collections.abc import Collection
from functools import lru_cache

from . import encodings

_SECOND = "+"
_MOST_TOLD_APART = 8
_JWT = re.compile(rb"eyJ[\w-]+\.(eyJ[\w-](?:[\w-]{4})*+(?:[\w-]{2,3})?)\.[\w-]*")
_MINTED_ANEW = re.compile(rb'"(?:iat|exp|nbf|jti|nonce)":\s*(?:"[^"]*"|[\d.]+)')

#: The check behind each stand-in that this process has played. A test may get one from a fixture's cassette.
of_stand_ins: dict[bytes, str | None] = {}
#: Each of those with its cassette and its name, as `Secret.given_as` has them.
played_as: set[tuple[bytes, str]] = set()


def checks_behind(value: bytes) -> tuple[str | None, ...]:
    """Return the checks of a value, or the check of the secret that it stands in for."""
    return (of_stand_ins[value],) if value in of_stand_ins else checks_of(value)


@lru_cache(maxsize=1024)
def checks_of(value: bytes) -> tuple[str, str]:
    """Return a value's check under each salt. A JWT counts by its lasting claims."""
    value = encodings.unescaped(value)[0].replace(b"+", b" ")
    if jwt := _JWT.fullmatch(value):
        value = _MINTED_ANEW.sub(b"", base64.urlsafe_b64decode(jwt[1] + b"=="))
    first, second = (hashlib.sha256(b"fieldtape %d " % salt + value).hexdigest()[:2] for salt in (1, 2))
    return first, second + _SECOND


def salt_for(values: Collection[bytes]) -> int:
    """Return the index of the salt that tells some secrets apart best."""
    if len(values) > _MOST_TOLD_APART:
        return 0
    return max((0, 1), key=lambda salt: len({checks_of(value)[salt] for value in values}))
