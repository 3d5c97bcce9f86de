"""The two real branches of Lambert's W, 0 and -1. The branch is the node's data."""

from flint import acb, arb

from exactev.arithmetic.balls import UNKNOWN
from exactev.arithmetic.corners import each_box
from exactev.errors import InvalidInput
from exactev.formula.algebra import add, divide, exp, log, mul, negate, power, scale, sqrt, subtract
from exactev.formula.functions.ends import End, at_most
from exactev.formula.functions.record import READABLE, Function, Margin, Readable, Shape, define
from exactev.formula.graph import HALF, MINUS_ONE, ONE, ZERO, Node, number

_BRANCH_POINT = negate(exp(MINUS_ONE))
_VALUES = {0: {_BRANCH_POINT: MINUS_ONE, ZERO: ZERO, exp(ONE): ONE}, -1: {_BRANCH_POINT: MINUS_ONE}}


def _domain(branch: int, x: Node) -> list[Margin]:
    start = Margin(subtract(x, _BRANCH_POINT), ">=", _BRANCH_POINT)
    return [start, Margin(negate(x))] if branch else [start]


def _bounds(branch: int, lows: list[arb], highs: list[arb]) -> tuple[arb, arb]:
    """Branch 0 rises from -1 at the branch point, and the other falls from there."""
    near, far = lows[0].lambertw(branch), highs[0].lambertw(branch)
    near = near if near.is_finite() else arb(-1)
    return (far, near) if branch else (near, far)


def _complex(branch: int, z: acb) -> acb:
    is_off_the_cuts = z.real > -arb(-1).exp() and (not branch or z.real < 0)
    return z.lambertw(branch, middle=bool(branch)) if is_off_the_cuts else UNKNOWN


def _slope(branch: int, x: Node) -> Node:
    w = Node("lambertw", (x,), branch)
    return mul(exp(negate(w)), power(add(ONE, w), -1))


def _at_an_end(end: End, branch: int, x: Node) -> Node | None:
    if end.reaches(0, _BRANCH_POINT):  # W = -1 + p - p^2/3 + 11 p^3/72 - ..., whose coefficients fall in size
        root = sqrt(scale(2, add(ONE, mul(exp(ONE), x))))
        return add(MINUS_ONE, scale(1 + 2 * branch, root), at_most(power(root, 2), subtract(HALF, root)))
    if not (end.reaches(0, ZERO) if branch else end.infinite(0) > 0):
        return None
    # v = |W| solves v = L - side log v, and lies within a factor 2 of L > 2. So |log(v/L)| <= 2 log(2L)/L.
    side = 1 + 2 * branch
    size = scale(side, log(scale(side, x)))
    error = at_most(scale(2, divide(log(scale(2, size)), size)), subtract(size, number(2)))
    return add(scale(side, size), negate(log(size)), error)


def _read(x: Node, branch: Node = ZERO) -> Node:
    if branch not in (ZERO, MINUS_ONE):
        raise InvalidInput("LambertW is real only on the branches 0 and -1; use one of those")
    return Node("lambertw", (x,), int(branch.data.p))


define(
    "lambertw",
    Function(
        lambda branch, x: x.lambertw(branch),
        _slope,
        lambda branch, x: each_box(lambda *box: _bounds(branch, *box), [x]),
        complex=_complex,
        cost=8,
        domain=_domain,
        sign=lambda _, branch, x: x,
        shape=lambda _, place, branch, x: Shape(0, -1) if branch else Shape(-1, 1),
        simplify=lambda branch, x: _VALUES[branch].get(x),
        expansion=_at_an_end,
        written=lambda branch, x: ("LambertW", [x, MINUS_ONE] if branch else [x]),
        latex=lambda x, branch="0": (f"W_{{{branch}}}", [x]),
    ),
)
READABLE["LambertW"] = Readable(_read, 1, 2)
