"""What `accept` and `reject` share."""

import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from ..cassettes import names
from ..cassettes.errors import FieldtapeError
from ..cassettes.settings import Settings, load_settings
from .terminal import say


def settle(
    cassettes: Sequence[str], folder: str | None, action: Callable[[Path, Settings], None], done: str
) -> None:
    """Settle each pending capture. One that cannot be does not stop the rest, and makes the exit 2."""
    settings = load_settings(folder)
    failed = False
    for name in cassettes:
        try:
            path = names.settled(names.locate(name, settings))
            action(path, settings)
        except FieldtapeError as error:
            say(str(error), label="error")
            failed = True
        else:
            say(done.format(settings.relative(path)))
    sys.exit(2 if failed else 0)
