"""A switch that lets fieldtape's own calls, and calls that pass through, get past the hooks."""

from collections.abc import Generator
from contextlib import contextmanager
from contextvars import ContextVar

is_on: ContextVar[bool] = ContextVar("fieldtape_live", default=False)


@contextmanager
def live() -> Generator[None]:
    """Let calls made in this block reach the real thing, unseen by any tape."""
    token = is_on.set(True)
    try:
        yield
    finally:
        is_on.reset(token)
