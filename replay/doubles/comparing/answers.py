"""Choose the real answers that a double can be held against, and weigh the evidence."""

import re
from collections.abc import Sequence

from ....cassettes.model import Interaction, ProcessRequest
from ..observation import AS_TEXT, Observation, Value
from . import signs, wording
from .judgement import Evidence, IsOptional, Judgement
from .outputs import Output, compare_outputs, resembles
from .values import ValueComparison

_NO_RECORDING = "no cassette holds its real call"
_SUCCESSES = (Value("number", "0"), Value("number", "200"), Value("bool", "True"))
_EXIT_CODE = re.compile(r"(?i)(?:return|exit)_?(?:code|status)|rc")


def compare(
    observation: Observation,
    recordings: Sequence[Interaction],
    is_optional: IsOptional = Evidence.is_optional,
) -> Judgement:
    """Judge one answer of a double by the recordings of its call, or by `observation.real` for a wrapper."""
    evidence = Evidence(lambda key, beside: key in observation.optional_keys or is_optional(key, beside))
    if observation.returned and observation.real:
        sides = _compare_results(evidence, observation.returned, observation.real, recordings)
    elif observation.returned or not observation.calls or not recordings:
        return Judgement("typed", observation.obstacle or _NO_RECORDING)
    else:
        sides = _compare_calls(evidence, observation.calls[0], observation.wrong_type, recordings)
    if signs.is_meant_as_garbage(observation.test.rpartition("::")[2]):
        evidence.excuse("its test is about a broken answer, and the real one is whole")
    return evidence.judgement(*sides)


def _failure(call: Interaction) -> str | None:
    """Name the way in which a call failed, if it did."""
    if call.outcome.error:
        return f"the error {call.outcome.error}"
    if call.status and call.status >= 300:
        return f"status {call.status}"
    return f"exit code {call.exit_code}" if call.exit_code else None


def _ending(real: Interaction) -> str:
    """Say how a real call ended. A failure's own words tell which state was lacking."""
    if not (failure := _failure(real)):
        return "a success"
    said = (real.stderr or real.stdout or real.body).decode(errors="replace").strip()
    return f"{failure}, and said {wording.quoted(said)}" if said else failure


def _compare_results(
    evidence: Evidence, typed: Value, real: Value, recordings: Sequence[Interaction]
) -> tuple[str, str]:
    printed = {""} | {(call.stdout or call.body).decode(errors="replace").strip() for call in recordings}

    def outputs(text: str, reals: list[str], place: str) -> bool:
        # A wrapper may pass the output on under any name, and a blank text may be a silent stream.
        if place not in ("", ".stdout") and printed.isdisjoint(map(str.strip, reals)):
            return False
        ours, *theirs = (Output.of(each.encode(errors="replace")) for each in (text, *reals))
        if not any(recording.model for recording in recordings):
            compare_outputs(evidence, ours, theirs)
        elif ours.layout.kind == "JSON" or theirs[0].layout.kind == "JSON":
            compare_outputs(evidence, ours, theirs)
            evidence.excuse("a model words its answer anew each time")
        else:
            evidence.has_likeness |= not ours.is_empty and not signs.is_placeholder(text)
        return True

    as_text = dict(real.fields).get(AS_TEXT)
    if typed.type == "text" and as_text and as_text.text.strip() in printed:
        real = as_text  # Such a result is made to be used as the output, as those of the library sh are.
    sides = wording.of_value(typed), wording.of_value(real)
    # A redirect is followed, and is not the wrapper's answer.
    failed = [call for call in recordings if _failure(call) and not 300 <= (call.status or 0) < 400]
    if typed.type == "raised" and typed == real:
        evidence.has_likeness = True
    elif failed and typed.type != "raised":
        evidence.doubt(f"the real call failed, with {_ending(failed[0])}")
    elif "raised" in (typed.type, real.type):
        evidence.doubt(f"it gives {sides[0]}, and the real call gave {sides[1]}")
    elif _says_it_failed(typed, real):
        evidence.doubt("it stands for a failure, and the real call succeeded")
    else:
        ValueComparison(evidence, outputs).compare(typed, [real])
    return sides


def _says_it_failed(result: Value, real: Value) -> bool:
    if result.text == "tuple":  # as in `(exit code, output)`, `(status, body)` or `(is_ok, output)`
        pairs = zip(result.items, real.items, strict=False)
        return any(
            ours.type == theirs.type and ours != theirs and theirs in _SUCCESSES for ours, theirs in pairs
        )
    codes = {name: value.text for name, value in result.fields if value.type == "number"}
    has_exit_code = any(_EXIT_CODE.fullmatch(name) and code != "0" for name, code in codes.items())
    return has_exit_code or codes.get("status_code", "2")[0] != "2"


def _compare_calls(
    evidence: Evidence, typed: Interaction, wrong_type: str, recordings: Sequence[Interaction]
) -> tuple[str, str]:
    failure = _failure(typed)
    reals = [real for real in recordings if _failure(real) == failure and not real.outcome.unfinished]
    if not reals:
        ours, theirs = failure or "a success", _failure(recordings[0]) or "a success"
        if ours == theirs:
            evidence.doubt("the real call had not ended when it was captured")
        else:
            stands_for = f"a failure ({failure})" if failure else ours
            evidence.doubt(
                f"it stands for {stands_for}, and the real call ended with {_ending(recordings[0])}"
            )
        return ours, theirs
    answer, remark = _streams(typed, typed)
    answers, remarks = zip(*(_streams(real, typed) for real in reals), strict=True)
    names = "stdout", "stderr"
    if failure and answer.is_empty and remark.is_empty:
        evidence.has_likeness = True  # It claims only this failure, and the real call had it.
    if answer.is_empty and not remark.is_empty:
        answer, answers, remarks, names = remark, remarks, answers, names[::-1]
    if wrong_type and names[0] == "stdout" and not answer.is_empty:
        right = "bytes" if wrong_type == "str" else "str"
        evidence.differ(
            f"stdout as {wrong_type}", f"stdout as {right}, which the call asks for", f"give {right}"
        )
    elif all(real.is_empty for real in answers) and any(resembles(answer, other) for other in remarks):
        ours, theirs = f"{answer.words} on {names[0]}", f"{remarks[0].words} on {names[1]}"
        evidence.differ(ours, f"{theirs}, and nothing on {names[0]}", f"move it to {names[1]}")
    else:
        compare_outputs(evidence, answer, answers, is_http=typed.kind == "http")
        if failure and {answer.layout.kind, answers[0].layout.kind} != {"JSON"}:
            evidence.excuse(f"the real call may have ended with {failure} for another cause")
        elif names[0] == "stderr" and answer.layout.kind != "JSON":
            evidence.excuse("what a command says on stderr varies")
    return answer.words, answers[0].words


def _streams(call: Interaction, typed: Interaction) -> tuple[Output, Output]:
    """Return a call's main output and its other one, as the caller of the double would get them."""
    if not isinstance(typed.request, ProcessRequest):
        return Output.of(call.body), Output.of(b"")
    if typed.request.merged or (isinstance(call.request, ProcessRequest) and call.request.merged):
        both = (event.data for event in call.events if event.channel in ("stdout", "stderr"))
        return Output.of(b"".join(both)), Output.of(b"")
    return Output.of(call.stdout), Output.of(call.stderr)
