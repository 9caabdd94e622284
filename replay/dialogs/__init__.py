"""One recording, followed through a call. How input must match depends on what the recording holds."""

from typing import Any

from ...cassettes.kinds import Kind
from ...cassettes.model import Facts
from ...cassettes.protocols import jsonrpc
from ..matching.index import Candidate, Index
from .json_rpc import RpcFollower
from .keystrokes import TerminalFollower
from .stream import Follower

__all__ = ["Follower", "follow"]


def follow(
    candidate: Candidate, kind: Kind, request: Facts, index: Index, shared: dict[str, Any]
) -> Follower:
    """The follower for a recording."""
    recording = candidate.recording.interaction
    if recording.request.get("terminal"):
        return TerminalFollower(candidate, kind, request, index, shared)
    if kind.input == "stdin" and jsonrpc.is_dialog(recording.stdin):
        return RpcFollower(candidate, kind, request, index, shared)
    return Follower(candidate, kind, request, index, shared)
