"""The public `Tape`: a view of a recorder or a player for tests to use."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from ..cassettes.errors import FieldtapeError
from ..cassettes.kinds import HTTP, INBOUND
from ..cassettes.model import Cassette, FileChange, Interaction
from ..cassettes.protocols.sqlite import RowChange
from .tape import stack
from .tape.active import ActiveTape
from .tape.logged_call import LoggedCall

if TYPE_CHECKING:
    from ..cassettes.protocols.models import ModelCall
    from ..cassettes.store.writing import Saved
    from .kinds.inbound.delivery import Delivery
    from .kinds.inbound.webhook_signatures import Signer
    from .trajectory import Trajectory


class Tape:
    """What `replay.use`, `capture.record` and the `tape` fixture give: the calls so far and their results."""

    __slots__ = ("_active",)

    def __init__(self, active: ActiveTape) -> None:
        self._active = active

    @property
    def calls(self) -> list[LoggedCall]:
        """What the code really asked for, in order. Calls that passed through are not in it."""
        if self._active.link:
            self._active.link.collect()
        return self._active.calls

    @property
    def cassettes(self) -> Sequence[Cassette]:
        """The cassettes that it plays."""
        return self._active.cassettes

    @property
    def unused(self) -> list[Interaction]:
        """The recordings that have not been played."""
        return self._active.unused

    @property
    def stale(self) -> list[str]:
        """A notice for each of its cassettes that is stale."""
        return list(self._active.stale)

    @property
    def saved(self) -> "Saved | None":
        """Where a recording went, once its block has ended."""
        return self._active.saved

    @property
    def files(self) -> list[FileChange]:
        """The watched files that the calls so far created, changed or removed, in order."""
        return [file for call in self.calls for file in call.files]

    @property
    def rows(self) -> list[RowChange]:
        """The rows that the calls so far changed in watched SQLite files, in order."""
        return [row for call in self.calls for row in call.rows]

    @property
    def model_calls(self) -> "list[ModelCall]":
        """Each call to a model, with the conversation that the code sent and the answer, if one came."""
        return [call.model for call in self._http() if call.model]

    @property
    def turns(self) -> int:
        """How many calls a model has answered, without being cut off."""
        models = (call.model for call in self._http() if not call.outcome.error)
        return sum(1 for model in models if model and model.answered and not model.error)

    @property
    def tool_calls(self) -> "Trajectory":
        """The tools that models asked for, and those that ran by MCP or `functions`, in order."""
        from . import trajectory

        return trajectory.from_calls([(call.began, call.interaction) for call in self.calls])

    @property
    def messages(self) -> list[dict[str, Any]]:
        """The last conversation that a model answered, as OpenAI's chat messages."""
        answered = [call for call in self.model_calls if call.answered]
        return answered[-1].openai_messages() if answered else []

    @property
    def inbound(self) -> list[Interaction]:
        """The inbound messages of its cassettes, in order."""
        return [each for cassette in self.cassettes for each in INBOUND.among(cassette.interactions)]

    def deliver(
        self,
        target: Any,
        messages: Interaction | Sequence[Interaction] | None = None,
        *,
        secret: str | bytes | None = None,
        scheme: str | None = None,
        sign: "Signer | None" = None,
        path: str | None = None,
    ) -> list[Any]:
        """Send the inbound messages to an ASGI app, a WSGI app, a URL or a function, and give its answers.

        `secret` signs each again, as its sender did or in the `scheme` "github", "stripe" or "slack".
        For any other, `sign(body, headers)` gives the headers to set. `path` replaces the recorded one.
        """
        return self._delivery(target, messages, secret, scheme, sign, path).run()

    async def deliver_async(
        self,
        target: Any,
        messages: Interaction | Sequence[Interaction] | None = None,
        *,
        secret: str | bytes | None = None,
        scheme: str | None = None,
        sign: "Signer | None" = None,
        path: str | None = None,
    ) -> list[Any]:
        """Send the inbound messages as `deliver` does, on the running event loop."""
        return await self._delivery(target, messages, secret, scheme, sign, path).run_async()

    def _delivery(
        self,
        target: Any,
        messages: Interaction | Sequence[Interaction] | None,
        secret: str | bytes | None,
        scheme: str | None,
        sign: "Signer | None",
        path: str | None,
    ) -> "Delivery":
        from .kinds.inbound.delivery import Delivery
        from .kinds.inbound.webhook_signatures import signer

        chosen = require_inbound(self._active) if messages is None else messages
        chosen = [chosen] if isinstance(chosen, Interaction) else chosen
        sign = sign or signer(secret, scheme, [message.headers for message in (*chosen, *self.inbound)])
        if sign and isinstance(target, str):  # The app may be another process, which checks the real time.
            stack.show_real_time(self._active)
        return Delivery(chosen, target, sign, path, self._active.settings)

    def _http(self) -> list[Interaction]:
        return [call.interaction for call in self.calls if call.kind == HTTP.name]


def require_inbound(tape: ActiveTape) -> list[Interaction]:
    """Return a tape's inbound messages, or raise if it has none: delivering none would test nothing."""
    messages = Tape(tape).inbound
    if not messages:
        files = " and ".join(tape.settings.relative(each.path) for each in tape.cassettes) or "this tape"
        raise FieldtapeError(
            f"There are no inbound messages in {files}. Capture some with `fieldtape capture inbound`."
        )
    return messages
