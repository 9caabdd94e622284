"""Keep a tape's misses until its block ends, since the code may have caught them."""

from ...cassettes._base.quantities import count
from ...cassettes.errors import Miss
from ...cassettes.settings import Settings
from .context import call_sites


class Misses:
    """Gathers misses."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._kept: list[Miss] = []
        #: Whether there has ever been one.
        self.has_any = False

    def keep(self, miss: Miss, *, first: bool = False) -> None:
        """Remember a miss. With `first`, it becomes the one that is reported in full."""
        self.has_any = True
        self._kept.insert(0 if first else len(self._kept), miss)

    def take(self, escaping: BaseException | None = None) -> Miss | None:
        """Return one error for all new misses. `escaping` is the exception that the code let through."""
        misses, self._kept = self._kept, []
        if not misses:
            return None
        first = misses[0]
        calls = {str(miss).partition("\n")[2].partition("\n\n")[0] for miss in misses}  # Retries count once.
        others = len(calls) - 1
        if first is escaping and not others:
            return first
        headline, _, rest = str(first).partition("\n")
        if first is not escaping and (catcher := call_sites.catcher(first, self._settings)):
            headline += f" Your code caught the error at {catcher}."
        more = f"\n\n{count(others, 'other call')} missed too." if others else ""
        joined = Miss(f"{headline}\n{rest}{more}")
        joined.cause = first.cause
        return joined
