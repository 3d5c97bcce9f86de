"""A formula as a constant, times powers of polynomials, times the exponential of a polynomial."""

from dataclasses import dataclass

from flint import fmpq, fmpq_poly

from exactev.arithmetic.rationals import MAX_EXACT_BITS, height, rational_sign
from exactev.budget import check_time
from exactev.formula.algebra import add, exp, factors_of, mul, power, split_exponent, terms_of
from exactev.formula.graph import Node, name, number
from exactev.formula.rational import from_univariate, univariate

HIGHEST_DEGREE = 5000  # of a polynomial that is multiplied out
_FACTORED_DEGREE = 60

Power = tuple[fmpq_poly, fmpq]


@dataclass(frozen=True)
class Kernel:
    """The product of `powers` and exp(`exponent`)."""

    powers: list[Power]
    exponent: fmpq_poly

    def formula(self, variable: str) -> Node:
        unknown = name(variable)
        factors = [power(from_univariate(base, unknown), count) for base, count in self.powers]
        return mul(*factors, exp(from_univariate(self.exponent, unknown)))


def read_kernel(formula: Node, variable: str, inside: fmpq) -> tuple[Node, Kernel] | None:
    """The constant and the kernel, whose bases are irreducible and not negative at the point `inside`.

    None if the formula has another shape.
    """
    constants, exponent = [], fmpq_poly()
    counts: dict[tuple[fmpq, ...], fmpq] = {}
    for factor in factors_of(formula):
        check_time()
        base, count = split_exponent(factor)
        if not factor.names:
            constants.append(factor)
        elif factor.op == "exp":
            terms = terms_of(factor.args[0])
            constants.append(exp(add(*[term for term in terms if not term.names])))
            fraction = univariate(add(*[term for term in terms if term.names]), variable, 2)
            if fraction is None or not fraction[1].is_constant():
                return None
            exponent = fraction[0] / fraction[1]
        elif (split := _split(base, variable, inside)) is None or (split[0] < 0 and count.q != 1):
            return None
        else:
            constants.append(power(number(split[0]), count))
            for part, times in split[1]:
                key = tuple(part.coeffs())
                counts[key] = counts.get(key, 0) + times * count
    powers = [(fmpq_poly(list(key)), count) for key, count in counts.items() if count]
    return mul(*constants), Kernel(powers, exponent)


def _split(base: Node, variable: str, inside: fmpq) -> tuple[fmpq, list[Power]] | None:
    """A rational function as a rational times powers of polynomials that are not negative at the point."""
    fraction = univariate(base, variable, HIGHEST_DEGREE)
    if fraction is None or fraction[0].is_zero():
        return None
    unit, parts = fmpq(1), []
    for direction, polynomial in zip((1, -1), fraction, strict=True):
        content, factors = polynomial.factor() if polynomial.degree() <= _FACTORED_DEGREE else (1, [(polynomial, 1)])
        unit *= fmpq(content) ** direction
        for factor, times in factors:
            sign = rational_sign(factor(inside)) or 1
            unit *= sign**times
            parts.append((sign * factor, fmpq(direction * times)))
    return unit, parts


def multiplied_out(powers: list[Power]) -> fmpq_poly | None:
    """None unless the product is a polynomial of a manageable size."""
    if any(count.q != 1 or count < 0 for _, count in powers):
        return None
    degree = sum(base.degree() * count for base, count in powers)
    bits = sum(height(base) * count for base, count in powers)
    if degree > HIGHEST_DEGREE or bits > MAX_EXACT_BITS // 64:
        return None
    product = fmpq_poly([1])
    for base, count in powers:
        check_time()
        product *= base ** int(count.p)
    return product


def root_of(line: fmpq_poly) -> fmpq:
    return -line[0] / line[1]
