"""Stated formulas at many points at once, in floats. NaN stands for no value. Nothing is proved here.

It shares none of the solver's reading of cases, signs and rows, so that the guards can check that reading.
"""

import operator
from collections.abc import Mapping
from functools import cache, reduce
from typing import Any

import numpy as np

from exactev.budget import check_time
from exactev.constants import enclose
from exactev.formula.graph import Node, name
from exactev.formula.programs import Program

_FOLDS: dict[str, Any] = {"add": np.add, "mul": np.multiply, "min": np.minimum, "max": np.maximum}
_PLAIN: dict[str, Any] = {"exp": np.exp, "log": np.log, "abs": np.abs, "pow": np.power, "sin": np.sin, "cos": np.cos}


class AtFloats:
    """Each name has a column of values, one for each point. The rows of the data run along the other axis."""

    def __init__(self, columns: Mapping[str, Any]) -> None:
        self._columns = columns
        self._done: dict[Node, Any] = {}

    def value(self, node: Node) -> Any:
        op = node.op
        if op == "number":
            return np.array(node.rough)  # a ufunc takes this sooner than a scalar
        if op == "name":
            return self._columns[node.data]
        if (found := self._done.get(node)) is None:
            found = self._done[node] = self._value(node)
        return found

    def _value(self, node: Node) -> Any:
        op, args = node.op, node.args
        if node.rows:
            check_time()
        if op in _FOLDS:
            return reduce(_FOLDS[op], map(self.value, args))
        if op in _PLAIN:
            return _PLAIN[op](*map(self.value, args))
        if not args:
            return node.data.floats if op == "column" else np.float64(float(enclose(node)))
        if op == "total":
            return _summed(self.value(args[0]), node)
        if op == "product":
            return np.prod(self.value(args[0]) * np.ones(node.data), axis=-1, keepdims=True)
        if op == "piecewise":
            return self._selected(args, self.value)
        if op == "gamma":
            return np.exp(self.log_size(node))
        return _applied(op, node.data, list(map(self.value, args)))

    def log_size(self, node: Node) -> Any:
        """The logarithm of the absolute value, factor by factor so that it does not overflow."""
        op, args = node.op, node.args
        if op == "exp":
            return self.value(args[0])
        if op == "mul":
            return reduce(np.add, map(self.log_size, args))
        if op == "pow":
            return self.value(args[1]) * self.log_size(args[0])
        if op == "product":
            return _summed(self.log_size(args[0]), node)
        if op == "piecewise":
            return self._selected(args, self.log_size)
        if op == "gamma":
            argument = self.value(args[0])
            return _applied("loggamma", None, [np.where(argument > 0, argument, np.nan)])
        return np.log(abs(self.value(node)))

    def _selected(self, cases: tuple[Node, ...], evaluate: Any) -> Any:
        result: Any = np.float64(np.nan)
        for condition, branch in zip(cases[-2::-2], cases[::-2], strict=True):
            result = np.where(self.holds(condition), evaluate(branch), result)
        return result

    def holds(self, condition: Node, slack: Any = 0.0) -> Any:
        """With a `slack`, a relation may fail by that share of its sides."""
        op, args = condition.op, condition.args
        if op in ("and", "or"):
            verdicts = [self.holds(part, slack) for part in args]
            return reduce(operator.and_ if op == "and" else operator.or_, verdicts) if args else np.bool_(op == "and")
        if op == "not":
            return ~self.holds(args[0]) | (slack > 0)
        left = self.value(args[0])
        right = np.rint(left) if op == "integer" else self.value(args[1])
        size = right if args[0].names and not args[-1].names else left  # a constant side costs less
        room = (
            slack if slack.__class__ is float and not slack else slack * (1 + abs(size if size.ndim else float(size)))
        )
        if op in ("<", "<="):
            left, right = (left, right + room) if size is right else (left - room, right)
            return left < right if op == "<" else left <= right
        gap = right - left
        return abs(gap) > -room if op == "!=" else abs(gap) <= room


def _summed(body: Any, node: Node) -> Any:
    return body.sum(axis=-1, keepdims=True) if node.args[0].rows else body * node.data


def _applied(op: str, data: Any, arguments: list[Any]) -> Any:
    columns = np.broadcast_arrays(*arguments)
    points = np.stack([column.ravel() for column in columns], axis=1)
    return _function(op, data, len(columns)).floats(points).reshape(columns[0].shape)


@cache
def _function(op: str, data: Any, arity: int) -> Program:
    names = list(map(str, range(arity)))
    return Program([Node(op, tuple(map(name, names)), data)], names)
