"""Concavity on a box: by the rules of composition, or from the Hessian.

A curvature found here says two things: the points of the box where the term has a value form a convex set, and the
term is convex (or concave) on that set.
"""

from functools import cache, reduce
from operator import and_

from flint import arb, arb_mat

from .functions import derivative, function
from .intervals import Interval, as_ball, up
from .region import ANALYTIC, CONTINUOUS, NEGATIVE, POSITIVE, Region, flipped
from .terms import ONE, ZERO, Term, add, as_power, factors, make, mul, negate, split, subtract, summands

CONVEX, CONCAVE, AFFINE = POSITIVE, NEGATIVE, POSITIVE | NEGATIVE  # bits, which are flipped as signs are


def _composed(outer: int, slope: int, inner: int) -> int:
    """Of h(u), where h has the curvature `outer`, and rises or falls throughout if `slope` is 1 or -1."""
    return outer if inner == AFFINE else outer & (inner if slope > 0 else flipped(inner)) if slope else 0


def outer_shape(term: Term, region: Region) -> tuple[int, int]:
    """The curvature and the slope of the term's outermost power or function, on its argument's values there."""
    signs = region.signs(term.args[0])
    side = 1 if not signs & NEGATIVE else -1 if not signs & POSITIVE else 0
    if term.op != "pow":
        facts = function(term.op, term.data)
        slope = side if facts.even else facts.slope
        return {1: CONVEX, -1: CONCAVE, 0: 0}[facts.curvature], slope
    exponent = term.data
    if side > 0 or exponent.q != 1:
        return CONCAVE if 0 < exponent < 1 else CONVEX, 1 if exponent > 0 else -1
    if exponent.p % 2 == 0 and (side or exponent > 0):
        return CONVEX, side if exponent > 0 else -side
    return (CONCAVE, 1 if exponent > 0 else -1) if side else (0, 0)


class Curvature:
    """The rules of composition on a box."""

    def __init__(self, region: Region) -> None:
        self.region, self._free = region.hull, set(region.free)
        self.of = cache(self._of)

    def _of(self, term: Term) -> int:
        if term.op == "name" or term.names.isdisjoint(self._free):
            return AFFINE
        if term.op == "add":
            return reduce(and_, map(self.of, term.args))
        if term.op == "mul":
            varying = [factor for factor in term.args if not factor.names.isdisjoint(self._free)]
            if len(varying) > 1:
                return CONVEX & self.of_logarithm(term)
            signs = self.region.signs(mul(*[factor for factor in term.args if factor is not varying[0]]))
            inner = self.of(varying[0])
            return (inner if signs != NEGATIVE else AFFINE) & (flipped(inner) if signs & NEGATIVE else AFFINE)
        if term.op == "log":
            return self.of_logarithm(term.args[0])
        outer, slope = outer_shape(term, self.region)
        inner = self.of(term.args[0])
        # A domain u > c or u >= c is convex if u is concave; else it must cut nothing off.
        return _composed(outer, slope, inner) if inner & CONCAVE or self.region.is_regular(term, CONTINUOUS) else 0

    def of_logarithm(self, term: Term) -> int:
        """The curvature of log(term). If CONVEX is among it, the term is positive wherever it has a value."""
        if term.names.isdisjoint(self._free):
            return AFFINE if self.region.signs(term) == POSITIVE else 0
        if term.op == "exp":
            return self.of(term.args[0])
        found = CONCAVE & self.of(term) if term.op != "mul" else 0
        if term.op in ("mul", "pow"):
            parts = list(map(as_power, factors(term)))
            if all(self.region.signs(base) == POSITIVE for base, _ in parts):
                shapes = [(self.of_logarithm(base), exponent) for base, exponent in parts]
                found |= reduce(and_, [shape if exponent > 0 else flipped(shape) for shape, exponent in shapes])
        elif term.op == "add":  # Hölder's inequality: a sum of log-convex terms is log-convex
            found |= CONVEX & reduce(and_, map(self.of_logarithm, term.args)) | CONCAVE * self._is_chance(term)
        elif term.op == "erfc":  # the tail of a log-concave density is log-concave
            found |= _composed(CONCAVE, -1, self.of(term.args[0]))
        elif term.op == "cosh" and self.of(term.args[0]) == AFFINE:
            found |= CONVEX
        return found

    def _is_chance(self, term: Term) -> bool:
        """Prékopa: under a log-concave density, the chance S(u) - S(v) between affine ends is log-concave. So is the
        distribution function 1 - exp(-exp(z)), which rises with z, of a concave z."""
        if (tail := subtract(ONE, term)).op == "exp" and self.region.signs(tail.args[0]) == NEGATIVE:
            return bool(CONCAVE & self.of_logarithm(negate(tail.args[0])))
        (c, first), (d, second), *others = map(split, term.args)
        tails = {first, second} - {ONE}  # each S is 1 at some end, be it infinite
        return not others and c is negate(d) and len({u.op for u in tails}) == 1 and all(map(self._is_tail, tails))

    def _is_tail(self, term: Term) -> bool:
        """Whether it is erfc(u), exp(-exp(u)) or 1 / (1 + exp(u)), for an affine u."""
        if term.op == "pow" and term.data == -1:
            return self.of_logarithm(subtract(term.args[0], ONE)) == AFFINE
        is_gumbel = term.op == "exp" and self.of_logarithm(negate(term.args[0])) == AFFINE
        return is_gumbel or (term.op == "erfc" and self.of(term.args[0]) == AFFINE)

    def without_log_betas(self, term: Term) -> Term:
        """Less its summands c (loggamma(a + b) - loggamma(a) - loggamma(b)), with c > 0 and a and b affine.

        These are concave, since the beta function is an integral of terms that are log-linear in a and b.
        """
        weights = {rest.args[0]: c for c, rest in map(split, summands(term)) if rest.op == "loggamma" and rest.names}
        for total, weight in weights.items():
            for a in weights if self.region.signs(weight) == POSITIVE and len(weights) < 100 else ():
                b = subtract(total, a)
                if b in weights and self.of(a) == self.of(b) == AFFINE and self.region.is_regular(term, CONTINUOUS):
                    top, left, right = (make("loggamma", (x,)) for x in (total, a, b))
                    if weights[a] is weights[b] is negate(weight) and a is not b:
                        return self.without_log_betas(subtract(term, mul(weight, subtract(top, add(left, right)))))
        return term


