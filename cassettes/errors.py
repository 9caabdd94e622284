"""The errors and warnings that fieldtape raises. Each message says what, where, and what to do next."""


class FieldtapeError(Exception):
    """The base of every fieldtape error."""


class Unreadable(FieldtapeError):
    """A file cannot be read as a cassette."""

    def __init__(self, file: str, cause: str, fix: str, must_keep: bool = False) -> None:
        super().__init__(file, cause, fix, must_keep)
        self.file = file
        self.cause = cause
        self.fix = fix
        #: The file may be intact and only unreadable here, so a new capture must not replace it.
        self.must_keep = must_keep
        #: The file is unrelated YAML or JSON, which a search for cassettes skips.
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

    #: What changed, in words that are the same for every call that it made miss. :meta private:
    cause: str | None = None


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
    """A file's content is invalid. The caller that knows the path converts this to `Unreadable`."""

    def __init__(self, cause: str, fix: str = "", *, must_keep: bool = False) -> None:
        super().__init__(cause)
        self.fix = fix or "Restore it from version control, or capture it again."
        self.must_keep = must_keep


class NoCassette(Malformed):
    """A file is valid YAML or JSON, but is not a cassette."""


class TooDeep(Malformed):
    """A file is nested deeper than `max_depth`."""
