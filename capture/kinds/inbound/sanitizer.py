"""Redact and mask an inbound message before it is stored."""

import copy
from dataclasses import replace

from ....cassettes._base import clock
from ....cassettes.kinds.inbound import INBOUND
from ....cassettes.model import Event, InboundInteraction, InboundRequest, Interaction, Outcome
from ....cassettes.redaction.masking import Masker
from ....cassettes.redaction.redactor import Redactor
from ....cassettes.settings import Settings
from ...tape.context.provenance import Provenance


class Sanitizer:
    """Redacts and masks each message separately, so that the cost does not grow with their number."""

    def __init__(self, settings: Settings, key: bytes | None) -> None:
        """Without a key, nothing is masked."""
        self._masker = Masker(settings.mask, key) if key else None
        self._redactor = Redactor(settings)
        self._here = Provenance(settings).here

    def message(self, request: InboundRequest, body: bytes) -> InboundInteraction:
        """Return a new message as a redacted and masked interaction."""
        events = (Event(0, "body", body),) if body else ()
        message = Interaction(INBOUND.name, request, events, Outcome(), clock.now(), self._here)
        [message] = copy.deepcopy(self._redactor).interactions([message])
        message = self._masker.message(message) if self._masker else message
        return replace(message, source=replace(self._here, name=INBOUND.title(message.request)))
