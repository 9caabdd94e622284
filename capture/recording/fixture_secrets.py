"""Pass the secrets that a fixture was given, such as a login's token, on to the recordings of tests.

A test may send one where nothing else shows it to be a secret, and on replay it sends the stand-in there.
"""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

from ...cassettes._base.text import to_bytes
from ...cassettes._base.trees import texts_in
from ...cassettes.kinds import KINDS
from ...cassettes.model import Interaction, Secret

if TYPE_CHECKING:
    from ...cassettes.redaction.redactor import Redactor

_MOST_KEPT = 200

#: The one that was used last comes last.
_kept: dict[bytes, Secret] = {}


def in_a_fixture() -> bool:
    """Whether pytest is setting a test up."""
    return os.environ.get("PYTEST_CURRENT_TEST", "").endswith("(setup)")


def keep(redactor: "Redactor", cassette: str) -> None:
    """Keep the secrets in the answers that a redactor has seen for a cassette."""
    for value, name in redactor.descriptions.given_by_answers().items():
        _kept[value] = Secret(name, "fixture", given_as=f"{cassette} {name}")
    for value in list(_kept)[:-_MOST_KEPT]:
        del _kept[value]


def teach(redactor: "Redactor", calls: Sequence[Interaction]) -> None:
    """Tell a redactor of the kept secrets that some calls send."""
    redactor.descriptions.lent.update(_kept)
    for call in calls if _kept else ():
        sent = b"\0".join([*map(to_bytes, texts_in(call.request)), call.stream(KINDS[call.kind].input)])
        for value in [value for value in _kept if value in sent]:
            _kept[value] = _kept.pop(value)
            redactor.learn(_kept[value].name, value)
