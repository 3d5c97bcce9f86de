"""Problems in several parameters: split into cells, with equations solved and substituted."""

from collections.abc import Iterator
from dataclasses import replace

from exactev.analysis.places import has_whole_coefficients
from exactev.errors import Unable
from exactev.formula import stated
from exactev.formula.forms import as_polynomial, linear_form, solved_for, with_sufficient_statistics, without_logarithms
from exactev.formula.graph import INFINITY, TRUE, Node, name
from exactev.formula.rewrite import restate, substitute
from exactev.formula.signs import NULL
from exactev.proof.candidates import Candidate, Move, contenders
from exactev.proof.goals import Problem
from exactev.region.constraint import sign_condition
from exactev.region.first_cell import FirstCell, all_cells, conjuncts, first_cell, rest_of
from exactev.region.line import solve_condition
from exactev.region.solutions import Solution, Solvable, solvable
from exactev.solver.cases import Case, best_of, equivalent
from exactev.solver.rules import Attempt, Declined, rule
from exactev.solver.smooth import OnSurface, Smooth, substitution

_UNSOLVED = "an equation that bounds the region, or a case of the formula, cannot be solved for any of its parameters"


@rule("linear equation", "On a hyperplane one parameter is a linear function of the others.", final=True)
def linear_equation(problem: Problem) -> Attempt:
    for part in conjuncts(problem.condition):
        gap = as_polynomial(part) if part.op == "==" else None
        line = None if gap is None else linear_form(gap)
        free = [] if line is None else [x for x in reversed(problem.names) if x in line[0] and x not in problem.kept]
        free = [x for x in free if x not in problem.integers or len(line[0]) == 1] if line else []
        if gap is not None and free:
            rest = problem.relaxed(part)
            return (yield from equivalent(problem, _substituted(rest, gap, free[0], (solved_for(gap, free[0]), TRUE))))
    return Declined("the region has no linear equation")


@rule(
    "greatest branch",
    "The greatest of formulas that are positive everywhere has the greatest of their suprema.",
    final=True,
)
def greatest_branch(problem: Problem) -> Attempt:
    formula = problem.formula
    if formula.op == "exp" and formula.args[0].op == "log":
        formula = formula.args[0].args[0]
    if formula.op != "max" or not all(map(_is_positive_everywhere, formula.args)):
        return Declined("f is not the greatest of positive formulas")
    branches = [Case(replace(problem, formula=branch)) for branch in formula.args]
    return (yield from best_of(branches, problem.incumbent, covering=problem))


def _is_positive_everywhere(formula: Node) -> bool:
    try:
        first = first_cell(formula, TRUE, frozenset())
    except Unable:
        return False
    return first.logarithm is not None and first.logarithm[0] > 0 and first.cell.condition() == TRUE


@rule(
    "sign cells",
    "The region is a union of cells, on each of which every sign that a kink, case, logarithm, power or denominator "
    "depends on is constant, and of surfaces between them. A surface is solved for a parameter where it can be.",
    general=True,
)
def sign_cells(problem: Problem) -> Attempt:
    def settles(offered: list[Candidate]) -> bool:
        """Nothing is above infinity, nor above a plateau of a constant."""
        is_constant = not problem.formula.names and not problem.kept
        return any(x.non_isolated and x.attained and not x.doubt for x in offered if is_constant) or any(
            x.value == INFINITY and x.proved and x.where == TRUE for x in offered
        )

    cases = (case._replace(settles=settles) for case in _cells(problem))
    return contenders((yield from best_of(cases, problem.incumbent, covering=problem)))


@rule("restatement", "A smooth formula on a cell is a stated formula on a region.", final=True)
def restatement(smooth: Smooth) -> Attempt:
    return (yield from equivalent(smooth, Case(smooth.problem)))


