"""What a cassette says of a secret that it does not hold."""

import re
from dataclasses import dataclass

from .._base.placeholder_syntax import ENCODED, SECRET

#: Stands for a secret. Its groups are the secret's name, and its encoding if it had one.
PLACEHOLDER = re.compile(f"{SECRET}(?:{ENCODED})?", re.ASCII)
#: A secret's name and check.
Identity = tuple[str, str | None]


@dataclass(frozen=True)
class Secret:
    """Describes the secret behind a placeholder."""

    name: str
    #: "answer" if the real thing gave it before the caller had it, so that it must come back as it was given.
    #: "fixture" if it was the answer in a fixture's own cassette, which has the stand-in.
    #: "capture" if it was an answer in the cassette that this call was added to.
    given_by: str | None = None
    #: The fixture's cassette and the secret's name there, which last when the fixture is recorded anew.
    given_as: str | None = None
    #: The variable that held it.
    variable: str | None = None
    #: One byte of its salted hash, which tells most secrets apart and confirms none.
    check: str | None = None
    #: Its alphabets and lengths, as in "ghp_<36 letters>". Only a secret in an output has one.
    form: str | None = None

    @property
    def identity(self) -> Identity:
        """What tells it from a secret of the same name that another capture added to the cassette."""
        return self.name, self.check
