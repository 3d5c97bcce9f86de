"""Branch and bound, with the checker's own inferences as its tests."""

from collections import Counter
from collections.abc import Generator, Iterator, Sequence

from flint import arb, fmpq

from exactev.certificates.ascent import (
    Point,
    climb,
    clipped,
    gradient_at,
    least_squares,
    live_constraints,
    value_at,
)
from exactev.certificates.leaves import (
    Step,
    by_concavity,
    closes,
    follow,
    is_bounded,
    multiplier_step,
    plainly,
    point_data,
    slack_at,
    take,
    within,
)
from exactev.certificates.text import exact, number_text, rounded, term_text, unit_below
from exactev.checker.bounds import variables_of
from exactev.checker.functions import derivative
from exactev.checker.goals import Goal
from exactev.checker.intervals import magnitude
from exactev.checker.reductions import slope_signs
from exactev.checker.region import ANALYTIC, LIPSCHITZ, NEGATIVE, POSITIVE, Span
from exactev.checker.terms import ONE, ZERO, Term, collect, factors, mul, name, negate, power, split, subterms, summands

_DEEPEST = 60  # splits of one variable, besides those that more digits need
_SCALES_TRIED = 4


class Stuck(Exception):
    """This route does not prove the goal. The message says where it stopped."""


def midpoint(span: Span, near: fmpq, is_singular: bool) -> fmpq:
    """A short decimal that cuts the span: by ratios if it spans many orders, and faster the further out it lies."""
    lower, upper, scale = span.lower, span.upper, abs(near) or fmpq(1)
    if lower is None and upper is not None or (upper is not None and upper <= 0):
        return -midpoint(Span(-upper, lower if lower is None else -lower), -near, is_singular)
    if lower is None:
        return rounded(near - scale, unit_below(scale))
    if upper is None:
        distance = max(lower - near, scale)
        at = max(lower, near) + distance * max(2, min(distance / scale / 10, fmpq(10) ** 8))
    elif lower == 0 and is_singular:
        at = upper * min(fmpq(1, 4), max(10 * upper / scale, fmpq(1, 10**8)))
    elif lower > 0 and upper > 8 * lower:
        at = exact((arb(lower) * upper).sqrt())
    else:
        at = (lower + upper) / 2
    return rounded(at, unit_below((at - lower) / 4))


def _kinks(term: Term) -> list[tuple[str, fmpq]]:
    """Where the absolute values of one variable, shifted and scaled, turn."""
    if "kinks" not in term.memo:
        term.memo["kinks"] = []
        for inner in (part.args[0] for part in subterms([term]) if part.op == "abs" and len(part.names) == 1):
            (x,) = inner.names
            parts = collect(inner, x)
            slope, offset = parts.pop(name(x), ZERO), parts.pop(ONE, ZERO)
            if not parts and slope.op == offset.op == "number":
                term.memo["kinks"].append((x, -offset.data / slope.data))
    return term.memo["kinks"]  # type: ignore[no-any-return]


def _scales(goal: Goal, variable: str) -> Iterator[Term]:
    """Positive multipliers of a slope: 1, and if its summands grow without bound, the reciprocals of the largest."""
    yield ONE
    hull, slope = goal.region.hull, derivative(goal.objective, variable)
    if slope.op != "add" or (all(end.is_finite() for end in hull.range(slope)) and not _is_wide(hull.box[variable])):
        return
    sizes: dict[Term, None] = {}
    for part in sorted(summands(slope), key=lambda part: -magnitude(hull.range(part))[1])[: 2 * _SCALES_TRIED]:
        signed = {factor: hull.signs(factor) for factor in factors(part) if factor.names}
        kept = [
            each if signs == POSITIVE else negate(each)
            for each, signs in signed.items()
            if signs in (POSITIVE, NEGATIVE)
        ]
        simple = [each for each in kept if len(subterms([each])) <= 2]
        sizes |= dict.fromkeys([mul(*simple), mul(*kept)])
        if len(sizes) > _SCALES_TRIED:
            break
    yield from (power(size, -1) for size in sizes if size is not ONE and len(subterms([size])) < 30)


def to_a_face(goal: Goal) -> tuple[list[Step], Goal] | None:
    """The step `monotone`, in a variable that no constraint holds back."""
    held = {x for constraint in live_constraints(goal.region) for x in constraint.names}
    if not goal.region.is_regular(goal.objective, LIPSCHITZ):
        return None
    for x in (x for x in variables_of(goal) if x not in held):
        for scale in _scales(goal, x):
            signs = slope_signs(goal.objective, x, scale, goal.region.hull)
            for side, wrong in (("lower", POSITIVE), ("upper", NEGATIVE)):
                if not signs & wrong and (face := follow(goal, steps := [["monotone", x, side, term_text(scale)]])):
                    return steps, face
    return None


