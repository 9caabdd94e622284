"""HTTP: how requests match, what a response means, and its content codings."""

from .kind import HTTP

__all__ = ["HTTP"]
