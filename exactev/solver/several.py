"""Problems in several parameters: split into cells, with equations solved and substituted."""

from dataclasses import replace

from exactev.analysis.places import has_whole_coefficients
from exactev.errors import Unable
from exactev.formula import stated
from exactev.formula.forms import as_polynomial, linear_form, solved_for, with_sufficient_statistics, without_logarithms
from exactev.formula.graph import INFINITY, ONE, TRUE, Node, name
from exactev.formula.rewrite import restate, substitute
from exactev.formula.signs import NULL
from exactev.region.cell import Surface
from exactev.region.constraint import sign_condition
from exactev.region.first_cell import FirstCell, conjuncts, first_cell, rest_of
from exactev.region.line import solve_condition
from exactev.region.solutions import Solution, solvable
from exactev.solver.cell_routes import solve_smooth
from exactev.solver.curves import on_curve
from exactev.solver.greatest import by_branches
from exactev.solver.integers import by_listing
from exactev.solver.joint_sets import with_level_condition
from exactev.solver.kinks import with_kinks_last
from exactev.solver.outcome import Candidate, Move, Problem, Solver, contenders, floor_of
from exactev.solver.rays import diverging_crests
from exactev.solver.smooth import Smooth, substitution_step


def solve_several(solver: Solver, problem: Problem) -> list[Candidate]:
    """The candidates of each cell. Those where f is zero are left out."""
    for shortcut in (with_level_condition, _by_linear_equation, with_kinks_last, by_branches, diverging_crests):
        if (answer := shortcut(solver, problem)) is not None:
            return answer
    try:
        return _cell_by_cell(solver, problem)
    except Unable:
        if (listed := by_listing(solver, problem)) is None:
            raise
        return listed


def solve_known_cell(solver: Solver, smooth: Smooth) -> list[Candidate]:
    """A route may narrow the cell as it goes, and what it leaves uncovered is solved afterwards."""
    try:
        found = solve_smooth(solver, smooth)
    except Surface:
        return solve_several(solver, smooth.problem)
    return found + [rival for rest in smooth.cell.alternatives for rival in solver.solve(smooth.problem.also(rest))]


def _cell_by_cell(solver: Solver, problem: Problem) -> list[Candidate]:
    found: list[Candidate] = []
    pending = [problem]
    while pending:
        part = replace(pending.pop(), floor=floor_of(found, problem.floor))
        first = first_cell(part.formula, part.condition, part.integers)
        try:
            found += _in_cell(solver, part, first)
        except Surface as surface:
            if first.equation is not None:
                raise Unable("solving one equation of the region raised another") from None
            first.equation, first.remaining = surface.equation, []
            found += _on_surface(solver, part, first)
        found = contenders(found)
        if any(rival.value == INFINITY and rival.proved and rival.where == TRUE for rival in found):
            break
        if problem.formula == ONE and not problem.kept and any(rival.attained and rival.marked for rival in found):
            break
        pending += [part.also(alternative) for alternative in first.cell.alternatives]
        pending += [replace(part, condition=rest_of(first, choice)) for choice in reversed(first.choices)]
    return found


def _in_cell(solver: Solver, problem: Problem, first: FirstCell) -> list[Candidate]:
    if first.equation is not None:
        return _on_surface(solver, problem, first)
    if first.logarithm is None or first.logarithm[0] <= 0:
        return []
    return solve_smooth(solver, Smooth(problem, first.cell, with_sufficient_statistics(first.logarithm[1])))


def _on_surface(solver: Solver, problem: Problem, first: FirstCell) -> list[Candidate]:
    assert first.equation is not None
    solved = _solved(problem, first, first.equation)
    if solved is None:
        return on_curve(solver, replace(problem, condition=rest_of(first)), first.equation)
    return _substituted(solver, replace(problem, condition=rest_of(first)), first.equation, *solved)


def _by_linear_equation(solver: Solver, problem: Problem) -> list[Candidate] | None:
    """A linear equation in the condition is solved at once, before any cell is read."""
    parts = conjuncts(problem.condition)
    for part in parts:
        gap = as_polynomial(part) if part.op == "==" else None
        line = None if gap is None else linear_form(gap)
        free = [] if line is None else [x for x in reversed(problem.names) if x in line[0] and x not in problem.kept]
        free = [x for x in free if x not in problem.integers or len(line[0]) == 1] if line else []
        if gap is not None and line is not None and free:
            value = solved_for(gap, free[0])
            rest = replace(problem, condition=stated.all_of(*[other for other in parts if other is not part]))
            return _substituted(solver, rest, gap, free[0], [(value, TRUE)])
    return None


def _substituted(
    solver: Solver, problem: Problem, equation: Node, variable: str, solutions: list[Solution]
) -> list[Candidate]:
    found: list[Candidate] = []
    for value, valid in solutions:
        if variable in problem.integers and not has_whole_coefficients(value, problem.integers):
            valid = stated.all_of(valid, stated.whole(value))
        formula, condition = (
            substitute(node, {variable: value}, build=restate) for node in (problem.formula, problem.condition)
        )
        smaller = problem.without(variable, formula, stated.all_of(valid, condition))
        solver.steps.append(substitution_step(Move(variable, value), equation))
        for candidate in solver.solve(replace(smaller, floor=floor_of(found, problem.floor))):
            if variable in problem.kept:
                candidate = replace(
                    candidate, where=stated.all_of(stated.equal(name(variable), value), candidate.where)
                )
            found.append(candidate.after(Move(variable, value)))
    return found


def _solved(problem: Problem, first: FirstCell, equation: Node) -> tuple[str, list[Solution]] | None:
    """A parameter and all its values on the surface. Real ones are solved for first, and kept ones last."""
    if len(equation.names) == 1:
        (variable,) = equation.names
        spans = solve_condition(sign_condition(equation, NULL), variable, first.cell.span(variable))
        if not all(span.is_point for span in spans):
            raise Unable("an equation holds on a whole interval, but could not be simplified")
        return variable, [(span.lower, TRUE) for span in spans]
    names = [variable for variable in reversed(problem.names) if variable in equation.names]
    names = [variable for variable in names if variable not in problem.kept] or names
    forms = filter(None, (equation, without_logarithms(equation)))
    options = [option for form in forms for variable in names if (option := solvable(form, variable)) is not None]
    if not options:
        return None
    best = min(options, key=lambda option: (option.variable in problem.integers, option.cost))
    if len(best.coefficients) > 2 and len(equation.names) > 2 and not (problem.kept or problem.integers):
        return None  # a search on the surface itself does better than one beside the edge of a radical
    return best.variable, best.solutions(first.cell)
