"""Sign webhooks again with a test secret, since the recorded signatures are redacted."""

import hmac
import time
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from ....cassettes.errors import FieldtapeError
from ....cassettes.protocols.http.headers import Headers

#: From a body and its headers to the headers to set.
Signer = Callable[[bytes, Headers], Mapping[str, str]]


def _digest(secret: bytes, text: bytes, algorithm: str = "sha256") -> str:
    return hmac.new(secret, text, algorithm).hexdigest()


def _github(secret: bytes, body: bytes, now: int) -> dict[str, str]:
    return {
        "X-Hub-Signature-256": f"sha256={_digest(secret, body)}",
        "X-Hub-Signature": f"sha1={_digest(secret, body, 'sha1')}",
    }


def _stripe(secret: bytes, body: bytes, now: int) -> dict[str, str]:
    signed = b"%d.%s" % (now, body)
    return {"Stripe-Signature": f"t={now},v1={_digest(secret, signed)}"}


def _slack(secret: bytes, body: bytes, now: int) -> dict[str, str]:
    signed = b"v0:%d:%s" % (now, body)
    return {"X-Slack-Signature": f"v0={_digest(secret, signed)}", "X-Slack-Request-Timestamp": str(now)}


class Scheme(NamedTuple):
    """The headers that identify a signature scheme, and the function that computes them."""

    headers: tuple[str, ...]
    sign: Callable[[bytes, bytes, int], dict[str, str]]


SCHEMES = {
    "github": Scheme(("x-hub-signature-256", "x-hub-signature"), _github),
    "stripe": Scheme(("stripe-signature",), _stripe),
    "slack": Scheme(("x-slack-signature",), _slack),
}


def signer(secret: str | bytes | None, scheme: str | None, recorded: Sequence[Headers]) -> Signer | None:
    """Return a function that signs with `secret`, in the named scheme or else in each message's own."""
    choices = " or ".join(map(repr, SCHEMES))
    if scheme and (scheme.lower() not in SCHEMES or secret is None):
        raise FieldtapeError(
            f"Signing needs a secret, and as its scheme {choices}. For another, give a function as sign."
        )
    if secret is None:
        return None
    key = secret.encode() if isinstance(secret, str) else secret

    if not scheme and not any(_scheme_of(each) for each in recorded):
        raise FieldtapeError(f"No message has a signature that fieldtape knows. Name the scheme: {choices}.")

    def sign(body: bytes, headers: Headers) -> dict[str, str]:
        now = int(time.time())  # the app's clock, which a test may have frozen
        name = scheme or _scheme_of(headers)
        return SCHEMES[name.lower()].sign(key, body, now) if name else {}

    return sign


def _scheme_of(headers: Headers) -> str | None:
    found = (name for name, scheme in SCHEMES.items() if any(key in headers for key in scheme.headers))
    return next(found, None)
