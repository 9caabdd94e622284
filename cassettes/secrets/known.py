"""Remember the secrets seen so far, so that one recognised in one place is found everywhere else."""

import hashlib
import re
from collections.abc import Collection, Iterator, Mapping, Sequence

from .encodings import encoded_forms
from .fragments import fragmented
from .heuristics import is_plain
from .search import NamedSecrets, in_data, in_environment
from .span import SecretSpan

# Past this many secrets, the rest are looked up word by word, so that the work stays linear.
_MAX_SUBSTRING_SEARCHES = 100
_MAX_TERMS = 1000
_START = 2
_MAX_CACHE_KEY = 2**20
_Replacement = tuple[int, int, bytes]
_WORD = re.compile(rb"[\w+/.~-]{6,}={0,2}")


class KnownSecrets:
    """A growing set of secrets, each with the name of its placeholder."""

    def __init__(self, named: NamedSecrets) -> None:
        self._named = named
        self._names: dict[bytes, str] = {}
        self._name_uses: dict[str, int] = {}
        self._value_by_term: dict[bytes, bytes] = {}
        self._term_lengths: dict[bytes, set[int]] = {}  # By the start of the term.
        self._whole_words: set[bytes] = set()
        self._substring_searches = 0
        self._scan_cache: dict[bytes, list[SecretSpan]] = {}
        self._seen_variables: set[tuple[str, str]] = set()

    @property
    def search_terms(self) -> Collection[bytes]:
        """Every encoded form of a secret that is searched for as a substring."""
        return self._value_by_term.keys()

    def learn(self, name: str, value: bytes, *, anywhere: bool = False) -> None:
        """Learn one secret. Unless `anywhere` is set, a plain value is only removed where it was found."""
        self._assign_name(name, value)
        if (
            value in self._value_by_term
            or value in self._whole_words
            or (not anywhere and is_plain(value, 6))
        ):
            return
        if anywhere or self._substring_searches < _MAX_SUBSTRING_SEARCHES:
            self._substring_searches += 1
            for term in encoded_forms(value):
                self._value_by_term.setdefault(term, value)
                self._term_lengths.setdefault(term[:_START], set()).add(len(term))
        else:
            self._whole_words.add(value)

    def value_of(self, name: str) -> bytes:
        """Return the secret that a placeholder name stands for."""
        return next(value for value, known_name in self._names.items() if known_name == name)

    def reserve(self, name: str) -> None:
        """Keep a placeholder's name from being given to another secret."""
        base, _, number = name.rpartition(".")
        base, uses = (base, int(number)) if number.isdecimal() and len(number) < 9 else (name, 1)
        self._name_uses[base] = max(uses, self._name_uses.get(base, 0))

    def learn_span(self, span: SecretSpan, data: bytes) -> bytes:
        """Learn the secret at a span of `data`, and return its value."""
        value = data[span.start : span.end]
        if span.only_here:
            self._assign_name(span.name, value)
        else:
            self.learn(span.name, value)
        return value

    def learn_environment(self, environment: Mapping[str, str]) -> None:
        """Learn the values of secret variables. Nothing else of the environment is kept."""
        unseen = dict(sorted(environment.items() - self._seen_variables))
        self._seen_variables.update(unseen.items())
        for name, value in in_environment(unseen, self._named):
            self.learn(name, value, anywhere=True)

    def learn_data(self, data: bytes) -> None:
        """Learn the secrets that can be detected in some bytes."""
        for text in (data, *(fragments.text for fragments in fragmented(data))):
            self._scan(text)

    def replacements(self, data: bytes, extra: Sequence[SecretSpan] = ()) -> Iterator[_Replacement]:
        """Yield (start, end, placeholder) for each secret in `data`, including the `extra` spans."""
        yield from self._unfragmented(data, extra)
        for fragments in fragmented(data):
            for start, end, placeholder in self._unfragmented(fragments.text, ()):
                first, *rest = fragments.source_spans(start, end)
                yield *first, placeholder
                yield from ((*piece, b"") for piece in rest)

    def _unfragmented(self, data: bytes, extra: Sequence[SecretSpan]) -> Iterator[_Replacement]:
        for span in (*extra, *self._scan(data)):
            yield span.start, span.end, self._placeholder(self.learn_span(span, data))
        for term in self._likely_terms(data):
            value = self._value_by_term[term]
            start = data.find(term)
            while start >= 0:
                yield start, start + len(term), self._placeholder(value)
                start = data.find(term, start + len(term))
        if self._whole_words:
            for word in _WORD.finditer(data):
                if word[0] in self._whole_words:
                    yield *word.span(), self._placeholder(word[0])

    def _likely_terms(self, data: bytes) -> list[bytes]:
        """Return the terms to search for. Of very many, one pass over the data picks those that it has."""
        if len(self._value_by_term) <= _MAX_TERMS:
            return list(self._value_by_term)
        pieces = (
            data[at : at + length]
            for size in range(1, _START + 1)
            for at in range(len(data))
            for length in self._term_lengths.get(data[at : at + size], ())
        )
        return list(dict.fromkeys(filter(self._value_by_term.__contains__, pieces)))

    def _placeholder(self, value: bytes) -> bytes:
        return b"<secret:%s>" % self._names[value].encode()

    def _assign_name(self, name: str, value: bytes) -> None:
        if value not in self._names:
            name = re.sub(r"[^\w.-]", "_", name, flags=re.ASCII)
            uses = self._name_uses[name] = self._name_uses.get(name, 0) + 1
            self._names[value] = name if uses == 1 else f"{name}.{uses}"

    def _scan(self, data: bytes) -> list[SecretSpan]:
        key = data if len(data) < _MAX_CACHE_KEY else hashlib.sha256(data).digest()
        if key not in self._scan_cache:
            self._scan_cache[key] = in_data(data, self._named)
            for span in self._scan_cache[key]:
                self.learn_span(span, data)
        return self._scan_cache[key]
