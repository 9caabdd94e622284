"""Find the variables that a caller set, changed or removed."""

import os
import re
from collections.abc import Mapping

from .....cassettes.kinds.process_details import COPIED, INSTALLED, is_list
from .....cassettes.secrets.heuristics import names_secret_variable
from .places import Places

# What shells, test runners, launchers and fieldtape set by themselves.
_NOT_CHOSEN = re.compile(
    r"_|PWD|OLDPWD|SHLVL|PS[1-4]|INIT_CWD|NODE|COLOR|MAKE(?:FLAGS|LEVEL|_TERM\w+)|MFLAGS|UV|UV_RUN_\w+"
    r"|(?:PYTEST|FIELDTAPE|COV_CORE|COVERAGE|PYENV|RBENV|ASDF|npm|__CF|__PYVENV)_\w*|FIELDTAPE|.*\W.*"
)
_IDENTITY = ("USER", "LOGNAME", "USERNAME", "HOSTNAME")
_SHORTEST_COPY = 16
_FEWEST_DROPPED = 3


def changes(
    inherited: Mapping[str, str], effective: Mapping[str, str], places: Places
) -> tuple[tuple[str, ...], bool]:
    """Return `NAME=VALUE` for what was set, `NAME` for what was removed, and if most were dropped."""
    if effective == inherited:
        return (), False
    entries: list[str] = []
    for name in sorted([name for name, value in effective.items() if inherited.get(name) != value]):
        value = effective[name]
        if _NOT_CHOSEN.fullmatch(name) or (name, value) == ("LC_CTYPE", "C.UTF-8"):  # Python sets that one.
            continue
        if not is_list(name):
            entries.append(f"{name}={_stored_value(name, value, inherited, places)}")
        elif added := _added_entries(name, value, inherited.get(name, ""), places):
            entries.append(f"{name}={added}")
    dropped = inherited.keys() - effective.keys()
    if len(dropped) >= max(_FEWEST_DROPPED, len(inherited) / 2):
        return tuple(entries), True
    entries += sorted(name for name in dropped if not _NOT_CHOSEN.fullmatch(name) and name != "PATH")
    return tuple(entries), False


def _stored_value(name: str, value: str, inherited: Mapping[str, str], places: Places) -> str:
    if names_secret_variable(name.upper()):
        return value
    if value.startswith("/"):
        if places.is_installed(value) and not value.startswith("/dev/") and os.path.exists(value):
            return INSTALLED + os.path.basename(value).rstrip("0123456789.")
        if places.is_near_project(value) or places.is_temporary(value) or value == inherited.get("HOME"):
            return value
    is_identity = bool(value) and value in map(inherited.get, _IDENTITY)
    if is_identity or (len(value) >= _SHORTEST_COPY and value in inherited.values()):
        return COPIED
    own = inherited.get(name, "")
    if own and own in value and (value.startswith(f"{own} ") or value.endswith(f" {own}")):
        return value.replace(own, "", 1).strip()  # flags that were added to the machine's
    return value.strip(" ")


def _added_entries(name: str, value: str, inherited: str, places: Places) -> str:
    """Return the folders that the caller added to a list, without those that hold installed things."""
    known = {"", *inherited.split(os.pathsep)}
    added = [entry for entry in dict.fromkeys(value.split(os.pathsep)) if entry not in known]
    if name == "PATH":
        added = [entry for entry in added if not places.is_installed_program(os.path.join(entry, "program"))]
    return os.pathsep.join(entry for entry in added if not places.is_installed(entry))
