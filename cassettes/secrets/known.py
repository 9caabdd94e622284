"""Remember the secrets seen so far, so that one recognised in one place is found everywhere else."""

import hashlib
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import partial

from .._base import placeholder_syntax
from .._base.text import to_bytes
from . import encodings, hidden
from .fragments import fragmented
from .heuristics import is_no_value, is_plain, looks_random
from .search import MAX_LAYERS, Hidden, NamedSecrets, in_data, in_encoded_parts, in_environment, located
from .span import SecretSpan, compiled
from .word_search import Found, WordSearch

# Later secrets get fewer spellings, and the last are looked up word by word, so that the work stays linear.
_MAX_NESTED, _MAX_SPELT = 10, 100
_MAX_CACHE_KEY = 2**20
_Replacement = tuple[int, int, bytes]
# Too ordinary to be looked for within other text, and too long to be there by chance as a whole.
_LONG_NUMBER = re.compile(rb"\d{8,11}")
_SHORT_NUMBER = re.compile(rb"\d{6,7}")
_SHORTEST_COOKIE = 3
_NAMED_VALUE = rb"""(?<![\w.-])([\w.-]{1,80}+)\\?["']?(?:[:=\t>] ?|%3[dD])\\?["']?([\w.-]{1,12}+)(?![\w.-])"""


