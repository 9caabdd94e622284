"""Observe the doubles of unittest.mock, its backport, pytest-mock and monkeypatch."""

from .patching import observe

__all__ = ["observe"]
