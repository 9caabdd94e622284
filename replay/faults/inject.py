"""Apply the configured faults to replayed calls."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ...capture.public_tape import Tape
from ...capture.tape.active import ActiveTape
from ...capture.tape.call import AnyCall
from ...capture.tape.logged_call import LoggedCall
from ...cassettes._base.text import printable, shorten
from ...cassettes.errors import Unused
from ...cassettes.kinds import KINDS
from ...cassettes.model import GrpcRequest
from ..matching.index import Candidate, Index
from . import derive
from .fault import Fault, FaultCounter, names_of


class FaultInjector:
    """Decides which calls of a tape meet a fault."""

    def __init__(self, faults: Sequence[Fault], tape: ActiveTape, index: Index, *, records: bool) -> None:
        """With `records`, calls that the tape has no recording of are made for real."""
        self._faults = FaultCounter(faults)
        self._tape = tape
        self._index = index
        self._records = records

    @property
    def report(self) -> str:
        """The faults, and how often each has fired."""
        return self._tape.new_redactor().shown_text(self._faults.report)

    def apply(self, call: AnyCall[Any], logged: LoggedCall, candidates: list[Candidate]) -> list[Candidate]:
        """Return the candidates with a fault applied, or [] if no fault fires on this call."""
        __tracebackhide__ = True
        if isinstance(call.request, GrpcRequest) and call.request.is_question:
            return []
        cassettes = self._tape.cassettes

        def applies(fault: Fault) -> bool:
            if candidates:
                return derive.can_change(fault, candidates[0].recording.interaction)
            # A call that met a fault while recording never reached the real thing, so it has no recording.
            was_in_place = self._records or any(str(fault) in each.faults for each in cassettes)
            return was_in_place and not fault.needs_a_recording

        fault = self._faults.fire(call.kind.name, list(names_of(call.kind, call.request)), applies)
        if not fault:
            return []
        self._tape.count_call(call.kind.subject(call.request), failed=True)
        unrecorded = replace(logged.interaction, outcome=call.kind.outcome_type(input_left=True))
        real = [(each, each.recording.interaction) for each in candidates] or [(None, unrecorded)]
        return [
            self._index.derived_candidate(each, derive.derived(fault, recording, call.request), cassettes)
            for each, recording in real
        ]

    def fault_for_tool(self, name: str) -> Fault | None:
        """Fire and return the fault for this call of an MCP tool, if there is one."""
        if fault := self._faults.fire("tool", [name], lambda _: True):
            self._tape.count_call(name, failed=True)
        return fault

    def check_that_all_fired(self) -> None:
        """Raise `Unused` for a fault that never fired."""
        if not (unfired := self._faults.unfired):
            return
        calls = (KINDS[each.kind].title(each.request) for each in self._tape.calls)
        tools = (f"the tool {name}" for name in Tape(self._tape).tool_calls.ran.names)
        shown = map(self._tape.new_redactor().shown_text, [*dict.fromkeys([*calls, *tools])][:10] or ["none"])
        made = (shorten(each, 100) for each in shown)
        headline = (
            f"The fault {unfired[0]} never fired, so nothing was tested by it. "
            "Check its `on`, and that the output is longer than a cut. The calls were:"
        )
        raise Unused(printable("\n  ".join([headline, *made]), keep="\n"))
