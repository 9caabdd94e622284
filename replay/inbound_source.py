"""A player as the source of inbound messages."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from ..capture.tape.active import Tape
from ..cassettes.errors import FieldtapeError
from ..cassettes.model import Interaction

if TYPE_CHECKING:
    from ..capture.kinds.inbound.delivery import Delivery
    from ..capture.kinds.inbound.webhook_signatures import Signer


class InboundSource(Tape):
    """A tape that can send its inbound messages to the code."""

    def inbound_or_error(self) -> list[Interaction]:
        """The inbound messages. To deliver none would let a test pass on nothing."""
        if not (messages := self.inbound):
            files = " and ".join(self.settings.relative(each.path) for each in self.cassettes)
            raise FieldtapeError(
                f"There are no inbound messages in {files}. Capture some with `fieldtape capture inbound`."
            )
        return messages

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
        """`deliver` on the running event loop."""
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
        from ..capture.kinds.inbound.delivery import Delivery
        from ..capture.kinds.inbound.webhook_signatures import signer

        chosen = self.inbound_or_error() if messages is None else messages
        chosen = [chosen] if isinstance(chosen, Interaction) else chosen
        sign = sign or signer(secret, scheme, [each.headers for each in (*chosen, *self.inbound)])
        return Delivery(chosen, target, sign, path, self.settings)
