"""Work out which of the application's boundary calls are covered by a recording."""

import re
from collections.abc import Iterator, Sequence

from ...cassettes.kinds import KINDS
from ...cassettes.model import Cassette
from ...cassettes.protocols.http.matching import host_of, split_url
from ...cassettes.redaction.redactor import Redactor
from .code.arguments import PLACEHOLDER, Request, request_at
from .code.resolver import Resolver
from .code.sites import Site
from .code.suggestion import capture_command
from .ledger import Crossing, Finding

_APIS = {"openai": "openai", "anthropic": "anthropic", "ollama": "ollama", "google": "gemini"}


class Coverage:
    """Collects the programs, hosts, model APIs and call sites that have been recorded."""

    def __init__(self, redactor: Redactor) -> None:
        self._redactor = redactor
        self._subjects: set[tuple[str, str]] = set()
        self._lines: dict[str, set[tuple[str, int]]] = {}

    def add(self, cassette: Cassette) -> None:
        """Count a cassette's interactions as recorded."""
        for interaction in cassette.interactions:
            subject = KINDS[interaction.kind].subject(interaction.request)
            self._subjects.add((interaction.kind, host_of(subject) if interaction.url else subject))
            if interaction.url and interaction.source.name != subject and interaction.model:
                self._subjects.add(("model", interaction.model.api.partition("-")[0]))
            file, _, line = (interaction.site or "").rpartition(":")
            if re.fullmatch(r"\d{1,9}", line):
                self._lines.setdefault(file, set()).add((interaction.kind, int(line)))

    def check(
        self, path: str, sites: Sequence[Site], resolver: Resolver
    ) -> Iterator[tuple[Crossing, Finding | None]]:
        """Yield each boundary call of one file, with a finding if it is not covered."""
        requests = {site: request_at(site, resolver) for site in sites}
        subjects = {site: _subject(site, request) for site, request in requests.items()}
        recorded: set[Site] = set()
        for kind, line in self._lines.get(path, ()):
            at_line = [site for site in sites if site.call.lineno <= line <= (site.call.end_lineno or 0)]
            recorded.update(site for site in at_line if _kind(site) == kind)
            # If the line is no longer a call, assume that it moved to the nearest call with no known subject.
            unknown = [site for site in sites if _kind(site) == kind and not subjects[site]]
            if unknown and not at_line:
                recorded.add(min(unknown, key=lambda site: abs(site.call.lineno - line)))
        for site, request in requests.items():
            subject, line = subjects[site], site.call.lineno
            covered = site in recorded or (site.kind, subject) in self._subjects
            calls = f"{site.name} ({subject})" if subject and site.kind != "model" else site.name
            command = capture_command(site.scope.name, site.kind, site.name, request, self._redactor)
            message = f"calls {calls}, which no recording has met"
            fix = f"Record a test that gets there, or: {command}"
            finding = Finding("uncovered", path, message, fix, line, f"{site.scope.qualified_name} {calls}")
            yield Crossing(path, line, site.kind, calls, covered), None if covered else finding


def _kind(site: Site) -> str:
    return "process" if site.kind == "process" else "http"


def _subject(site: Site, request: Request) -> str:
    """Return the program, the host or the model API, if the code spells it out."""
    if site.kind == "model":
        return _APIS.get(site.name.partition(".")[0], "")
    if site.kind == "process":
        program = request.argv[0].rpartition("/")[2] if request.argv else ""
        return "" if PLACEHOLDER.search(program) else program
    host = host_of(split_url(PLACEHOLDER.sub("*", request.url))[1]) if "://" in request.url else ""
    return "" if "*" in host else host
