"""The errors and warnings that fieldtape raises. Each message says what, where, and what to do next."""


class FieldtapeError(Exception):
    """The base of every fieldtape error."""


class Unreadable(FieldtapeError):
    """A file cannot be read as a cassette."""

    def __init__(self, file: str, cause: str, fix: str, precious: bool = False) -> None:
        super().__init__(file, cause, fix, precious)
        self.file = file
        self.cause = cause
        self.fix = fix
        #: The file may be whole, just not readable here, so a new capture must not replace it.
        self.precious = precious
        #: It is some other YAML or JSON, which a search for cassettes passes over.
        self.is_no_cassette = False

    def __str__(self) -> str:
        return f"Cannot read {self.file}: {self.cause}.\n{self.fix}"


class Missing(Unreadable):
    """There is no cassette of that name."""

    def __str__(self) -> str:
        return f"No cassette {self.file}{self.cause}\n{self.fix}"


class Untrusted(FieldtapeError):
    """A cassette was edited after its capture, or typed by hand."""


class Stale(FieldtapeError):
    """A cassette is older than `max_age`, and `on_stale` is "fail"."""


class Miss(FieldtapeError):
    """A call has no recording, or cannot be served or recorded."""


class Unused(FieldtapeError):
    """Recordings were never played, and `unused` is "fail"."""


class NothingStored(FieldtapeError):
    """A capture failed before anything was written."""

    def __init__(self, cause: str, fix: str) -> None:
        super().__init__(cause, fix)
        self.cause = cause
        self.fix = fix

    def __str__(self) -> str:
        return f"{self.cause}. Nothing was stored.\n{self.fix}"


class StaleWarning(UserWarning):
    """A cassette that is older than `max_age` was played."""


class UnusedWarning(UserWarning):
    """Recordings were never played."""


class PendingWarning(UserWarning):
    """A recording did not replace its cassette, and waits for `accept` or `reject`."""


class Malformed(ValueError):
    """What is wrong with a file's content. The reader, who knows the file, turns it into `Unreadable`."""

    def __init__(self, cause: str, fix: str = "", *, precious: bool = False) -> None:
        super().__init__(cause)
        self.fix = fix or "Restore it from version control, or capture it again."
        self.precious = precious


class NoCassette(Malformed):
    """A file is sound YAML or JSON, and no cassette at all."""
