"""Maximising at once over many parameters in which log f is a concave quadratic, by the normal equations."""

import operator
from collections import defaultdict
from dataclasses import replace
from functools import reduce
from itertools import product

from flint import fmpq_mat, fmpq_poly

from exactev.arithmetic.linear import is_positive_semidefinite, null_space
from exactev.arithmetic.polynomial_matrices import back_substituted, eliminated
from exactev.formula import stated
from exactev.formula.algebra import add, divide, factors_of, mul, scale
from exactev.formula.forms import simplified
from exactev.formula.functions import FUNCTIONS
from exactev.formula.graph import Node, name, number, walk
from exactev.formula.quadratics import Polynomial, as_quadratic
from exactev.formula.rational import from_univariate, univariate
from exactev.formula.rewrite import transform
from exactev.formula.rows import unroll
from exactev.formula.signs import NEGATIVE, POSITIVE
from exactev.proof.candidates import moves_to
from exactev.proof.steps import NormalEquations
from exactev.region.totals import coefficient_signs
from exactev.solver.cases import Case, equivalent
from exactev.solver.rules import Attempt, Declined, rule
from exactev.solver.smooth import Smooth

_SMALLEST_BLOCK = 4  # fewer are eliminated one by one, which reads better in the working
_FEW_ROWS, _HIGHEST_DEGREE = 40, 400
_TWO = number(2)

Maximum = tuple[dict[str, Node], Node]  # the best values of the block, and log f at them


@rule(
    "normal equations",
    "Let log f be c + w (2 b'x - x'Hx) in unconstrained parameters x, where H is positive definite, and rational or "
    "a rational function of one other; c, b and w > 0 depend on the others only. Then its one maximum over x is "
    "c + w b'x, at the solution of Hx = b.",
    final=True,
)
def normal_equations(smooth: Smooth) -> Attempt:
    found = _maximised(smooth, _block(smooth)) if len(smooth.names) >= _SMALLEST_BLOCK else None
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
        return part.op in ("add", "mul", "name") or (part.op == "pow" and part.args[1] == _TWO) or _is_short(part)

    others = [part for part in walk(smooth.objective, into=is_polynomial) if not is_polynomial(part)]
    taken = (smooth.problem.integers | smooth.problem.kept).union(
        *[node.names for node in (*others, *[limit.margin for limit in smooth.constraints])]
    )
    return [variable for variable in smooth.names if variable in smooth.objective.names and variable not in taken]


def _is_short(part: Node) -> bool:
    """A total that is worth writing out, as its rows may be rational in a variance ratio."""
    return part.op == "total" and part.data <= _FEW_ROWS and len(part.names) > 1 and not part.has(*FUNCTIONS)


def _maximised(smooth: Smooth, block: list[str]) -> Maximum | None:
    if len(block) < _SMALLEST_BLOCK - 1:
        return None
    objective = transform(smooth.objective, lambda x: unroll(x) if _is_short(x) else x, within=lambda x: x.has("total"))
    if (terms := as_quadratic(objective, frozenset(block))) is None:
        return None
    weights = {factor for names, factor in terms if len(names) == 2}
    if len(weights) > 1:
        others = sorted(frozenset().union(*[weight.names for weight in weights]))
        return next(filter(None, (_with_varying_weights(smooth, block, terms, x) for x in others)), None)
    if (
        not weights
        or len(block) < _SMALLEST_BLOCK
        or (signs := smooth.cell.signs(weight := weights.pop())) not in (POSITIVE, NEGATIVE)
    ):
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


def _with_varying_weights(smooth: Smooth, block: list[str], terms: Polynomial, ratio: str) -> Maximum | None:
    """Generalised least squares, over the rational functions of a variance ratio."""
    parts = {factor: _split_off(factor, ratio) for _, factor in terms}
    weights = {parts[factor][0] for names, factor in terms if len(names) == 2}
    common = reduce(lambda first, second: first * second // first.gcd(second), [part[2] for part in parts.values()])
    if len(weights) != 1 or common.degree() * len(block) > _HIGHEST_DEGREE:
        return None
    weight, size = weights.pop(), len(block)
    factors = list(dict.fromkeys(parts[factor][0] for names, factor in terms if len(names) == 1))
    matrix = [[fmpq_poly() for _ in (*block, *factors)] for _ in (*block, *factors)]
    rest: dict[Node, fmpq_poly] = defaultdict(fmpq_poly)
    for (names, factor), value in terms.items():
        other, top, bottom = parts[factor]
        entry = value * top * (common // bottom)
        if names:
            row, column = block.index(names[0]), block.index(names[1]) if names[1:] else size + factors.index(other)
            matrix[row][column] -= entry / 2
            matrix[column][row] -= entry / 2
        else:
            rest[other] += entry

    def quotient(top: fmpq_poly, bottom: fmpq_poly) -> Node:
        shared = top.gcd(bottom)
        return divide(*[from_univariate(part // shared, name(ratio)) for part in (top, bottom)])

    def is_positive(polynomial: fmpq_poly) -> bool:
        return coefficient_signs(from_univariate(polynomial, name(ratio)), smooth.cell) == POSITIVE

    if smooth.cell.signs(weight) != POSITIVE or (triangle := eliminated(matrix, size)) is None:
        return None
    if not all(map(is_positive, [common, *[triangle[k][k] for k in range(size)]])):  # Sylvester's criterion
        return None
    determinant, ratios = triangle[size - 1][size - 1], [divide(factor, weight) for factor in factors]
    solutions = [back_substituted(triangle, size, size + place) for place in range(len(factors))]
    best = {
        x: add(*[mul(quotient(-own[row], determinant), each) for own, each in zip(solutions, ratios, strict=True)])
        for row, x in enumerate(block)
    }
    rest = defaultdict(fmpq_poly, {other: top * determinant for other, top in rest.items()})
    for (row, factor), (column, each) in product(enumerate(factors, size), enumerate(ratios, size)):
        rest[mul(factor, each)] -= triangle[row][column]
    return best, add(*[mul(other, quotient(top, common * determinant)) for other, top in rest.items()])


def _split_off(factor: Node, variable: str) -> tuple[Node, fmpq_poly, fmpq_poly]:
    """The other factors, and the numerator and denominator of those that are rational in the variable."""
    fractions = {part: univariate(part, variable, _HIGHEST_DEGREE) for part in factors_of(factor)}
    tops, bottoms = zip((fmpq_poly([1]),) * 2, *filter(None, fractions.values()), strict=True)
    return (
        mul(*[part for part, found in fractions.items() if not found]),
        reduce(operator.mul, tops),
        reduce(operator.mul, bottoms),
    )
