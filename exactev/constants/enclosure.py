"""Enclosing constants, and finding simple numbers near them."""

import math
from collections.abc import Iterator

from flint import arb, fmpq

from exactev.arithmetic.balls import rational_ends
from exactev.arithmetic.intervals import Intervals, ends_of
from exactev.arithmetic.rationals import bit_size, simplest_between
from exactev.budget import WORKING_BITS, precision
from exactev.errors import Unable
from exactev.formula.algebra import add, log, scale
from exactev.formula.evaluate import ball, balls
from exactev.formula.functions import FUNCTIONS, written
from exactev.formula.graph import ONE, PI, Node, kept_on_node, notes_on, number, walk

ROUGH_BITS = 40  # within what the float search has already found of a root
GUESS_BITS = 256
_LEAST_TOP_BITS = 4096
_MOST_QUARTERS = 24


def enclose(node: Node, bits: int = WORKING_BITS) -> arb:
    """A ball that holds the constant, computed with this many bits. Cancellation may leave it wider."""
    notes, key = notes_on(node), (enclose, bits)
    value = notes.get(key)
    if value is None and bits == ROUGH_BITS:
        value = notes.get((enclose, WORKING_BITS))
    if value is None:
        with precision(bits):
            value = ball(node, {})
        if bits in (ROUGH_BITS, WORKING_BITS):
            notes[key] = value
    return value


def rising_bits(*nodes: Node, start: int = WORKING_BITS) -> Iterator[int]:
    """The precisions worth trying, up to a few times the size of the largest number written."""
    yield start
    sizes = [bit_size(part.data) for part in walk(*nodes) if part.op == "number"]
    top = max([_LEAST_TOP_BITS, *[8 * size for size in sizes]])
    while start < top:
        start *= 4
        yield start


def finite_enclosure(node: Node, bits: int = WORKING_BITS) -> arb:
    """Within the range of floats, with more bits where cancellation takes a function's argument out of its domain."""
    for each in rising_bits(node, start=bits):
        if math.isfinite(float(value := enclose(node, each))) and value.is_finite():
            return value
    raise Unable("a number could not be enclosed within the range of floats")


def failing_function(node: Node, bits: int) -> str | None:
    """Why the ball of a constant is wide, if a function loses the digits of its arguments and no difference does."""
    calls = [x for x in walk(node) if (x.op in FUNCTIONS or x.op == "certified") and not (x.rows or x.names)]
    parts = [part for call in calls for part in (call, *call.args) if not part.rows]
    with precision(bits):
        found = dict(zip(parts, balls(parts, {}), strict=True))
    sharp = {part for part, value in found.items() if value.is_finite() and value.rel_accuracy_bits() > 0}
    for call in calls:
        if call in sharp or not sharp.issuperset(call.args):
            continue
        if call.op == "certified":
            return "a sum, an integral or a quantile could not be enclosed closely enough"
        if FUNCTIONS[call.op].positive or not found[call].is_finite():  # any other may be at a zero
            return f"{written(call)[0].removeprefix('log_')} cannot be evaluated at so extreme an argument"
    return None


@kept_on_node
def float_bounds(node: Node) -> tuple[float, float]:
    """Floats below and above a constant or an infinity."""
    if node.op == "infinity":
        return node.rough, node.rough
    if node.op != "number":
        return ends_of(enclose(node))
    held = Intervals.of_rational(node.data)
    return float(held.lo), float(held.hi)


def rational_between(lower: Node, upper: Node) -> fmpq:
    """A simple rational well inside the interval between two different constants or infinities."""
    if lower.op == upper.op == "number" and lower.rough < upper.rough:
        return _well_inside(lower.data, upper.data)
    for bits in rising_bits(lower, upper):
        ends = [None if end.op == "infinity" else enclose(end, bits) for end in (lower, upper)]
        if not all(end is None or end.is_finite() for end in ends):
            continue
        low = None if ends[0] is None else rational_ends(ends[0])[1]
        high = None if ends[1] is None else rational_ends(ends[1])[0]
        if low is None:
            return fmpq(0) if high is None or high >= 1 else fmpq(high.floor() - 1)
        if high is None:
            return fmpq(0) if low <= -1 else fmpq(low.ceil() + 1)
        if low < high:
            return _well_inside(low, high)
    raise Unable("two numbers are too close to tell apart")


def _well_inside(low: fmpq, high: fmpq) -> fmpq:
    return simplest_between((3 * low + high) / 4, (low + 3 * high) / 4)


def guess_rational(value: arb) -> fmpq | None:
    """A rational in the ball that is too simple to be there by chance. It is a guess, to be proved."""
    size = abs(value)
    if not (value.is_finite() and size < 2**1000 and value.rad() < 2**-30):
        return None
    if value.contains(0):
        return fmpq(0)
    if not size > 2.0**-1000:
        return None
    with precision(_LEAST_TOP_BITS):  # a continued fraction of all the digits that were ever asked for takes minutes
        value = +value
    guess = simplest_between(*rational_ends(value))
    return guess if value.rad() * guess.q**2 < 2**-24 else None


def guess_logarithm(value: arb) -> Node | None:
    """The logarithm of a rational that the ball seems to hold."""
    with precision(max(value.bits(), WORKING_BITS)):
        guess = guess_rational(value.exp())
    return log(number(guess)) if guess else None


def looks_simple(value: arb) -> bool:
    """Whether the ball seems to hold a rational, or a rational multiple of pi."""
    return any(guess_rational(value / unit) is not None for unit in (arb(1), arb.pi()))


def guess_simple(value: Node) -> Node | None:
    """A rational, a rational multiple of pi, or a rational plus a few quarter turns, that the constant seems to be."""
    with precision(GUESS_BITS):
        ball, pi = enclose(value, GUESS_BITS), arb.pi()
        for unit, size in ((ONE, arb(1)), (PI, pi)):
            if (guess := guess_rational(ball / size)) is not None:
                return scale(guess, unit)
        for quarters in range(-_MOST_QUARTERS, _MOST_QUARTERS + 1):
            rest = ball - quarters * pi / 2
            if (rest * 5040000).contains_integer() and (guess := guess_rational(rest)) is not None:
                return add(number(guess), scale(fmpq(quarters, 2), PI))
    return None
