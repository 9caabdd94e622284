"""Package exports that load on first use, so that the pytest plugin and `--help` stay cheap."""

import sys
from collections.abc import Callable
from importlib import import_module


def exports(package: str, modules: dict[str, str]) -> Callable[[str], object]:
    """Return a module `__getattr__`. `modules` maps each module to its names, space-separated.

    The key "" lists submodules that are exported themselves.
    """
    module_of = {name: module for module, names in modules.items() for name in names.split()}

    def load(name: str) -> object:
        if name not in module_of:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        module = module_of[name]
        from .runtime import mocked_os

        mocked_os.see_through()
        imported = import_module(module or f".{name}", package)
        value = getattr(imported, name) if module else imported
        setattr(sys.modules[package], name, value)
        return value

    return load
