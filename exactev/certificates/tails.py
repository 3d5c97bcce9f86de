"""Rewrites a goal near an infinite or singular end, so that leading terms cancel in the formula, not in intervals."""

from collections.abc import Iterator

from flint import fmpq

from exactev.certificates.changes import DENOMINATORS, DISTRIBUTE, DOMINANT, EXPAND, SIMPLIFY, change_step, fresh
from exactev.certificates.leaves import Step, follow
from exactev.certificates.text import number_text, term_text
from exactev.checker.bounds import variables_of
from exactev.checker.functions import derivative
from exactev.checker.goals import Goal
from exactev.checker.region import ANALYTIC, Region, Span
from exactev.checker.terms import Term, subterms
from exactev.errors import Unable

Form = tuple[list[Step], Goal]
_HIGHEST_ORDER = 4  # of a zero at the end
_MOST_REMAINDERS = 6
_LONG = 500  # subterms


def _then(form: Form | None, *steps: Step) -> Form | None:
    goal = form and follow(form[1], steps)
    return ([*form[0], *steps], goal) if form and goal else None


def forms(goal: Goal) -> Iterator[Form]:
    """Each has the same points, so the search may go on in it."""
    has_gammas = any(part.op == "loggamma" and part.names for part in subterms([goal.objective]))
    exponents = [part.args[0] for part in subterms([goal.objective]) if part.op == "exp"]
    has_squares = any(part.op == "pow" and part.args[0].op == "add" and part.data == 2 for part in subterms(exponents))
    for first in [[], *[[["rewrite", "stirling"]]] * has_gammas, *[[EXPAND]] * has_squares]:
        if form := _then(([], goal), *first, DOMINANT):
            yield form
            if any(part.op == "exp" for part in subterms([form[1].objective])) and (again := _then(form, DOMINANT)):
                yield (form := again)  # of terms that all tend to 0, the first pass cannot tell the greatest
            series = _then(form, ["rewrite", "log1p"]) if len(variables_of(goal)) == 1 else None
            is_worth_it = series and (
                series[1].objective is not form[1].objective or len(subterms([goal.objective])) < _LONG
            )
            if is_worth_it and (spread := _then(series, DISTRIBUTE)):
                yield spread


def _from_the_end(goal: Goal, x: str) -> tuple[list[Step], str] | None:
    """Steps to a variable that is 0 at the one end of x which is infinite or open, and its name."""
    span = goal.span(x)
    if span.lower is None or span.upper is None:
        end, sign = (span.lower, "") if span.upper is None else (span.upper, "-")
        if end is None or (end >= 0 if sign else end <= 0):
            return None
        forward, back = sign + "1/{x}", sign + "1/{y}"
    elif span.lower_open == span.upper_open:
        return None
    elif span.lower_open:
        if span.lower == 0:
            return [], x
        forward, back = f"{{x}} - ({number_text(span.lower)})", f"{{y}} + ({number_text(span.lower)})"
    else:
        forward, back = (f"({number_text(span.upper)}) - {{{each}}}" for each in "xy")
    step = change_step(goal, x, "near", forward, back)
    return [step, SIMPLIFY], step[2]


def _vanishing(goal: Goal, t: str) -> Iterator[tuple[Term, int]]:
    """The outermost inner sums that are smooth up to t = 0 and vanish there, each with the order of its zero."""
    box, zero = goal.region.box, fmpq(0)
    closure, end = (Region({**box, t: Span(zero, upper)}) for upper in (box[t].upper, zero))
    pending, seen = [goal.objective], set()
    while pending:
        part = pending.pop()
        if part in seen or t not in part.names:
            continue
        seen.add(part)
        if part.op == "add" and part is not goal.objective and closure.is_regular(part, ANALYTIC):
            order, slope = 0, part
            while order <= _HIGHEST_ORDER and all(abs(each) < 1e-60 for each in end.range(slope)):
                order, slope = order + 1, derivative(slope, t)
            if 0 < order <= _HIGHEST_ORDER:
                yield part, order
                continue
        pending += part.args


def _with_remainders(form: Form, t: str) -> Form | None:
    parts = list(_vanishing(form[1], t))
    if not 0 < len(parts) <= _MOST_REMAINDERS:
        return None
    names = [fresh(form[1], t, f"rest{k}") for k in range(len(parts))]
    try:
        steps = [["remainder", term_text(u), t, str(order), y] for (u, order), y in zip(parts, names, strict=True)]
    except Unable:  # too long to write
        return None
    return _then(form, *steps, SIMPLIFY)


def series_forms(goal: Goal) -> Iterator[Form]:
    """In the distance from the end. Taylor's remainders become variables, so these forms are only fit to be closed."""
    for x in variables_of(goal):
        start, t = _from_the_end(goal, x) or (None, x)
        if start is None or not (near := _then(([], goal), *start)) or t not in near[1].region.box:
            continue
        yield near
        for rewrites in ([DENOMINATORS], [DOMINANT], [["rewrite", "stirling"], DOMINANT, DISTRIBUTE]):
            if len(rewrites) > 1 and not any(part.op == "loggamma" for part in subterms([goal.objective])):
                continue
            if form := _then(near, *rewrites):
                yield form
                if series := _with_remainders(form, t):
                    yield series
