"""Changes of variable under which a log-likelihood may be concave, or simpler, or within the reach of floats."""

from collections.abc import Iterator
from dataclasses import replace

from flint import fmpq

from exactev.formula import stated
from exactev.formula.algebra import NoValue, add, divide, exp, factors_of, log, mul, power, scale, split_exponent
from exactev.formula.differences import differences
from exactev.formula.forms import as_polynomial, as_product, expanded_arguments, linear_form, solved_for
from exactev.formula.functions import BUT_LOGARITHM
from exactev.formula.graph import ONE, ZERO, Node, kept_on_node, name, walk
from exactev.formula.rewrite import restate, substitute, transform
from exactev.formula.signs import POSITIVE, one_minus_exp
from exactev.formula.sums import collected, summed
from exactev.proof.candidates import moves_to
from exactev.proof.goals import Problem
from exactev.region.cell import Cell, RowByRow
from exactev.region.first_cell import first_cell
from exactev.solver.cases import Case, equivalent
from exactev.solver.line import Univariate
from exactev.solver.reductions.windows import periodic_parts
from exactev.solver.rules import Attempt, Declined, rule
from exactev.solver.smooth import Smooth, as_smooth

_STEEP = 10**7
_STEEP_IN_ONE = 10**15  # the search in one parameter falls back on Arb, which copes with less


def in_coordinates(problem: Problem, change: dict[str, Node], formula: Node) -> Problem:
    """`change` gives some parameters in new, primed ones."""
    names = tuple(variable + "'" if variable in change else variable for variable in problem.names)
    return replace(
        problem, formula=formula, condition=substitute(problem.condition, change, build=restate), names=names
    )


@kept_on_node
def _steep_lines(formula: Node) -> list[tuple[fmpq, str, Node]]:
    """The slope, name and zero of each steep line in one name that the formula holds, the steepest last."""
    parts = [as_polynomial(part) for part in walk(formula) if len(part.names) == 1 and part.op in ("add", "mul")]
    lines = [(part, line[0]) for part in parts if part and (line := linear_form(part))]
    steep = [(abs(k), x, solved_for(part, x)) for part, slopes in lines for x, k in slopes.items() if abs(k) > _STEEP]
    return sorted(steep, key=lambda line: line[0])


@rule("recentring", "A translation changes no supremum. Floats are finest at zero, so a narrow feature is moved there.")
def recentring(goal: Univariate | Smooth) -> Attempt:
    problem = goal.problem
    if isinstance(goal, Smooth) and goal.concave_domain is not None:
        return Declined("log f is concave")
    inner = problem.formula.args[0] if problem.formula.op == "exp" else None
    if len(problem.names) == 1 and not (inner.has(*BUT_LOGARITHM) if inner else problem.formula.has("exp")):
        return Declined("an algebraic peak has a closed form")
    least = _STEEP_IN_ONE if len(problem.names) == 1 else _STEEP
    centres = {x: zero for slope, x, zero in _steep_lines(problem.formula) if slope > least}
    change = {x: add(name(x + "'"), zero) for x, zero in centres.items() if zero != ZERO and not x.endswith("'")}
    if not change or problem.integers:
        return Declined("f has no narrow feature away from zero")
    moved = in_coordinates(problem, change, substitute(problem.formula, change, build=restate))
    return (yield from equivalent(goal if isinstance(goal, Smooth) else problem, Case(moved, moves_to(change))))


@rule(
    "distance to an edge",
    "Where log f is singular on a slanted side of the cell, the distance to that side may replace a parameter. The map "
    "is one-to-one, and the side becomes the end of a range, which boxes can follow.",
)
def distance_to_edge(smooth: Smooth) -> Attempt:
    edges = [side.margin for side in smooth.constraints if side not in smooth.soft and len(side.margin.names) > 1]
    lines = [line[0] for line in map(linear_form, edges) if line]
    directions = {tuple((x, slope / line[min(line)]) for x, slope in sorted(line.items())) for line in lines}
    others = [side for side in smooth.constraints if side.margin not in edges]
    bounded = {x for side in others if side not in smooth.soft for x in side.margin.names}
    free = sorted(lines[0].keys() - bounded) if len(directions) == 1 and len(lines) == len(edges) else []
    if not free or smooth.problem.integers:
        return Declined("log f is not singular on just one slanted side")
    variable = min(free, key=lambda x: sum(x in side.margin.names for side in others))
    change = {variable: add(solved_for(edges[0], variable), scale(1 / lines[0][variable], name(variable + "'")))}
    formula = stated.exp(transform(substitute(smooth.objective, change), as_product, within=lambda part: part.names))
    return (yield from equivalent(smooth, Case(in_coordinates(smooth.problem, change, formula), moves_to(change))))


