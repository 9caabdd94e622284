"""Decide whether the place in which a command was captured can be rebuilt."""

import os

from ....cassettes._base.text import printable
from ....cassettes.model import Step
from ....cassettes.settings import Settings


def why_lost(step: Step, settings: Settings) -> str | None:
    """Return why a step would not run in the folder and on the files that it first ran in and on."""
    is_local = step.rerun or (step.capture in ("run", "calls") and not step.via)
    if not is_local or (step.scratch and step.cwd == step.scratch):
        return None
    root = os.path.realpath(settings.root)
    folder = os.path.realpath(os.path.join(root, step.cwd or ""))
    shown = printable(step.cwd or ".")
    if os.path.commonpath([root, folder]) != root:
        return f"it was captured in {shown}, which is outside the project"
    if not os.path.isdir(folder):
        return f"it was captured in {shown}, which is gone"
    if step.cwd_is_repository and not os.path.lexists(os.path.join(folder, ".git")):
        return f"it was captured in {shown}, which is no longer a repository of its own"
    for name in step.inputs:
        if not os.path.isfile(os.path.join(folder, name)):
            return f"its input file {printable(name)} is gone"
    return None
