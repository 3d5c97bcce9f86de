"""Branch and bound, with the checker's own inferences as its tests."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from math import inf

from flint import arb, fmpq

from exactev.certificates import changes, tails
from exactev.certificates.ascent import (
    Point,
    climb,
    clipped,
    gradient_at,
    information_at,
    least_squares,
    live_constraints,
    value_at,
)
from exactev.certificates.floats import suits_floats
from exactev.certificates.forecasts import Forecast, Forecaster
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
from exactev.certificates.plans import Plan
from exactev.certificates.saturation import by_saturation, saturating_cut
from exactev.certificates.text import exact, number_text, rounded, term_text, unit_below
from exactev.checker.bounds import variables_of
from exactev.checker.functions import derivative
from exactev.checker.goals import EMPTY, Goal
from exactev.checker.intervals import magnitude
from exactev.checker.reductions import slope_signs
from exactev.checker.region import ANALYTIC, LIPSCHITZ, NEGATIVE, POSITIVE, Span
from exactev.checker.terms import ONE, ZERO, Term, collect, factors, mul, name, negate, power, split, subterms, summands
from exactev.checker.words import name_text
from exactev.errors import Unable

_DEEPEST, _DEEPEST_TAIL = 60, 10  # splits of one variable, besides those that more digits need
_LONGEST_CONSTRAINTS = 300  # subterms
_SCALES_TRIED, _STRIDE, _MUCH_TIGHTER = 4, 4, 4
_DEAR, _RIVAL_SHARE, _RIVAL_STRIDE = 300, 0.7, 6  # a forecast's cost; what a rival may cost of it; and between rivals


class Stuck(Unable):
    """This route does not prove the goal. The message says where it stopped."""


def midpoint(span: Span, near: fmpq, scale: fmpq, is_singular: bool) -> fmpq:
    """A short decimal that cuts the span: by ratios if it spans many orders, and faster the further out it lies.

    The objective is high at `near`, and falls off over distances of about `scale`.
    """
    lower, upper = span.lower, span.upper
    if lower is None and upper is not None or (upper is not None and upper <= 0):
        mirrored = Span(-upper, lower if lower is None else -lower, span.upper_open, span.lower_open)
        return -midpoint(mirrored, -near, scale, is_singular)
    if lower is None:
        return rounded(near - _STRIDE * scale, unit_below(scale))
    if upper is None:
        distance = max(lower - near, scale)
        at = max(lower, near) + distance * max(_STRIDE, min(distance / scale / 10, fmpq(10) ** 8))
    elif is_singular and (lower == 0 or span.lower_open or span.upper_open):
        step = (upper - lower) * min(fmpq(1, 2 * _STRIDE), max(10 * (upper - lower) / scale, fmpq(1, 10**8)))
        return rounded(lower + step if lower == 0 or span.lower_open else upper - step, unit_below(step / 4))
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
    variables, box = [x for x in variables_of(goal) if x not in held], goal.region.box
    samples = [gradient_at(goal.objective, variables_of(goal), point) for point in _samples(box)] if variables else []
    for x in variables:
        slopes = [sample[variables_of(goal).index(x)] for sample in samples]
        ends = ("lower", box[x].lower, POSITIVE, 1), ("upper", box[x].upper, NEGATIVE, -1)
        sides = [
            (side, wrong) for side, end, wrong, way in ends if end is not None and not any(way * s > 0 for s in slopes)
        ]
        for scale in _scales(goal, x) if sides and goal.region.is_regular(goal.objective, LIPSCHITZ) else ():
            signs = slope_signs(goal.objective, x, scale, goal.region.hull)
            for side, wrong in sides:
                if not signs & wrong and (face := follow(goal, steps := [["monotone", x, side, term_text(scale)]])):
                    return steps, face
    return None


def _samples(box: dict[str, Span]) -> Iterator[Point]:
    """Points near two opposite corners, at which a slope that changes its sign is cheaply found out."""
    for share in (fmpq(1, 50), fmpq(49, 50)):
        point = {}
        for x, span in box.items():
            if span.lower is not None and span.upper is not None:
                point[x] = span.lower + (span.upper - span.lower) * share
            elif span.lower is not None:
                point[x] = span.lower + (abs(span.lower) + 1) * share / (1 - share)
            else:
                point[x] = (span.upper or 0) - (abs(span.upper or 0) + 1) * (1 - share) / share
        yield {x: arb(value).mid() for x, value in point.items()}


def _at_once(goal: Goal) -> list[Step] | None:
    """By the range, on the box or on the face that the objective rises to."""
    if found := plainly(goal):
        return found
    steps, face = to_a_face(goal) or ([], None)
    found = plainly(end) if (end := follow(face, [changes.SIMPLIFY])) else None
    return [*steps, changes.SIMPLIFY, *found] if found else None


def _in_a_tail(goal: Goal, is_whole: bool) -> tuple[list[Step], Goal | None] | None:
    """Where terms grow without bound, their leading parts must cancel in the formula and not in intervals.

    A series is dear, and says little of a goal that `is_whole`, not yet cut down to one end.
    """
    seen, best = {goal.objective}, None
    for steps, form in tails.forms(goal):
        if form.objective not in seen:
            seen.add(form.objective)
            if found := plainly(form):
                return steps + found, None
            if face := to_a_face(form):
                return steps + face[0], face[1]
            if _excess(form) < _excess(best[1] if best else goal) / _MUCH_TIGHTER:
                best = steps, form
    for steps, form in tails.series_forms(goal) if len(variables_of(goal)) == 1 and not is_whole else ():
        if found := _at_once(form):
            return steps + found, None
    is_tamed = best and not goal.region.range(goal.objective)[1].is_finite()
    return best if is_tamed or (len(variables_of(goal)) == 1 and is_bounded(goal)) else None


def _excess(goal: Goal) -> arb:
    """How far the objective's range passes the bound."""
    excess = goal.region.range(goal.objective)[1] - goal.region.range(goal.bound or ZERO)[0]
    return excess.mid() if excess.is_finite() else arb(1e300)


