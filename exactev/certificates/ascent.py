"""Proposes points and multipliers, by Newton's method on the checker's terms. Nothing here is proved."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import reduce
from operator import mul as times
from typing import Any

from flint import arb, arb_mat, ctx, fmpq

from exactev.budget import check_time
from exactev.certificates.text import exact, unit_below
from exactev.checker.functions import call, derivative, function
from exactev.checker.region import NEGATIVE, NOT_NULL, NULL, POSITIVE, Region, Span
from exactev.checker.terms import Term, add, mul, negate, number, power, subterms, subtract

Point = dict[str, arb]
Matrix = list[list[arb]]
_NAN = arb.nan()


def _operation(term: Term) -> Callable[..., arb]:
    if term.op in ("add", "mul"):
        return (lambda *parts: sum(parts)) if term.op == "add" else lambda *parts: reduce(times, parts)
    if term.op == "pow":
        exponent = term.data
        return lambda base: base.mid() ** exponent
    facts = function(term.op, term.data)
    if facts.lower is None:
        return lambda x: facts.at(x.mid())
    return lambda x: _NAN if x < facts.lower else facts.at(x.mid())


class Program:
    """Evaluates some terms at points. A term without a value is not finite."""

    def __init__(self, terms: Sequence[Term]) -> None:
        order = subterms(terms)
        place, constants = {term: index for index, term in enumerate(order)}, Region({})
        self._start = [_NAN if term.names else constants.range(term)[0] for term in order]
        self._names = [(place[term], term.data) for term in order if term.op == "name"]
        varying = [term for term in order if term.names and term.args]
        self._steps = [(place[term], _operation(term), [place[each] for each in term.args]) for term in varying]
        self._results = [place[term] for term in terms]

    def __call__(self, point: Mapping[str, arb]) -> list[arb]:
        values = self._start.copy()
        for index, variable in self._names:
            values[index] = point.get(variable, _NAN)
        for index, operation, arguments in self._steps:
            values[index] = operation(*[values[each] for each in arguments])
        return [values[index].mid() if values[index].is_finite() else _NAN for index in self._results]


def _program(term: Term, variables: tuple[str, ...]) -> Program:
    key = "program", ctx.prec, variables
    if key not in term.memo:
        term.memo[key] = Program([derivative(term, x) for x in variables] or [term])
    return term.memo[key]  # type: ignore[no-any-return]


def value_at(term: Term, point: Mapping[str, arb]) -> arb:
    return _program(term, ())(point)[0]


def gradient_at(term: Term, variables: Sequence[str], point: Mapping[str, arb]) -> list[arb]:
    return _program(term, tuple(variables))(point) if variables else []


def dot(first: Sequence[arb], second: Sequence[arb]) -> arb:
    return sum(map(times, first, second), arb(0)).mid()


def tiny() -> fmpq:
    """Far below the digits asked for, and far above the rounding of the working precision."""
    return fmpq(10) ** -(ctx.prec // 7)


def information_at(term: Term, variables: Sequence[str], point: Point) -> Matrix:
    """Minus the Hessian, by differences of the gradient."""
    here, rows = gradient_at(term, variables, point), []
    for x in variables:
        step = (abs(point[x]) + fmpq(1, 10**6)).mid() * tiny()
        there = gradient_at(term, variables, {**point, x: (point[x] + step).mid()})
        rows.append([((a - b) / step).mid() for a, b in zip(here, there, strict=True)])
    return rows


def solved(matrix: Matrix, vector: Sequence[arb]) -> list[arb] | None:
    """The solution, if the matrix is positive definite."""
    rows = [[*row, entry] for row, entry in zip(matrix, vector, strict=True)]
    for k, pivots in enumerate(rows):
        if not pivots[k] > abs(matrix[k][k]) * tiny() * 10**10:
            return None
        for i, row in enumerate(rows):
            if i != k:
                factor = row[k] / pivots[k]
                rows[i] = [(entry - factor * pivot).mid() for entry, pivot in zip(row, pivots, strict=True)]
    return [(row[-1] / row[k]).mid() for k, row in enumerate(rows)]


def least_squares(columns: Matrix, target: Sequence[arb]) -> list[arb]:
    """Weights of the columns whose sum is nearest to the target; small ones, if there is a choice."""
    matrix = arb_mat(columns)
    normal = (matrix * matrix.transpose()).tolist()
    for k, row in enumerate(normal):
        row[k] += row[k] * tiny() * 10**12 + tiny() ** 2
    return solved(normal, (matrix * arb_mat([[each] for each in target])).entries()) or [arb(0)] * len(columns)


def inner_ends(span: Span) -> tuple[fmpq | None, fmpq | None]:
    """With an open end moved just inside."""
    lower = span.lower + tiny() if span.lower_open else span.lower
    return lower, span.upper - tiny() if span.upper_open else span.upper


def clipped(value: arb, span: Span) -> arb:
    lower, upper = inner_ends(span)
    if lower is not None and not value > lower:
        return arb(lower).mid()
    return arb(upper).mid() if upper is not None and not value < upper else value.mid()


def end_at(value: arb, span: Span) -> int:
    """-1 if the value is at the lower end, 1 if it is at the upper, and else 0."""
    lower, upper = inner_ends(span)
    if lower is not None and value <= arb(lower).mid():
        return -1
    return 1 if upper is not None and value >= arb(upper).mid() else 0


def _plain_value(span: Span, shift: fmpq) -> arb:
    if span.lower is not None and span.upper is not None:
        return arb(span.lower + (span.upper - span.lower) * shift / (1 + shift)).mid()
    return arb(span.lower + shift if span.lower is not None else (span.upper or 0) - shift).mid()


def start_for(term: Term, box: Mapping[str, Span], hints: Iterable[Point]) -> Point | None:
    """The best of the hints, moved into the box, and of a few plain points."""
    shifts = [fmpq(1), fmpq(1, 10), fmpq(1, 1000), fmpq(20)]
    starts = [
        {x: _plain_value(span, shift + fmpq(i, 97)) for i, (x, span) in enumerate(box.items())} for shift in shifts
    ]
    for hint in hints:
        starts.append({x: clipped(hint[x], span) if x in hint else starts[0][x] for x, span in box.items()})
    heights = [(value_at(term, start), start) for start in starts]
    return max((pair for pair in heights if pair[0].is_finite()), key=lambda pair: pair[0], default=(0, None))[1]


def climb(term: Term, box: Mapping[str, Span], point: Point, steps: int = 150, enough: Any = None) -> Point:
    """Projected Newton steps, damped where the term is not concave, until the gain expected is below `enough`."""
    variables = [x for x, span in box.items() if x in term.names and not span.is_point]
    height, enough = value_at(term, point), tiny() ** 2 * 10**25 if enough is None else enough
    for _ in range(steps):
        check_time()
        slopes = dict(zip(variables, gradient_at(term, variables, point), strict=True))
        moving = [x for x in variables if not slopes[x] * end_at(point[x], box[x]) > 0]
        direction = _direction(term, moving, [slopes[x] for x in moving], point) if moving else None
        if direction is None or not sum(slopes[x] * move for x, move in direction.items()) > enough:
            break
        for size in (fmpq(1, 2**k) for k in (*range(8), *range(8, 70, 4))):
            trial = {**point, **{x: clipped(point[x] + size * move, box[x]) for x, move in direction.items()}}
            if (reached := value_at(term, trial)) > height:
                point, height = trial, reached
                break
        else:
            break
    return point


def _direction(term: Term, variables: list[str], slopes: list[arb], point: Point) -> Point | None:
    matrix = information_at(term, variables, point)
    sizes = [abs(matrix[k][k]) + abs(slopes[k]) / (abs(point[x]) + 1) + tiny() for k, x in enumerate(variables)]
    for damping in (0, 1e-12, 1e-4, 0.1, 2, 100, 1e6, 1e12):
        damped = [
            [entry + damping * sizes[k] * (j == k) for j, entry in enumerate(row)] for k, row in enumerate(matrix)
        ]
        if (found := solved(damped, slopes)) is not None:
            return dict(zip(variables, found, strict=True))
    return None


def live_constraints(region: Region) -> dict[Term, bool]:
    """Those that cut the box, each as a term that is >= 0, and with whether it is an equation."""
    live = {}
    for term, signs in region.constraints.items():
        if signs != NOT_NULL and region.hull.signs(term) & ~signs & (NEGATIVE | POSITIVE):
            live[negate(term) if signs & NEGATIVE else term] = signs == NULL
    return live


def constrained_climb(
    term: Term, box: Mapping[str, Span], constraints: Mapping[Term, bool], point: Point
) -> tuple[Point, dict[Term, arb]]:
    """A local maximum under the constraints, and their multipliers: the method of the augmented Lagrangian."""
    weights = dict.fromkeys(constraints, arb(0))
    if not constraints:
        return climb(term, box, point), weights
    variables = [x for x, span in box.items() if not span.is_point]
    own = sum(abs(row[k]) for k, row in enumerate(information_at(term, variables, point)))
    own = own + 1 if own < 10**12 else arb(10**12)
    sizes = {c: sum(each * each for each in gradient_at(c, variables, point)) for c in constraints}
    stiffness = {c: unit_below(own / size if size > 1e-20 else own) for c, size in sizes.items()}
    for growth in (10**k for k in (1, 2, 4, 6, 9, 12, 12, 12, 12, 12)):
        penalties = []
        for c, is_equation in constraints.items():
            shortfall = subtract(number(exact(weights[c]) / (growth * stiffness[c])), c)
            shortfall = shortfall if is_equation else mul(number(fmpq(1, 2)), add(shortfall, call("abs", shortfall)))
            penalties.append(mul(number(-growth * stiffness[c] / 2), power(shortfall, 2)))
        point, before = climb(add(term, *penalties), box, point, steps=40), weights.copy()
        for c, is_equation in constraints.items():
            weight = (weights[c] - growth * stiffness[c] * value_at(c, point)).mid()
            weights[c] = (
                weight if weight.is_finite() and (is_equation or weight > 0) and abs(weight) < 1e100 else arb(0)
            )
        if all(abs(weights[c] - before[c]) <= abs(weights[c]) * tiny() * 10**12 for c in constraints):
            break
    return point, weights
