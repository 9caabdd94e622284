"""General-purpose code that does not depend on cassettes."""

from .runtime import start_folder as start_folder  # It must be imported before the caller changes folder.