def _in_a_tail(goal: Goal) -> tuple[list[Step], Goal | None] | None:
    """Where terms grow without bound, their leading parts must cancel in the formula and not in intervals."""
    has_gammas = any(part.op == "loggamma" and part.names for part in subterms([goal.objective]))
    stages = [["dominant"], ["log1p", "distribute"]] if len(variables_of(goal)) == 1 else [["dominant"]]
    seen = {goal.objective}
    for first in [[], ["stirling"]][: 1 + has_gammas]:
        steps: list[Step] = []
        current: Goal | None = goal
        for identities in [first + stages[0], *stages[1:]]:
            steps += [["rewrite", identity] for identity in identities]
            current = follow(current, steps[-len(identities) :])
            if current is not None and current.objective not in seen:
                seen.add(current.objective)
                if found := plainly(current):
                    return steps + found, None
                if face := to_a_face(current):
                    return steps + face[0], face[1]
    return None


def _is_wide(span: Span) -> bool:
    """Whether it is unbounded, or spans orders of magnitude."""
    if span.lower is None or span.upper is None:
        return True
    return bool(span.lower * span.upper > 0 and not fmpq(1, 20) < span.upper / span.lower < 20)


class Search:
    """One goal's boxes. `hints` are points at which the objective is near its bound."""

    def __init__(self, goal: Goal, hints: Sequence[Point], digits: int) -> None:
        self._root, self._hints, self._deepest = goal, hints, _DEEPEST + 8 * digits
        self._peak: Point = {}  # of the last box, which is often near that of the next
        self._near = {x: exact(value) for hint in hints[:1] for x, value in hint.items() if abs(value) < 1e15}
        self._near = {x: value for x, value in self._near.items() if abs(value) > fmpq(1, 10**15)}

    def run(self) -> Generator[None, None, list[Step]]:
        """Yields after each box, so that routes can take turns. Raises `Stuck`."""
        steps: list[Step] = []
        stack: list[tuple[Goal, Counter[str]]] = [(self._root, Counter())]
        while stack:
            goal, splits = stack.pop()
            taken, left, cut = self._advance(goal, splits)
            steps += taken
            stack += [(each, splits + Counter(cut)) for each in reversed(left)]
            yield
        return steps

    def _advance(self, goal: Goal, splits: Counter[str]) -> tuple[list[Step], list[Goal], list[str]]:
        if found := plainly(goal):
            return found, [], []
        if any(not _is_inside(goal.span(x), at) for x, at in _kinks(goal.objective)[:1] + self._passed(goal)):
            simpler = follow(goal, [["rewrite", "simplify"]])
            if simpler is not None and simpler.objective is not goal.objective:
                return [["rewrite", "simplify"]], [simpler], []
        live, region = live_constraints(goal.region), goal.region
        variables = [x for x in region.free if any(x in term.names for term in (goal.objective, *live))]
        is_singular = not region.range(goal.objective)[1].is_finite()
        middle = {x: midpoint(region.box[x], self._near.get(x, fmpq(0)), is_singular) for x in variables}
        centre = {x: arb(middle.get(x, span.lower or 0)).mid() for x, span in region.box.items()}
        is_admitted = all(not is_equation and value_at(c, centre) > 0 for c, is_equation in live.items())
        if is_admitted and slack_at(goal, centre) < 0 and not any(region.box[x].whole for x in variables):
            raise Stuck("the bound fails at a point")
        if face := to_a_face(goal):
            return face[0], [face[1]], []
        if found := self._bounded(goal, middle, centre, live):
            return found, [], []
        is_far = not is_bounded(goal) or (len(variables) == 1 and _is_wide(region.box[variables[0]]))
        if (is_singular or is_far) and (tail := _in_a_tail(goal)):
            return tail[0], [tail[1]] if tail[1] else [], []
        x = self._widest(goal, variables, splits, bool(live))
        if x is None or splits[x] > (self._deepest if is_bounded(goal) and not is_singular else _DEEPEST // 2):
            raise Stuck(f"no inference bounds the likelihood {_place(goal, variables)}")
        step = ["split", x, number_text(self._cut(goal, x, middle[x]))]
        return [step], take(goal, step) or [], [x]

    def _passed(self, goal: Goal) -> list[tuple[str, fmpq]]:
        kinks = _kinks(goal.objective)
        return kinks if sum(_is_inside(goal.span(x), at) for x, at in kinks) < 2 else []

    def _cut(self, goal: Goal, variable: str, middle: fmpq) -> fmpq:
        span = goal.span(variable)
        if span.whole:
            return middle.floor() + fmpq(1, 2)
        kinks = sorted({at for x, at in _kinks(goal.objective) if x == variable and _is_inside(span, at)})
        return kinks[len(kinks) // 2] if kinks else middle

    def _bounded(self, goal: Goal, middle: dict[str, fmpq], centre: Point, live: dict[Term, bool]) -> list[Step] | None:
        """The bounds that use derivatives, on the objective and then on a Lagrangian."""
        if found := self._by_derivatives(goal, middle, centre):
            return found
        if not live or not is_bounded(goal):
            return None
        variables = list(middle)
        gradients = [gradient_at(term, variables, centre) for term in (goal.objective, *live)]
        if not variables or not all(entry.is_finite() for row in gradients for entry in row):
            return None
        weights = dict(zip(live, least_squares(gradients[1:], [-slope for slope in gradients[0]]), strict=True))
        width = min(map(_width, map(goal.span, variables_of(goal))), default=1)
        digits = 3 + max(0, -int(float(arb(width).log_base(10).mid())))
        step = multiplier_step({c: w for c, w in weights.items() if live[c] or w > 0}, digits)
        relaxed = follow(goal, [step]) if step[1] else None
        found = self._by_derivatives(relaxed, middle, centre) if relaxed else None
        return [step, *found] if found else None

    def _by_derivatives(self, goal: Goal, middle: dict[str, fmpq], centre: Point) -> list[Step] | None:
        box, variables, g = goal.region.box, variables_of(goal), goal.objective
        if goal.bound is None or not variables or not slack_at(goal, centre) > 0:
            return None
        data = point_data({x: middle[x] for x in variables})
        if is_bounded(goal) and closes(goal, ["mean_value", data]):
            return [["mean_value", data]]
        if not goal.region.is_regular(g, ANALYTIC):
            return None
        if is_bounded(goal) and len(variables) > 1 and _suits_dual(g):
            slack = slack_at(goal, centre)
            starts = centre, {x: clipped(self._peak.get(x, centre[x]), span) for x, span in box.items()}
            start = max(starts, key=lambda point: value_at(g, point))
            peak = self._peak = climb(g, box, start, steps=4, enough=slack_at(goal, start).min(slack) * 1e-3)
            units = {x: unit_below(_width(box[x]) / 10**6) for x in variables}
            step = ["dual", point_data({x: within(peak[x], box[x], units[x]) for x in variables})]
            if closes(goal, step):
                return [step]
        elif (is_bounded(goal) or len(variables) == 1) and closes(goal, ["taylor", data]):
            return [["taylor", data]]
        if len(variables) == 1 or any(_is_near(hint, box, variables) for hint in self._hints):
            return by_concavity(goal, [centre, *self._hints])
        return None

    def _widest(self, goal: Goal, variables: list[str], splits: Counter[str], is_cut: bool) -> str | None:
        """The variable over which the slope varies most; or, where that says nothing, the one split least."""
        hull, smears = goal.region.hull, {}
        for x in variables:
            (lower, upper), (least, most) = hull.box[x].interval, hull.range(derivative(goal.objective, x))
            smears[x] = ((upper - lower) * (most - least + (abs(most) + abs(least)) / 8)).mid()
        endless = [x for x in variables if not smears[x].is_finite()]
        if endless or is_cut or not any(smear > 0 for smear in smears.values()):
            is_turn = is_cut or not endless or splits.total() % 4 == 3
            return min(variables if is_turn else endless, key=lambda x: splits[x], default=None)
        return max(variables, key=lambda x: smears[x])


def _suits_dual(term: Term) -> bool:
    """Whether most summands are powers of sums, or logarithms, whose tangents `dual` can take."""
    outers = [factors(part)[-1] for part in summands(term) if part.names]
    logs = [part for part in summands(term) if split(part)[1].op == "log" and len(part.names) > 1]
    squares = sum(outer.op == "pow" and outer.args[0].op == "add" for outer in outers)
    return (squares + sum(value_at(split(part)[0], {}) > 0 for part in logs)) * 2 > len(outers)


def _width(span: Span) -> fmpq:
    """Of a bounded span."""
    return (span.upper or 0) - (span.lower or 0)


def _is_inside(span: Span, at: fmpq) -> bool:
    return span.holds(at) and at not in (span.lower, span.upper)


def _is_near(hint: Point, box: dict[str, Span], variables: list[str]) -> bool:
    """Within the box's own width of it."""
    for x in (x for x in variables if x in hint):
        lower, upper = box[x].interval
        if (
            hint[x] < 2 * lower - upper
            or hint[x] > 2 * upper - lower
            or (not (upper - lower).is_finite() and (hint[x] < lower or hint[x] > upper))
        ):
            return False
    return True


def _place(goal: Goal, variables: list[str]) -> str:
    def described(x: str) -> str:
        span = goal.span(x)
        if span.lower is None or span.upper is None:
            return f"{x} -> {'-' * (span.lower is None)}oo"
        return f"{x} = {arb(span.upper).str(4, radius=False)}"

    return "near " + ", ".join(map(described, variables)) if variables else "at a point"
