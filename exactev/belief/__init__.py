"""Shafer's belief functions, exactly: on finite frames, and from likelihoods."""

from exactev.belief.function import BeliefFunction
from exactev.belief.pooling import PoolingRow, PoolingTable, compare_pooling, factorises

__all__ = ["BeliefFunction", "PoolingRow", "PoolingTable", "compare_pooling", "factorises"]
