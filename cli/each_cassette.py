"""Apply a change to several cassettes, one after another."""

import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from ..cassettes.errors import FieldtapeError
from ..cassettes.settings import Settings, load_settings
from ..cassettes.store import names
from .output.terminal import say


def for_each(cassettes: Sequence[str], folder: str | None, change: Callable[[Path, Settings], str]) -> None:
    """Call `change` on each cassette and print its result. If any fails, go on, and then exit 2."""
    settings = load_settings(folder)
    failed = False
    for name in cassettes:
        try:
            say(change(names.locate(name, settings), settings))
        except FieldtapeError as error:
            say(str(error), label="error")
            failed = True
    sys.exit(2 if failed else 0)
