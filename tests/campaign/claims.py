"""What each answer claims, held against the oracle. Each check yields complaints, as (kind, cause, detail).

"WRONG" comes with a point or an identity that refutes the answer. "unconfirmed" means that the oracle found no
evidence for a claim that sampling cannot refute, such as a supremum that is approached very slowly.
"""

from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction

import sympy

from tests.campaign.oracle import Found, Oracle, point_text, simplified
from tests.campaign.precise import ROUNDED_DIGITS, At, NoValue, Unsure, is_rounded, mp, real
from tests.campaign.sympy_forms import tree_of
from tests.campaign.trees import primitive

DIGITS = 30
_SLACK = 1e-29  # on a logarithm
_MOST_WITNESSES = 6
_CLOSE = 1e-2
_HAIR = Fraction(1, 10**64)
_BEYOND = "a maximizer is out of the oracle's reach"


@dataclass(frozen=True)
class Enclosure:
    """Bounds on a logarithm. They are `sharp` if they came with an answer, not with `Undecided`."""

    lower: object
    upper: object
    sharp: bool

    @classmethod
    def of(cls, bounds, sharp):
        if bounds is None:
            return cls(-mp.inf, mp.inf, False)
        mp.prec = 1000
        return cls(*[mp.log(max(mp.mpf(end), 0)) for end in bounds], sharp)

    @property
    def is_finite(self):
        return mp.isfinite(self.lower) and mp.isfinite(self.upper)

    def shifted(self, gain):
        mp.prec = 1000
        return Enclosure(self.lower + gain, self.upper + gain, self.sharp)

    def meets(self, other):
        return not (above(self.lower, other.upper) or above(other.lower, self.upper))

    def holds(self, height):
        return self.meets(Enclosure(height, height, True))

    def __str__(self):
        return f"log in [{mp.nstr(self.lower, 25)}, {mp.nstr(self.upper, 25)}]"


def above(first, second):
    return first > second and first - second > _SLACK + 1e-55 * min(abs(first), abs(second))


def coordinate(value):
    lower, upper = (mp.convert(end) for end in value.bounds(ROUNDED_DIGITS))
    mp.prec = 400
    return Fraction(0) if lower <= 0 <= upper else simplified((lower + upper) / 2)


def _witnesses(answer):
    return [{name: coordinate(value) for name, value in point.items()} for point in answer.maximizers[:_MOST_WITNESSES]]


def _is_outside(oracle, point):
    with suppress(NoValue, Unsure):
        return not At(point, effort=4, snap=True).holds(oracle.condition)
    return False


def _unsnapped(answer, points):
    """A coordinate that was rounded to a short fraction which it is not, such as 1 + 1e-82, is put back beside it."""

    def beside(value, x):
        return x + _HAIR * (abs(x) or 1) * ((value > x) - (value < x)) if isinstance(x, Fraction) else x

    pairs = zip(answer.maximizers, points, strict=False)
    return [{name: beside(values[name], x) for name, x in point.items()} for values, point in pairs]


def supremum(oracle, enclosure, answer, ask):
    found, reached = oracle.search(), []
    if answer is not None:
        attained = ask(lambda: answer.attained, "attained")
        points = ask(lambda: _witnesses(answer), "maximizers") if isinstance(attained, bool) else None
        if isinstance(points, list) and any(_is_outside(oracle, point) for point in points):
            points = ask(lambda: _unsnapped(answer, points), "maximizers")
        if isinstance(points, list):
            yield from _maximizers(oracle, enclosure, attained, points, reached)
            yield from _attainment(oracle, enclosure, attained, points, found, ask(lambda: answer.approach, "approach"))
            if reached and len(points) < _MOST_WITNESSES and answer.isolated:
                yield from _unlisted(oracle, points, reached[0], found)
    starts = found[:1] + reached[:1]
    climbed = [oracle.climb(start, 8, 30) for start in starts]
    if not reached and enclosure.sharp and enclosure.lower > -mp.inf:
        yield from _approached(oracle, enclosure, found, climbed)
    for best in climbed + found:
        if above(best.height, enclosure.upper) and oracle.is_stable(best):
            yield "WRONG", "a point beats the supremum", f"{enclosure}, but {best}"
            return


def _maximizers(oracle, enclosure, attained, points, reached):
    if attained != bool(points):
        yield "WRONG", "attained and maximizers disagree", f"{attained}, {points}"
    for point in points:
        # A doubtful sum may be zero or tiny, so either reading confirms a maximizer, and only both refute it.
        cause, height = _fault_at(oracle, enclosure, point, snap=True)
        other = (cause, height) if cause is None else _fault_at(oracle, enclosure, point, snap=False)
        if other[0] is None:
            reached.append(Found(other[1], point))
        else:
            kind = "unconfirmed" if _BEYOND in (cause, other[0]) else "WRONG"
            yield kind, cause, f"{enclosure}; {point_text(point) if height is None else Found(height, point)}"


