"""Take what the caller chose out of the context that a framework passes to a tool.

A context is mostly the framework's own: its model, its counters, the conversation so far and ids of this
run. Frameworks agree closely enough on names for one table to serve them all.
"""

# pyright: reportUnknownArgumentType=false, reportUnknownMemberType=false, reportUnknownVariableType=false

import inspect
import re
import sys
from contextlib import suppress
from typing import Any

from . import objects

_CONTEXT_CLASS = re.compile(r"(?:Context|Runtime)(?:Wrapper)?$")
#: The attributes that hold what the caller gave, and those that lead to more such attributes.
_CHOSEN = ("deps", "context", "lifespan_context", "state")
_LEADS_ON = ("request_context", "config")
_FRAMEWORKS_KEY = re.compile(r"__.*|checkpoint_.*|messages")
_ABSENT = object()


def chosen(value: Any) -> dict[str, Any] | None:
    """Return the parts of a context that its caller chose, by name. Return None for any other value."""
    if type(value) is dict:  # A run's configuration has no class of its own.
        is_configuration = "callbacks" in value and type(value.get("configurable")) is dict
        return _callers(value["configurable"]) if is_configuration else None
    classes = [
        kind.__name__
        for kind in type(value).__mro__
        if kind.__module__.partition(".")[0] not in sys.stdlib_module_names and objects.is_from_library(kind)
    ]
    if any(name.endswith(("CallbackManager", "RunManager")) for name in classes):
        return {}
    names = [name for name in _CHOSEN + _LEADS_ON if any(map(_CONTEXT_CLASS.search, classes))]
    names = [name for name in names if inspect.getattr_static(value, name, _ABSENT) is not _ABSENT]
    if not set(names) - {"config", "state"}:  # Such as a database's context, which does decide the answer.
        return None
    parts: dict[str, Any] = {}
    for name in names:
        with suppress(Exception):  # Outside a request, a property may refuse.
            part = getattr(value, name)
            if name in _LEADS_ON:
                parts |= chosen(part) or {}
            elif name == "state":
                parts |= _callers(part if isinstance(part, dict) else objects.attributes(part))
            else:
                parts[name] = part
    return parts


def _callers(items: dict[Any, Any]) -> dict[str, Any]:
    return {str(key): item for key, item in items.items() if not _FRAMEWORKS_KEY.fullmatch(str(key))}
