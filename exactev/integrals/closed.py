"""Closed forms: a polynomial times a power, a beta, a gamma or a normal kernel; and Cauchy's density.

Each kernel w satisfies Pearson's equation (s w)' = t w for polynomials s and t, so (R s w)' = (R' s + R t) w.
Solving for R reduces any polynomial times w to a multiple of w, whose integral is in a short table.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from math import prod

from flint import fmpq, fmpq_poly

from exactev import constants
from exactev.arithmetic.rationals import MAX_EXACT_BITS, bit_size, height
from exactev.budget import check_time
from exactev.constants.enclosure import rational_between
from exactev.constants.identities import MOST_UNROLLED_ROWS
from exactev.formula.algebra import (
    NoValue,
    add,
    exp,
    factors_of,
    log,
    mul,
    negate,
    power,
    scale,
    split_coefficient,
    split_exponent,
    sqrt,
    subtract,
    terms_of,
)
from exactev.formula.functions import apply
from exactev.formula.graph import HALF, INFINITY, ONE, PI, ZERO, Node, name, number
from exactev.formula.rational import from_univariate
from exactev.formula.rewrite import substitute
from exactev.formula.rows import row_count, unroll
from exactev.integrals.kernels import Kernel, multiplied_out, read_kernel, root_of

_MINUS_HALF = fmpq(-1, 2)
_X = fmpq_poly([0, 1])
_HIGHEST_IRRATIONAL_DEGREE = 200  # of a polynomial that is written out at an irrational end


class _NoClosedForm(Exception):
    """The table has no entry, a number would be too long, or the integral diverges."""


def closed_integral(formula: Node, variable: str, lower: Node, upper: Node) -> Node | None:
    """A finite closed form of the integral, or None."""
    if row_count(formula) > MOST_UNROLLED_ROWS:
        return None
    formula = unroll(formula)
    return _Range(variable, lower, upper).integrate(formula) or _by_substitution(formula, variable, lower, upper)


def _by_substitution(formula: Node, variable: str, lower: Node, upper: Node) -> Node | None:
    """With t = x^k, x^r exp(-c x^k) is a gamma kernel: the inverse gamma, Weibull and normal scale likelihoods."""
    unknown = name(variable)
    terms = [term for factor in factors_of(formula) if factor.op == "exp" for term in terms_of(factor.args[0])]
    shapes = {split_exponent(split_coefficient(term)[1]) for term in terms if term.names}
    if len(shapes) != 1 or constants.sign(lower) < 0:
        return None
    ((base, degree),) = shapes
    if base != unknown or degree == 1:
        return None
    limits = {ZERO: INFINITY, INFINITY: ZERO} if degree < 0 else {INFINITY: INFINITY}
    ends = [limits.get(end) or power(end, degree) for end in (lower, upper)]
    changed = mul(substitute(formula, {variable: power(unknown, 1 / degree)}), power(unknown, 1 / degree - 1))
    return _Range(variable, *(ends if degree > 0 else ends[::-1])).integrate(scale(1 / abs(degree), changed))


@dataclass(frozen=True)
class _Range:
    variable: str
    lower: Node
    upper: Node

    def integrate(self, formula: Node) -> Node | None:
        read = read_kernel(formula, self.variable, rational_between(self.lower, self.upper))
        if read is None:
            return None
        constant, whole = read
        if whole.exponent.is_zero() and [(base.degree(), count) for base, count in whole.powers] == [(2, -1)]:
            angle = self._cauchy(whole.powers[0][0])
            return angle and mul(constant, angle)
        for polynomial, kernel in self._splittings(whole):
            try:
                return mul(constant, self._integrate(polynomial, kernel))
            except (_NoClosedForm, NoValue):
                continue
        return None

    def _splittings(self, whole: Kernel) -> Iterator[tuple[fmpq_poly, Kernel]]:
        """Ways to write a polynomial times a kernel: with the least kernel, then with large powers left whole."""
        least = [min(count, count - count.ceil()) for _, count in whole.powers]
        large = [
            count if self._ends_at(base) else kept for (base, count), kept in zip(whole.powers, least, strict=True)
        ]
        for counts in (least, large):
            pairs = list(zip(whole.powers, counts, strict=True))
            polynomial = multiplied_out([(base, count - kept) for (base, count), kept in pairs])
            powers = [(base, kept) for (base, _), kept in pairs if kept]
            if polynomial is not None and all(map(self._is_positive_line, [base for base, _ in powers])):
                yield polynomial, Kernel(powers, whole.exponent)

    def _ends_at(self, base: fmpq_poly) -> bool:
        return base.degree() == 1 and number(root_of(base)) in (self.lower, self.upper)

    def _is_positive_line(self, base: fmpq_poly) -> bool:
        if base.degree() != 1:
            return False
        root = number(root_of(base))
        return constants.compare(root, self.lower) <= 0 if base[1] > 0 else constants.compare(root, self.upper) >= 0

    def _integrate(self, polynomial: fmpq_poly, kernel: Kernel) -> Node:
        if kernel.exponent.is_constant() and len(kernel.powers) < 2:
            line, count = kernel.powers[0] if kernel.powers else (_X, fmpq(0))
            return mul(exp(number(kernel.exponent[0])), self._power_rule(polynomial, line, count))
        if len(kernel.powers) + max(kernel.exponent.degree(), 0) > 2:
            raise _NoClosedForm
        factor, remainder = _reduce(polynomial, kernel)
        raised = Kernel([(base, count + 1) for base, count in kernel.powers], kernel.exponent)
        upper, lower = (self._value(factor, raised, end) for end in (self.upper, self.lower))
        return add(upper, negate(lower), scale(remainder, self._from_table(kernel)) if remainder else ZERO)

    def _power_rule(self, polynomial: fmpq_poly, line: fmpq_poly, count: fmpq) -> Node:
        """The integral of polynomial * line^count."""
        in_line = polynomial((_X - line[0]) / line[1]) / line[1]
        terms = [(value, count + degree + 1) for degree, value in enumerate(in_line.coeffs())]
        factor = fmpq_poly([value / raised if raised else 0 for value, raised in terms])(line)
        kernel = Kernel([(line, count + 1)], fmpq_poly())
        upper, lower = (self._value(factor, kernel, end) for end in (self.upper, self.lower))
        logarithmic = [value for value, raised in terms if value and not raised]
        logs = [subtract(log(_at(line, self.upper)), log(_at(line, self.lower))) for _ in logarithmic]
        return add(upper, negate(lower), *map(scale, logarithmic, logs))

    def _value(self, polynomial: fmpq_poly, kernel: Kernel, end: Node) -> Node:
        """The polynomial times the kernel at an end, as a limit if that is infinite."""
        if end.op != "infinity":
            return mul(substitute(kernel.formula(self.variable), {self.variable: end}), _at(polynomial, end))
        degree = kernel.exponent.degree()
        if degree > 0:
            vanishes = kernel.exponent[degree] * end.data**degree < 0
        else:
            vanishes = polynomial.is_zero() or polynomial.degree() + sum(count for _, count in kernel.powers) < 0
        if not vanishes:
            raise _NoClosedForm
        return ZERO

    def _from_table(self, kernel: Kernel) -> Node:
        if any(count <= -1 for _, count in kernel.powers):
            raise _NoClosedForm
        if not kernel.powers:
            return self._normal(kernel.exponent)
        return self._gamma(kernel) if len(kernel.powers) == 1 else self._beta(kernel)

    def _normal(self, exponent: fmpq_poly) -> Node:
        curvature, slope = -exponent[2], exponent.derivative()
        if curvature < 0:
            raise _NoClosedForm
        top, unit = root_of(slope), sqrt(number(curvature))
        ends = [end if end.op == "infinity" else mul(unit, _at(_X - top, end)) for end in (self.lower, self.upper)]
        return mul(HALF, sqrt(PI), power(unit, -1), exp(number(exponent(top))), _erf_between(*ends))

    def _cauchy(self, quadratic: fmpq_poly) -> Node | None:
        """The integral of 1 / quadratic, if that has no real root."""
        centre = root_of(quadratic.derivative())
        if quadratic[2] * quadratic(centre) < 0:
            return None
        unit = sqrt(number(quadratic[2] / quadratic(centre)))
        angles = [
            scale(fmpq(end.data, 2), PI) if end.op == "infinity" else apply("atan", mul(unit, _at(_X - centre, end)))
            for end in (self.upper, self.lower)
        ]
        return scale(1 / quadratic[2], mul(unit, subtract(*angles)))

    def _gamma(self, kernel: Kernel) -> Node:
        ((line, count),) = kernel.powers
        rate = -kernel.exponent[1] / line[1]
        if rate < 0:
            raise _NoClosedForm
        ends = [INFINITY if end.op == "infinity" else _at(rate * line, end) for end in (self.lower, self.upper)]
        near, far = ends if line[1] > 0 else ends[::-1]
        if (near, far) == (ZERO, INFINITY):
            standard = _gamma_function(count + 1)
        elif count == _MINUS_HALF:
            standard = mul(sqrt(PI), _erf_between(sqrt(near), far if far == INFINITY else sqrt(far)))
        else:
            raise _NoClosedForm
        unit = mul(exp(number(kernel.exponent(root_of(line)))), power(number(rate), -count - 1))
        return scale(1 / abs(line[1]), mul(unit, standard))

    def _beta(self, kernel: Kernel) -> Node:
        (falling, second), (rising, first) = sorted(kernel.powers, key=lambda pair: pair[0][1])
        if not falling[1] < 0 < rising[1]:
            raise _NoClosedForm
        left, right = root_of(rising), root_of(falling)
        near, far = (_at((_X - left) / (right - left), end) for end in (self.lower, self.upper))
        if (near, far) == (ZERO, ONE):
            whole = power(_gamma_function(first + second + 2), -1)
            standard = mul(_gamma_function(first + 1), _gamma_function(second + 1), whole)
        elif first == second == _MINUS_HALF:
            standard = subtract(*[apply("asin", subtract(scale(2, end), ONE)) for end in (far, near)])
        else:
            raise _NoClosedForm
        units = power(number(rising(right)), first), power(number(falling(left)), second)
        return scale(right - left, mul(*units, exp(number(kernel.exponent[0])), standard))


def _reduce(polynomial: fmpq_poly, kernel: Kernel) -> tuple[fmpq_poly, fmpq]:
    """R and c with polynomial = R' s + R t + c, where s is the product of the kernel's bases."""
    s = prod((base for base, _ in kernel.powers), start=fmpq_poly([1]))
    t = sum(((count + 1) * base[1] * (s / base) for base, count in kernel.powers), s * kernel.exponent.derivative())
    rise = max(s.degree() - 1, t.degree())
    left = polynomial.coeffs()
    found = [fmpq(0)] * len(left)
    for degree in reversed(range(len(left) - rise)):
        check_time()
        image = [degree * s[step] + (t[step - 1] if step else 0) for step in range(rise + 2)]  # from x^(degree - 1) up
        if not image[-1] or bit_size(left[degree + rise]) > MAX_EXACT_BITS // 16:
            raise _NoClosedForm
        found[degree] = left[degree + rise] / image[-1]
        for place, value in enumerate(image, start=degree - 1):
            if value:
                left[place] -= found[degree] * value
    return fmpq_poly(found), left[0]


def _at(polynomial: fmpq_poly, point: Node) -> Node:
    if point.op == "number" and height(polynomial) + polynomial.degree() * bit_size(point.data) <= MAX_EXACT_BITS // 4:
        return number(polynomial(point.data))
    if point.op == "infinity" or polynomial.degree() > _HIGHEST_IRRATIONAL_DEGREE:
        raise _NoClosedForm
    return from_univariate(polynomial, point)


def _gamma_function(argument: fmpq) -> Node:
    return exp(apply("loggamma", number(argument)))


def _erf_between(lower: Node, upper: Node) -> Node:
    """erf(upper) - erf(lower), written with erfc within a tail, so that nothing cancels."""
    if constants.sign(lower) * constants.sign(upper) <= 0:
        return subtract(*[number(end.data) if end.op == "infinity" else apply("erf", end) for end in (upper, lower)])
    side = constants.sign(lower)
    tails = [ZERO if end.op == "infinity" else apply("erfc", scale(side, end)) for end in (lower, upper)]
    return scale(side, subtract(*tails))
