"""A name that has moved."""

from exactev.solver.reductions.levels import level_condition

__all__ = ["level_condition"]