@rule(
    "concave coordinates",
    "A one-to-one map onto the cell changes no supremum. Logarithms and reciprocals of scales are tried, for one in "
    "which log f is concave.",
)
def concave_coordinates(smooth: Smooth) -> Attempt:
    if not smooth.objective.names or smooth.problem.integers or smooth.concave_domain is not None:
        return Declined("no change of variables is needed")
    if periodic_parts(smooth.objective):
        return Declined("no change of variables makes a periodic function concave")
    sums = [part.args[0] for part in walk(smooth.tight) if part.op == "log" and part.args[0].op == "add" and part.names]
    sums = [part for part in sums if not (differences(part) or one_minus_exp(part) or _is_logistic(part))]
    if any(part.op == "exp" or (part.op == "pow" and part.args[0].op != "name") for part in walk(*sums)):
        return Declined("no change of variables makes a mixture or a heavy tail concave")
    for change, problem, _ in concave_forms(smooth):
        return (yield from equivalent(smooth, Case(problem, moves_to(change))))
    return Declined("log f is concave in none of the usual coordinates")


def _is_logistic(part: Node) -> bool:
    return len(part.args) == 2 and ONE in part.args and any(term.op == "exp" for term in part.args)


def concave_forms(smooth: Smooth) -> Iterator[tuple[dict[str, Node], Problem, Cell]]:
    """Changes of variable under which log f is concave, each with the new problem and its first cell."""
    for change in _changes(smooth):
        try:
            formula = stated.exp(expanded_arguments(substitute(smooth.objective, change)))
        except NoValue:
            continue
        problem = in_coordinates(smooth.problem, change, formula)
        try:
            found = first_cell(problem.formula, problem.condition, frozenset(), most_halvings=0)
        except RowByRow:
            continue
        if found.logarithm is not None and Smooth.of(problem, found.cell, found.logarithm[1]).concave_domain:
            yield change, problem, found.cell


def _changes(smooth: Smooth) -> Iterator[dict[str, Node]]:
    """One-to-one maps onto the cell, as the old parameters in new, primed ones."""
    positive = [variable for variable in smooth.names if smooth.cell.signs(name(variable)) == POSITIVE]
    new = {variable: name(variable + "'") for variable in smooth.names}
    if positive:
        yield {variable: exp(new[variable]) for variable in positive}
    for spread in positive[:3]:
        others = [variable for variable in smooth.names if variable != spread]
        yield {spread: power(new[spread], -1)}
        # A location and scale family with a log-concave density is concave in location / scale and 1 / scale.
        yield {spread: power(new[spread], -1), **{variable: divide(new[variable], new[spread]) for variable in others}}
        # The same family for log x, with a shape that is 1 / scale, or else the scale itself.
        for precision, own in ((name(spread), {}), (new[spread], {spread: power(new[spread], -1)})):
            ratios = {x: divide(new[x], precision) for x in others}
            if not own or len(positive) > 1:
                yield own | {x: exp(ratio) if x in positive else ratio for x, ratio in ratios.items()}


@rule(
    "common scale",
    "Measuring parameters in units of a positive one is a one-to-one map. It is taken if that one then leaves every "
    "total, logarithm and denominator.",
)
def common_scale(smooth: Smooth) -> Attempt:
    positive = [x for x in smooth.names if smooth.cell.signs(name(x)) == POSITIVE and not smooth.problem.integers]
    for variable in positive:
        stuck = [x for x in collected(smooth.objective, variable, True) if not _is_plain(x, variable)]
        sums = [x for x in walk(*stuck) if x.op == "add" and variable in x.names and _is_homogeneous(x)]
        partners = sorted({other for part in sums for other in part.names} - {variable})
        change = {other: mul(name(other + "'"), name(variable)) for other in partners}
        if not change or any(
            side.margin.names & change.keys() and side.margin.op != "name" for side in smooth.constraints
        ):
            continue
        terms = collected(substitute(smooth.objective, change), variable, True)
        if all(_is_plain(factor, variable) for factor in terms):
            renamed, objective = {other: name(other + "'") for other in partners}, summed(terms)  # signs are kept
            problem = in_coordinates(smooth.on(smooth.cell.condition()), renamed, stated.exp(objective))
            return (yield from equivalent(smooth, Case(as_smooth(problem, objective), moves_to(change))))
    return Declined("no parameter is a common scale of others")


def _is_plain(factor: Node, variable: str) -> bool:
    return factor in (ONE, log(name(variable))) or split_exponent(factor)[0] == name(variable)


def _is_homogeneous(node: Node) -> bool:
    """Whether the terms of a sum are monomials of one degree in the parameters."""
    powers = [[split_exponent(x) for x in factors_of(term) if x.names] for term in node.args]
    return all(base.op == "name" for term in powers for base, _ in term) and (
        len({sum([degree for _, degree in term], fmpq(0)) for term in powers}) == 1
    )
