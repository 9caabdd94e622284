"""The refusal that the parts share which stand on POSIX descriptors, signals and terminals."""

import sys

from ..errors import FieldtapeError


def require(what: str) -> None:
    """Refuse `what` on Windows, before anything has been run."""
    if sys.platform == "win32":
        raise FieldtapeError(f"{what} needs Linux or macOS, so on Windows run it in WSL.")
