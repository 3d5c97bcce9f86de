"""The signs of coefficients that are made of totals over rows. Each must be analytic on the cell."""

from contextlib import suppress
from functools import reduce
from itertools import combinations, permutations

from exactev.analysis.on_interval import KnownZeros, OnInterval, Split
from exactev.constants import sign
from exactev.errors import Unable
from exactev.formula.algebra import (
    NoValue,
    add,
    divide,
    factors_of,
    mul,
    negate,
    power,
    split_exponent,
    subtract,
    terms_of,
    total,
)
from exactev.formula.forms import singular_parts
from exactev.formula.graph import INFINITY, ONE, ZERO, Node, name
from exactev.formula.place import MixedRows
from exactev.formula.rational import atoms_of, cancel, factored
from exactev.formula.rewrite import substitute
from exactev.formula.rows import extreme_rows
from exactev.formula.signs import (
    ANY,
    MASK_OF,
    NEGATIVE,
    NON_NEGATIVE,
    NON_POSITIVE,
    NULL,
    POSITIVE,
    SIGN_OF,
    product_signs,
)
from exactev.formula.sums import collected
from exactev.region.sign_oracle import SignOracle
from exactev.region.spans import Span

_FEW_ATOMS = 12
_WEAK = NON_NEGATIVE, NON_POSITIVE


def signs_of_totals(node: Node, cell: SignOracle) -> int:
    """All that is seen of a formula in several names without cutting the cell."""
    signs = coefficient_signs(node, cell) if len(node.names) > 1 and node.has("total") else ANY
    return signs if signs in SIGN_OF else signs & _homogeneous_signs(node, cell)


def coefficient_signs(node: Node, cell: SignOracle) -> int:
    """What `SignOracle.signs` tells, and more at a greater cost."""
    signs = cell.signs(node)
    if signs in SIGN_OF or not node.names:
        return signs
    if node.op == "mul":
        return signs & reduce(product_signs, [coefficient_signs(factor, cell) for factor in node.args])
    if node.op == "pow" and node.args[1].data.q == 1:
        base = coefficient_signs(node.args[0], cell)
        return signs & (base if node.args[1].data.p % 2 else product_signs(base, base))
    if (body := _as_one_total(node)) is not None and (in_rows := cell.signs(body)) in (*_WEAK, *SIGN_OF):
        is_strict = any(cell.signs(row) == in_rows & ~NULL for row in extreme_rows(body))
        is_strict = is_strict or _vanishes_in_few_rows(body, cell)
        return signs & (in_rows & ~NULL if is_strict else in_rows)
    if (signs := signs & _by_cauchy_schwarz(node, cell)) in SIGN_OF:
        return signs
    if len(node.names) == 1:
        (variable,) = node.names
        return signs & _signs_along_line(node, variable, cell.span(variable), cell.fills_span(variable))
    for variable in sorted(node.names):
        terms = collected(node, variable, cell.signs(name(variable)) == POSITIVE)
        if len(terms) == 1 and (pair := next(iter(terms.items())))[1].names:
            return signs & product_signs(cell.signs(pair[0]), coefficient_signs(pair[1], cell))
    return signs


def _vanishes_in_few_rows(body: Node, cell: SignOracle) -> bool:
    """Whether its only factor that can be zero differs between two rows, as x - m does."""
    bases = [split_exponent(factor)[0] for factor in factors_of(body) if cell.signs(factor) & NULL]
    return len(bases) == 1 and _differs_between_rows(bases[0], cell)


def _differs_between_rows(body: Node, cell: SignOracle) -> bool:
    gaps = [subtract(*pair) for pair in combinations(extreme_rows(body), 2)]
    return any(not cell.signs(form(gap)) & NULL for form in (lambda gap: gap, cancel) for gap in gaps)


def quotient_signs(node: Node, cell: SignOracle) -> int:
    """Over one denominator, where totals may cancel."""
    return coefficient_signs(factored(node), cell) if len(atoms_of(node)) <= _FEW_ATOMS else ANY


