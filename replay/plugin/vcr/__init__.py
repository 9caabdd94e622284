"""Serve a vcrpy suite under `--fieldtape-vcr`, in the place of pytest-recording and pytest-vcr.

vcrpy intercepts and matches, so that a passing suite still passes. fieldtape reads and writes the files.
"""

from typing import Any

import pytest

from . import dialect, fixtures, like_pytest_recording, like_pytest_vcr
from .hooks import VcrHooks

_MODES = ("once", "new_episodes", "none", "all", "rewrite")
_RECORDING_OPTIONS: dict[str, dict[str, Any]] = {
    "--record-mode": {"choices": _MODES, "help": "When vcr tests go live."},
    "--block-network": {"action": "store_true", "help": "Refuse connections, except to record."},
    "--allowed-hosts": {"help": "Patterns, separated by commas, of hosts that are not blocked."},
    "--allow-private-ips": {"action": "store_true", "help": "Do not block private addresses."},
    "--disable-recording": {"action": "store_true", "help": "Run vcr tests without their cassettes."},
}
_VCR_OPTIONS: dict[str, dict[str, Any]] = {
    "--vcr-record": {"choices": _MODES, "help": "The same as --record-mode."},
    "--vcr-record-mode": {"choices": _MODES, "dest": "deprecated_vcr_record", "help": "The same again."},
    "--disable-vcr": {"action": "store_true", "help": "The same as --disable-recording."},
}
_MARKERS = {
    "vcr": "serve this test from its vcrpy cassette, and from any others that are named",
    "default_cassette": "the name of this test's vcrpy cassette",
    "block_network": "refuse this test's connections",
    "allowed_hosts": "patterns of hosts that are not blocked",
}


class _RecordingHooks:
    @staticmethod
    @pytest.hookspec
    def pytest_recording_configure(config: pytest.Config, vcr: Any) -> None:
        """Register custom matchers and serializers with each test's `vcr.VCR`."""


def serve(config: pytest.Config, parser: pytest.Parser) -> None:
    """Take the other plugins' place. Call this before conftest files load and options are parsed."""
    manager = config.pluginmanager
    if manager.has_plugin("cassetter"):
        raise pytest.UsageError("The plugin cassetter also serves the vcr marker. Add -p no:cassetter.")
    # A plugin's options and hooks stay declared when it is gone.
    had_recording = _remove(manager, "recording", "pytest_recording.plugin")
    had_vcr = _remove(manager, "vcr", "pytest_vcr")
    if not had_recording:
        manager.add_hookspecs(_RecordingHooks)
    missing = ({} if had_recording else _RECORDING_OPTIONS) | ({} if had_vcr else _VCR_OPTIONS)
    for name, settings in missing.items():
        parser.getgroup("fieldtape").addoption(name, **settings)
    for name, meaning in _MARKERS.items():
        config.addinivalue_line("markers", f"{name}: {meaning}")
    is_vcr = dialect.is_pytest_vcr(config, has_pytest_vcr=had_vcr, has_pytest_recording=had_recording)
    for module in (fixtures, like_pytest_vcr if is_vcr else like_pytest_recording):
        manager.register(module, module.__name__)
    manager.register(VcrHooks(config))


def _remove(manager: pytest.PytestPluginManager, *names: str) -> bool:
    """Unregister a plugin and keep a conftest from loading it. Return whether it was there."""
    was_there = any(map(manager.has_plugin, names))
    for name in names:
        manager.set_blocked(name)
    return was_there
