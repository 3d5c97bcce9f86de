"""The likelihood set of a function g: the values at which its profile, sup {log f : g = value}, reaches a level.

The region is cut into finitely many cases, and the set is the union of theirs. In each case one of these holds.
- The profile has a closed form, so that this is a level set in one parameter.
- g is h(u), for one parameter or a simpler function u. Then the set is the image of the set of u, but for values
  that h takes infinitely often, over which f may only tend to the level.
- A parameter enters only through a sum of distances: see `distance_sets`.
- f is concave under constraints on every row: see `concave_sets`.
- f is the fit of a curve: see `curve_sets`.
- g is piecewise, and each of its branches is taken in turn.
- Several real parameters remain: see `cell_projection`.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from exactev.constants import compare, enclose
from exactev.errors import Unable
from exactev.evidence.cell_projection import CellProjection
from exactev.evidence.collinearity import without_collinearity
from exactev.evidence.concave_sets import in_a_concave_program
from exactev.evidence.curve_sets import for_a_curve
from exactev.evidence.distance_sets import InDistances
from exactev.evidence.images import Point, image, images, is_continuous_at, smooth_parts, value_at
from exactev.evidence.levels import level_set
from exactev.evidence.threshold import Threshold
from exactev.formula import stated
from exactev.formula.algebra import subtract
from exactev.formula.distances import SUM
from exactev.formula.forms import as_polynomial, for_intervals
from exactev.formula.functions import PERIODIC
from exactev.formula.graph import INFINITY, ONE, RELATIONS, Node, is_integer, name, walk
from exactev.formula.rewrite import replace as replace_parts
from exactev.formula.rewrite import restate, substitute
from exactev.formula.signs import NULL
from exactev.proof.candidates import UNREACHED, Candidate, contenders
from exactev.proof.goals import Problem
from exactev.region.constraint import Constraint, sign_condition
from exactev.region.first_cell import all_cells, conjuncts, interior
from exactev.region.line import solve_condition
from exactev.region.spans import LINE, Span, complement, intersection, union, whole_count, whole_parts, whole_points
from exactev.solver.bounds import outline
from exactev.solver.engine import Engine

_SUBJECT, _INNER = "the subject", "the argument"
_UNSEARCHABLE = "the profile has no closed form, and its region is not of a kind that can be searched"
_FEW = 8
_MOST_LISTED = 2000


def projection(engine: Engine, problem: Problem, subject: Node, level: Node) -> list[Span]:
    """The values of the subject, a stated formula, at which the supremum of log f is at least the level.

    If the subject is a whole-number parameter, the answer is right only at whole numbers.
    """
    threshold = Threshold(engine, problem, level)
    if (simpler := InDistances.of(problem)) is not None:
        if simpler.distances.variable not in subject.names:
            return projection(engine, simpler.problem, subject, level)
        if subject.op == "name":
            return simpler.preimage(projection(engine, simpler.problem, name(SUM), level))
    if subject.op == "name" and problem.names == (subject.data,):
        return level_set(engine, problem, level)
    if (points := _few_points(threshold)) is not None:
        return images(subject, points)
    if (spans := in_a_concave_program(threshold, subject, _in_closed_form)) is not None:
        return spans
    if (plainer := for_a_curve(threshold, subject)) is not None:
        return projection(engine, plainer.problem, subject, plainer.level)
    if not _rises_without_end(threshold):  # its direction is found only if it is simple, which a shear would spoil
        problem = without_collinearity(problem, subject)
        threshold = replace(threshold, problem=problem)
    if subject.op == "name":
        try:
            cases = engine.solve(problem.keeping(subject.names))
        except Unable:
            return _without_closed_form(threshold, subject)
        return union(span for case in cases for span in _of_case(threshold, case, subject.data))
    if subject.names.isdisjoint(problem.integers) and (parts := _composed(subject)) is not None:
        try:
            return _as_an_image(threshold, *parts)
        except Unable:
            if len(problem.names) == 1:
                if (spans := _in_closed_form(threshold, subject)) is not None:
                    return spans
                raise
    # Where no case of an inner piecewise formula holds, the subject may still have a value, by another outer case.
    outermost = walk(subject, into=lambda part: part.op != "piecewise")
    if not problem.integers and (choice := next(filter(_is_a_choice, outermost), None)) is not None:
        return union(_by_branch(threshold, subject, choice))
    spans = _in_closed_form(threshold, subject)
    return _without_closed_form(threshold, subject) if spans is None else spans


def _is_a_choice(part: Node) -> bool:
    """A piecewise formula whose conditions have a value everywhere."""
    conditions = part.args[::2] if part.op == "piecewise" and part.names and not part.rows else ()
    relations = [x for x in walk(*conditions, into=lambda x: x.op in ("and", "or")) if x.op not in ("and", "or")]
    return bool(relations) and all(x.op in RELATIONS and as_polynomial(x) is not None for x in relations)


def _by_branch(threshold: Threshold, subject: Node, choice: Node) -> Iterator[Span]:
    """No path crosses a jump of the subject, so each of its cases is a problem of its own."""
    conditions = choice.args[::2]
    for place, branch in enumerate(choice.args[1::2]):
        problem = threshold.problem.also(conditions[place], *map(stated.opposite, conditions[:place]))
        yield from _of_part(
            replace(threshold, problem=problem), replace_parts(subject, {choice: branch}, build=restate)
        )


def _of_part(part: Threshold, subject: Node) -> list[Span]:
    if subject.names:
        return projection(part.engine, part.problem, subject, part.level)
    return images(subject, [{}]) if part.reaching() else []


def _in_closed_form(threshold: Threshold, subject: Node) -> list[Span] | None:
    """With the subject as a parameter, if every real one can then be maximised out."""
    problem = threshold.problem
    condition = stated.all_of(problem.condition, stated.equal(name(_SUBJECT), subject))
    with suppress(Unable):
        named = replace(problem, condition=condition, names=(_SUBJECT, *problem.names)).keeping(frozenset([_SUBJECT]))
        cases = threshold.engine.solve(named)
        if all(problem.integers.issuperset(case.unsolved) for case in cases):
            return union(span for case in cases for span in _of_case(threshold, case, _SUBJECT))
    return None


def _few_points(threshold: Threshold) -> list[Point] | None:
    """The joint set, where it is just the maximizers."""
    engine, problem, level = threshold.engine, threshold.problem, threshold.level
    with suppress(Unable):
        candidates = contenders(engine.solve(problem))
        is_top = any(x.value == level for x in candidates) and all(compare(x.value, level) == 0 for x in candidates)
        if is_top and all(x.attained and not (x.non_isolated or x.hides_limits) for x in candidates):
            return [candidate.point() or {} for candidate in candidates]
    return None


def _rises_without_end(threshold: Threshold) -> bool:
    """Whether the supremum is approached as a parameter goes to infinity, as under separation."""
    with suppress(Unable):
        candidates = contenders(threshold.engine.solve(threshold.problem))
        return any(move.target.op == "infinity" for candidate in candidates for move in candidate.moves)
    return False


def _composed(subject: Node) -> tuple[Node, Node] | None:
    """The simplest rational u, and a formula h in one new name, such that the subject is h(u) and not u itself.

    A rational u is never infinite, so the subject has a value only where u has a finite one.
    """
    for part in walk(subject):
        if part != subject and part.names == subject.names and all(map(_is_rational, walk(part))):
            outer = replace_parts(subject, {part: name(_INNER)}, build=restate)
            if outer.names == {_INNER}:
                return part, outer
    return None


def _is_rational(node: Node) -> bool:
    return not node.names or node.op in ("name", "add", "mul") or (node.op == "pow" and is_integer(node.args[1]))


def _as_an_image(threshold: Threshold, inner: Node, outer: Node) -> list[Span]:
    spans = projection(threshold.engine, threshold.problem, inner, threshold.level)
    found = image(threshold.engine, outer, _INNER, spans)
    possible = outline(threshold.problem, inner.data) if inner.op == "name" else None
    gaps = intersection([complement(spans), [possible or LINE]])
    if outer.has(*PERIODIC):
        for candidate in [candidate for gap in gaps for candidate in threshold.candidates(gap.condition(inner))]:
            point = None if candidate.non_isolated else candidate.limit_point()
            value = value_at(inner, point) if point else None
            if not (value and any(span.holds(value) for span in spans) and is_continuous_at(outer, {_INNER: value})):
                raise Unable("f tends to the level of the set where the profiled function may oscillate")
        return found
    # Without oscillation, an analytic part takes a value only finitely often, unless it is constant.
    subject = substitute(outer, {_INNER: inner}, build=restate)
    for part, smooth in smooth_parts(outer, _INNER, gaps):
        if not part.is_point:
            places = part.sample(), Span(part.sample(), part.upper).sample()
            first, second = (substitute(smooth, {_INNER: place}) for place in places)
            if enclose(subtract(first, second)).contains(0) and not any(span.holds(first) for span in found):
                found += [Span.point(first)] * bool(threshold.reaching(stated.equal(subject, first)))
    return union(found)


def _of_case(threshold: Threshold, case: Candidate, variable: str) -> list[Span]:
    """One case of the profile, with every parameter maximised out that can be in closed form."""
    if not case.proved and compare(case.value, threshold.level) >= 0:
        raise Unable(UNREACHED)
    names = (variable, *case.unsolved)
    part = Problem(stated.exp(case.value), case.where, names, threshold.problem.integers & set(names))
    if case.value.op == "infinity" and not case.unsolved:
        return solve_condition(case.where, variable) if case.value == INFINITY else []
    if not case.unsolved:
        return level_set(threshold.engine, part, threshold.level)
    return _without_closed_form(replace(threshold, problem=part), name(variable))


def _without_closed_form(threshold: Threshold, subject: Node) -> list[Span]:
    problem = threshold.problem
    if wholes := sorted(problem.integers - {subject.data} if subject.op == "name" else problem.integers):
        return union(_for_each_whole_number(threshold, subject, wholes[0]))
    found = []
    for case in threshold.engine.solve(problem.keeping(frozenset(problem.names))):
        moved = subject
        for move in case.moves:
            moved = substitute(moved, {move.variable: move.target}, build=restate)
        solved = {move.variable for move in case.moves}
        names = tuple(variable for variable in problem.names if variable not in solved)
        condition = stated.all_of(*[part for part in conjuncts(case.where) if solved.isdisjoint(part.names)])
        part = replace(threshold, problem=Problem(stated.exp(case.value), condition, names, problem.integers - solved))
        plain = as_polynomial(moved) or moved
        if not plain.names:  # as x y is where x = 0
            found += images(plain, [{}]) if part.reaching() else []
        elif solved:
            found += projection(part.engine, replace(part.problem, integers=frozenset()), moved, part.level)
        else:
            found += _on_cell(part, case.value, subject)
    return union(found)


def _for_each_whole_number(threshold: Threshold, subject: Node, variable: str) -> Iterator[Span]:
    engine, problem, level = threshold.engine, threshold.problem, threshold.level
    values = whole_parts([outline(problem, variable) or LINE])
    if sum(map(whole_count, values)) > _FEW:
        values = whole_parts(projection(engine, replace(problem, integers=frozenset()), name(variable), level))
        threshold.check_tails(variable, values)
    if sum(map(whole_count, values)) > _MOST_LISTED:
        raise Unable(_UNSEARCHABLE)
    for point in (point for span in values for point in whole_points(span)):
        formula, condition, moved = (
            substitute(node, {variable: point.lower}, build=restate)
            for node in (problem.formula, problem.condition, subject)
        )
        yield from _of_part(Threshold(engine, problem.without(variable, formula, condition), level), moved)


def _on_cell(threshold: Threshold, objective: Node, subject: Node) -> list[Span]:
    problem = threshold.problem
    if subject.op == "name":
        own = [part for part in conjuncts(problem.condition) if part.names == subject.names]
        is_tied = any(subject.names < part.names for part in conjuncts(problem.condition))
        if problem.integers or not (is_tied or subject.names <= objective.names):
            return _by_listing(threshold, subject, solve_condition(stated.all_of(*own), subject.data))
    found = []
    for _, first in all_cells(ONE, problem.condition, frozenset()):
        if first.equation is not None or (len(problem.names) < 2 or objective.op == "infinity"):
            raise Unable(_UNSEARCHABLE)
        if first.logarithm is not None:
            part = replace(threshold, problem=replace(problem, condition=first.cell.condition()))
            found += _inside_or_on_faces(part, for_intervals(objective), first.cell.constraints(), subject)
    return found


def _inside_or_on_faces(threshold: Threshold, objective: Node, sides: list[Constraint], subject: Node) -> list[Span]:
    """A cell has no inside where its sides only touch, as a kink may touch a curved condition."""
    engine, problem, level = threshold.engine, threshold.problem, threshold.level
    try:
        return CellProjection(threshold, objective, sides, subject).spans()
    except Unable as reason:
        with suppress(Unable):
            if not engine.supremum(ONE, interior(problem.condition), problem.names)[0]:
                faces = [problem.also(sign_condition(side.margin, NULL)) for side in sides if not side.strict]
                return [span for face in faces for span in projection(engine, face, subject, level)]
        raise reason


def _by_listing(threshold: Threshold, subject: Node, spans: list[Span]) -> list[Span]:
    """For a parameter that is a bounded whole number, or on which nothing else depends."""
    if threshold.problem.integers:
        if sum(map(whole_count, whole_parts(spans))) > _MOST_LISTED:
            relaxed = replace(threshold.problem, integers=frozenset())
            return projection(threshold.engine, relaxed, subject, threshold.level)
        spans = [point for part in whole_parts(spans) for point in whole_points(part)]
    return [part for part in spans if threshold.reaching(stated.equal(subject, part.sample()))]
