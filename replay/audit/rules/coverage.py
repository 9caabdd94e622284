"""Work out which of the application's boundary calls are covered by a recording."""

import re
from collections.abc import Iterator, Sequence

from ....cassettes.kinds import KINDS
from ....cassettes.model import Cassette
from ....cassettes.protocols.http.matching import host_of, split_url
from ....cassettes.redaction.redactor import Redactor
from ..code.calls.arguments import UNKNOWN_TEXT, Request, request_at
from ..code.calls.suggestion import capture_command
from ..code.resolver import Resolver
from ..code.sites import Site
from ..ledger import Crossing, Finding

_APIS = {"openai": "openai", "anthropic": "anthropic", "ollama": "ollama", "google": "gemini"}
_API_PATHS = {
    "openai": re.compile(r"/(?:completions|embeddings|responses)\b|//api\.openai\.com/"),
    "anthropic": re.compile(r"/v1/messages\b|//api\.anthropic\.com/"),
    "ollama": re.compile(r"/api/(?:chat|generate|embed)"),
    "gemini": re.compile(r"(?:[gG]enerate|[eE]mbed)Content"),
}
_NOT_THE_APPLICATION = re.compile(
    r"^(?:\.\w+|scripts?|tools|docs?|examples?|samples?|benchmarks?|build|ci|qa)/"
    r"|(?:^|/)(?:_?vendor|hatch_build\.py|versioneer\.py|fabfile\.py)(?:/|$)"
)


class Coverage:
    """Collects the programs, hosts, model APIs and call sites that have been recorded."""

    def __init__(self, redactor: Redactor) -> None:
        self._redactor = redactor
        self._subjects: set[tuple[str, str]] = set()
        #: For each kind, the subjects of recordings that do not say where the call was made.
        self._unplaced: dict[str, set[str]] = {}
        self._lines: dict[str, set[tuple[str, int]]] = {}

    def add(self, cassette: Cassette) -> None:
        """Count a cassette's interactions as recorded."""
        for interaction in cassette.interactions:
            subject = KINDS[interaction.kind].subject(interaction.request)
            subject = host_of(subject) if interaction.url else _program(subject)
            self._subjects.add((interaction.kind, subject))
            if url := interaction.url:
                self._subjects.update(("model", api) for api, path in _API_PATHS.items() if path.search(url))
            unplaced = self._unplaced.setdefault(interaction.kind, set())
            file, _, line = (interaction.site or "").rpartition(":")
            if re.fullmatch(r"\d{1,9}", line):
                self._lines.setdefault(file, set()).add((interaction.kind, int(line)))
            else:
                unplaced.add(subject)

    def check(
        self, path: str, sites: Sequence[Site], resolver: Resolver
    ) -> Iterator[tuple[Crossing, Finding | None]]:
        """Yield each boundary call of one file, with a finding if it is not covered."""
        if _NOT_THE_APPLICATION.search(path):
            return
        requests = {site: request_at(site, resolver) for site in sites}
        subjects = {site: _subject(site, request) for site, request in requests.items()}
        recorded: set[Site] = set()
        # A project inside this one records paths from its own root.
        folders = path.split("/")
        tails = ("/".join(folders[start:]) for start in range(1, len(folders)))
        names = [path, *(tail for tail in tails if not (resolver.sources.root / tail).exists())]
        for kind, line in (place for name in names for place in self._lines.get(name, ())):
            at_line = [site for site in sites if site.call.lineno <= line <= (site.call.end_lineno or 0)]
            recorded.update(site for site in at_line if _kind(site) == kind)
            # If the line is no longer a call, assume that it moved to the nearest call with no known subject.
            unknown = [site for site in sites if _kind(site) == kind and not subjects[site]]
            if unknown and not at_line:
                recorded.add(min(unknown, key=lambda site: abs(site.call.lineno - line)))
        spelled_out = set(subjects.values())
        for site, request in requests.items():
            subject, line = subjects[site], site.call.lineno
            # A call that takes any program or URL may be the one that made a recording with no line.
            may_have_met = not subject and not self._unplaced.get(_kind(site), set()) <= spelled_out
            covered = site in recorded or (site.kind, subject) in self._subjects or may_have_met
            calls = f"{site.name} ({subject})" if subject and site.kind != "model" else site.name
            finding = None
            # Until something of its kind is recorded, there is nothing to say of a call with no subject.
            if not covered and (subject or _kind(site) in self._unplaced):
                command = capture_command(site.scope.name, request, self._redactor)
                fix = "Record a test that gets there" + (f", or: {command}" if command else ".")
                message = f"calls {calls}, which no recording has met"
                identity = f"{site.scope.qualified_name} {calls}"
                finding = Finding("uncovered", path, message, fix, line, identity, detail=calls)
            yield Crossing(path, line, site.kind, calls, covered), finding


def _program(name: str) -> str:
    return "python" if re.fullmatch(r"python[\d.]*(?:\.exe)?", name) else name


def _kind(site: Site) -> str:
    return "process" if site.kind == "process" else "http"


def _subject(site: Site, request: Request) -> str:
    """Return the program, the host or the model API, if the code spells it out."""
    if site.kind == "model":
        return _APIS.get(site.name.partition(".")[0], "")
    if site.kind == "process":
        program = request.argv[0].rpartition("/")[2] if request.argv else ""
        return "" if UNKNOWN_TEXT in program or program == "sh" else _program(program)
    host = host_of(split_url(request.url.replace(UNKNOWN_TEXT, "*"))[1]) if "://" in request.url else ""
    return "" if "*" in host else host
