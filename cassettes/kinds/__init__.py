"""How each kind of call is matched, judged and described. Its hooks are in `capture.kinds`."""

from .function import FUNCTION
from .grpc import GRPC
from .http import HTTP
from .inbound import INBOUND
from .kind import Kind
from .process import PROCESS
from .websocket import WEBSOCKET

KINDS: dict[str, Kind] = {kind.name: kind for kind in (PROCESS, HTTP, WEBSOCKET, GRPC, FUNCTION, INBOUND)}

__all__ = ["FUNCTION", "GRPC", "HTTP", "INBOUND", "KINDS", "PROCESS", "WEBSOCKET", "Kind"]
