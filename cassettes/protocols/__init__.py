"""What the bytes of each kind of call mean. Nothing here does any I/O."""

from .function import FUNCTION
from .http import HTTP
from .inbound import INBOUND
from .kind import Kind
from .process import PROCESS
from .websocket import WEBSOCKET

KINDS: dict[str, Kind] = {kind.name: kind for kind in (PROCESS, HTTP, WEBSOCKET, FUNCTION, INBOUND)}

__all__ = ["HTTP", "KINDS", "PROCESS", "Kind"]
