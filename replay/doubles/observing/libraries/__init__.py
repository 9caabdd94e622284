"""Observe the doubles of mocking libraries, one file a library."""

from collections.abc import Generator
from contextlib import contextmanager
from pathlib import Path

from ...observation import Note


@contextmanager
def observe(note: Note, root: Path) -> Generator[None]:
    """Hook each library that is imported, now or later."""
    yield
