"""The secrets met so far. One that is recognised in one place is then found in every other."""

import hashlib
import re
from collections.abc import Collection, Iterator, Mapping, Sequence

from .finding import NamedSecrets, in_data, in_environment
from .found import SecretSpan
from .fragments import fragmented
from .judging import is_plain
from .spellings import spellings

# Past this many secrets, the rest are looked up word by word, so that the work stays linear.
_SEARCHED_ANYWHERE = 100
_LONGEST_KEPT = 2**20
_WORD = re.compile(rb"[\w+/.~-]{6,}={0,2}")


class KnownSecrets:
    """Learns secrets, and says where they are."""

    def __init__(self, named: NamedSecrets) -> None:
        self._named = named
        self._names: dict[bytes, str] = {}
        self._name_uses: dict[str, int] = {}
        self._anywhere: dict[bytes, bytes] = {}
        self._words: set[bytes] = set()
        self._searched = 0
        self._found: dict[bytes, list[SecretSpan]] = {}
        self._variables: set[tuple[str, str]] = set()

    @property
    def searched_for(self) -> Collection[bytes]:
        """Every spelling that is looked for anywhere."""
        return self._anywhere.keys()

    def learn(self, name: str, value: bytes, *, anywhere: bool = False) -> None:
        """Learn one secret. Unless `anywhere` is set, a plain value is only removed where it was found."""
        self._name(name, value)
        if value in self._anywhere or value in self._words or (not anywhere and is_plain(value, 6)):
            return
        if anywhere or self._searched < _SEARCHED_ANYWHERE:
            self._searched += 1
            self._anywhere = dict.fromkeys(spellings(value), value) | self._anywhere
        else:
            self._words.add(value)

    def value_of(self, name: str) -> bytes:
        """The secret that a placeholder's name stands for."""
        return next(value for value, each in self._names.items() if each == name)

    def reserve(self, name: str) -> None:
        """Keep a placeholder's name from being given to another secret."""
        base, _, number = name.rpartition(".")
        base, uses = (base, int(number)) if number.isdecimal() and len(number) < 9 else (name, 1)
        self._name_uses[base] = max(uses, self._name_uses.get(base, 0))

    def learn_found(self, found: SecretSpan, data: bytes) -> bytes:
        """Learn the secret at a place, and give it."""
        value = data[found.start : found.end]
        (self._name if found.only_here else self.learn)(found.name, value)
        return value

    def learn_environment(self, environment: Mapping[str, str]) -> None:
        """Learn the values of secret variables. Nothing else of the environment is kept."""
        unseen = dict(sorted(environment.items() - self._variables))
        self._variables.update(unseen.items())
        for name, value in in_environment(unseen, self._named):
            self.learn(name, value, anywhere=True)

    def learn_data(self, data: bytes) -> None:
        """Learn the secrets that some bytes give away."""
        for text in (data, *(fragments.text for fragments in fragmented(data))):
            self._scan(text)

    def places(self, data: bytes, also: Sequence[SecretSpan] = ()) -> Iterator[tuple[int, int, bytes]]:
        """Where the secrets in some bytes start and end, each with what is to stand there."""
        yield from self._whole(data, also)
        for fragments in fragmented(data):
            for start, end, placeholder in self._whole(fragments.text, ()):
                for number, place in enumerate(fragments.places(start, end)):
                    yield *place, b"" if number else placeholder

    def _whole(self, data: bytes, also: Sequence[SecretSpan]) -> Iterator[tuple[int, int, bytes]]:
        for found in (*also, *self._scan(data)):
            yield found.start, found.end, self._placeholder(self.learn_found(found, data))
        for spelling, value in self._anywhere.items():
            start = data.find(spelling)
            while start >= 0:
                yield start, start + len(spelling), self._placeholder(value)
                start = data.find(spelling, start + len(spelling))
        for word in _WORD.finditer(data) if self._words else ():
            if word[0] in self._words:
                yield *word.span(), self._placeholder(word[0])

    def _placeholder(self, value: bytes) -> bytes:
        return b"<secret:%s>" % self._names[value].encode()

    def _name(self, name: str, value: bytes) -> None:
        if value not in self._names:
            name = re.sub(r"[^\w.-]", "_", name, flags=re.ASCII)
            uses = self._name_uses[name] = self._name_uses.get(name, 0) + 1
            self._names[value] = name if uses == 1 else f"{name}.{uses}"

    def _scan(self, data: bytes) -> list[SecretSpan]:
        key = data if len(data) < _LONGEST_KEPT else hashlib.sha256(data).digest()
        if key not in self._found:
            self._found[key] = in_data(data, self._named)
            for found in self._found[key]:
                self.learn_found(found, data)
        return self._found[key]
