"""A likelihood that is unbounded along a path, as at a spike on an observation or at an edge of the support."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import count, islice

import numpy as np
from numpy.typing import NDArray

from exactev.errors import Unable
from exactev.formula import algebra, stated
from exactev.formula.algebra import NoValue
from exactev.formula.forms import as_polynomial
from exactev.formula.functions import FUNCTIONS, PERIODIC
from exactev.formula.graph import INFINITY, MINUS_INFINITY, ONE, RELATIONS, Node, is_integer, name, notes_on, walk
from exactev.formula.resolve import Resolver
from exactev.formula.rewrite import substitute
from exactev.proof.candidates import Candidate, Move
from exactev.proof.goals import Problem, StatedProblem
from exactev.proof.steps import Divergence
from exactev.region.first_cell import conjuncts
from exactev.solver.bounds import RoughBounds, outline, outline_box
from exactev.solver.paths.anchors import CLOSING, OPENING, TIME, Choice, choices, vanishing_parts, with_rows_in_reach
from exactev.solver.paths.growth import Eventually, diverges
from exactev.solver.paths.magnitudes import Magnitude, choose
from exactev.solver.paths.screen import MOST_ROWS, Screen
from exactev.solver.rules import Attempt, Declined, rule

_FAR = 1e13  # the time at which paths are screened
_LEAST_SLOPE = 1e-4  # of log f in the time, for a path to pass
_WORK = 3_000_000  # paths times operations times rows
_MOST_PATHS = 12_000
_FIRST_BATCH, _LARGEST_BATCH = 300, 1500
_MOST_PROOFS, _MOST_ALIKE = 6, 2
_MOST_NAMES = 40
_MOST_REMEMBERED = 4

Picks = NDArray[np.intp]  # for each path, the place of each parameter's choice


@rule(
    "divergent path",
    "If a path lies in the region from some time on, and f has a value there that tends to infinity, the supremum is "
    "infinite. Series prove each sign and the limit, for all rows at once where their signs agree.",
)
def divergent_path(question: StatedProblem) -> Attempt:
    problem = Problem(question.formula, question.condition, question.names)
    parts = frozenset(conjuncts(question.condition))
    searched: list[frozenset[Node]] = notes_on(question.formula).setdefault(path_to_infinity, [])
    if any(wider <= parts for wider in searched) or not _may_spike(problem):
        return Declined("a path is left to the box search")
    if (found := path_to_infinity(problem, "t")) is None:
        searched[_MOST_REMEMBERED:] = [parts]  # a profile asks about many parts of one region
        return Declined("f was not seen to grow along a path")
    yield Divergence(question.names)
    return [found]


def _may_spike(problem: Problem) -> bool:
    """Whether to look before any other rule. A spike mostly needs a location, a scale and a shape, or a curved edge;
    normal errors and linear predictors with one more parameter are mostly concave, and quickly settled."""
    tied = walk(problem.condition, into=lambda part: len(part.names) > 1 and part.op not in RELATIONS)
    is_coupled = any(len(part.names) > 1 for part in tied if part.op in ("<", "<="))
    if len(problem.names) < (2 if is_coupled or problem.formula.has(*PERIODIC) else 3):
        return False
    parts = [part for part in walk(problem.formula) if part.names]
    sums = [x for x in parts if x.op == "add" and x.rows and sum(bool(term.names) for term in x.args) > 1]
    predictors = {x for part in sums if as_polynomial(part) for x in part.names}
    if predictors and len(problem.names) - len(predictors) < 2:
        return False
    counts = Counter(part.names for part in vanishing_parts(problem.formula))
    meeting = [
        x for x, rows in counts.items() if (rows > 2 if len(x) == 1 else rows > 1 and (is_coupled or predictors))
    ]
    curved = {
        x.names for x in parts if x.op in FUNCTIONS or x.op == "abs" or x.op == "pow" and not is_integer(x.args[1])
    }
    if not any(names <= inside for names in meeting for inside in curved):
        return False
    if not any(span and (span.lower_open or span.upper_open) for span in (outline(problem, x) for x in problem.names)):
        return False
    with suppress(Unable):
        return RoughBounds(problem).ceiling(outline_box(problem)) == np.inf
    return True


def path_to_infinity(problem: Problem, time: str = "path_time") -> Candidate | None:
    """The simplest path that passes the screen and is then proved. No eliminated parameter may be named `time`."""
    if len(problem.names) > _MOST_NAMES:
        return None
    condition = stated.all_of(problem.condition, *[stated.whole(name(x)) for x in sorted(problem.integers)])
    with suppress(Unable):
        for chosen in islice(_varied(_promising(problem, condition)), _MOST_PROOFS):
            with suppress(Unable, NoValue):
                path = _coordinates(chosen)
                if diverges(problem.formula, condition, path):
                    return _candidate(chosen, path, time)
    return None


def _varied(paths: Iterator[dict[str, Choice]]) -> Iterator[dict[str, Choice]]:
    """Where the screen is misled by some moving gaps, it mostly is whatever the constants are."""
    seen: Counter[frozenset[tuple[str, Node]]] = Counter()
    for chosen in paths:
        moving = frozenset((x, choice.gap) for x, choice in chosen.items() if choice.gap.names)
        seen[moving] += 1
        if seen[moving] <= _MOST_ALIKE:
            yield chosen


def _promising(problem: Problem, condition: Node) -> Iterator[dict[str, Choice]]:
    problem = with_rows_in_reach(problem)
    options = choices(problem)
    work = sum(len(part.args) * (MOST_ROWS if part.rows else 1) for part in walk(problem.formula, condition))
    picks, size = _cheapest(options, min(_MOST_PATHS, _WORK // (work + 1))), _FIRST_BATCH
    with np.errstate(all="ignore"):
        tables = list(map(_far_values, options))
    while len(picks):
        batch, picks, size = picks[:size], picks[size:], _LARGEST_BATCH
        with np.errstate(all="ignore"):
            batch = batch[np.broadcast_to(_screen(problem.names, options, tables, batch).truth(condition), len(batch))]
            height = _screen(problem.names, options, tables, batch).value(problem.formula)
        for path in batch[np.broadcast_to((height.sign > 0) & (height.size > _LEAST_SLOPE * _FAR), len(batch))]:
            yield {x: own[place] for x, own, place in zip(problem.names, options, path, strict=True)}


def _cheapest(options: list[list[Choice]], most: int) -> Picks:
    """Paths on which some gap changes exponentially and at most one anchor is a formula, the cheapest first."""
    picks, tallies = np.zeros((1, 0), np.intp), np.zeros((1, 3), np.int16)
    for own in options:
        marks = np.array([(x.cost, bool(x.anchor.names), x.gap.has("exp")) for x in own], np.int16)
        tallies = (tallies[:, None] + marks).reshape(-1, 3)
        kept = np.flatnonzero(tallies[:, 1] <= 1)
        kept = kept[np.argsort(tallies[kept, 0], kind="stable")[: 2 * most]]
        picks, tallies = np.column_stack([picks[kept // len(own)], kept % len(own)]), tallies[kept]
    return picks[tallies[:, 2] > 0][:most]


def _far_values(own: Sequence[Choice]) -> NDArray[np.float64]:
    """The sign and size of each choice's anchor, if it is a constant, and of its gap."""
    far = Screen({TIME: Magnitude.of(_FAR)})
    parts = [(far.value(ONE if x.anchor.names else x.anchor), far.value(x.gap)) for x in own]
    return np.array([[np.ravel(x)[0] for x in (*anchor[:2], *gap[:2])] for anchor, gap in parts]).T


