"""What counts as a secret: variable names, token forms, and credentials known by what stands before them."""

from .arguments import in_arguments
from .finding import NamedSecrets, in_environment
from .forms import PRIVATE_KEY
from .found import SecretSpan
from .fragments import fragmented
from .http import basic_password, in_fields, in_headers
from .judging import looks_random
from .known import KnownSecrets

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
