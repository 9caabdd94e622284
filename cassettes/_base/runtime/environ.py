"""Read this process's variables quickly. Every test and every call needs them, and few ever change."""

import os
from collections.abc import Mapping

_last_seen: list[tuple[dict[bytes, bytes], dict[str, str]]] = [({}, {})]


def current() -> Mapping[str, str]:
    """Return a snapshot of `os.environ`. Only what has changed since the last one is decoded."""
    encoded: dict[bytes, bytes] | None = getattr(os.environ, "_data", None)
    if encoded is None or not os.supports_bytes_environ:
        return dict(os.environ)
    seen, decoded = _last_seen[0]
    if encoded != seen:
        encoded, decoded = encoded.copy(), decoded.copy()
        for name in seen.keys() - encoded.keys():
            del decoded[os.fsdecode(name)]
        for name, value in encoded.items():
            if seen.get(name) != value:
                decoded[os.fsdecode(name)] = os.fsdecode(value)
        _last_seen[0] = encoded, decoded
    return decoded
