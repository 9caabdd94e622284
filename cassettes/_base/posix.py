"""Guard the features that need POSIX file descriptors, signals or terminals."""

import sys

from ..errors import FieldtapeError


def require(what: str) -> None:
    """Raise an error on Windows, saying that the feature `what` is not available there."""
    if sys.platform == "win32":
        raise FieldtapeError(f"{what} needs Linux or macOS, so on Windows run it in WSL.")
