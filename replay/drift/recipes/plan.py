"""Plan what `verify` and `refresh` would run for a cassette, and which secrets it needs."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ....capture.commands.common import variable_for
from ....capture.commands.model import APIS
from ....capture.tape.context.provenance import version_arguments
from ....cassettes._base import clock
from ....cassettes._base.text import printable, shell_line, shell_word, to_text
from ....cassettes._base.trees import texts_in
from ....cassettes.kinds import KINDS
from ....cassettes.model import Cassette, Interaction, Request, Step
from ....cassettes.model.secret import PLACEHOLDER
from ....cassettes.protocols.http.matching import split_url
from ....cassettes.settings import Settings
from ....cassettes.store import capture_commands, names, reading
from ..trial.node_tests import rerun_of
from . import places

_RUNNABLE = ("run", "http", "model", "calls")


@dataclass
class Plan:
    """What will run for one cassette, or else a verdict and the reason why nothing will."""

    name: str
    path: Path
    cassette: Cassette | None = None
    #: A complete description of what will run, for the user to agree to.
    lines: list[str] = field(default_factory=list[str])
    #: Each secret's variable, with where its value goes.
    secrets: dict[str, list[str]] = field(default_factory=dict[str, list[str]])
    #: The variables that must be set on this machine. A target may supply the others itself.
    needed: list[str] = field(default_factory=list[str])
    #: The variables for secrets that were typed into a header or a URL, and are named after it.
    unnamed: list[str] = field(default_factory=list[str])
    tests: list[str] = field(default_factory=list[str])
    #: The shell line of the Node test that recorded it.
    rerun: str = ""
    verdict: str | None = None
    reason: str = ""

    def add_secret(self, variable: str, destination: str, *, needed: bool = True) -> None:
        """Record that a variable's value will be sent to a destination."""
        if destination not in self.secrets.setdefault(variable, []):
            self.secrets[variable].append(destination)
        if needed and variable not in self.needed:
            self.needed.append(variable)


def steps_of(cassette: Cassette) -> Iterator[tuple[Step, list[Interaction]]]:
    """Yield each step of the recipe, with the interactions that it made."""
    calls = list(cassette.interactions)
    counts = [max(1, step.calls or 1) for step in cassette.recipe]
    is_aligned = sum(counts) == len(calls)
    for step, number in zip(cassette.recipe, counts, strict=True):
        if is_aligned:
            own, calls = calls[:number], calls[number:]
        else:  # Some interactions were dropped, so their positions cannot be trusted.
            own = [call for call in calls if _is_made_by(call, step)][:1]
            calls = [call for call in calls if all(call is not taken for taken in own)]
        if not own and step.capture in ("model", "calls"):
            own = list(cassette.interactions)
        yield step, own


def _is_made_by(call: Interaction, step: Step) -> bool:
    if call.url:
        return split_url(call.url)[2] == split_url(step.url or "")[2]
    return bool(step.argv) and call.argv == list(step.argv)


def input_of(step: Step, calls: list[Interaction]) -> bytes:
    """Return what a step was given, which only its first interaction holds."""
    return (calls[0].stdin or calls[0].sent) if calls and step.capture in ("run", "http") else b""


def of(cassette: Cassette, settings: Settings, *, is_named: bool) -> Plan:
    """Build the plan for a cassette. `is_named` says whether the user asked for it by name."""
    plan = Plan(cassette.name, cassette.path, cassette)
    if obstacle := _obstacle(cassette, settings, is_named):
        plan.verdict, plan.reason = obstacle
        return plan
    for step, calls in steps_of(cassette):
        if step.pytest:
            tests = [test for test in step.tests or [step.pytest] if test not in plan.tests]
            plan.tests += tests
            live = f"with the fixture {printable(step.fixture)} live" if step.fixture else "live"
            plan.lines += (f"pytest {shell_word(test)}, {live}" for test in tests)
            continue
        if step.rerun:
            plan.rerun = rerun_of(step)
            plan.lines.append(f"{printable(plan.rerun)}, with this cassette's calls live")
            continue
        plan.lines += _describe_step(step, calls, settings)
        destination = _destination(step, settings)
        for name in _placeholders(step, input_of(step, calls)):
            plan.add_secret(variable_for(name), destination)
        plan.unnamed += (variable_for(name) for name in _placeholders(step, b"") if not name.isupper())
        for name in step.secrets:
            plan.add_secret(name, destination, needed=not step.via)
        for name in _model_keys(step, calls):
            plan.add_secret(name, destination)
    if plan.tests or plan.rerun or any(step.capture == "calls" for step in cassette.recipe):
        for call in cassette.interactions:
            kind = KINDS[call.kind]
            for name in _placeholders(call.request, call.stream(kind.input)):
                if re.fullmatch(r"[A-Z][A-Z\d_]*", name):  # The program reads it from the environment.
                    plan.add_secret(name, kind.subject(call.request))
    if (plan.tests or plan.rerun) and cassette.interactions:
        subjects = dict.fromkeys(KINDS[call.kind].subject(call.request) for call in cassette.interactions)
        plan.lines.append(f"  which called {', '.join(subjects)}")
    return plan


