"""Where the profile of one parameter reaches a level: the shadow on its axis of the joint level set."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

import numpy as np

from exactev.analysis.places import at_point
from exactev.analysis.systems import System
from exactev.analysis.zeros import inside
from exactev.arithmetic.rationals import from_float
from exactev.constants import compare, enclose, sign
from exactev.constants.enclosure import float_bounds
from exactev.errors import Unable
from exactev.evidence.levels import level_set
from exactev.formula import stated
from exactev.formula.algebra import NoValue, subtract
from exactev.formula.derivative import derivative
from exactev.formula.forms import as_polynomial, linear_form
from exactev.formula.graph import INFINITY, MINUS_INFINITY, ONE, ZERO, Node, name, number
from exactev.formula.programs import Floats
from exactev.formula.rational import factor
from exactev.formula.resolve import Resolver
from exactev.formula.rewrite import restate, substitute
from exactev.region.first_cell import conjuncts, first_cell
from exactev.region.line import solve_condition
from exactev.region.spans import LINE, Span, complement, intersection, union, whole_count, whole_parts, whole_points
from exactev.solver.bounds import outline
from exactev.solver.concave import Concave, concave_domain
from exactev.solver.curves import parallel_gradients
from exactev.solver.engine import Engine
from exactev.solver.outcome import UNREACHED, Candidate, Problem, contenders
from exactev.solver.search import Search
from exactev.solver.smooth import Smooth

_SUBJECT = "the subject"
_UNSEARCHABLE = "the profile has no closed form, and its region is not of a kind that can be searched"
_FEW = 8
_MOST_LISTED = 2000
_FENCE_REACHES = (4, 32, 1024)


def projection(engine: Engine, problem: Problem, subject: Node, level: Node) -> list[Span]:
    """The values of the subject, a stated formula, at which the supremum of log f is at least the level."""
    if subject.op == "name" and problem.names == (subject.data,):
        return level_set(engine, problem, level)
    if (points := _few_points(engine, problem, level)) is not None:
        return _images(subject, points)
    variable = subject.data if subject.op == "name" else _SUBJECT
    named = problem
    if subject.op != "name":
        condition = stated.all_of(problem.condition, stated.equal(name(variable), subject))
        named = replace(problem, condition=condition, names=(variable, *problem.names))
    try:
        cases = engine.solve(replace(named, kept=frozenset([variable])))
        return union([span for case in cases for span in _of_case(engine, problem, case, variable, level)])
    except Unable:
        if subject.op == "name":
            raise
    return union(_in_own_coordinates(engine, problem, subject, level))


def _few_points(engine: Engine, problem: Problem, level: Node) -> list[dict[str, Node]] | None:
    """The level set itself, where it is just the maximizers or a few whole numbers."""
    if len(problem.names) == 1 and problem.integers:
        spans = whole_parts(level_set(engine, problem, level))
        if sum(map(whole_count, spans)) <= _MOST_LISTED:
            return [{problem.names[0]: point.lower} for span in spans for point in whole_points(span)]
    with suppress(Unable):
        rivals = contenders(engine.solve(problem))
        is_top = any(rival.value == level for rival in rivals) and all(compare(x.value, level) == 0 for x in rivals)
        if is_top and all(rival.attained and not rival.marked for rival in rivals):
            return [rival.point() or {} for rival in rivals]
    return None


def _images(subject: Node, points: list[dict[str, Node]]) -> list[Span]:
    try:
        values = [at_point(point).value(subject) for point in points]
    except NoValue:
        raise Unable("the profiled function has no value at a point of the likelihood set") from None
    if any(value.op == "infinity" for value in values):
        raise Unable("the profiled function is infinite at a point of the likelihood set")
    return union(map(Span.point, values))


def _of_case(engine: Engine, problem: Problem, case: Candidate, variable: str, level: Node) -> list[Span]:
    if not case.proved and compare(case.value, level) >= 0:
        raise Unable(UNREACHED)
    names = (variable, *case.unsolved)
    part = Problem(stated.exp(case.value), case.where, names, problem.integers & set(names))
    if case.value.op == "infinity" and not case.unsolved:
        return solve_condition(case.where, variable) if case.value == INFINITY else []
    if not case.unsolved:
        return level_set(engine, part, level)
    if wholes := sorted(part.integers - {variable}):
        values = whole_parts([outline(part, wholes[0]) or LINE])
        if sum(map(whole_count, values)) > _FEW:
            values = whole_parts(projection(engine, replace(part, integers=frozenset()), name(wholes[0]), level))
        if sum(map(whole_count, values)) > _MOST_LISTED:
            raise Unable(_UNSEARCHABLE)
        pins = [point.condition(name(wholes[0])) for span in values for point in whole_points(span)]
        return [span for pin in pins for span in projection(engine, part.also(pin), name(variable), level)]
    shadow = _Shadow(engine, part, name(variable), level)
    smooth = shadow.smooth()
    if smooth is None or variable not in smooth.objective.names:
        return shadow.by_listing()
    found = shadow.if_concave(smooth)
    if found is None and variable == _SUBJECT:
        raise Unable("a search does better in the parameters that the likelihood was written in")
    return intersection([[smooth.cell.span(variable)], shadow.by_search(smooth) if found is None else found])


def _in_own_coordinates(engine: Engine, problem: Problem, subject: Node, level: Node) -> Iterator[Span]:
    for case in engine.solve(replace(problem, kept=frozenset(problem.names))):
        moved = subject
        for move in case.moves:
            moved = substitute(moved, {move.variable: move.target}, build=restate)
        solved = {move.variable for move in case.moves}
        names = tuple(variable for variable in problem.names if variable not in solved)
        condition = stated.all_of(*[part for part in conjuncts(case.where) if solved.isdisjoint(part.names)])
        shadow = _Shadow(engine, Problem(stated.exp(case.value), condition, names, problem.integers), moved, level)
        if (plain := as_polynomial(moved)) is not None and not plain.names:  # as x y is where x = 0
            yield from [Span.point(plain)] * shadow.reaches()
            continue
        smooth = shadow.smooth()
        if smooth is None or not moved.names:
            raise Unable(_UNSEARCHABLE)
        yield from shadow.by_search(smooth)


class _Shadow:
    """The projection of one cell, where the other parameters have no closed-form maximum."""

    def __init__(self, engine: Engine, problem: Problem, subject: Node, level: Node) -> None:
        self.engine, self.problem, self.subject, self.level = engine, problem, subject, level
        self.variable = min(subject.names, default="")

    def smooth(self) -> Smooth | None:
        problem = self.problem
        first = first_cell(problem.formula, problem.condition, problem.integers)
        if first.logarithm is None or first.cell.alternatives or problem.integers:
            return None
        return Smooth(problem, first.cell, first.logarithm[1])

    def reaches(self, *conditions: Node) -> bool:
        problem = replace(self.problem.also(*conditions), floor=float_bounds(self.level)[0])
        rivals = [rival for rival in self.engine.solve(problem) if compare(rival.value, self.level) >= 0]
        if rivals and not any(rival.proved for rival in rivals):
            raise Unable(UNREACHED)
        return bool(rivals)

    def _reaches_at(self, value: Node) -> bool:
        return self.reaches(stated.equal(self.subject, value))

    def by_listing(self) -> list[Span]:
        """Where the parameter is pinned, is a bounded whole number, or does not matter."""
        parts = conjuncts(self.problem.condition)
        spans = solve_condition(
            stated.all_of(*[part for part in parts if part.names == {self.variable}]), self.variable
        )
        if self.variable in self.problem.integers and sum(map(whole_count, whole_parts(spans))) <= _MOST_LISTED:
            spans = [point for part in whole_parts(spans) for point in whole_points(part)]
        matters = any({self.variable} < part.names for part in parts) or self.variable in self.problem.formula.names
        if matters and not all(part.is_point for part in spans):
            raise Unable(_UNSEARCHABLE)
        return [part for part in spans if self._reaches_at(part.sample())]

    def _equations(self, objective: Node, subject: Node, pole: Node = ONE) -> list[Node]:
        """At an end of the shadow from inside the cell, the level's contour touches one of the subject."""
        return [*parallel_gradients(objective, subject, self.problem.names, pole), subtract(objective, self.level)]

    def if_concave(self, smooth: Smooth) -> list[Span] | None:
        """The profile of a concave function is concave: it crosses the level at most once on each side of its top."""
        domain = concave_domain(smooth)
        bounds = [side for side in smooth.soft if side.margin.names != {self.variable}]
        if domain is None or any(linear_form(side.margin) is None for side in bounds):
            return None
        concave = Concave(self.engine, domain, domain)
        top, unfinished = concave.ascent
        endless = None if unfinished is None else concave.endless_direction()
        system = System(self._equations(smooth.tight, self.subject), smooth.names)
        ends = []
        for side in (-1, 1):
            if endless is not None and side * endless[0][0] > 0 and not bounds:
                ends.append(INFINITY if side > 0 else MINUS_INFINITY)
                continue
            guess = _walk_to_level(concave.system, top, side, float(enclose(self.level)))
            root = None if guess is None else system.certify(guess)
            point = {} if root is None else dict(zip(root.names, root.coordinates, strict=True))
            if not point or domain.violated(point) or any(broken in bounds for broken in smooth.violated(point)):
                return None
            if side * sign(substitute(derivative(smooth.tight, self.variable), point)) >= 0:
                return None
            ends.append(point[self.variable])
        if all(end.op == "infinity" for end in ends):
            return None
        return [Span(ends[0], ends[1], ends[0].op == "infinity", ends[1].op == "infinity")]

    def by_search(self, smooth: Smooth) -> list[Span]:
        """The joint set is proved compact, so the shadow can only begin or end at the points and faces found."""
        if not self.reaches():
            return []
        subject = Resolver(smooth.cell).value(self.subject)
        if smooth.cell.alternatives or any(side.strict and linear_form(side.margin) is None for side in smooth.soft):
            raise Unable(_UNSEARCHABLE)

        pole = _affine_denominator(subject)

        def equations_of(objective: Node, originals: dict[str, Node]) -> list[Node]:
            if subject.op == "name":
                return self._equations(objective, subject)
            return self._equations(objective, substitute(subject, originals), substitute(pole, originals))

        search = Search(self._fenced(smooth), float_bounds(self.level)[0], equations_of)
        search.run()
        found = [Span.point(substitute(subject, rival.point() or {})) for rival in search.summits()]
        doubtful: list[Node] = []  # ends that an open side of the cell may only approach
        for side in search.faces():
            if side in smooth.soft:
                shadow = projection(self.engine, smooth.face(side), self.subject, self.level)
                found += shadow
                doubtful += [end for part in shadow for end in (part.lower, part.upper) if side.strict]
        cuts = inside([end for part in found for end in (part.lower, part.upper)], LINE.lower, LINE.upper)
        gaps = [Span(*ends) for ends in pairwise(cuts if pole == ONE else [LINE.lower, *cuts, LINE.upper])]
        found += [gap for gap in gaps if self._reaches_at(gap.sample())]
        missed = union([Span.point(end) for end in doubtful if end.op != "infinity" and not self._reaches_at(end)])
        return intersection([union(found), complement(missed)])

    def _fenced(self, smooth: Smooth) -> Smooth:
        """The same problem within bounds beyond which f is proved below the level, where such bounds are found."""
        best = self.engine.solve(self.problem)[0].point() or {}
        fences = []
        for variable in smooth.names if best else ():
            centre, span = float(enclose(best[variable])), smooth.cell.span(variable)
            is_scale = span.lower == ZERO and span.lower_open
            for side, end in ((-1, span.lower), (1, span.upper)):
                for reach in _FENCE_REACHES if end.op == "infinity" or (is_scale and side < 0) else ():
                    edge = centre * float(reach) ** side if is_scale else centre + side * reach * (1 + abs(centre)) / 4
                    fence = stated.at_most(*(name(variable), number(from_float(float(f"{edge:.3g}"))))[::side])
                    with suppress(Unable):
                        if not self.reaches(stated.at_most(*fence.args[::-1])):
                            fences.append(fence)
                            break
        problem = self.problem.also(*fences)
        return Smooth(problem, first_cell(problem.formula, problem.condition, frozenset()).cell, smooth.objective)


