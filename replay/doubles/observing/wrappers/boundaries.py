"""Guess from a function's code whether it may start a process or send a request."""


def may_cross_a_boundary(original: object) -> bool:
    """Whether a function is worth a dry run."""
    return callable(original)
