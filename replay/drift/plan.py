"""What would run for a cassette, and what it needs. Nothing here runs anything."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ...capture.commands.model import APIS
from ...capture.tape.provenance import version_arguments
from ...cassettes._base import clock
from ...cassettes._base.text import printable, shell_line, shell_word, to_text
from ...cassettes._base.trees import texts_in
from ...cassettes.kinds import KINDS
from ...cassettes.model import Cassette, Interaction, Request, Step
from ...cassettes.protocols.http.matching import split_url
from ...cassettes.redaction.placeholders import SECRET_TEXT
from ...cassettes.settings import Settings
from ...cassettes.store import capture_commands, names, reading

_RUNNABLE = ("run", "http", "model", "calls")


@dataclass
class Plan:
    """Either what runs, or a verdict and its reason."""

    name: str
    path: Path
    cassette: Cassette | None = None
    #: What will run, in words that leave nothing out.
    lines: list[str] = field(default_factory=list[str])
    #: Each secret's variable, with where its value goes.
    secrets: dict[str, list[str]] = field(default_factory=dict[str, list[str]])
    #: Those that must be set here. A target may bring the others itself.
    needed: list[str] = field(default_factory=list[str])
    #: Those that were typed into a header or a URL, and are named after that.
    unnamed: list[str] = field(default_factory=list[str])
    tests: list[str] = field(default_factory=list[str])
    verdict: str | None = None
    reason: str = ""


def variable_for(placeholder: str) -> str:
    """The variable that holds a secret: the one that it came from, or else its name in capitals."""
    return placeholder if placeholder in os.environ else re.sub(r"[^A-Z0-9]", "_", placeholder.upper())


def steps_of(cassette: Cassette) -> Iterator[tuple[Step, list[Interaction]]]:
    """Each step of the recipe, with the interactions that it made."""
    calls, counts = list(cassette.interactions), [max(1, (step.calls or 1)) for step in cassette.recipe]
    is_aligned = sum(counts) == len(calls)
    for step, number in zip(cassette.recipe, counts, strict=True):
        if is_aligned:
            own, calls = calls[:number], calls[number:]
        else:  # some were dropped
            path = split_url(step.url or "")[2]
            own = [
                each
                for each in calls
                if (step.argv and each.argv == list(step.argv))
                or (each.url and split_url(each.url)[2] == path)
            ][:1]
            calls = [each for each in calls if all(each is not taken for taken in own)]
        yield step, own or list(cassette.interactions) * (step.capture in ("model", "calls"))


def input_of(step: Step, calls: list[Interaction]) -> bytes:
    """What a step was given, which only its first interaction holds."""
    return calls[0].stdin or calls[0].sent if calls and step.capture in ("run", "http") else b""


def of(cassette: Cassette, settings: Settings, *, is_named: bool) -> Plan:
    """The plan for a cassette."""
    plan = Plan(cassette.name, cassette.path, cassette)
    plan.verdict, plan.reason = _obstacle(cassette, settings, is_named) or (None, "")
    for step, calls in steps_of(cassette) if not plan.verdict else ():
        if step.pytest:
            plan.tests.append(step.pytest)
            plan.lines.append(f"pytest {shell_word(step.pytest)}, live")
        else:
            plan.lines += _lines(step, calls, settings)
            where = _destination(step, calls, settings)
            for name in _placeholders(step, input_of(step, calls)):
                _note(plan, variable_for(name), where, needed=True)
            plan.unnamed += (variable_for(name) for name in _placeholders(step, b"") if not name.isupper())
            for name in step.secrets:
                _note(plan, name, where, needed=not step.via)
            for name in _keys_of_a_model(step, calls):
                _note(plan, name, where, needed=True)
    for call in cassette.interactions if not plan.verdict else ():
        by_program = any(step.capture == "calls" for step in cassette.recipe)
        for name in (
            _placeholders(call.request, call.stream(KINDS[call.kind].input))
            if plan.tests or by_program
            else ()
        ):
            if re.fullmatch(r"[A-Z][A-Z\d_]*", name):  # the program reads it from the environment by itself
                _note(plan, name, KINDS[call.kind].subject(call.request), needed=True)
    if plan.tests:
        subjects = dict.fromkeys(KINDS[each.kind].subject(each.request) for each in cassette.interactions)
        plan.lines += [f"  which called {', '.join(subjects)}"] * bool(subjects)
    return plan


def _obstacle(cassette: Cassette, settings: Settings, is_named: bool) -> tuple[str, str] | None:
    again = capture_commands.capture_again(cassette, settings)
    if cassette.trust in ("edited", "typed") and not cassette.claim:
        return (
            "failed",
            f"it {reading.distrust(cassette, settings, clock.now())[0]}, so its recipe is never run",
        )
    if not cassette.is_verified:
        return "manual", f"fieldtape did not capture it, so it has no recipe to trust. Next: {again}"
    if settings.allowed_signers:
        from ...capture import signing

        if fault := signing.why_unsigned(cassette, settings):
            return "failed", f"it {fault}, so its recipe is not run"
    is_runnable = (
        step.capture in _RUNNABLE or (re.match(r"[^-@/][^\0]*::", (step.pytest or "")) and not step.vcr)
        for step in cassette.recipe
    )
    if (
        not cassette.recipe
        or not all(is_runnable)
        or len({bool(step.pytest) for step in cassette.recipe}) > 1
    ):
        return "manual", f"Next: {again}"
    if cassette.do_not_repeat and not is_named:
        return (
            "manual",
            "skipped: it is marked as not to be repeated. To run it, name it: "
            f"{names.command_words(cassette.path, settings)}",
        )
    return None


def _lines(step: Step, calls: list[Interaction], settings: Settings) -> Iterator[str]:
    kind, via = step.capture, step.via
    if kind == "http":
        line = f"{(step.method or 'GET')} {step.url}"
    elif kind == "model":
        what = f"the cases in {step.cases}" if step.cases else repr(step.prompt)
        line = f"ask {step.model} at {_base_url(step)}: {what}"
    else:
        line = shell_line(step.argv)
    program = os.path.basename(step.argv[0]) if kind == "run" and step.argv else ""
    asking = version_arguments(program, settings, step.version_args)
    circumstances = {
        f"via {settings.targets.get(via or '', via)}": via,
        f"in {step.cwd}": step.cwd,
        "on a terminal": step.pty,
        "following redirects": step.location,
        "without checking its certificate": step.insecure,
        f"and once with {shell_line(asking)}": asking,
        f"with the system prompt {step.system!r}": step.system,
        f"watching {', '.join(step.watch)}": step.watch,
        f"with {', '.join(step.upstream)}": step.upstream,
        f"{step.takes} times": step.takes,
    }
    yield printable(", ".join([line, *(text for text, holds in circumstances.items() if holds)]))
    yield from (f"  {printable(header)}" for header in (step.headers or "").splitlines())
    if text := to_text(input_of(step, calls)):
        shown = text if kind == "run" else text[:2000]  # a shell's input is a program too
        yield f"  input: {printable(shown)}" + f" ... and {len(text) - 2000:,} more characters" * (
            shown != text
        )


def _base_url(step: Step) -> str:
    return step.base_url or APIS.get((step.api or ""), APIS["openai"]).base_url


def _destination(step: Step, calls: list[Interaction], settings: Settings) -> str:
    via = settings.targets.get((step.via or ""), step.via)
    url = _base_url(step) if step.capture == "model" else step.url
    if url:
        return split_url(url)[1] + f" (via {via})" * bool(via)
    hosts = dict.fromkeys(re.findall(r"\bhttps?://(?:[^/\s]*@)?([^/\s?#]+)", " ".join(step.argv)))
    program = os.path.basename(next(iter(step.argv), ""))
    return f"{program} {f'via {via}' if via else 'on this machine'}" + f" ({', '.join(hosts)})" * bool(hosts)


def _placeholders(record: Step | Request, given: bytes) -> list[str]:
    texts = [to_text(given), *texts_in(record)]
    return list(dict.fromkeys(name for text in texts for name in SECRET_TEXT.findall(text)))


def _keys_of_a_model(step: Step, calls: list[Interaction]) -> list[str]:
    """The key that the call had. No other is sent, whatever the environment holds."""
    if step.capture != "model" or not calls or not (sent := _placeholders(calls[0].request, b"")):
        return []
    keys = list(APIS.get((step.api or ""), APIS["openai"]).keys)
    return [name for name in keys if name in sent][:1] or keys[:1]


def _note(plan: Plan, variable: str, where: str, *, needed: bool) -> None:
    places = plan.secrets.setdefault(variable, [])
    places += [where] * (where not in places)
    plan.needed += [variable] * (needed and variable not in plan.needed)
