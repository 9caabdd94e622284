"""Register a part of the plugin when it is first needed."""

from collections.abc import Callable
from typing import Any, TypeVar

import pytest

T = TypeVar("T")


def plugin_once(config: pytest.Config, cls: Callable[..., T], *arguments: object) -> T:
    """Return the run's one instance of a class. It is named "fieldtape-" and that of the class."""
    name = f"fieldtape-{cls.__name__.lower()}"
    plugin: Any = config.pluginmanager.get_plugin(name)
    if plugin is None:
        plugin = cls(*arguments)
        config.pluginmanager.register(plugin, name)
    return plugin