def _by_cauchy_schwarz(node: Node, cell: SignOracle) -> int:
    """Of k (P - Q^2 / R), for totals of p, q and r > 0 with q^2 = p r. It has the sign of k, unless q / r is the same
    in all rows: that is the second pivot of least squares."""
    for first, second in permutations(node.args) if node.op == "add" and len(node.args) == 2 else ():
        powers = dict(split_exponent(part) for part in factors_of(second) if part.has("total") and part.names)
        roots = [base for base, degree in powers.items() if degree == 2]
        p, q = _as_one_total(first), _as_one_total(roots[0]) if len(roots) == 1 else None
        if p is None or q is None or not 0 < p.rows == q.rows:
            continue
        whole = negate(divide(power(roots[0], 2), second))  # R / k, with k taken into p
        is_open = bool(whole.has("total") and whole.names)
        r = _as_one_total(whole) if is_open else divide(power(q, 2), p)
        if r is None or (is_open and r.rows != q.rows):
            continue
        if cancel(subtract(mul(p, r), power(q, 2)) if is_open else subtract(total(r, q.rows), whole)) != ZERO:
            continue
        if (signs := cell.signs(r)) in (POSITIVE, NEGATIVE):
            return signs if _differs_between_rows(factored(divide(q, r)), cell) else signs | NULL
    return ANY


def _homogeneous_signs(node: Node, cell: SignOracle) -> int:
    """Of a formula in two names that is a power of one times a formula in their ratio, where that one is positive and
    the other is not negative."""
    for unit, other in permutations(sorted(node.names)) if len(node.names) == 2 else ():
        if cell.signs(name(unit)) == POSITIVE and not (signs := cell.signs(name(other))) & NEGATIVE:
            terms = collected(substitute(node, {other: mul(name(other), name(unit))}), unit, True)
            if len(terms) != 1 or split_exponent(factor := next(iter(terms)))[0] not in (ONE, name(unit)):
                return ANY
            return _signs_along_line(terms[factor], other, Span(ZERO, INFINITY, not signs & NULL, True))
    return ANY


def deciding_row(node: Node, cell: SignOracle) -> Node | None:
    """Of a multiple of a total whose rows have one sign or are zero: a row in one name, which is zero where it is."""
    for body in filter(None, map(_as_one_total, factors_of(node))):
        if cell.signs(body) in _WEAK:
            return next((row for row in extreme_rows(body) if len(row.names) == 1), None)
    return None


def _as_one_total(node: Node) -> Node | None:
    """A body of which the formula is the total. What is outside the totals is shared out by the rows' weights."""
    totals = {term: [part for part in factors_of(term) if part.op == "total" and part.names] for term in terms_of(node)}
    found = [parts[0] for parts in totals.values() if parts]
    if not found or any(len(parts) > 1 for parts in totals.values()) or len({part.data for part in found}) > 1:
        return None
    if node.op == "total":
        return node.args[0]
    weight = mul(*[x for x in factors_of(found[0].args[0]) if x.op == "column" and x.data.floats.min() > 0])
    whole = total(weight, found[0].data)
    bodies = [
        mul(divide(term, parts[0]), divide(parts[0].args[0], weight)) if parts else divide(term, whole)
        for term, parts in totals.items()
    ]
    return mul(weight, add(*bodies))


def _signs_along_line(node: Node, variable: str, span: Span, is_analytic: bool = False) -> int:
    with suppress(Split, Unable, NoValue, MixedRows):
        place = OnInterval(variable, span.lower, span.upper, KnownZeros())
        if span.is_point or not (is_analytic or all(map(place.sign, singular_parts(node)))):
            return ANY
        signs = {place.sign(node), *[sign(substitute(node, {variable: end})) for end in span.closed_ends]}
        return sum(MASK_OF[each] for each in signs)
    return ANY