def _obstacle(cassette: Cassette, settings: Settings, is_named: bool) -> tuple[str, str] | None:
    """Return a verdict and its reason if the cassette's recipe must not be run."""
    again = capture_commands.capture_again(cassette, settings)
    if cassette.trust in ("edited", "typed") and not cassette.claim:
        cause = reading.explain_untrusted(cassette, settings, clock.now())[0]
        return "failed", f"it {cause}, so its recipe is never run"
    if not cassette.is_verified:
        return "manual", f"fieldtape did not capture it, so it has no recipe to trust. Next: {again}"
    if settings.allowed_signers:
        from ....capture import signing

        if fault := signing.why_unsigned(cassette, settings):
            return "failed", f"it {fault}, so its recipe is not run"
    is_mixed = len({bool(step.pytest) for step in cassette.recipe}) > 1
    is_mixed |= len(cassette.recipe) > 1 and any(step.rerun for step in cassette.recipe)
    if not cassette.recipe or is_mixed or not all(map(_is_runnable, cassette.recipe)):
        return "manual", f"Next: {again}"
    for step in cassette.recipe:
        if cause := places.why_lost(step, settings):
            return "manual", f"{cause}. Put that right, or capture it again: {again}"
    if cassette.do_not_repeat and not is_named:
        name = names.command_words(cassette.path, settings)
        return "manual", f"skipped: it is marked as not to be repeated. To run it, name it: {name}"
    return None


def _is_runnable(step: Step) -> bool:
    # pytest must not take one for an option.
    is_test_id = all(re.match(r"[^-@/][^\0]*::", test) for test in (step.pytest or "", *step.tests))
    return step.capture in _RUNNABLE or bool(step.rerun or (is_test_id and not step.vcr))


def _describe_step(step: Step, calls: list[Interaction], settings: Settings) -> Iterator[str]:
    kind, via = step.capture, step.via
    if kind == "http":
        line = f"{step.method or 'GET'} {step.url}"
    elif kind == "model":
        what = f"the cases in {step.cases}" if step.cases else repr(step.prompt)
        line = f"ask {step.model} at {_base_url(step)}: {what}"
    else:
        line = shell_line(step.argv)
    program = os.path.basename(step.argv[0]) if kind == "run" and step.argv else ""
    version_argv = version_arguments(program, settings, step.version_args)
    details = {
        f"via {settings.targets.get(via or '', via)}": via,
        f"in {step.cwd}": step.cwd and step.cwd != step.scratch,
        "with an empty scratch folder": step.scratch,
        "on a terminal": step.pty,
        "following redirects": step.location,
        "without checking its certificate": step.insecure,
        f"and once with {shell_line(version_argv)}": version_argv,
        f"with the system prompt {step.system!r}": step.system,
        f"watching {', '.join(step.watch)}": step.watch,
        f"with {', '.join(step.upstream)}": step.upstream,
        f"{step.takes} times": step.takes,
    }
    yield printable(", ".join([line, *(text for text, applies in details.items() if applies)]))
    yield from (f"  with {printable(variable)}" for variable in step.env)
    yield from (f"  {printable(header)}" for header in (step.headers or "").splitlines())
    if text := to_text(input_of(step, calls)):
        shown = text if kind == "run" else text[:2000]  # A shell's input is code, so all of it is shown.
        rest = f" ... and {len(text) - len(shown):,} more characters" if shown != text else ""
        yield f"  input: {printable(shown)}{rest}"


def _base_url(step: Step) -> str:
    return step.base_url or APIS.get(step.api or "", APIS["openai"]).base_url


def _destination(step: Step, settings: Settings) -> str:
    via = settings.targets.get(step.via or "", step.via)
    url = _base_url(step) if step.capture == "model" else step.url
    if url:
        return split_url(url)[1] + (f" (via {via})" if via else "")
    hosts = dict.fromkeys(re.findall(r"\bhttps?://(?:[^/\s]*@)?([^/\s?#]+)", " ".join(step.argv)))
    program = os.path.basename(next(iter(step.argv), ""))
    destination = f"{program} via {via}" if via else f"{program} on this machine"
    return f"{destination} ({', '.join(hosts)})" if hosts else destination


def _placeholders(record: Step | Request, given: bytes) -> list[str]:
    texts = [to_text(given), *texts_in(record)]
    return list(dict.fromkeys(name for text in texts for name, _ in PLACEHOLDER.findall(text)))


def _model_keys(step: Step, calls: list[Interaction]) -> list[str]:
    """Return the variable of the API key that the recorded call used. No other key is ever sent."""
    if step.capture != "model" or not calls or not (sent := _placeholders(calls[0].request, b"")):
        return []
    keys = list(APIS.get(step.api or "", APIS["openai"]).keys)
    return [name for name in keys if name in sent][:1] or keys[:1]
