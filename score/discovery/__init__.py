"""Run any method on a table that has no true graph."""

from score.discovery.analysis import discover
from score.discovery.result import Discovery

__all__ = ["Discovery", "discover"]
