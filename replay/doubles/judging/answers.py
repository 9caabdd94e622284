"""Judge one typed answer by the recordings of its calls."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from ....cassettes.kinds import HTTP
from ....cassettes.model import Interaction
from ....cassettes.protocols.http.headers import Headers, to_header_block
from ..comparing import Judgement, compare
from ..entries import Observed
from ..observation import Observation
from ..recordings import Found, Recordings
from .basis import basis, passed_on, still_holds
from .doubts import doubt_about

OBSERVE = "pytest --fieldtape-doubles"
_MAX_REDIRECTS = 20


class Verdict(NamedTuple):
    """What the cassettes say of one typed answer."""

    answer: Observed
    judgement: Judgement
    #: The real calls behind it, as far as they are known, each with its recording.
    calls: list[tuple[Interaction, Found | None]]
    #: The call that it is about.
    title: str
    #: It is a wrapper's, which has yet to run on these recordings.
    needs_a_run: bool = False

    @property
    def missing(self) -> list[Interaction]:
        """The calls that no cassette holds."""
        return [call for call, found in self.calls if not found]

    @property
    def found(self) -> list[Found]:
        """The recordings."""
        return [found for _, found in self.calls if found]


def judge(answer: Observed, recordings: Recordings) -> Verdict:
    """Judge an answer. Whatever is in doubt leaves it typed."""
    seen = answer.observation
    calls = list(_with_recordings(seen, recordings))
    about = [call for call, found in calls if not found] or seen.calls
    title = recordings.identities.title(about[0]) if about else seen.replaces
    verdict = Verdict(answer, Judgement("typed", seen.obstacle or "it makes no real call"), calls, title)
    if verdict.missing:
        return verdict._replace(judgement=Judgement("typed", f"no cassette holds {verdict.title}"))
    if not calls:
        return verdict
    real = [found.call for found in verdict.found]
    if known := passed_on(answer.basis, real[-1]):
        seen = replace(seen, real=known)
    takes = real if seen.returned else recordings.takes(calls[-1][0], verdict.found[-1])
    judgement = compare(seen, takes, lambda key, beside: recordings.others(real[-1]).have(key, beside))
    if seen.returned and not known and not still_holds(answer.basis, basis(seen, recordings), judgement):
        reason = f"what it replaces has not run on today's recording of {verdict.title}"
        return verdict._replace(judgement=Judgement("typed", reason), needs_a_run=True)
    if judgement.status == "contradicted" and not seen.wrong_type:  # No state explains a wrong type.
        doubts = (doubt_about(call, found, recordings) for call, found in calls if found)
        if doubt := next(filter(None, doubts), None):
            judgement = Judgement("typed", doubt)
    elif judgement.is_in_doubt and any(found.ran_in_scratch for found in verdict.found):
        judgement = judgement._replace(reason=f"{judgement.reason} (it ran in an empty scratch folder)")
    return verdict._replace(judgement=judgement)


def _with_recordings(seen: Observation, recordings: Recordings) -> Iterator[tuple[Interaction, Found | None]]:
    for typed in seen.calls:
        call: Interaction | None = typed
        # A double of a client's `get` stands for the answer at the end of the redirects.
        follows = seen.returned is None and not 300 <= (typed.status or 0) < 400
        for _ in range(_MAX_REDIRECTS):
            found = recordings.find(call)
            yield call, found
            if not (follows and found and (call := _redirected(call, found.call))):
                break


def _redirected(call: Interaction, real: Interaction) -> Interaction | None:
    if not (HTTP.owns(call) and HTTP.owns(real) and 300 <= (real.status or 0) < 400):
        return None
    from ....capture.commands.http import redirected
    from ....capture.kinds.http.sending import Request

    first = Request(call.request.method, call.request.url, Headers.parse(call.request.headers), call.sent)
    if not (then := redirected(first, real.outcome)):
        return None
    headers = to_header_block(then.headers.as_bytes())
    request = replace(call.request, method=then.method, url=then.url, headers=headers)
    return replace(call, request=request, events=call.events if then.body else ())
