"""Taylor models of smooth formulas on a batch of boxes."""

from collections.abc import Callable, Sequence
from functools import cache, reduce
from math import factorial
from operator import attrgetter, mul

import numpy as np
from flint import fmpq

from exactev.arithmetic.intervals import Intervals
from exactev.budget import check_time
from exactev.formula import algebra
from exactev.formula.derivative import derivative
from exactev.formula.forms import singular_parts
from exactev.formula.graph import Node, name, walk
from exactev.formula.programs import Floats, Program
from exactev.interval.taylor_models import TaylorModel, from_range, weighted_sum

Constants = Callable[[Node], Intervals]
_LONG_ROWS = 128  # from here on the rows are the last axis, along which numpy's loops run


@cache
def _series(template: Node, variable: Node, names: tuple[str, ...]) -> tuple[Program, Program]:
    """A function's first three Taylor coefficients in one argument; and itself, the fourth and its singular parts."""
    slopes = [template]
    for _ in range(3):
        slopes.append(derivative(slopes[-1], variable.data))
    terms = [algebra.scale(fmpq(1, factorial(degree)), slope) for degree, slope in enumerate(slopes)]
    return Program(terms[:3], names), Program([template, terms[3], *singular_parts(template)], names)


def _weight_and_factors(term: Node) -> tuple[Node, tuple[Node, ...]]:
    """What all rows share comes first among the factors, so that it is multiplied once."""
    factors = algebra.factors_of(term)
    varying = sorted([factor for factor in factors if factor.names], key=attrgetter("rows"))
    return algebra.mul(*[factor for factor in factors if not factor.names]), tuple(varying)


def _operands(node: Node) -> list[Node]:
    """The parts that have models of their own."""
    if node.op in ("add", "mul"):
        return [factor for term in algebra.terms_of(node) for factor in algebra.factors_of(term) if factor.names]
    return [argument for argument in node.args if argument.names]


class Expansion:
    """Formulas laid out for Taylor models. `row_axis` is the axis of the rows in their arrays.

    `constants` may enclose the parts without names, box by box, with the rows along the last axis.
    """

    def __init__(self, outputs: Sequence[Node], names: Sequence[str], constants: Constants | None = None) -> None:
        self._given = constants
        self._outputs, self._names = list(outputs), list(names)
        self._wanted = set(outputs)
        nodes = [node for node in walk(*outputs, into=attrgetter("names")) if node.names]
        needed = {*outputs}
        for node in reversed(nodes):
            needed.update(_operands(node) if node in needed else ())
        self._nodes = [node for node in nodes if node in needed]
        self.rows = max([1, *[node.rows for node in nodes]])
        self.row_axis = 1 if self.rows >= _LONG_ROWS or constants else 0
        self._last_use = {operand: node for node in self._nodes for operand in _operands(node)}
        self._constants: dict[Node, Intervals] = {}
        self._sums = {node: self._as_sum(node) for node in self._nodes if node.op in ("add", "mul")}

    def _as_sum(self, node: Node) -> tuple[list[tuple[Intervals | None, tuple[Node, ...]]], Intervals | None]:
        terms = algebra.terms_of(node)
        split = [_weight_and_factors(term) for term in terms if term.names]
        constants = [term for term in terms if not term.names]
        parts = [(None if weight.rough == 1 == weight.data else self.constant(weight), rest) for weight, rest in split]
        return parts, self.constant(algebra.add(*constants)) if constants else None

    def constant(self, node: Node) -> Intervals:
        if self._given is not None:
            return self._given(node)
        if node not in self._constants:
            value = Program([node], ()).on_intervals([])[0]
            self._constants[node] = _along(value, self.row_axis) if value.shape else value
        return self._constants[node]

    def ranges(self, lo: Floats, hi: Floats) -> list[Intervals]:
        """Of each output, which may be a constant, on each box."""
        models = iter(self.on(lo, hi))
        found = [next(models).range if output.names else self.constant(output) for output in self._outputs]
        return [Intervals(*(np.broadcast_to(np.ravel(end), len(lo)) for end in (x.lo, x.hi))) for x in found]

    def on(self, lo: Floats, hi: Floats) -> list[TaylorModel]:
        """The models of the outputs that have names."""
        models: dict[Node, TaylorModel] = {}
        for node in self._nodes:
            check_time()
            if node.op == "name":
                axis = self._names.index(node.data)
                side = _along(Intervals(lo[:, axis], hi[:, axis]), 1 - self.row_axis)
                models[node] = TaylorModel.coordinate(side, axis)
                continue
            models[node] = self._apply(node, models)
            for operand in _operands(node):
                if self._last_use[operand] is node and operand not in self._wanted:
                    models.pop(operand, None)
        return [models[output] for output in self._outputs if output.names]

    def _apply(self, node: Node, models: dict[Node, TaylorModel]) -> TaylorModel:
        if node in self._sums:
            terms, constant = self._sums[node]
            parts = [(weight, reduce(mul, [models[factor] for factor in factors])) for weight, factors in terms]
            return parts[0][1] if node.op == "mul" and parts[0][0] is None else weighted_sum(parts, constant)
        if node.op == "total":
            return models[node.args[0]].total(self.row_axis)
        arguments = node.args[:1] if node.op == "pow" else node.args
        names = tuple(f"argument {place}" for place in range(len(arguments)))
        template = Node(node.op, (*map(name, names), *node.args[len(names) :]), node.data)
        ranges = [models[argument].range if argument.names else self.constant(argument) for argument in arguments]
        place, *others = [place for place, argument in enumerate(arguments) if argument.names]
        if others:
            return from_range([models[x] for x in _operands(node)], Program([template], names).on_intervals(ranges)[0])
        inner = models[arguments[place]]
        at_centre, on_range = _series(template, template.args[place], names)
        natural, third, *singular = on_range.on_intervals(ranges)
        is_smooth = reduce(np.logical_and, [part.excludes_zero() for part in singular], np.True_)
        ranges[place] = Intervals.point(inner.centre)
        return inner.composed(at_centre.on_intervals(ranges), third, is_smooth, natural)


def _along(values: Intervals, axis: int) -> Intervals:
    shape = (1, -1) if axis else (-1, 1)
    lo = values.lo.reshape(shape)
    return Intervals(lo, lo if values.lo is values.hi else values.hi.reshape(shape))
