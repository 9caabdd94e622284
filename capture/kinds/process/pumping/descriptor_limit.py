"""Raise the limit on open files while calls are served, since each call holds about a dozen."""

import threading
from collections.abc import Generator
from contextlib import contextmanager, suppress

_WANTED = 10_240

_lock = threading.Lock()
_users = 0
_change: tuple[int, int] | None = None  # The soft limit before and after it was last raised.


@contextmanager
def raised_descriptor_limit() -> Generator[None]:
    """Raise the soft limit. The last user restores it, unless other code has changed it since."""
    import resource

    global _users, _change
    with _lock:
        _users += 1
        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = _WANTED if hard == resource.RLIM_INFINITY else min(hard, _WANTED)
        if 0 <= soft < wanted:
            with suppress(ValueError, OSError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
                _change = soft, wanted
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if _change and not _users:
                (original, raised), _change = _change, None
                soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
                if soft == raised:
                    resource.setrlimit(resource.RLIMIT_NOFILE, (original, hard))
