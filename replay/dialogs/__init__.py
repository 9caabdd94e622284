"""One recording, followed through a call. How input must match depends on what the recording holds."""

from ...cassettes.kinds import Kind
from ...cassettes.protocols import jsonrpc
from ..matching.index import Candidate, Index
from .json_rpc import RpcFollower
from .keystrokes import TerminalFollower
from .stream import Dialog, Follower

__all__ = ["Dialog", "Follower", "Index", "Kind", "follow"]


def follow(candidate: Candidate, dialog: Dialog) -> Follower:
    """The follower for a recording."""
    recording = candidate.recording.interaction
    if recording.terminal:
        return TerminalFollower(candidate, dialog)
    if dialog.kind.input == "stdin" and jsonrpc.is_dialog(recording.stdin):
        return RpcFollower(candidate, dialog)
    return Follower(candidate, dialog)
