"""Detect secrets by variable name, by token format, or by the text that precedes them."""

from .fragments import fragmented
from .heuristics import looks_random
from .known import KnownSecrets
from .places.arguments import in_arguments
from .places.http import ACCOUNT_HEADER, basic_credentials, in_fields, in_headers
from .places.stdin import in_stdin
from .search import NamedSecrets, in_environment, sent_passwords
from .span import SecretSpan
from .token_formats import PRIVATE_KEY

__all__ = [
    "ACCOUNT_HEADER",
    "PRIVATE_KEY",
    "KnownSecrets",
    "NamedSecrets",
    "SecretSpan",
    "basic_credentials",
    "fragmented",
    "in_arguments",
    "in_environment",
    "in_fields",
    "in_headers",
    "in_stdin",
    "looks_random",
    "sent_passwords",
]
