"""Cursors that track a call's input against one recording, and release the output that is due."""

from ...cassettes.protocols import jsonrpc
from ..matching.index import Candidate
from .json_rpc import RpcCursor
from .keystrokes import TerminalCursor
from .stream import Cursor, Dialog

__all__ = ["Cursor", "Dialog", "follow"]


def follow(candidate: Candidate, dialog: Dialog) -> Cursor:
    """Return the right kind of cursor for a recording."""
    recording = candidate.recording.interaction
    if recording.terminal:
        return TerminalCursor(candidate, dialog)
    if dialog.kind.input == "stdin" and jsonrpc.is_dialog(recording.stdin):
        return RpcCursor(candidate, dialog)
    return Cursor(candidate, dialog)
