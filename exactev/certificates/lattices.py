"""Whole numbers at which a sinusoid is near its peak, where the supremum is only approached along them."""

from collections.abc import Iterator

from flint import arb, fmpq

from exactev.certificates.ascent import value_at
from exactev.certificates.leaves import Step
from exactev.certificates.text import exact
from exactev.checker.bounds import variables_of
from exactev.checker.functions import derivative
from exactev.checker.goals import Goal
from exactev.checker.terms import subterms

_LARGEST = 10**15  # the checker follows no sinusoid beyond this
_QUARTERS = 4  # a peak or a trough of a sine or a cosine is at one of the quarter turns


def _nearest(rate: fmpq, target: fmpq, start: int, side: int) -> Iterator[int]:
    """Numbers n from `start` on, towards `side`, with n rate ever nearer to the target, but for whole turns.

    Each denominator of the rate's continued fraction turns less than the last, and takes up what it can of the gap.
    """
    n, (before, step), (earlier, turn) = start, (0, 1), (fmpq(-1), side * rate - (side * rate).floor())
    while turn and step < _LARGEST:
        gap = (target - n * rate) * (1 if turn > 0 else -1)
        gap -= gap.floor()
        if 1 - gap > abs(turn):  # or it is just past the target, and the next turn goes back
            n += side * step * int((gap / abs(turn)).ceil())
            yield n
        count = int((-earlier / turn).floor())
        (before, step), (earlier, turn) = (step, before + count * step), (turn, earlier + count * turn)


def near_peaks(cell: Goal) -> Iterator[Step]:
    variables = variables_of(cell)
    if len(cell.region.box) != 1 or not variables or not (span := cell.span(x := variables[0])).whole:
        return
    start, side = (span.lower or 0, 1) if span.upper is None else (span.upper, -1)
    for angle in (part.args[0] for part in subterms([cell.objective]) if part.op in ("sin", "cos")):
        if (slope := derivative(angle, x)).names or not angle.names:
            continue
        rate, phase = (exact(value_at(term, {x: arb(0)}) / (2 * arb.pi())) for term in (slope, angle))
        for quarter in range(_QUARTERS):
            for n in _nearest(rate, fmpq(quarter, _QUARTERS) - phase, int(start), side):
                yield ["point", {x: str(n)}]