def hessian(term: Term, variables: list[str], region: Region) -> list[list[Interval]]:
    rows = [[derivative(derivative(term, x), y) for y in variables[: i + 1]] for i, x in enumerate(variables)]
    return [[region.range(rows[max(i, j)][min(i, j)]) for j in range(len(rows))] for i in range(len(rows))]


def is_negative_definite(matrix: list[list[Interval]]) -> bool:
    """Of every symmetric matrix in it.

    For any s > 0, 2 |x_i x_j| <= x_i^2 s_i / s_j + x_j^2 s_j / s_i. So the radii may be moved to the diagonal, and what
    is left is one matrix, to which Sylvester's test is applied in ball arithmetic.
    """
    size = range(len(matrix))
    if not all(matrix[i][i][1] < 0 for i in size):
        return False
    scales = [(-matrix[i][i][1]).sqrt().mid() for i in size]
    rest = [[as_ball(matrix[i][j]).mid() if i != j else arb(0) for j in size] for i in size]
    for i in size:
        radii = [as_ball(matrix[i][j]).rad() * scales[i] / scales[j] for j in size if j != i]
        rest[i][i] = up(matrix[i][i][1] + sum(radii))
    return all((-arb_mat([row[: k + 1] for row in rest[: k + 1]])).det() > 0 for k in size)


def is_concave(term: Term, region: Region) -> bool:
    """By composition; or by the Hessian, of the summands that composition leaves over or of them all."""
    rules, hull = Curvature(region), region.hull
    term = rules.without_log_betas(term)
    rest = add(*[part for part in summands(term) if not rules.of(part) & CONCAVE])
    if rest is ZERO:
        return True
    squares = add(*[part for part in summands(term) if rules.of(part) == CONCAVE and as_power(split(part)[1])[1] == 2])
    for part in dict.fromkeys([term, add(rest, squares)]):
        slopes = {x: derivative(part, x) for x in hull.free}
        variables = [x for x, slope in slopes.items() if not slope.names.isdisjoint(slopes)]
        if hull.is_regular(part, ANALYTIC):
            is_bent = len(variables) == 1 and not hull.signs(derivative(slopes[variables[0]], variables[0])) & POSITIVE
            if is_bent or is_negative_definite(hessian(part, variables, hull)):
                return True
    return False