def _has_a_tail(span: Span) -> bool:
    return span.lower is None or span.upper is None or span.lower_open or span.upper_open or span.lower == 0


def _is_wide(span: Span) -> bool:
    """Whether it is unbounded, or spans orders of magnitude."""
    if span.lower is None or span.upper is None:
        return True
    return bool(span.lower * span.upper > 0 and not fmpq(1, 20) < span.upper / span.lower < 20)


def _is_plain(goal: Goal) -> bool:
    """Whether floats can stand in for the checker: on a bounded box of reals, which no constraint or kink cuts."""
    g, variables = goal.objective, variables_of(goal)
    if goal.bound is None or not variables or not is_bounded(goal) or _kinks(g):
        return False
    if len(variables) == 1 and _is_wide(goal.span(variables[0])):  # it may yield as a tail does
        return False
    ends = [
        abs(end)
        for span in [*[goal.span(x).interval for x in variables], goal.region.range(goal.bound)]
        for end in span
    ]
    is_real = all(end < 1e30 and not 0 < end < 1e-30 for end in ends) and not any(goal.span(x).whole for x in variables)
    live = live_constraints(goal.region)  # intervals alone may have kept one alive
    if (
        not is_real
        or any(live.values())
        or not all(value_at(c, x) > 0 for c in live for x in _samples(goal.region.box))
    ):
        return False
    return goal.region.range(g)[1].is_finite() and suits_floats(g, next(_samples(goal.region.box)))


def _as_step(goal: Goal, forecast: Forecast) -> Step:
    rule, x, argument = forecast.rule, forecast.variable, forecast.argument
    if rule in ("range", "split", "monotone"):
        return {"range": [rule], "split": [rule, x, repr(argument)], "monotone": [rule, x, argument, "1"]}[rule]
    values, box = dict(zip(sorted(goal.objective.names), argument, strict=True)), goal.region.box
    point = point_data(
        {x: within(arb(values[x]), box[x], unit_below(_width(box[x]) / 10**7)) for x in variables_of(goal)}
    )
    return [rule, [], [point]] if rule == "concave" else [rule, point]


def _cheaper_form(goal: Goal, cost: float) -> tuple[list[Step], Goal, Forecast] | None:
    """Steps to a form of the goal that needs far fewer boxes. To try one in floats costs little beside checking."""
    best = None
    for steps in changes.tighter_forms(goal):
        form = follow(goal, steps)
        is_rival = form and form.objective is not goal.objective and _is_plain(form)
        if form and is_rival and (forecast := Forecaster(form).within(_RIVAL_SHARE * cost)):
            best, cost = (steps, form, forecast), forecast.cost
    return best


@dataclass
class _Box:
    """A goal, how often each variable was split on the way to it, and its proof so far."""

    goal: Goal
    splits: Counter[str]
    forecast: Forecast | None = None
    rival_below: float = inf  # the cost of a forecast, below which other forms of the objective are tried again
    steps: list[Step] = field(default_factory=list)
    parts: list[_Box] = field(default_factory=list)

    def all_steps(self) -> list[Step]:
        steps, stack = [], [self]
        while stack:
            box = stack.pop()
            steps += box.steps
            stack += reversed(box.parts)
        return steps


