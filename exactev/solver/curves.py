"""A name that has moved."""

from exactev.solver.terminal.lagrange import parallel_gradients

__all__ = ["parallel_gradients"]
