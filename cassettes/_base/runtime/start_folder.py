"""Remember the folder in which this process first imported fieldtape. A move from there is the caller's."""

import os


def current() -> str:
    """Return the working folder, or the root if it has been removed."""
    try:
        return os.getcwd()
    except OSError:
        return "/"


FIRST = current()
