"""Reach the real cassettes while a wider fixture keeps pyfakefs in place."""

import sys
from collections.abc import Generator
from contextlib import contextmanager
from typing import Any


@contextmanager
def real_files() -> Generator[None]:
    """Pause the fake file system, if there is one. This is also a decorator."""
    module: Any = sys.modules.get("pyfakefs.fake_filesystem_unittest")
    patcher: Any = module and module.Patcher.PATCHER
    if not getattr(patcher, "_patching", False):
        yield
        return
    patcher.pause()
    try:
        yield
    finally:
        patcher.resume()