def _affine_denominator(subject: Node) -> Node:
    """The denominator of a ratio of affine forms, whose values pass through infinity as through any other; else 1."""
    factors = factor(subject)[1]
    is_ratio = sorted(exponent for _, exponent in factors) in ([-1], [-1, 1])
    if not is_ratio or any(linear_form(part) is None for part, _ in factors):
        return ONE
    return next(part for part, exponent in factors if exponent < 0)


def _walk_to_level(gradient: System, top: Floats, side: int, level: float) -> Floats | None:
    """In floats: follow the ridge from the top, in the first parameter, to where the height is the level."""
    point = top.copy()
    slopes, bends, height = (values[0] for values in gradient.floats(point[None, :]))
    for _ in range(200):
        with suppress(np.linalg.LinAlgError):
            correction, tangent = -np.linalg.solve(bends[1:, 1:], np.stack([slopes[1:], bends[1:, 0]], axis=1)).T
            excess, slope = height + slopes[1:] @ correction / 2 - level, side * (slopes[0] + slopes[1:] @ tangent)
            bend = min(bends[0, 0] + bends[0, 1:] @ tangent, -1e-300)
            room = slope**2 - 2 * bend * excess
            reach = (
                (slope + np.sqrt(room)) / -bend
                if room > 0 and slope > 0
                else 2 * excess / (np.sqrt(max(room, 0)) - slope)
            )
            reach = 0.0 if slopes[1:] @ correction > 0.5 else np.clip(reach, -1 - abs(point[0]), 1 + abs(point[0]))
            step = np.concatenate([[side * reach], correction + side * reach * tangent])
            if (abs(step) <= 1e-9 * (abs(point) + 1e-3)).all():
                return np.asarray(point + step)
            for _ in range(60):
                trial = [values[0] for values in gradient.floats((point + step)[None, :])]
                if trial[2] >= min(height, level) - (2 if reach else 1e-9) and np.isfinite(trial[1]).all():
                    break
                step /= 2
            point, (slopes, bends, height) = point + step, trial
            continue
        break
    return None
