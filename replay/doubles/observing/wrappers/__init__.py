"""Doubles of wrappers and SDK methods: what they gave, and which real calls they stand in for."""

from .boundaries import may_cross_a_boundary
from .dry_runs import DryRun, dry_run, stop_at_a_double

__all__ = ["DryRun", "dry_run", "may_cross_a_boundary", "stop_at_a_double"]
