"""Remember the lines at which a mock was given its answers, as the scan for doubles reports them."""

from pathlib import Path
from types import CodeType, FrameType
from weakref import WeakKeyDictionary

from ...observation import Place
from ..peeking import own
from ..places import made_at

_BARE_SUCCESS = {"returncode": 0, "status_code": 200, "status": 200}
_MOST_DEPTH = 12


class SupplyLines:
    """For each mock, where the last function to set something on it or below it began to do so."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._births: WeakKeyDictionary[type, tuple[Place, ...]] = WeakKeyDictionary()
        # By the mock's class, which is its own: a mock would note that it has been hashed.
        self._lines: WeakKeyDictionary[type, tuple[CodeType, set[object], tuple[Place, ...]]] = (
            WeakKeyDictionary()
        )

    def built(self, mock: object) -> None:
        """Note that a mock is being made with its answer."""
        self._births[type(mock)] = made_at(self._root)

    def birth_of(self, mock: object) -> tuple[Place, ...]:
        """Return the lines on the stack when a mock was made with its answer."""
        return self._births.get(type(mock), ())

    def add(self, mock: object, name: str, value: object, frame: FrameType) -> None:
        """Note that the code in `frame` has set an attribute."""
        if type(value) is int and _BARE_SUCCESS.get(name) == value:
            return
        setting, places = (id(mock), name), made_at(self._root, frame)
        for _ in range(_MOST_DEPTH):
            code, settings, first = self._lines.get(type(mock), (None, set[object](), places))
            if code is not frame.f_code or setting in settings:  # It takes the place of an earlier answer.
                settings, first = set[object](), places
            self._lines[type(mock)] = frame.f_code, settings | {setting}, first
            if (mock := own(mock).get("_mock_new_parent")) is None:
                return

    def of(self, mock: object) -> tuple[Place, ...]:
        """Return the lines on the stack when a mock was given its answer."""
        found = self._lines.get(type(mock))
        return found[2] if found else ()
