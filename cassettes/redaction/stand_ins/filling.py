"""Put stand-ins into a cassette that is about to be played."""

from collections.abc import Collection
from dataclasses import replace
from functools import partial

from ..._base.quantities import size
from ..._base.text import printable
from ...errors import Unreadable
from ...kinds import KINDS
from ...model import Cassette, Interaction, Secret
from ...model.secret import Identity
from ...secrets import checks, encodings
from ...settings import Settings
from ..placeholders import SECRET, Edit, rewrite, rewrite_record
from .forms import stand_in_for


def with_stand_ins(cassette: Cassette, settings: Settings, *, echoes: bool = False) -> Cassette:
    """Return a cassette with stand-ins for the secrets that its answers gave, also where they were sent back.

    The caller's own secrets keep their placeholders, which match any value. `echoes` fills those in outputs.
    """
    secrets = [secret for call in cassette.interactions for secret in call.secrets]
    described = {secret.identity: secret for secret in secrets if secret.form}
    if not described:
        return cassette
    for secret in described.values():
        checks.of_stand_ins[stand_in_for(secret)] = secret.check
        checks.played_as.add((stand_in_for(secret), f"{cassette.name} {secret.name}"))
    sent = {secret.identity for secret in secrets if secret.given_by != "answer" and not echoes}
    filler = _Filler(cassette, settings, described)
    return replace(cassette, interactions=tuple(filler.fill(call, sent) for call in cassette.interactions))


class _Filler:
    def __init__(self, cassette: Cassette, settings: Settings, described: dict[Identity, Secret]) -> None:
        self._cassette, self._settings, self._described = cassette, settings, described
        self._room = settings.max_file

    def fill(self, call: Interaction, sent: Collection[Identity]) -> Interaction:
        secrets = [
            self._described[each.identity] for each in call.secrets if each.identity in self._described
        ]
        if not secrets:
            return call
        kind = KINDS[call.kind]
        given = {
            secret.name for secret in call.secrets if secret.given_by == "answer" or not kind.is_requested
        }
        unsent = {secret.name for secret in secrets if secret.identity not in sent}
        by_name = {secret.name: secret for secret in secrets}
        in_input, in_output = (
            partial(self._edits, by_name, given),
            partial(self._edits, by_name, given | unsent),
        )
        events = rewrite(call.events, [kind.input], in_input)
        events = rewrite(events, kind.outputs, in_output)
        request, outcome = rewrite_record(call.request, in_input), rewrite_record(call.outcome, in_output)
        return replace(call, request=request, events=tuple(events), outcome=outcome)

    def _edits(self, secrets: dict[str, Secret], wanted: Collection[str], data: bytes) -> list[Edit]:
        edits: list[Edit] = []
        for found in SECRET.finditer(data):
            name, encoding = (part.decode() for part in found.groups(b""))
            if name not in secrets:
                continue
            text = encodings.encode(stand_in_for(secrets[name]), encoding)
            self._room -= len(text)  # The others count too, since they are filled as they are played.
            if self._room < 0:
                raise Unreadable(
                    printable(self._settings.relative(self._cassette.path)),
                    f"its stand-ins would be larger than max_file ({size(self._settings.max_file)})",
                    "Capture less, or raise that setting.",
                    True,
                )
            if name in wanted:
                edits.append(Edit(*found.span(), text))
        return edits
