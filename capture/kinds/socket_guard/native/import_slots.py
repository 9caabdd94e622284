"""Find the slots through which loaded shared objects call other objects' functions, on x86-64 Linux."""

import ctypes
import mmap
import os
import struct
from collections.abc import Collection, Iterator, Mapping
from io import FileIO
from itertools import count, takewhile
from typing import Any

from .gate import libc, protect

# Tags of the dynamic section, and types of relocation, from elf.h.
_PLTRELSZ, _STRTAB, _SYMTAB, _RELA, _RELASZ, _STRSZ, _JMPREL, _RELACOUNT = 2, 5, 6, 7, 8, 10, 23, 0x6FFFFFF9
_GLOB_DAT, _JUMP_SLOT = 6, 7
_RELOCATION, _SYMBOL = struct.Struct("QIIq"), struct.Struct("IBBHQQ")


class _LinkMap(ctypes.Structure):
    """An entry of the loader's list. The handle that `dlopen` returns points at one."""

    _fields_ = (
        ("base", ctypes.c_size_t),
        ("path", ctypes.c_char_p),
        ("dynamic", ctypes.c_size_t),
        ("next", ctypes.c_size_t),
    )


_dlopen: Any = ctypes.PYFUNCTYPE(ctypes.c_size_t, ctypes.c_char_p, ctypes.c_int)(("dlopen", libc))
_last_seen = _LinkMap.from_address(_dlopen(None, os.RTLD_LAZY))


class Slot:
    """The word that holds the address of one imported function."""

    def __init__(self, address: int, *, is_writable: bool) -> None:
        self.word = ctypes.c_size_t.from_address(address)
        self.read_only_page = None if is_writable else address - address % mmap.PAGESIZE
        #: What it held before it was redirected, or 0 if it is not redirected.
        self.original = 0


def redirect(targets: Mapping[Slot, int]) -> None:
    """Point slots at these addresses. 0 restores one."""
    changed = [slot for slot, target in targets.items() if bool(target) != bool(slot.original)]
    pages = {slot.read_only_page for slot in changed if slot.read_only_page}
    for page in pages:
        protect(page, mmap.PROT_READ | mmap.PROT_WRITE)
    for slot in changed:
        if slot.original:
            slot.word.value, slot.original = slot.original, 0
        else:
            slot.original, slot.word.value = slot.word.value, targets[slot]
    for page in pages:
        protect(page, mmap.PROT_READ)


def in_new_libraries(functions: Collection[str]) -> Iterator[tuple[str, list[tuple[str, int]]]]:
    """Yield the path of each library loaded since the last call, with the slots of these functions.

    The loader only appends to its list, so with nothing new this reads one word. `dl_iterate_phdr` would hold
    the loader's lock while its callback waits for the GIL, which an importing thread holds.
    """
    global _last_seen
    entry = _last_seen
    while entry.next:
        entry = _LinkMap.from_address(entry.next)
        # Opening it once more waits until it is relocated, and keeps it from being unloaded.
        if entry.path and _dlopen(entry.path, os.RTLD_LAZY | os.RTLD_NOLOAD):
            _last_seen = entry
            if b"/" in entry.path:  # unlike the kernel's vDSO
                yield os.fsdecode(entry.path), list(_imports(entry, functions))


def slots_at(addresses: list[int]) -> list[Slot]:
    """Return the slots at these addresses. The loader makes some read-only."""
    with FileIO("/proc/self/maps") as maps:
        rows = [row.split(maxsplit=2) for row in maps.read().splitlines()]
    writable = [[int(end, 16) for end in span.split(b"-")] for span, mode, _ in rows if b"w" in mode]
    return [Slot(at, is_writable=any(start <= at < end for start, end in writable)) for at in addresses]


def _imports(library: _LinkMap, functions: Collection[str]) -> Iterator[tuple[str, int]]:
    entries = (struct.unpack("qQ", ctypes.string_at(at, 16)) for at in count(library.dynamic, 16))
    tags: dict[int, int] = dict(takewhile(lambda entry: entry[0], entries))

    def address(tag: int) -> int:  # glibc adds the base itself, and musl does not
        return tags[tag] + library.base if tags[tag] < library.base else tags[tag]

    if _STRTAB not in tags or b"connect\0" not in (names := ctypes.string_at(address(_STRTAB), tags[_STRSZ])):
        return
    relative = tags.get(_RELACOUNT, 0) * _RELOCATION.size  # These come first, and name no symbol.
    for table, size, skipped in ((_JMPREL, _PLTRELSZ, 0), (_RELA, _RELASZ, relative)):
        relocations = (
            ctypes.string_at(address(table) + skipped, tags[size] - skipped) if tags.get(size) else b""
        )
        for offset, kind, index, _ in _RELOCATION.iter_unpack(relocations):
            if kind in (_GLOB_DAT, _JUMP_SLOT):
                symbol = ctypes.string_at(address(_SYMTAB) + index * _SYMBOL.size, _SYMBOL.size)
                start, _, _, section, _, _ = _SYMBOL.unpack(symbol)
                name = os.fsdecode(names[start : names.index(0, start)])
                if not section and name in functions:
                    yield name, library.base + offset
