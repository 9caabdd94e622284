"""Find secrets that have a well-known format, such as a vendor's key prefix."""

import re
from collections.abc import Iterator

from .span import SecretSpan, compiled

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
    (
        "slack-webhook",
        rb"hooks\.slack\.com(?:/|\\/|(?:%5C)?%2F)(?:services|actions|commands|app)(?:/|\\/|(?:%5C)?%2F)"
        rb"(?P<secret>(?:[\w/]|\\/|%5C|%2F){20,})",
    ),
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


def in_data(data: bytes) -> Iterator[SecretSpan]:
    """Find private keys and well-known tokens."""
    yield from (SecretSpan(*match.span(), "private-key") for match in compiled(PRIVATE_KEY).finditer(data))
    for name, pattern in _TOKEN_FORMS:
        for match in compiled(pattern).finditer(data):
            if _MAY_PRECEDE.search(data, max(0, match.start() - 16), match.start()):
                yield SecretSpan.at(match, name)
