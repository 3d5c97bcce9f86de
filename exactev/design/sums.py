"""Exact sums over a count."""

from flint import fmpq, fmpq_poly, fmpz

from exactev.budget import check_time
from exactev.constants.closed_form import closed_form
from exactev.design.experiment import whole_numbers
from exactev.errors import Unable
from exactev.formula.algebra import NoValue, add, exp, mul, power, scale, split_coefficient, terms_of
from exactev.formula.forms import linear_form
from exactev.formula.graph import ZERO, Node, is_integer, number
from exactev.formula.rational import coefficients
from exactev.formula.rewrite import substitute
from exactev.region.line import decompose
from exactev.region.spans import Span, whole_count

MOST_TERMS = 2_000_000
_MOST_BITS = 1 << 26
_MOST_FACTORS = 64  # of a ratio of consecutive terms
_Ratio = tuple[Node, fmpq_poly, fmpq_poly]  # a constant times a quotient of polynomials


def sum_over(formula: Node, variable: str, span: Span) -> Node:
    """Of a stated formula in one name that is not negative, over a span with whole ends."""
    if whole_count(span) > MOST_TERMS:
        raise Unable(f"a sum has more than {MOST_TERMS:,} terms")
    parts = []
    for part, result in decompose(lambda resolver: resolver.likelihood(formula), variable, span, integer=True):
        if isinstance(result, NoValue) or result[0] < 0:
            raise Unable(f"the chance of some value of {variable} is negative or has no value")
        if result[0] and (whole := part.whole_part()):
            parts.append(_smooth_sum(result[1], variable, whole_numbers(whole)))
    return add(ZERO, *parts)


def _exponential(logarithm: Node) -> Node:
    """With its factorials and whole powers multiplied out, however long, so that sums of such terms are exact."""
    rational, rest = fmpq(1), []
    for term in terms_of(logarithm):
        count, core = split_coefficient(term)
        base = core.args[0].data if core.op in ("log", "loggamma") and core.args[0].op == "number" else None
        if base is not None and core.op == "loggamma":
            base = fmpq(fmpz.fac_ui(int(base.p) - 1)) if base.q == 1 and base <= MOST_TERMS else None
        if base is not None and count.q == 1 and abs(count) * base.height_bits() <= _MOST_BITS:
            rational *= base ** int(count.p)
        else:
            rest.append(term)
    remainder = exp(add(ZERO, *rest))
    return scale(rational, closed_form(remainder) or remainder)


def _smooth_sum(logarithm: Node, variable: str, values: range) -> Node:
    def term(value: int) -> Node:
        check_time()
        return _exponential(substitute(logarithm, {variable: number(value)}))

    ratio = _term_ratio(logarithm, variable) if len(values) > 1 else None
    if ratio is None:
        return add(*map(term, values))
    constant, top, bottom = ratio
    if constant.op == "number":
        top *= constant.data
        _, denominator, total = _split(top.numer() * bottom.denom(), bottom.numer() * top.denom(), values[:-1])
        return scale(1 + fmpq(total, denominator), term(values[0]))
    weights = [fmpq(1)]
    for value in values[:-1]:
        check_time()
        weights.append(weights[-1] * top(value) / bottom(value))
    return mul(term(values[0]), add(*[scale(weight, power(constant, step)) for step, weight in enumerate(weights)]))


def _split(top: fmpq_poly, bottom: fmpq_poly, values: range) -> tuple[fmpz, fmpz, fmpz]:
    """Binary splitting: P, Q and T, where P/Q is the product of the ratios and T/Q the sum of its partial products."""
    if len(values) == 1:
        return (first := top(values[0])), bottom(values[0]), first
    if len(values) > 256:
        check_time()
    half = len(values) // 2
    (p, q, t), (later_p, later_q, later_t) = _split(top, bottom, values[:half]), _split(top, bottom, values[half:])
    return p * later_p, q * later_q, t * later_q + p * later_t


def _term_ratio(logarithm: Node, variable: str) -> _Ratio | None:
    """t(k + 1) / t(k) for a hypergeometric term t, from its smooth logarithm."""
    sides, rest = [fmpq_poly([1]), fmpq_poly([1])], []
    for term in terms_of(logarithm):
        count, core = split_coefficient(term)
        line = linear_form(core.args[0]) if core.op in ("log", "loggamma") and core.names else None
        if line is None or line[1].op != "number" or count.q != 1:
            rest.append(term)
            continue
        slope = line[0][variable]
        argument = fmpq_poly([line[1].data, slope])
        if abs(count) * max(abs(slope), 1) > _MOST_FACTORS or (core.op == "loggamma" and not is_integer(number(slope))):
            return None
        if core.op == "log":
            factors = [(argument + slope, count), (argument, -count)]
        else:  # gamma(x + 1) = x gamma(x)
            steps = range(int(slope.p)) if slope > 0 else range(int(slope.p), 0)
            factors = [(argument + step, count if slope > 0 else -count) for step in steps]
        for factor, exponent in factors:
            sides[exponent < 0] *= factor ** abs(int(exponent.p))
    line_terms = coefficients(add(ZERO, *rest), variable)
    if line_terms is None or len(line_terms) > 2:
        return None
    return _exponential(add(ZERO, *line_terms[1:])), sides[0], sides[1]
