"""Package exports that load on first use, so that the pytest plugin and `--help` stay cheap."""

import sys
from collections.abc import Callable
from importlib import import_module


def exports(package: str, homes: dict[str, str]) -> Callable[[str], object]:
    """Return a module `__getattr__`. `homes` maps each module to the names it gives, space-separated.

    Under "" stand the names that are modules themselves.
    """
    home_of = {name: home for home, names in homes.items() for name in names.split()}

    def load(name: str) -> object:
        if name not in home_of:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        home = home_of[name]
        value = getattr(import_module(home, package), name) if home else import_module(f".{name}", package)
        setattr(sys.modules[package], name, value)
        return value

    return load
