"""Stated formulas and conditions in floats, at many points at once. They draw curves, and prove nothing."""

import math
from collections.abc import Mapping
from functools import reduce
from typing import Any

import numpy as np

from exactev.analysis.places import at_point
from exactev.constants.enclosure import enclose
from exactev.formula.algebra import NoValue
from exactev.formula.functions import defined
from exactev.formula.graph import Node, name
from exactev.formula.programs import BATCH_ELEMENTS, Floats, Program
from exactev.formula.rows import row_count

_ROUNDING = 1e-12


def as_float(constant: Node) -> float:
    return constant.data * math.inf if constant.op == "infinity" else float(enclose(constant))


def log_likelihood(formula: Node, region: Node, points: Mapping[str, Floats]) -> Floats:
    """log f at each point; nan outside the region, or where f has no value."""
    count = len(next(iter(points.values())))
    size = max(1, 4 * BATCH_ELEMENTS // max(1, row_count(formula)))
    heights = np.empty((count, 1))
    for start in range(0, count, size):
        batch = Sample({variable: values[start : start + size, None] for variable, values in points.items()})
        sign, logarithm = batch.logarithm(formula)
        heights[start : start + size] = np.where(batch.holds(region), np.where(sign < 0, -np.inf, logarithm), np.nan)
    return heights[:, 0]


def _log_gamma(x: float) -> float:
    try:
        return math.lgamma(x)
    except (ValueError, OverflowError):  # a pole, or too large
        return math.inf


class Sample:
    """Points whose coordinates are arrays. Data rows run along the last axis, which the coordinates leave free."""

    def __init__(self, coordinates: Mapping[str, Any]) -> None:
        self._values: dict[Node, Any] = {name(variable): values for variable, values in coordinates.items()}
        self._logarithms: dict[Node, tuple[Any, Any]] = {}

    def holds(self, condition: Node) -> Any:
        op, args = condition.op, condition.args
        if op in ("and", "or"):
            return reduce(np.logical_and if op == "and" else np.logical_or, map(self.holds, args), op == "and")
        if op == "not":
            return np.logical_not(self.holds(args[0]))
        left = self.value(args[0])
        right = np.rint(left) if op == "integer" else self.value(args[1])
        equal = np.isclose(left, right, rtol=_ROUNDING, atol=0)
        if op in ("integer", "=="):
            return equal
        return ~equal if op == "!=" else (left < right) | (equal & (op == "<="))

    def value(self, node: Node) -> Any:
        if node not in self._values:
            self._values[node] = self._value(node)
        return self._values[node]

    def _value(self, node: Node) -> Any:
        node = defined(node)
        op, args = node.op, node.args
        if op == "column":
            return node.data.floats
        if not node.names and not node.rows:
            try:
                return np.float64(as_float(at_point({}).value(node)))
            except NoValue:
                return np.float64(np.nan)
        if op in ("gamma", "product"):
            sign, size = self.logarithm(node)
            return sign * np.exp(size)
        if op == "log":
            sign, size = self.logarithm(args[0])
            return np.where(sign < 0, np.nan, size)
        if op in ("piecewise", "lookup"):
            tests, cases = self._cases(node)
            return np.select(tests, list(map(self.value, cases)), np.nan)
        return _operate(node, list(map(self.value, args)))

    def _cases(self, node: Node) -> tuple[list[Any], tuple[Node, ...]]:
        if node.op == "piecewise":
            return [np.asarray(self.holds(test)) for test in node.args[::2]], node.args[1::2]
        return [self.value(node.args[0]) == place for place in range(len(node.args) - 1)], node.args[1:]

    def logarithm(self, node: Node) -> tuple[Any, Any]:
        """The sign, and the logarithm of the size, which stays in range where the value would not."""
        if node not in self._logarithms:
            self._logarithms[node] = self._logarithm(node)
        return self._logarithms[node]

    def _logarithm(self, node: Node) -> tuple[Any, Any]:
        node = defined(node)
        op, args = node.op, node.args
        if op == "number" and node.data:
            return np.float64(1 if node.data > 0 else -1), math.log(abs(int(node.data.p))) - math.log(int(node.data.q))
        if op == "exp":
            return np.float64(1), self.value(args[0])
        if op == "mul":
            signs, sizes = zip(*map(self.logarithm, args), strict=True)
            return reduce(np.multiply, signs), reduce(np.add, sizes)
        if op == "pow":
            (sign, size), exponent = self.logarithm(args[0]), self.value(args[1])
            sign = np.where(sign < 0, np.cos(np.pi * (exponent % 2)).round(), 1)
            return sign, np.where(exponent == 0, 0, exponent * size)
        if op == "product":
            sign, size = np.broadcast_arrays(*self.logarithm(args[0]))
            return sign.prod(-1, keepdims=True), size.sum(-1, keepdims=True)
        if op == "gamma":
            x = self.value(args[0])
            return np.where((x < 0) & (np.floor(x) % 2 == 1), -1, 1), _operate(Node("loggamma", args), [x])
        if op in ("piecewise", "lookup"):
            tests, cases = self._cases(node)
            signs, sizes = zip(*map(self.logarithm, cases), strict=True)
            return np.select(tests, signs, 1), np.select(tests, sizes, np.nan)
        value = self.value(node)
        if op == "add" and not np.all(np.isfinite(value) & (value != 0)):
            return self._scaled_sum(args)
        return np.sign(value), np.log(abs(value))

    def _scaled_sum(self, terms: tuple[Node, ...]) -> tuple[Any, Any]:
        parts = list(map(self.logarithm, terms))
        largest = np.nan_to_num(reduce(np.maximum, [size for _, size in parts]), nan=0, posinf=0, neginf=0)
        scaled = reduce(np.add, [sign * np.exp(size - largest) for sign, size in parts])
        return np.sign(scaled), largest + np.log(abs(scaled))


def _operate(node: Node, args: list[Any]) -> Any:
    match node.op:
        case "add" | "min" | "max":
            return reduce({"add": np.add, "min": np.minimum, "max": np.maximum}[node.op], args)
        case "mul":  # 0 log 0 is 0
            return np.where(reduce(np.logical_or, [factor == 0 for factor in args]), 0.0, reduce(np.multiply, args))
        case "pow":
            return np.power(*args)
        case "abs":
            return abs(args[0])
        case "total":
            return args[0].sum(-1, keepdims=True)
        case "loggamma":
            return np.asarray(np.frompyfunc(_log_gamma, 1, 1)(args[0]), dtype=float)
    variables = [f"x{place}" for place in range(len(args))]
    program = Program([Node(node.op, tuple(map(name, variables)), node.data)], variables)
    inputs = np.stack(np.broadcast_arrays(*args), axis=-1)
    return program.floats(inputs.reshape(-1, len(args))).reshape(inputs.shape[:-1])