class Search:
    """One goal's boxes. The `pending` variables are to be eliminated, once the others' spans allow it."""

    def __init__(self, goal: Goal, plan: Plan, pending: Sequence[str] = ()) -> None:
        self._root, self._pending, self._is_careful = goal, pending, plan.is_careful
        self._hints, self._digits = (hints := plan.hints), plan.digits
        self._peak: Point = {}  # of the last box, which is often near that of the next
        peak = {x: value for hint in hints[:1] for x, value in hint.items() if 1e-15 < abs(value) < 1e15}
        self._near = {x: (exact(value), exact(abs(value))) for x, value in peak.items()}
        for x in peak.keys() & variables_of(goal):
            if 1e-30 < (curvature := information_at(goal.objective, [x], hints[0])[0][0]) < 1e30:
                self._near[x] = (
                    exact(peak[x]),
                    exact(abs(peak[x]).max((10 / curvature.sqrt()).min(100 * abs(peak[x]) + 1))),
                )

    def _midpoint(self, goal: Goal, x: str, is_singular: bool) -> fmpq:
        return midpoint(goal.span(x), *self._near.get(x, (fmpq(0), fmpq(1))), is_singular)

    def run(self) -> Generator[None, None, list[Step]]:
        """Yields after each box, so that routes can take turns. Raises `Stuck`.

        Tails and kinks come first. Plain boxes wait, so that floats can forecast their steps together.
        """
        stack, waiting = [root := _Box(self._root, Counter())], defaultdict[object, list[_Box]](list)
        while stack or waiting:
            if not stack:
                stack = waiting.popitem()[1]
                yield from self._forecast(stack)
            box = stack.pop()
            if box.forecast is None and _is_plain(box.goal) and not self._pending_in(box.goal):
                if found := plainly(box.goal):
                    box.steps = found
                else:
                    waiting[box.goal.objective, box.goal.bound].append(box)
                continue
            self._settle(box)
            stack += reversed(box.parts)
            yield
        return root.all_steps()

    def _forecast(self, boxes: list[_Box]) -> Iterator[None]:
        forecaster = Forecaster(boxes[0].goal)
        forecasts = [forecaster.box(box.goal) for box in boxes]
        for box, forecast in zip(boxes, forecasts, strict=True):
            box.forecast = forecast
        for _ in forecaster.run(forecasts):
            yield

    def _settle(self, box: _Box) -> None:
        """By the step that was forecast; or else in the checker's own arithmetic, as then for all its parts."""
        goal, forecast = box.goal, box.forecast
        if forecast and _DEAR < forecast.cost < box.rival_below:
            box.rival_below = forecast.cost / _RIVAL_STRIDE
            if rival := _cheaper_form(goal, forecast.cost):
                box.steps, box.parts = rival[0], [_Box(rival[1], box.splits, rival[2], box.rival_below)]
                return
        step = _as_step(goal, forecast) if forecast and forecast.rule else None
        is_trusted = forecast and not self._is_careful and forecast.rule in ("range", "mean_value", "taylor", "dual")
        left = [] if is_trusted else step and take(goal, step)
        if forecast and step and left is not None:
            box.steps = [step]
            pairs = zip(left, forecast.parts, strict=True)
            box.parts = [_Box(each, box.splits, part, box.rival_below) for each, part in pairs]
        else:
            box.steps, left, cut = self._advance(goal, box.splits)
            box.parts = [
                _Box(each, box.splits + Counter(cut), forecast and replace(forecast, rule="", parts=[]))
                for each in left
            ]
        box.goal = EMPTY  # its ranges take much memory

    def _pending_in(self, goal: Goal) -> list[str]:
        return [x for x in self._pending if x in variables_of(goal)]

    def _advance(self, goal: Goal, splits: Counter[str]) -> tuple[list[Step], list[Goal], list[str]]:
        if found := plainly(goal):
            return found, [], []
        if pending := self._pending_in(goal):
            return self._towards_a_profile(goal, pending, splits)
        if any(not _is_inside(goal.span(x), at) for x, at in _kinks(goal.objective)[:1] + self._passed(goal)):
            simpler = follow(goal, [["rewrite", "simplify"]])
            if simpler is not None and simpler.objective is not goal.objective:
                return [["rewrite", "simplify"]], [simpler], []
        live, region = live_constraints(goal.region), goal.region
        variables = [x for x in region.free if any(x in term.names for term in (goal.objective, *live))]
        is_singular = not region.range(goal.objective)[1].is_finite()
        middle = {x: self._midpoint(goal, x, is_singular) for x in variables}
        centre = {x: arb(middle.get(x, span.lower or 0)).mid() for x, span in region.box.items()}
        is_admitted = all(not is_equation and value_at(c, centre) > 0 for c, is_equation in live.items())
        if is_admitted and slack_at(goal, centre) < 0 and not any(region.box[x].whole for x in variables):
            raise Stuck(
                "a point above the bound is left, as when the checker cannot use the condition that excludes it"
            )
        if is_singular and not is_bounded(goal):
            if found := by_saturation(goal):
                return found, [], []
            if x := saturating_cut(goal, middle):
                return self._split(goal, x, middle[x])
        if face := to_a_face(goal):
            return face[0], [face[1]], []
        if found := self._bounded(goal, middle, centre, live):
            return found, [], []
        is_far = not is_bounded(goal) or (len(variables) == 1 and _is_wide(region.box[variables[0]]))
        if (is_singular or is_far) and (tail := _in_a_tail(goal, splits.total() < 2)):
            return tail[0], [tail[1]] if tail[1] else [], []
        x = _by_looking_ahead(goal, middle) if not (is_singular or live or is_bounded(goal)) else None
        x = x or self._widest(goal, variables, splits, bool(live))
        is_tail = is_singular or not is_bounded(goal)  # whose cuts gain up to 8 digits each
        if x is None or splits[x] > (_DEEPEST_TAIL + self._digits // 4 if is_tail else _DEEPEST + 8 * self._digits):
            raise Stuck(f"no inference bounds the likelihood {_place(goal, variables)}")
        return self._split(goal, x, middle[x])

    def _split(self, goal: Goal, x: str, middle: fmpq) -> tuple[list[Step], list[Goal], list[str]]:
        step = ["split", x, number_text(self._cut(goal, x, middle))]
        return [step], take(goal, step) or [], [x]

    def _towards_a_profile(
        self, goal: Goal, pending: list[str], splits: Counter[str]
    ) -> tuple[list[Step], list[Goal], list[str]]:
        """An elimination needs a sign, which may be known only on parts of the other variables' box."""
        is_far = any(None in (goal.span(x).lower, goal.span(x).upper) for x in variables_of(goal) if x not in pending)
        for steps in islice(changes.profiles(goal, pending[0]), None if is_far else 1):  # the others are for tails
            smaller = follow(goal, steps)
            if smaller and (splits.total() > _STRIDE or not changes.is_unwieldy(smaller.objective)):
                return steps, [smaller], []
        x = min((x for x in variables_of(goal) if x not in pending), key=lambda x: splits[x], default=None)
        simpler = follow(goal, [changes.SIMPLIFY]) if x is None else None
        if simpler and simpler.objective is not goal.objective:
            return [changes.SIMPLIFY], [simpler], []
        if x is None or splits[x] > _DEEPEST_TAIL:
            raise Stuck(f"no inference eliminates {pending[0]} {_place(goal, variables_of(goal))}")
        step = ["split", x, number_text(self._midpoint(goal, x, False))]
        step = ["sign", name_text(x)] if _is_inside(goal.span(x), fmpq(0)) else step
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
        if not live or not is_bounded(goal) or len(subterms(live)) > _LONGEST_CONSTRAINTS:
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
            far = [x for x in endless if _has_a_tail(hull.box[x])] or endless
            is_deep = bool(far) and min(splits[x] for x in far) > _STRIDE and splits.total() % 2 == 1
            others = [x for x in variables if x not in far] * is_deep  # far out, only they can still help
            is_turn = is_cut or not endless or splits.total() % 4 == 3
            return min(others or (variables if is_turn else far), key=lambda x: splits[x], default=None)
        return max(variables, key=lambda x: smears[x])


def _by_looking_ahead(goal: Goal, cuts: dict[str, fmpq]) -> str | None:
    """The cut that most lowers the range on the unbounded parts, which are the dear ones; if any lowers it much."""
    excesses = {}
    for x, cut in cuts.items() if len(cuts) > 1 else ():
        parts = [part for part in take(goal, ["split", x, number_text(cut)]) or () if part is not EMPTY]
        excesses[x] = max([_excess(part) for part in parts if not is_bounded(part)], default=arb(0))
    best = min(excesses, key=excesses.__getitem__, default=None)
    return best if best and excesses[best] < 0.9 * _excess(goal) else None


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
