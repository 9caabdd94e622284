"""What the bytes of each kind of call mean. Nothing here does any I/O."""

from .http import HTTP
from .kind import Kind
from .process import PROCESS

KINDS: dict[str, Kind] = {kind.name: kind for kind in (PROCESS, HTTP)}

__all__ = ["KINDS", "Kind"]