def _fault_at(oracle, enclosure, point, snap):
    """What is wrong with a maximizer, if anything, and log f there."""
    try:
        if not At(point, effort=4, snap=snap or is_rounded(point)).holds(oracle.condition):
            return "a maximizer is outside the hypothesis", None
        height = oracle.log_value(At(point, effort=4 if snap else 16, snap=snap))
    except NoValue:
        return "no value at a maximizer", None
    except Unsure:
        return _BEYOND, None
    return (None if enclosure.holds(height) else "a maximizer has another value"), height


def _unlisted(oracle, points, top, found):
    """Where the maximizers are said to be all, no other point is exactly as high.

    Two points that differ in parts too faint to count, as erf(554) and erf(2003) do, only look level.
    """
    doubts = []
    for at in [at for at in found if abs(at.height - top.height) < _SLACK]:
        is_apart = all(any(abs(real(at.point[x]) - real(point[x])) > 1e-9 for x in point) for point in points)
        sharper = [oracle.visit(other.point, effort=20) for other in (at, top)] if is_apart else [None]
        if all(sharper) and abs(sharper[0].height - sharper[1].height) < mp.mpf(10) ** -1500:
            if _faint_parts(oracle, at.point) == _faint_parts(oracle, top.point):
                yield "WRONG", "a maximizer is not listed", str(at)
                return
            doubts.append(("unconfirmed", "a point cannot be told from a maximizer", str(at)))
    yield from doubts[:1]


def _faint_parts(oracle, point):
    at = At(point, effort=20)
    oracle.log_value(at)
    return at.faint_parts()


def _attainment(oracle, enclosure, attained, points, found, approach):
    """A simple point at the supremum shows that it is attained, unless f only flattens out towards it there."""
    if found and not attained and approach is None and oracle.is_stable(found[0]):
        yield "WRONG", "a hypothesis is called empty", str(found[0])
    simple = [at for at in found if all(len(str(x)) < 6 and abs(x) < 10 for x in at.point.values())]
    for at in simple if not attained and enclosure.is_finite else ():
        if enclosure.holds(at.height) and abs(at.height) < 1e20:
            yield "unconfirmed", "not attained, yet a point is level with it", f"{approach}; {at}"
            return


def _approached(oracle, enclosure, found, climbed):
    """With no maximizer to show, some point must come close; to infinity, f must go on rising."""
    if not found:
        yield "unconfirmed", "no point of the hypothesis was found", str(enclosure)
        return
    goal = enclosure.lower - _CLOSE if enclosure.lower < mp.inf else min(found[0].height + 0.5, 50)
    for start in [climbed[0], *found[1:8:3]]:
        climbed.append(oracle.climb(start, 150, 100, goal))
        if climbed[-1].height >= goal:
            return
    best = max(climbed, key=lambda at: at.height)
    yield "unconfirmed", "no point comes close", f"{enclosure}, best {best}"


def ratio(weight, top, bottom):
    """The conventions: 0/0 = 1, x/0 = oo, finite/oo = 0."""
    if top.upper == bottom.upper == -mp.inf:
        expected = Enclosure(mp.zero, mp.zero, True)
    else:
        mp.prec = 1000
        expected = Enclosure(top.lower - bottom.upper, top.upper - bottom.lower, True)
    if top.lower == bottom.lower == mp.inf or not weight.meets(expected):
        yield "WRONG", "the weight is not the ratio of the suprema", f"{weight}; {top} over {bottom}"


def undefined_weight(problem, top, bottom):
    if top.upper == bottom.upper == mp.inf:
        return
    positive = [at for at in Oracle(problem, problem.given).search() if at.height > -mp.inf]
    if positive or top.lower > -mp.inf or bottom.lower > -mp.inf:
        yield "WRONG", "a weight is called undefined", f"{top} over {bottom}"


def exact_form(expression, enclosure):
    if expression == sympy.oo:  # is_infinite evaluates, and stalls on exp(-9e38)
        value = mp.inf
    else:
        try:
            value = real(At({}, effort=4, snap=True).value(primitive(tree_of(expression))))
        except (NoValue, Unsure):
            yield "unconfirmed", "an exact form is out of the oracle's reach", str(expression)[:200]
            return
    if value < 0 or not enclosure.holds(mp.log(value)):
        yield "WRONG", "the exact form is outside the bounds", f"{str(expression)[:200]}; {enclosure}"
