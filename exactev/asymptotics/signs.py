"""The sign that a formula settles to near an end, and a point from which it is proved."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice

from flint import fmpq

from exactev import budget, constants
from exactev.asymptotics.coefficients import NOUGHT
from exactev.asymptotics.expansion import SMALL_FORMULA, expansions
from exactev.asymptotics.series import Lead, Lost, Ring, Series
from exactev.errors import Unable
from exactev.formula import algebra
from exactev.formula.graph import Node, number

MOST_DOUBLINGS = 4096
GOOD_DOUBLINGS = 3  # an edge this far from the end is not worth a longer series
MOST_PROOFS = 3
USEFUL_GAIN = 3  # doublings that a longer series must promise
_NO_SIGN = "proved no sign near an end of {}: the formula oscillates, or too many terms cancel"


def settled_sign(formula: Node, variable: str, end: Node, side: int, within: fmpq | None = None) -> tuple[int, fmpq]:
    """A sign and an edge: the formula is proved to have that strict sign from the end (left out) to the edge.

    The formula must be smooth, hold no other name, and be analytic from the end to `within`, which the edge never
    passes. The sign is 0 only if the formula is zero throughout. Raises `Unable` if no sign is proved.
    """
    # An exponential is positive even where it has no series.
    formula = algebra.mul(*[factor for factor in algebra.factors_of(formula) if factor.op != "exp"])
    enough = max(GOOD_DOUBLINGS, 0 if within is None else _doublings_to(within, end, side))
    proofs = list(islice(_proofs(expansions(formula, variable, end, side), enough), MOST_PROOFS))
    if not proofs:
        raise Unable(_NO_SIGN.format(variable))
    doublings, sign = min(proofs)
    edge = _edge(doublings, end, side)
    inward = -end.data if end.op == "infinity" else side
    return sign, within if within is not None and (edge - within) * inward > 0 else edge


def eventual_sign(formula: Node, variable: str, end: Node, side: int, sign: Callable[[Node], int]) -> int:
    """The sign alone, which costs less. Other names are held fixed, with `sign` as in `limit`."""
    for series in expansions(formula, variable, end, side, sign):
        with suppress(Lost):
            lead = series.lead()
            if isinstance(lead, Lead):
                lead.require(NOUGHT)
                return lead.sign
            if not lead.errors:
                return 0
    raise Unable(_NO_SIGN.format(variable))


def _proofs(candidates: Iterator[Series], enough: int) -> Iterator[tuple[int, int]]:
    """Yield (doublings, sign) for as long as a longer series may move the edge."""
    for series in candidates:
        try:
            lead = series.lead()
        except Lost:
            continue
        if not isinstance(lead, Lead) and lead.errors:
            continue
        doublings = _first(partial(_holds, series.ring, lead))
        if doublings is not None:
            yield doublings, lead.sign if isinstance(lead, Lead) else 0
            if not isinstance(lead, Lead) or doublings <= enough or not _is_worth_refining(lead, doublings):
                return


def _holds(ring: Ring, lead: Lead | Series, doublings: int) -> bool:
    """Whether the monomials are positive on this tail, and the leading term, if any, outweighs the rest."""
    tail = ring.tail(doublings)
    return bool(tail.starts[ring.depth] > 0) and (not isinstance(lead, Lead) or lead.keeps(NOUGHT, tail))


def _first(holds: Callable[[int], bool]) -> int | None:
    """A small number of doublings for which the test holds, by galloping and then bisection."""
    failed, passed = 0, 1
    while not holds(passed):
        failed, passed = passed, 2 * passed
        if passed > MOST_DOUBLINGS:
            return None
    while passed - failed > 1:
        middle = (failed + passed) // 2
        failed, passed = (failed, middle) if holds(middle) else (middle, passed)
    return passed


def _is_worth_refining(lead: Lead, doublings: int) -> bool:
    """Whether the exact terms alone would have put the edge much further from the end, and a longer series is cheap.

    Where one term of each function was enough little cancels, so a search in floats does well up to any edge.
    """
    ring = lead.rest.ring
    if ring.length == 1 and ring.nodes > SMALL_FORMULA:
        return False
    tail = ring.tail(doublings - USEFUL_GAIN)
    return bool(lead.ratio.errors) and bool(tail.spread(lead.ratio.terms, {})[0] > -1)


def _doublings_to(within: fmpq, end: Node, side: int) -> int:
    """Roughly where `within` lies. This only saves work."""
    if end.op == "infinity":
        return int(max(within * end.data, fmpq(0)).floor().bit_length())
    distance = constants.enclose(algebra.subtract(number(within), end)) * side
    return int(-float(distance.log_base(2))) if distance > 0 else 0


def _edge(doublings: int, end: Node, side: int) -> fmpq:
    """A rational at which X >= 2^doublings."""
    start = fmpq(2) ** doublings
    if end.op == "infinity":
        return end.data * start
    if end.op == "number":
        return end.data + side / start
    bits = budget.WORKING_BITS + doublings
    while bits < 4 * MOST_DOUBLINGS:
        with budget.precision(bits):
            scaled = constants.enclose(end, bits) * side * start * 8
            if scaled.rad() < 1:
                return side * (scaled.lower().floor().unique_fmpz() + 8) / (8 * start)
        bits *= 2
    raise Unable("an end is too large to be enclosed closely")
