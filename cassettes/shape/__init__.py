"""Shapes: what a parser depends on, apart from the values that change from one call to the next."""

from .tree import Shape

__all__ = ["Shape"]
