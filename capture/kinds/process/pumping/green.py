"""Reach what gevent or eventlet has patched away. A pump needs a real thread, as its caller may block."""

import sys
from importlib import import_module
from typing import Any


def original(module: str, name: str) -> Any:
    """Return an attribute of a standard module, as it was before any monkey-patching, or None."""
    if (monkey := sys.modules.get("gevent.monkey")) and monkey.is_module_patched(module):
        return monkey.get_original(module, name)
    if patcher := sys.modules.get("eventlet.patcher"):
        return getattr(patcher.original(module), name, None)
    return getattr(import_module(module), name, None)


def threads_are_green() -> bool:
    """Whether a `threading.Thread` is a greenlet."""
    if (monkey := sys.modules.get("gevent.monkey")) and monkey.is_module_patched("threading"):
        return True
    patcher = sys.modules.get("eventlet.patcher")
    return bool(patcher and patcher.is_monkey_patched("thread"))
