"""Import one of several libraries that do the same job."""

from importlib import import_module
from typing import Any

ZSTD = ("compression.zstd", "backports.zstd", "zstandard")


def first_installed(*names: str) -> Any:
    """Return the first of some modules that can be imported, or None."""
    for name in names:
        try:
            return import_module(name)
        except ImportError:
            continue
    return None
