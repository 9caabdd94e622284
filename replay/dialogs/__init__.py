"""Cursors that track a call's input against one recording, and release the output that is due."""

from ...cassettes.protocols import jsonrpc
from ..matching.index import Candidate
from .json_rpc import RpcCursor
from .keystrokes import TerminalCursor
from .mcp_sessions import Sessions
from .rpc_ids import PostCursor
from .stream import Cursor, Dialog

__all__ = ["Cursor", "Dialog", "Sessions", "follow"]


def follow(candidate: Candidate, dialog: Dialog) -> Cursor:
    """Return the right kind of cursor for a recording."""
    recording = candidate.recording.interaction
    if recording.terminal:
        return TerminalCursor(candidate, dialog)
    if dialog.kind.input == "stdin" and jsonrpc.is_dialog(recording.stdin):
        return RpcCursor(candidate, dialog)
    if recording.kind == "http" and b'"jsonrpc"' in recording.sent:
        return PostCursor(candidate, dialog)
    return Cursor(candidate, dialog)
