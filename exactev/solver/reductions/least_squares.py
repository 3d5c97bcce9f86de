"""Maximising at once over many parameters in which log f is a concave quadratic, by the normal equations."""

from collections import defaultdict
from dataclasses import replace
from functools import reduce

from flint import fmpq, fmpq_mat

from exactev.arithmetic.linear import is_positive_semidefinite, null_space
from exactev.budget import check_time
from exactev.formula import stated
from exactev.formula.algebra import add, divide, mul, scale
from exactev.formula.forms import simplified
from exactev.formula.graph import ONE, Node, number, walk
from exactev.formula.signs import NEGATIVE, POSITIVE
from exactev.proof.candidates import moves_to
from exactev.proof.steps import NormalEquations
from exactev.solver.cases import Case, equivalent
from exactev.solver.rules import Attempt, Declined, rule
from exactev.solver.smooth import Smooth

_SMALLEST_BLOCK = 4  # fewer are eliminated one by one, which reads better in the working
_TWO = number(2)

# The rational coefficient of each product of some names of the block with a formula in the other names.
Polynomial = dict[tuple[tuple[str, ...], Node], fmpq]


class _NotQuadratic(Exception):
    pass


@rule(
    "normal equations",
    "Let log f be c + w (2 b'x - x'Hx) in unconstrained parameters x, where H is rational and positive definite, and "
    "c, b and w > 0 depend on the others only. Then its one maximum over x is c + w b'x, at the solution of Hx = b.",
    final=True,
)
def normal_equations(smooth: Smooth) -> Attempt:
    try:
        found = _maximised(smooth, _block(smooth)) if len(smooth.names) >= _SMALLEST_BLOCK else None
    except _NotQuadratic:
        found = None
    if found is None:
        return Declined("log f is not a concave quadratic in many free parameters")
    best, objective = found
    names = tuple(variable for variable in smooth.names if variable not in best)
    rest = replace(smooth.problem, formula=stated.exp(objective), names=names)
    step = NormalEquations(tuple(best), objective)
    return (yield from equivalent(smooth, Case(rest, moves_to(best), step)))


def _block(smooth: Smooth) -> list[str]:
    """The free real parameters in which the objective is a polynomial."""

    def is_polynomial(part: Node) -> bool:
        return part.op in ("add", "mul", "name") or (part.op == "pow" and part.args[1] == _TWO)

    others = [part for part in walk(smooth.objective, into=is_polynomial) if not is_polynomial(part)]
    taken = (smooth.problem.integers | smooth.problem.kept).union(
        *[node.names for node in (*others, *[limit.margin for limit in smooth.constraints])]
    )
    return [variable for variable in smooth.names if variable in smooth.objective.names and variable not in taken]


def _maximised(smooth: Smooth, block: list[str]) -> tuple[dict[str, Node], Node] | None:
    if len(block) < _SMALLEST_BLOCK:
        return None
    terms = {key: value for key, value in _expanded(smooth.objective, frozenset(block)).items() if value}
    weights = {factor for names, factor in terms if len(names) == 2}
    if len(weights) != 1 or (signs := smooth.cell.signs(weight := weights.pop())) not in (POSITIVE, NEGATIVE):
        return None
    places = {variable: place for place, variable in enumerate(block)}
    factors = list(dict.fromkeys(factor for names, factor in terms if len(names) == 1))
    hessian, slopes = fmpq_mat(len(block), len(block)), fmpq_mat(len(block), len(factors))
    for (names, factor), value in terms.items():
        if len(names) == 2:
            hessian[places[names[0]], places[names[1]]] -= value / 2
            hessian[places[names[1]], places[names[0]]] -= value / 2
        elif names:
            slopes[places[names[0]], factors.index(factor)] = value / 2
    if hessian.rank() < len(block):  # collinear: the surplus parameters stay among the others
        surplus = null_space(hessian.tolist(), len(block))
        return _maximised(smooth, [variable for variable in block if places[variable] not in surplus])
    if not is_positive_semidefinite(hessian if signs == POSITIVE else -hessian):
        return None
    solution, ratios = hessian.solve(slopes), [divide(factor, weight) for factor in factors]
    best = {variable: add(*map(scale, row, ratios)) for variable, row in zip(block, solution.tolist(), strict=True)}
    gains = zip(factors, (slopes.transpose() * solution).tolist(), strict=True)
    gain = [scale(share, mul(factor, x)) for factor, row in gains for share, x in zip(row, ratios, strict=True)]
    return best, simplified(
        add(*gain, *[scale(value, factor) for (names, factor), value in terms.items() if not names])
    )


def _expanded(node: Node, block: frozenset[str]) -> Polynomial:
    if node.op == "number":
        return {((), ONE): node.data}
    if node.op == "name" and node.data in block:
        return {((node.data,), ONE): fmpq(1)}
    if node.op not in ("add", "mul") and block.isdisjoint(node.names):
        return {((), node): fmpq(1)}
    if node.op == "add":
        total: Polynomial = defaultdict(fmpq)
        for part in node.args:
            for key, value in _expanded(part, block).items():
                total[key] += value
        return total
    parts = [node.args[0]] * 2 if node.op == "pow" else node.args
    return reduce(_product, [_whole(part, block) for part in parts])


def _whole(factor: Node, block: frozenset[str]) -> Polynomial:
    """A sum that is free of the block is not multiplied out, as it may be the weight."""
    return (
        {((), factor): fmpq(1)} if factor.op == "add" and block.isdisjoint(factor.names) else _expanded(factor, block)
    )


def _product(first: Polynomial, second: Polynomial) -> Polynomial:
    total: Polynomial = defaultdict(fmpq)
    for (names, factor), value in first.items():
        check_time()
        products = {other: mul(factor, other) for other in {other for _, other in second}}
        for (others, other), their_value in second.items():
            if len(names) + len(others) > 2:
                raise _NotQuadratic
            total[tuple(sorted(names + others)), products[other]] += value * their_value
    return total
