"""What a test reads from a tape: the calls so far, and what they add up to."""

from typing import TYPE_CHECKING, Any

from .tape.call import Asked

if TYPE_CHECKING:
    from ..cassettes.model.file_changes import FileChange, RowChange
    from ..cassettes.protocols.models import ModelCall
    from .trajectory import Trajectory


class CallLog:
    """The calls of a tape."""

    def __init__(self) -> None:
        #: What the code really asked for, in order. Calls that passed through are not in it.
        self.calls: list[Asked] = []

    @property
    def files(self) -> "list[FileChange]":
        """The watched files that the calls so far created, changed or removed, in order."""
        return [file for call in self.calls for file in call.files]

    @property
    def rows(self) -> "list[RowChange]":
        """The rows that the calls so far changed in watched SQLite files, in order."""
        return [row for call in self.calls for row in call.rows]

    @property
    def model_calls(self) -> "list[ModelCall]":
        """Each call to a model, with the conversation that the code sent and the answer, if one came."""
        return [model for call in self.calls if call.kind == "http" and (model := call.interaction.model)]

    @property
    def turns(self) -> int:
        """How many calls a model has answered, without being cut off."""
        whole = (
            call.interaction for call in self.calls if call.kind == "http" and "error" not in call.outcome
        )
        return sum(bool(each.model and each.model.answered) for each in whole)

    @property
    def tool_calls(self) -> "Trajectory":
        """The tools that models asked for, and those that ran by MCP or `functions`, in order."""
        from . import trajectory

        return trajectory.of([(call.began, call.interaction) for call in self.calls])

    @property
    def messages(self) -> list[dict[str, Any]]:
        """The last conversation that a model answered, as OpenAI's chat messages."""
        answered = [each for each in self.model_calls if each.answered]
        return answered[-1].openai_messages() if answered else []
