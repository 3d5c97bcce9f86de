"""The engine's candidates for a supremum, as formulas in the constants."""

from dataclasses import replace

from exactev.analysis.places import has_whole_coefficients
from exactev.formula import stated
from exactev.formula.graph import ONE, TRUE, ZERO, Node, is_integer, name, walk
from exactev.formula.rewrite import restate, substitute
from exactev.solver.engine import Engine
from exactev.solver.outcome import Candidate, Problem
from exactev.symbolic.constants import Constants, whole_names


def find_candidates(
    formula: Node, condition: Node, parameters: tuple[str, ...], constants: Constants
) -> tuple[Node, list[Candidate]]:
    """The formula in the coordinates that were solved for, and its candidates.

    Whole-number parameters are let range over the reals. That gives an upper bound, which is the supremum itself if it
    is taken at a whole point; other candidates are not `proved`.
    """
    relaxed = whole_names(condition).intersection(parameters)
    integers = relaxed | whole_names(constants.domain)
    condition = _tightened(condition, integers, relaxed)
    problem = Problem(formula, condition, parameters + constants.names, kept=frozenset(constants.names))
    found = Engine().solve(problem)
    exponents = frozenset().union(*[part.names for part in walk(formula) if part.op == "exp"])
    if stuck := (exponents - relaxed).intersection(x for candidate in found for x in candidate.unsolved):
        problem = _in_exponentials(problem, stuck)
        found = Engine().solve(problem)
    return problem.formula, [
        candidate if _is_whole(candidate, relaxed, integers) else replace(candidate, proved=False)
        for candidate in found
    ]


def _tightened(condition: Node, integers: frozenset[str], relaxed: frozenset[str]) -> Node:
    """Without the demand that these names be whole, and with a < b as a + 1 <= b where both sides then are."""
    op, args = condition.op, condition.args
    if op in ("and", "or"):
        return (stated.all_of if op == "and" else stated.any_of)(*[_tightened(x, integers, relaxed) for x in args])
    if op == "integer" and args[0].op == "name" and args[0].data in integers:
        return TRUE
    if op in ("<", "!=") and condition.names & relaxed and all(_has_whole_values(x, integers) for x in args):
        orders = [args] if op == "<" else [args, args[::-1]]
        return stated.any_of(*[stated.at_most(stated.add(low, ONE), high) for low, high in orders])
    return condition


def _has_whole_values(node: Node, integers: frozenset[str]) -> bool:
    powers = [part for part in walk(node) if part.op == "pow"]
    return all(is_integer(part.args[1]) for part in powers) and has_whole_coefficients(node, integers)


def _is_whole(candidate: Candidate, relaxed: frozenset[str], integers: frozenset[str]) -> bool:
    if not relaxed:
        return True
    point = candidate.point() if candidate.attained and not candidate.unsolved else None
    return point is not None and all(has_whole_coefficients(point[x], integers) for x in relaxed)


def _in_exponentials(problem: Problem, parameters: frozenset[str]) -> Problem:
    """With log u for each of these parameters. The score of a natural parameter, such as a logit, is rational in u."""
    logarithms = {variable: stated.log(name(variable)) for variable in parameters}
    formula, condition = (substitute(node, logarithms, build=restate) for node in (problem.formula, problem.condition))
    positive = [stated.less(ZERO, name(variable)) for variable in sorted(parameters)]
    return replace(problem, formula=formula, condition=condition).also(*positive)
