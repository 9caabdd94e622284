"""Detect secrets by variable name, by token format, or by the text that precedes them."""

from .arguments import in_arguments
from .fragments import fragmented
from .heuristics import looks_random
from .http import basic_password, in_fields, in_headers
from .known import KnownSecrets
from .search import NamedSecrets, in_environment
from .span import SecretSpan
from .token_formats import PRIVATE_KEY

__all__ = [
    "PRIVATE_KEY",
    "KnownSecrets",
    "NamedSecrets",
    "SecretSpan",
    "basic_password",
    "fragmented",
    "in_arguments",
    "in_environment",
    "in_fields",
    "in_headers",
    "looks_random",
]
