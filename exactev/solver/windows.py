"""A name that has moved."""

from exactev.solver.reductions.periodic import one_period

__all__ = ["one_period"]
