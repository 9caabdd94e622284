"""Which of the application's boundary calls a recording has met."""

import re
from collections.abc import Iterator, Sequence

from ...cassettes.kinds import KINDS
from ...cassettes.model import Cassette
from ...cassettes.protocols.http.matching import host_of, split_url
from ...cassettes.redaction.redactor import Redactor
from .code.sites import BLANK, Request, Site, Sites
from .code.suggestion import capture_command
from .ledger import Crossing, Finding

_APIS = {"openai": "openai", "anthropic": "anthropic", "ollama": "ollama", "google": "gemini"}


class Coverage:
    """Collects what recordings have met: programs, hosts, models' APIs and call sites."""

    def __init__(self, redactor: Redactor) -> None:
        self._redactor = redactor
        self._subjects: set[tuple[str, str]] = set()
        self._lines: dict[str, set[tuple[str, int]]] = {}

    def note(self, cassette: Cassette) -> None:
        """Take in a sealed cassette."""
        for interaction in cassette.interactions:
            subject = KINDS[interaction.kind].subject(interaction.request)
            self._subjects.add((interaction.kind, host_of(subject) if interaction.url else subject))
            if interaction.url and interaction.source.name != subject and interaction.model:
                self._subjects.add(("model", interaction.model.api.partition("-")[0]))
            file, _, line = (interaction.site or "").rpartition(":")
            if line.isdecimal() and len(line) < 10:
                self._lines.setdefault(file, set()).add((interaction.kind, int(line)))

    def judge(
        self, path: str, found: Sequence[Site], sites: Sites
    ) -> Iterator[tuple[Crossing, Finding | None]]:
        """The crossings of one file, each with its finding if it is uncovered."""
        recorded = self._lines.get(path, set())
        requests = {site: sites.request(site) for site in found}
        # A recorded line that is no call any more has moved: to the nearest call that is not spelt out.
        vague = [site for site in found if not _subject(site, requests[site])]
        moved = {
            min(
                (site for site in vague if _kind(site) == kind),
                key=lambda site: abs(site.call.lineno - line),
                default=None,
            )
            for kind, line in recorded
            if not any(_spans(site, line) for site in found)
        }
        for site, request in requests.items():
            subject = _subject(site, request)
            at_its_line = any(kind == _kind(site) and _spans(site, line) for kind, line in recorded)
            covered = at_its_line or (site.kind, subject) in self._subjects or site in moved
            calls = f"{site.name} ({subject})" if subject and site.kind != "model" else site.name
            command = capture_command(site.scope.name, site.kind, site.name, request, self._redactor)
            fix = f"Record a test that gets there, or: {command}"
            identity = f"{site.scope.qualified_name} {calls}"
            finding = Finding(
                "uncovered",
                path,
                f"calls {calls}, which no recording has met",
                fix,
                site.call.lineno,
                identity,
            )
            yield Crossing(path, site.call.lineno, site.kind, calls, covered), None if covered else finding


def _kind(site: Site) -> str:
    return "process" if site.kind == "process" else "http"


def _spans(site: Site, line: int) -> bool:
    return site.call.lineno <= line <= (site.call.end_lineno or 0)


def _subject(site: Site, request: Request) -> str:
    """The program, the host or the model API, if the code spells it out."""
    if site.kind == "model":
        return _APIS.get(site.name.partition(".")[0], "")
    if site.kind == "process":
        program = request.argv[0].rpartition("/")[2] if request.argv else ""
        return "" if BLANK in program else program
    host = (
        host_of(split_url(re.sub(f"{BLANK}\\w*{BLANK}", "*", request.url))[1]) if "://" in request.url else ""
    )
    return "" if "*" in host else host
