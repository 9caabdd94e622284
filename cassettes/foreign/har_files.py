"""Read the bodies that Playwright keeps outside a HAR file: beside it, or with it in a zip archive."""

import io
import os
import zipfile
import zlib
from pathlib import Path, PurePath

from .._base import files
from .._base.quantities import size
from ..errors import Malformed, NoCassette

_LOG = "har.har"
_RESTORE = "Restore it, or record the HAR again."
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError)


class HarFiles:
    """The files of one HAR. It is untrusted, so together they get `limit` bytes, and stay in its folder."""

    def __init__(self, path: Path, limit: int, content: bytes = b"") -> None:
        self._path = path
        self._limit = self._bytes_left = limit
        self._zip = None
        #: The HAR itself: `content`, or the log in it if that is a zip archive.
        self.log = content
        if content.startswith(b"PK\x03\x04"):
            try:
                self._zip = zipfile.ZipFile(io.BytesIO(content))
                self.log = self._unzipped(self._zip, _LOG)
            except KeyError:
                raise NoCassette(f"it is a zip archive with no {_LOG}") from None
            except _ZIP_ERRORS as error:
                raise Malformed(
                    f"it is a zip archive that cannot be read ({error})", _RESTORE, must_keep=True
                ) from None

    def read(self, name: str) -> bytes:
        """Return the body that an entry's `_file` names."""
        try:
            return self._unzipped(self._zip, name) if self._zip else self._beside(name)
        except (KeyError, FileNotFoundError):
            problem = "is gone"
        except (Malformed, *_ZIP_ERRORS) as error:
            problem = f"cannot be read ({getattr(error, 'strerror', None) or error})"
        raise Malformed(
            f"has a body in the file {name[:200]}, which {problem}",
            f"{_RESTORE} If no test needs that entry, delete it from the HAR.",
        )

    def _beside(self, name: str) -> bytes:
        folder = Path(os.path.realpath(self._path)).parent
        file = Path(os.path.realpath(folder / name))
        if PurePath(name).is_absolute() or not file.is_relative_to(folder):
            raise ValueError("it is outside the HAR's folder")
        if any(part.startswith(".") for part in file.relative_to(folder).parts):  # such as .env
            raise ValueError("it is hidden")
        return self._counted(files.content(file, self._limit))

    def _unzipped(self, archive: zipfile.ZipFile, name: str) -> bytes:
        # zipfile sets no bound on what one step of another method gives.
        if archive.getinfo(name).compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise ValueError("its compression is not deflate")
        with archive.open(name) as file:
            return self._counted(file.read(self._bytes_left + 1))

    def _counted(self, content: bytes) -> bytes:
        self._bytes_left -= len(content)
        if self._bytes_left < 0:
            raise ValueError(f"the HAR's files pass max_file, {size(self._limit)}")
        return content


def is_zipped_har(path: Path) -> bool:
    """Whether a file is a HAR in Playwright's zip form."""
    try:
        with zipfile.ZipFile(path) as archive:
            return _LOG in archive.namelist()
    except _ZIP_ERRORS:
        return False
