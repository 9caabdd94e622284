"""Decide which of a child's commands and servers to intercept, from the options and the cassettes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from urllib.parse import quote

from ...cassettes._base.text import to_bytes
from ...cassettes.errors import FieldtapeError
from ...cassettes.kinds.process import PROCESS
from ...cassettes.model import Cassette
from ...cassettes.protocols.http.matching import origin_of, split_url
from ..tape.active import ActiveTape, matches_any_pattern

# A cassette names variables and gives them values, so none may be one that loads or runs something.
_DANGEROUS = re.compile(
    r"(?i)(?:LD|DYLD|PYTHON|PERL|RUBY|BASH).*|.*(?:PATH|OPTIONS|OPTS|COMMAND|PROXY)|ENV|HOME|SHELL"
)
_SDK_VARIABLES = {
    "OPENAI_BASE_URL": r"/(?:chat/completions|completions|responses)$",
    "ANTHROPIC_BASE_URL": r"/v1/messages$",
}


@dataclass(frozen=True)
class Plan:
    """The commands to shim, the variables to point at a listener, and the origins on the tape."""

    commands: list[str]
    upstream: dict[str, str]
    origins: list[str]
    #: The forward proxy was asked for, now or when the cassette was captured.
    proxy: bool
    #: Some recorded origin has no variable that is known to lead to it.
    is_incomplete: bool

    @staticmethod
    def for_tape(tape: ActiveTape) -> "Plan":
        """Make the plan for a tape."""
        settings, cassettes = tape.settings, tape.cassettes
        named_commands, upstream = tape.options.get("commands", ()), tape.options.get("upstream") or {}
        steps = [step for cassette in cassettes for step in cassette.recipe]
        recordings = [recording for cassette in cassettes for recording in cassette.interactions]
        names = [PROCESS.subject(recording.request) for recording in PROCESS.among(recordings)]
        names += (name for step in steps for name in step.command)
        for name in named_commands:
            if not _is_file_name(name):
                advice = "Give the name that is looked up on PATH, such as git."
                raise FieldtapeError(f"{name!r} is not a command's name. {advice}")
        file_names = filter(_is_file_name, dict.fromkeys((*named_commands, *names)))
        commands = [name for name in file_names if not matches_any_pattern(settings.passthrough, [name])]
        pairs = (pair.partition("=") for step in steps for pair in step.upstream)
        recorded = {name: _quoted_url(url) for name, _, url in pairs if not upstream_problem(name, url)}
        for name, url in upstream.items():
            if problem := upstream_problem(name, url):
                raise FieldtapeError(f"Bad value for upstream: {problem}.")
        named = recorded | dict(upstream)
        urls = [recording.url for recording in recordings if recording.kind == "http" and recording.url]
        origins = list(dict.fromkeys(map(origin_of, urls)))
        proxy = tape.options.get("proxy") or any(step.proxy for step in steps)
        unnamed = set(origins) - set(map(origin_of, named.values()))
        sdk_urls = () if proxy else _sdk_base_urls(cassettes)
        guessed = {name: url for name, url in sdk_urls if origin_of(url) in unnamed}
        return Plan(commands, guessed | named, origins, proxy, bool(unnamed))


def upstream_problem(variable: str, url: str) -> str | None:
    """Return why a variable cannot be pointed at a listener for a URL, or None if it can."""
    if not re.fullmatch(r"[A-Za-z_]\w*", variable) or not re.match(r"(?i)https?://[^/\s\0]", url):
        return "expected a variable and an HTTP URL, as in OPENAI_BASE_URL=https://api.openai.com/v1"
    return f"{variable} is not a base URL's variable" if _DANGEROUS.fullmatch(variable) else None


def _is_file_name(name: str) -> bool:
    return bool(re.fullmatch(r"[^/\0]{1,60}", name)) and name not in (".", "..") and name.isprintable()


def _quoted_url(url: str) -> str:
    path = split_url(url)[2] if re.match(r"\w+://[^/?#]*/", url) else ""
    return origin_of(url) + quote(to_bytes(path), "/%")


def _sdk_base_urls(cassettes: Sequence[Cassette]) -> Iterator[tuple[str, str]]:
    urls = {call.url: call for cassette in cassettes for call in cassette.interactions if call.url}
    for url, recording in urls.items():
        for variable, ending in _SDK_VARIABLES.items():
            if recording.model and (found := re.search(ending, url.partition("?")[0])):
                yield variable, _quoted_url(url[: found.start()])