def _screen(
    names: Sequence[str], options: list[list[Choice]], tables: list[NDArray[np.float64]], picks: Picks
) -> Screen:
    anchors = [Magnitude(*table[:2, places]) for table, places in zip(tables, picks.T, strict=True)]
    gaps = [Magnitude(*table[2:, places]) for table, places in zip(tables, picks.T, strict=True)]
    values = {x: anchor.plus(gap, True) for x, anchor, gap in zip(names, anchors, gaps, strict=True)}
    others = Screen(dict(values))
    for x, own, places, anchor, gap in zip(names, options, picks.T, anchors, gaps, strict=True):
        if surfaces := dict.fromkeys(own[place].anchor for place in np.unique(places) if own[place].anchor.names):
            for surface in surfaces:
                anchor = choose(
                    np.array([y.anchor == surface for y in own])[places], others.value(surface, True), anchor
                )
            values[x] = anchor.plus(gap, True)
    return Screen(values)


def _coordinates(chosen: dict[str, Choice]) -> dict[str, Node]:
    """Where all gaps that change do so exponentially, the same path is plainer in powers of the time."""
    gaps = {x: choice.gap for x, choice in chosen.items()}
    if all(algebra.primitive(gap)[1] in (CLOSING, OPENING) for gap in gaps.values() if gap.names):
        gaps = {x: substitute(gap, {TIME: algebra.log(name(TIME))}) for x, gap in gaps.items()}
    path = {x: algebra.add(choice.anchor, gaps[x]) for x, choice in chosen.items() if not choice.anchor.names}
    others = Resolver(Eventually(), path)
    anchors = {x: others.value(choice.anchor) for x, choice in chosen.items() if choice.anchor.names}
    if any(anchor.op == "infinity" for anchor in anchors.values()):
        raise NoValue("an anchor is infinite")
    return {x: algebra.add(anchors[x], gaps[x]) if x in anchors else path[x] for x in chosen}


def _candidate(chosen: dict[str, Choice], path: dict[str, Node], label: str) -> Candidate:
    """If only one gap changes, its parameter serves as the time."""
    moving = [x for x, choice in chosen.items() if choice.gap.names]
    side, gap = algebra.primitive(chosen[moving[0]].gap)
    if len(moving) == 1 and gap in (CLOSING, OPENING):
        way, now = int(side.p), name(moving[0])
        anchor = algebra.add(*[term for term in algebra.terms_of(path.pop(moving[0])) if not term.names])
        time = algebra.power(algebra.scale(way, algebra.subtract(now, anchor)), -1 if gap == CLOSING else 1)
        end = (
            Move(now.data, anchor, way)
            if gap == CLOSING
            else Move(now.data, INFINITY if way > 0 else MINUS_INFINITY, -way)
        )
    else:
        time = name(next(x for x in (label + "'" * primes for primes in count()) if x not in path))
        end = Move(time.data, INFINITY, -1)
    return Candidate.along({x: substitute(value, {TIME: time}) for x, value in path.items()}, end, INFINITY)
