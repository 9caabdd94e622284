"""Take secrets out of containers, and pack those again with right lengths and checksums.

A container's checksums cover its content, so it is stored with the stand-ins themselves, not placeholders.
One that holds no secret stays as it is.
"""

from collections.abc import Callable, Iterator, Sequence

from .._base.quantities import size
from ..errors import FieldtapeError
from ..protocols import containers
from ..protocols.containers import MAX_DEPTH, Found, Room
from ..secrets import KnownSecrets
from . import checksums, lengths
from .placeholders import SECRET, Edit, apply

#: Gives what a container is to hold in the place of a placeholder.
_Fill = Callable[[bytes], bytes]
_Search = Callable[[bytes], list[Edit]]


class Unremovable(FieldtapeError):
    """A secret lies in data that cannot be made anew without it."""

    def __init__(
        self, name: str, what: str, advice: str = "Keep the secret out of it", where: str = ""
    ) -> None:
        super().__init__(
            f"{what} holds a secret ({name}) that cannot be taken out without breaking it, so nothing was "
            f"stored.\n{where}{advice}. If it is no secret, name it in the not_secret setting."
        )
        self._details, self._where = (name, what, advice), where

    def within(self, outer: str) -> "Unremovable":
        """Return this error, with a line that says where the data lies."""
        return Unremovable(*self._details, f"{self._where}  in {outer}\n")


class Repacker:
    """Searches and edits data together with the containers in it."""

    def __init__(
        self, known: KnownSecrets, in_part: _Search, fill: _Fill, escapes: _Search, max_size: int
    ) -> None:
        """`in_part` finds the secrets in data that has no container, and `escapes` false placeholders."""
        self._known, self._in_part, self._fill, self._escapes = known, in_part, fill, escapes
        self._max_size = max_size
        #: Those of the containers that now hold stand-ins.
        self.digests = checksums.Digests()
        #: Each placeholder that was found in a container, and whether it stayed there.
        self._found: list[tuple[bytes, bool]] = []

    def layers(self, data: bytes, room: Room | None = None, depth: int = MAX_DEPTH) -> Iterator[bytes]:
        """Yield all that is to be searched: each part of each container, then what lies around them."""
        room = room or Room(self._max_size)
        found = self._find(data, room, depth)
        for each in found:
            for part in filter(None, each.container.parts):
                yield from self.layers(part, room, depth - 1)
        yield _around(data, found)

    def edits(
        self, data: bytes, search: _Search, room: Room | None = None, depth: int = MAX_DEPTH
    ) -> tuple[list[Edit], list[Edit]]:
        """Return the edits that `search` makes around the containers, and those that replace containers."""
        room = room or Room(self._max_size)
        if not (found := self._find(data, room, depth)):
            return search(data), []
        around = _around(data, found)
        edits = search(around)[::-1] if around else []
        outer: list[Edit] = []
        repacked: list[Edit] = []
        for each in found:
            while edits and edits[-1].end <= each.start:
                outer.append(edits.pop())
            if edits and edits[-1].start <= each.start and each.end <= edits[-1].end:
                continue  # All of it is a secret, such as a compressed token.
            while edits and edits[-1].start < each.end:
                edits.pop()
            first, old = len(self._found), data[each.start : each.end]
            packed = self._repacked(each, room, depth - 1)
            new = each.write(packed) if packed else old
            if not self._has_wildcards(first):
                self.digests.add(each.raw, packed or each.raw)
                new = apply(new, self._escapes(new)) if depth == MAX_DEPTH else new
            if new != old:
                repacked.append(Edit(each.start, each.end, new))
        return outer + edits[::-1], repacked

    def _find(self, data: bytes, room: Room, depth: int) -> list[Found]:
        found = containers.find(data, room) if depth else []
        for code in (code for each in found for code in each.container.code):
            self._known.learn_code(code)
        return found

    def _repacked(self, found: Found, room: Room, depth: int) -> bytes | None:
        container, first = found.container, len(self._found)
        parts = [part and self._part(part, room, depth) for part in container.parts]
        # A secret may also lie between the parts, which packing leaves out.
        if len(self._found) == first and (value := self._known.plainly_in(found.raw)):
            self._part(value, room, 0)
        if len(self._found) == first:
            return None
        parts = self._with_new_digests(container.parts, parts, self._has_wildcards(first))
        packed = container.pack(parts) if container.pack else None
        name = SECRET.sub(rb"\1", self._found[first][0]).decode()
        if not packed and not room.left:
            advice = f"It unpacks to more than max_stream ({size(self._max_size)}): raise that setting"
            raise Unremovable(name, f"The {container.format}", advice)
        if not packed or self._known.plainly_in(SECRET.sub(b"<>", packed)):
            raise Unremovable(name, f"The {container.format}")
        return packed

    def _part(self, part: bytes, room: Room, depth: int) -> bytes:
        edits, repacked = self.edits(part, self._in_part, room, depth)
        return apply(part, sorted([*_filled(lengths.fitted(part, edits), self._noted), *repacked]))

    def _noted(self, placeholder: bytes) -> bytes:
        filled = self._fill(placeholder)
        self._found.append((placeholder, filled == placeholder))
        return filled

    def _has_wildcards(self, first: int) -> bool:
        return any(has_stayed for _, has_stayed in self._found[first:])

    def _with_new_digests(self, old: list[bytes], new: list[bytes], as_wildcards: bool) -> list[bytes]:
        """Replace the digests that an archive lists of its changed members, as a wheel does."""
        digests = checksums.Digests()
        for pair in zip(old, new, strict=True):
            digests.add(*pair)
        parts: list[bytes] = []
        for part in new:
            edits = digests.edits(part)
            for number, (start, end, _) in enumerate(edits if as_wildcards else ()):
                self._known.learn(checksums.NAME, part[start:end])
                edits[number] = Edit(start, end, self._part(part[start:end], Room(0), 0))
            parts.append(apply(part, edits))
        return parts


def _around(data: bytes, found: Sequence[Found]) -> bytes:
    """Blank out the binary containers. In those a token runs into the next bytes, and would be misread."""
    blanks = [
        Edit(each.start, each.end, bytes(each.end - each.start)) for each in found if not each.is_inline
    ]
    return b"" if blanks and len(blanks[0].text) == len(data) else apply(data, blanks)


def _filled(edits: Sequence[Edit], fill: _Fill) -> Iterator[Edit]:
    """Fill the placeholders. A stand-in for a secret that came in pieces is cut into the same pieces."""
    groups: list[list[Edit]] = []
    for edit in edits:
        if edit.text or not groups:
            groups.append([])
        groups[-1].append(edit)
    for group in groups:
        text = fill(group[0].text)
        can_cut = len(text) == sum(end - start for start, end, _ in group) and not set(text) & set(b"\\<")
        for start, end, _ in group:
            length = end - start if can_cut else len(text)
            yield Edit(start, end, text[:length])
            text = text[length:]
