"""Load fieldtape and vcrpy cassettes for vcrpy, and hold back what it wants to save."""

import gzip
import sys
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

from ....cassettes._base.text import as_utf8
from ....cassettes.errors import Malformed, Unreadable
from ....cassettes.foreign import data, vcrpy
from ....cassettes.kinds import HTTP
from ....cassettes.model import Cassette, HttpInteraction
from ....cassettes.protocols.http.headers import Headers
from ....cassettes.redaction.stand_ins.filling import with_stand_ins
from ....cassettes.settings import Settings
from ....cassettes.store import reading
from . import matchers, rewriting

#: The attribute by which a loaded request remembers its file and its number there.
ORIGIN = "_fieldtape_origin"
_PACKERS = {"gzip": gzip.compress, "deflate": zlib.compress}


def yaml_path(path: Path) -> Path:
    """Return the file that a cassette is saved to. It is always YAML, even if it replaces a JSON one."""
    return path if path.suffix == ".yaml" else path.with_name(f"{path.name.removesuffix('.json')}.yaml")


def existing_path(path: Path) -> Path:
    """Return the path if that file exists, and otherwise the YAML file that replaces it."""
    return path if path.exists() else yaml_path(path)


class Persister:
    """Loads a test's own cassette, unless that is to be rewritten, and then the extra ones."""

    def __init__(self, path: Path, extras: list[Path], settings: Settings, *, rewrite: bool) -> None:
        self.main_path = path
        #: The loaded cassettes that are in fieldtape's format.
        self.fieldtape_cassettes: dict[Path, Cassette] = {}
        #: What vcrpy asked to have saved, as (request, response).
        self.to_save: list[tuple[Any, Any]] | None = None
        self._extras = extras
        self._settings = settings
        self._rewrite = rewrite

    def load_cassette(self, cassette_path: str, serializer: Any) -> tuple[list[Any], list[Any]]:
        """Return the stored requests and responses in vcrpy's form."""
        wanted = self._extras if self._rewrite else [self.main_path, *self._extras]
        paths = dict.fromkeys(map(existing_path, wanted))
        requests: list[Any] = []
        responses: list[Any] = []
        for path in filter(Path.is_file, paths):
            loaded = self._load(path, serializer)
            for number, request in enumerate(loaded[0]):
                setattr(request, ORIGIN, (path, number))
            requests += loaded[0]
            responses += loaded[1]
        if not requests:
            raise getattr(sys.modules["vcr.cassette"], "CassetteNotFoundError", ValueError)()
        return requests, responses

    def save_cassette(self, cassette_path: str, cassette_dict: dict[str, Any], serializer: Any) -> None:
        """Keep the exchanges in `to_save` until the test's outcome is known."""
        self.to_save = []
        for request, response in zip(cassette_dict["requests"], cassette_dict["responses"], strict=True):
            if hasattr(request, ORIGIN) or _is_builtin(serializer):
                self.to_save.append((request, response))
            else:
                self.to_save += rewriting.serialized(request, response, serializer)

    def _load(self, path: Path, serializer: Any) -> Any:
        deserialize: Any = sys.modules["vcr.serialize"].deserialize
        content = path.read_bytes()
        if reading.has_fieldtape_marker(content):
            cassette = reading.trusted(reading.read(path, self._settings), self._settings)
            self.fieldtape_cassettes[path] = cassette
            played = with_stand_ins(cassette, self._settings, echoes=True)
            recordings = list(HTTP.among(played.interactions))
            loaded = deserialize({"interactions": list(map(_entry, recordings))}, _IdentitySerializer)
            for request, recording in zip(loaded[0], recordings, strict=True):
                setattr(request, matchers.RECORDING, lambda recording=recording: recording)
            return loaded
        if not _is_builtin(serializer):
            return deserialize(as_utf8(content).decode(), serializer)  # the suite's own layout
        try:  # not with vcrpy's own YAML loader, which in some releases builds objects from tags
            parsed = data.parse(content, self._settings.max_file)
            with suppress(LookupError, TypeError, AttributeError):
                return deserialize(parsed, _IdentitySerializer)
            raise Malformed("it is not a whole vcrpy cassette")
        except Malformed as error:
            raise Unreadable(self._settings.relative(path), str(error), error.fix) from None


def _is_builtin(serializer: Any) -> bool:
    return getattr(serializer, "__name__", "").startswith("vcr.serializers.")


class _IdentitySerializer:
    """A serializer for data that is already parsed."""

    @staticmethod
    def deserialize(parsed: Any) -> Any:
        return parsed


def _entry(interaction: HttpInteraction) -> dict[str, Any]:
    entry = vcrpy.entry_of(interaction)
    entry["response"]["url"] = interaction.url  # vcrpy's tornado and aiohttp stubs look for it
    # vcrpy keeps Content-Encoding, over a body that is compressed for some clients and plain for others.
    stored = Headers.parse(interaction.outcome.headers)
    packers = {"plain": bytes, "compressed": _PACKERS.get((stored.get("content-encoding") or "").lower())}
    if pack := packers.get(interaction.outcome.vcrpy_body or ""):
        body, headers = pack(interaction.body), entry["response"]["headers"]
        headers |= {name: [str(len(body))] for name in headers if name.lower() == "content-length"}
        headers |= {name: [value] for name, value in stored if name.lower() == "content-encoding"}
        entry["response"]["body"]["string"] = body
    return entry
