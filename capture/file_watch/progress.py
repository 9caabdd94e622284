"""Decide when to record a running child's files, so that a replay has them ready when the caller looks.

A look cannot be seen, since `stat` has no audit event. So the files are noted before each action of the
caller's that may have followed one, and a replay writes them as soon as the action before has come.
"""

from ..tape.draft import ProcessDraft


class Progress:
    """Counts what the caller of one real child does, as `WrittenFolder.after` does."""

    def __init__(self, draft: ProcessDraft) -> None:
        self._draft = draft
        self.signals = 0
        #: The child has printed something since its files were last noted.
        self.has_news = False
        #: The caller saw it running. It may then expect the last files only with the exit.
        self.was_polled = False
        self._lines = self._counted = 0

    def note_files(self, *, input_ended: bool) -> None:
        """Note the files, unless the caller is in the middle of a line."""
        sent = self._draft.logged.sent
        if not self._draft.note_files:
            return
        if isinstance(sent, bytearray) and sent:
            if not input_ended and not sent.endswith(b"\n"):
                return
            self._lines += sent.count(b"\n", self._counted)
            self._counted = len(sent)
        self._draft.note_files(self._lines + input_ended + self.signals)
        self.has_news = False
