"""Name files as GitHub does: from the repository's root, which may be above the project's."""

import os
from pathlib import Path

from ..walk import repository_of


def base_of(root: Path) -> Path:
    """Return the folder from which a project's paths are given."""
    root = Path(os.path.realpath(root))
    repository = repository_of(root)
    if workspace := os.environ.get("GITHUB_WORKSPACE"):
        checkout = Path(os.path.realpath(workspace))
        # The workflow's repository may have come without git, or hold the project as a submodule.
        is_submodule = repository and (repository / ".git").is_file() and (checkout / ".gitmodules").exists()
        if root.is_relative_to(checkout) and (is_submodule or not repository):
            return checkout
    return repository or root


def from_base(file: Path, base: Path) -> Path:
    """Return a file's path from `base`, or its whole path if it lies elsewhere. GitHub follows no links."""
    real = Path(os.path.realpath(file))
    return real.relative_to(base) if real.is_relative_to(base) else real