class KnownSecrets:
    """A growing set of secrets, each with the name of its placeholder."""

    def __init__(self, named: NamedSecrets) -> None:
        #: Stand-ins, which look like secrets and are none.
        self.harmless: set[bytes] = set()
        #: The variable that each secret came from, if one did.
        self.variables: dict[bytes, str] = {}
        #: What `not_secret` names.
        self.spared = named.spared
        self._named = named
        self._names: dict[bytes, str] = {}
        #: A value that is not searched for may be two things in two places, such as `1`.
        self._local_names: dict[tuple[str, bytes], str] = {}
        #: Cookies that are too short to be looked for, except after their names.
        self._short_cookies: dict[tuple[bytes, bytes], str] = {}
        self._values: dict[str, bytes] = {}
        self._name_uses: dict[str, int] = {}
        self._spellings: dict[bytes, list[encodings.Spelling]] = {}  # By their term.
        self._word_search = WordSearch()
        self._spelt: dict[bytes, list[encodings.Spelling]] = {}
        self._scan_cache: dict[bytes, list[SecretSpan]] = {}
        #: Data that held no secret, with how many were known then.
        self._clean: dict[bytes, int] = {}
        self._seen_variables: set[tuple[str, str]] = set()

    @property
    def search_terms(self) -> Collection[bytes]:
        """Data that has none of these holds no secret that is searched for."""
        return self._spellings.keys()

    def learn(self, name: str, value: bytes, *, anywhere: bool = False) -> None:
        """Learn one secret. Unless `anywhere` is set, a plain value is only removed where it was found."""
        if value in self.harmless or value in self._spelt:
            return
        is_number = _LONG_NUMBER.fullmatch(value)
        if is_cookie := name.startswith("cookie."):  # A server made it up, so it is no ordinary number.
            is_number = is_number or _SHORT_NUMBER.fullmatch(value)
        if not anywhere and is_plain(value, 6) and not is_number:
            self._local_name(name, value)
            if is_cookie and len(value) >= _SHORTEST_COOKIE and not is_no_value(value):
                self._short_cookies[to_bytes(name).lower(), value] = name
            return
        if value not in self._names:
            self._names[value] = self._local_name(name, value)
        if not anywhere and (is_number or len(self._spelt) >= _MAX_SPELT):
            self._word_search.add(value)
            return
        self._spelt[value] = encodings.spellings(value, nested=anywhere or len(self._spelt) < _MAX_NESTED)
        for spelling in self._spelt[value]:
            self._spellings.setdefault(spelling.term, []).append(spelling)

    def value_of(self, name: str) -> bytes | None:
        """Return the secret that a placeholder's name stands for, if it is one of these."""
        return self._values.get(name)

    def name_of(self, value: bytes) -> str | None:
        """Return the name of a secret that is searched for."""
        return self._names.get(value)

    def plainly_in(self, data: bytes) -> bytes | None:
        """Return a secret that stands in binary data as it is, and is too long to be there by chance."""
        return next((value for value in self._spelt if len(value) >= 8 and value in data), None)

    def reserve(self, name: str) -> None:
        """Keep a placeholder's name from being given to another secret."""
        base, _, number = name.rpartition(".")
        base, uses = (base, int(number)) if number.isdecimal() and len(number) < 9 else (name, 1)
        self._name_uses[base] = max(uses, self._name_uses.get(base, 0))

    def learn_span(self, span: SecretSpan, data: bytes) -> bytes:
        """Learn the secret at a span of `data`, and return its value without escapes."""
        value, _ = self._read(data[span.start : span.end])
        if not span.only_here and not self._is_spared(span, data):
            self.learn(span.name, value)
        return value

    def learn_environment(self, environment: Mapping[str, str], *, is_the_machines: bool = True) -> None:
        """Learn the values of secret variables. Nothing else of the environment is kept."""
        unseen = dict(sorted(environment.items() - self._seen_variables))
        self._seen_variables.update(unseen.items())
        for name, value in in_environment(unseen, self._named):
            self.learn(name, value, anywhere=True)
            if is_the_machines:
                self.variables.setdefault(value, name.partition(".")[0])

    def learn_data(self, data: bytes) -> None:
        """Learn the secrets that can be detected in some bytes."""
        for text in (data, *(fragments.text for fragments in fragmented(data))):
            self._scan(text)

    def learn_code(self, code: bytes) -> None:
        """Learn the secrets in program code. There a word after `password` is a name or an example."""
        if (key := _cache_key(code)) not in self._scan_cache:
            self._scan_cache[key] = [
                span
                for span in in_data(code, self._named)
                if span.name in ("pattern", "private-key") or looks_random(code[span.start : span.end], 12)
            ]
            for span in self._scan_cache[key]:
                self.learn_span(span, code)

    def replacements(self, data: bytes, extra: Sequence[SecretSpan] = ()) -> Iterator[_Replacement]:
        """Yield (start, end, placeholder) for each secret in `data`, including the `extra` spans."""
        in_one_piece = list(self._unfragmented(data, extra))
        # The longest comes first, since the first piece of a token can look like a whole one.
        for fragments in fragmented(data):
            found = sorted(self._unfragmented(fragments.text, ()), key=lambda each: -each[1])
            ends = {start: end for start, end, _ in found if fragments.text[start:end] in self.variables}
            for start, end, placeholder in found:
                if end <= ends.get(start, end):  # A variable says where its value ends.
                    first, *rest = fragments.source_spans(start, end)
                    yield *first, placeholder
                    yield from ((*piece, b"") for piece in rest)
        yield from in_one_piece

    def is_clean(self, data: bytes) -> bool:
        """Whether some data holds no secret. It is searched again only once more secrets are known."""
        known = len(self._names) + len(self._spelt) + len(self._short_cookies)
        if self._clean.get(data) != known and any(self.replacements(data)):
            return False
        self._clean[data] = known
        return True

    def _unfragmented(self, data: bytes, extra: Sequence[SecretSpan]) -> Iterator[_Replacement]:
        spans = (*extra, *self._scan(data), *self._named_cookies(data))
        for span in spans:
            self.learn_span(span, data)
        # These come first. Where a span is the same text, it is another secret's encoding.
        for start, end, value, how in self._spelt_in(data):
            yield start, end, _placeholder(self._names[value], how)
        words = self._word_search.by_word
        if words and (
            len(self._spelt) >= _MAX_SPELT or len(words) > _MAX_SPELT or any(w in data for w in words)
        ):
            for start, end, value, how in self._word_search.find(data):
                yield start, end, _placeholder(self._names[value], how)
        for span in spans:
            value, encoding = span.decoded or self._read(data[span.start : span.end])
            if value not in self.harmless and not self._is_spared(span, data):
                name = self._names.get(value) or self._local_name(span.name, value)
                yield span.start, span.end, _placeholder(name, encoding)

    def _spelt_in(self, data: bytes, layers: int = MAX_LAYERS) -> Iterator[Found]:
        """Find the spellings of the known secrets, also under further layers of base64 or hex."""
        for term in [term for term in self._spellings if term in data]:
            for spelling in self._spellings[term]:
                yield from ((start, end, spelling.value, how) for start, end, how in spelling.find(data))
        runs = list(hidden.runs(data)) if layers and self._spellings else []
        decoded, run_at = hidden.joined(runs)
        inner = {
            (run_at(start)[0], decoded[start:end]): (value, how)
            for start, end, value, how in (self._spelt_in(decoded, layers - 1) if decoded else ())
            if how  # A spelling of its own finds the others.
        }
        for (run, text), (value, how) in inner.items():
            encoded = data[run.start : run.end]
            for spelling in encodings.spellings(text, nested=False)[1:]:
                for start, end, outer in spelling.find(encoded) if spelling.term in encoded else ():
                    if outer == "base64" and len(text) % 3 == 0:  # More may follow, so it takes no padding.
                        outer = "base64-0--"
                    yield run.start + start, run.start + end, value, f"{how}.{outer}"

    def _named_cookies(self, data: bytes) -> Iterator[SecretSpan]:
        for field in compiled(_NAMED_VALUE).finditer(data) if self._short_cookies else ():
            if name := self._short_cookies.get((b"cookie." + field[1].lower(), field[2])):
                yield SecretSpan(*field.span(2), name, only_here=True)

    def _read(self, text: bytes) -> tuple[bytes, str]:
        return (text, "") if text in self._names or text.isalnum() else encodings.unescaped(text)

    def _local_name(self, wanted: str, value: bytes) -> str:
        if (wanted, value) not in self._local_names:
            base = re.sub(r"[^\w.-]", "_", wanted, flags=re.ASCII)
            uses = self._name_uses[base] = self._name_uses.get(base, 0) + 1
            name = self._local_names[wanted, value] = base if uses == 1 else f"{base}.{uses}"
            self._values[name] = value
        return self._local_names[wanted, value]

    def _scan(self, data: bytes) -> list[SecretSpan]:
        key = _cache_key(data)
        if key not in self._scan_cache:
            self.spared.learn_data(data)
            spans = self._scan_cache[key] = in_data(data, self._named)
            for span in spans:
                self.learn_span(span, data)
            spans += list(self._learn_hidden(data, spans))
        return self._scan_cache[key]

    def _learn_hidden(self, data: bytes, spans: list[SecretSpan]) -> Iterator[SecretSpan]:
        """Learn the secrets that are only seen encoded. Yield the spans of those that no spelling finds."""
        whole: set[int] = set()
        seen: set[tuple[bytes, int]] = set()
        plain: list[Hidden] = []
        for found in in_encoded_parts(data, spans, partial(in_data, named=self._named)):
            (value, _), name, part = self._read(found.value), found.name, found.part
            if value in self.harmless or self.spared.has(name, value):
                continue
            if is_plain(value, 6):
                plain.append(found)
                continue
            self.learn(name, value)
            if part.is_run and part.start not in whole and (value, part.start) not in seen:
                seen.add((value, part.start))
                encoded = data[part.start : part.end]
                if value in self._spelt and not any(any(each.find(encoded)) for each in self._spelt[value]):
                    whole.add(part.start)
                    yield SecretSpan(part.start, part.end, name, only_here=True)
        yield from located(plain, data)

    def _is_spared(self, span: SecretSpan, data: bytes) -> bool:
        self.spared.learn_data(data)
        return self.spared.has(span.name, data[span.start : span.end])


def _cache_key(data: bytes) -> bytes:
    return data if len(data) < _MAX_CACHE_KEY else hashlib.sha256(data).digest()


def _placeholder(name: str, encoding: str) -> bytes:
    return placeholder_syntax.spell(name, encoding).encode()
