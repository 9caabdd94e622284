"""Find the settings that apply to the paths on a command line."""

import os
from collections.abc import Sequence
from pathlib import Path

from . import Settings, load_settings


def settings_for(given: Sequence[str], folder: str | None) -> Settings:
    """Return this project's settings, unless every path lies in another project."""
    settings = load_settings(folder)
    paths = [Path(os.path.abspath(path)) for path in given]
    if paths and all(path.exists() and not path.is_relative_to(settings.root) for path in paths):
        common = Path(os.path.commonpath(paths))
        return load_settings(folder, start=common if common.is_dir() else common.parent)
    return settings
