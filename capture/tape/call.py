"""A call as a hook hands it to a tape.

A hook wraps what its caller asked for in a `Call`, and hands it to the current tape, unless that lets it
through. The tape decides, once for every kind, whether the call is recorded into a `Draft` or played from
a `Script`. Drafts and scripts do no I/O and never block, so threads and event loops drive them alike.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, Generic, TypeVar

from ...cassettes.kinds import Kind
from ...cassettes.model.records import OutcomeT, RequestT
from .context.provenance import Provenance
from .draft import Draft
from .script import Script

T = TypeVar("T")


class Call(ABC, Generic[T, RequestT, OutcomeT]):
    """One intercepted call, with the two ways to serve it. `T` is what its hook gets back."""

    kind: Kind[RequestT, OutcomeT]
    request: RequestT
    #: All of the input, or None if it will arrive bit by bit.
    input: bytes | None
    #: Variables given to this call alone, which may hold secrets.
    environment: Mapping[str, str] | None = None
    #: Where it was made, if that is no longer on the stack.
    site: str | None = None

    @abstractmethod
    def record(self, draft: Draft[RequestT, OutcomeT], provenance: Provenance) -> T:
        """Make the real call, and write its source and events to the draft."""

    @abstractmethod
    def play(self, script: Script[RequestT, OutcomeT]) -> T:
        """Give the caller what the script says, and run nothing real."""


#: A call of any kind, as a tape sees it.
AnyCall = Call[T, Any, Any]