def _cells(problem: Problem) -> Iterator[Case]:
    """Those where f is zero are left out."""
    for part, first in all_cells(problem.formula, problem.condition, problem.integers):
        if first.equation is not None:
            yield from _on_surface(replace(problem, condition=part), first, first.equation)
        elif first.logarithm is not None and first.logarithm[0] > 0:
            yield Case(Smooth.of(problem, first.cell, with_sufficient_statistics(first.logarithm[1])))


def _on_surface(problem: Problem, first: FirstCell, equation: Node) -> Iterator[Case]:
    if len(equation.names) == 1:
        (variable,) = equation.names
        spans = solve_condition(sign_condition(equation, NULL), variable, first.cell.span(variable))
        if not all(span.is_point for span in spans):
            raise Unable("an equation holds on a whole interval, but could not be simplified")
        for span in spans:
            yield _substituted(replace(problem, condition=rest_of(first)), equation, variable, (span.lower, TRUE))
    elif (roots := _easiest(problem, equation)) is None:
        yield from _on_unsolved_surface(replace(problem, condition=rest_of(first)), equation)
    else:
        solutions, cell, rest = first.cell.split(roots.solutions)
        if solutions is None:
            raise Unable("solving one equation of the region raised another")
        narrowed = replace(problem, condition=stated.all_of(cell.condition(), *first.remaining))
        yield from (_substituted(narrowed, equation, roots.variable, solution) for solution in solutions)
        on_it = [sign_condition(equation, NULL), *first.remaining]
        yield from (Case(replace(problem, condition=stated.all_of(other, *on_it))) for other in rest)


def _easiest(problem: Problem, equation: Node) -> Solvable | None:
    """Real parameters are solved for first, and kept ones last."""
    names = [variable for variable in reversed(problem.names) if variable in equation.names]
    names = [variable for variable in names if variable not in problem.kept] or names
    forms = filter(None, (equation, without_logarithms(equation)))
    options = [option for form in forms for variable in names if (option := solvable(form, variable)) is not None]
    best = min(options, key=lambda option: (option.variable in problem.integers, option.cost), default=None)
    if best and len(best.coefficients) > 2 and len(equation.names) > 2 and not (problem.kept or problem.integers):
        return None  # a search on the surface itself does better than one beside the edge of a radical
    return best


def _on_unsolved_surface(problem: Problem, equation: Node) -> Iterator[Case]:
    if problem.kept or problem.integers:
        raise Unable(_UNSOLVED)
    on_it = sign_condition(equation, NULL)
    for _, first in all_cells(problem.formula, problem.condition, problem.integers):
        if first.equation is not None:  # a second equation, which is solved first if it can be
            options = [solvable(first.equation, variable) for variable in first.equation.names]
            if not any(option and (len(option.coefficients) == 2 or len(options) < 3) for option in options):
                raise Unable(_UNSOLVED)
            yield Case(replace(problem, condition=rest_of(first, sign_condition(first.equation, NULL), on_it)))
        elif first.logarithm is not None and first.logarithm[0] > 0:
            smooth = Smooth.of(problem, first.cell, first.logarithm[1])
            yield Case(OnSurface(smooth.problem.also(on_it), smooth.cell, smooth.objective, equation))


def _substituted(problem: Problem, equation: Node, variable: str, solution: Solution) -> Case:
    value, valid = solution
    if variable in problem.integers and not has_whole_coefficients(value, problem.integers):
        valid = stated.all_of(valid, stated.whole(value))
    formula, condition = (substitute(x, {variable: value}, build=restate) for x in (problem.formula, problem.condition))

    def lift(found: list[Candidate]) -> list[Candidate]:
        if variable not in problem.kept:
            return found
        return [replace(x, where=stated.all_of(stated.equal(name(variable), value), x.where)) for x in found]

    move = Move(variable, value)
    smaller = problem.without(variable, formula, stated.all_of(valid, condition))
    return Case(smaller, (move,), substitution(move, equation), lift)
