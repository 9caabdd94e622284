"""The `fieldtape` command."""

from .root import main

__all__ = ["main"]
