"""Points of the space where a hypothesis has no value, and which no convention leaves out."""

from contextlib import suppress

from exactev.analysis.places import at_point
from exactev.constants import compare
from exactev.evidence.validity import Flaw, find_flaw
from exactev.formula import stated
from exactev.formula.algebra import NoValue
from exactev.formula.graph import ENCLOSED_LEAVES, ONE, RELATIONS, Node, is_integer, walk
from exactev.proof.goals import Problem
from exactev.region.lattice import lattice_cases
from exactev.region.line import decompose, solve_condition
from exactev.region.spans import Span
from exactev.solver.engine import Engine

_ALWAYS_DEFINED = {"name", "number", "pi", "add", "mul", "abs", "min", "max", "exp", "sin", "cos", "atan", "integer"}
_ALWAYS_DEFINED |= {"and", "or", "not", *RELATIONS, *ENCLOSED_LEAVES}


def find_valueless_relation(
    engine: Engine, condition: Node, formula: Node, space: Node, names: tuple[str, ...]
) -> Flaw | None:
    doubtful = [part for part in walk(condition) if part.op not in _ALWAYS_DEFINED and not _is_polynomial_power(part)]
    for part in doubtful:
        try:
            if not part.names and not part.rows:
                at_point({}).value(part)
        except NoValue as reason:
            return Flaw(str(reason))
    if not any(part.names for part in doubtful):
        return None
    # This formula has a value just where the condition has one.
    flaw = find_flaw(engine, stated.piecewise((condition, ONE), (stated.opposite(condition), ONE)), space, names)
    if flaw is not None and flaw.point is not None:
        return Flaw(_reason(condition, flaw), flaw.point)
    return _at_a_jump(engine, condition, formula, space, names[0]) if len(names) == 1 else None


def _is_polynomial_power(node: Node) -> bool:
    return node.op == "pow" and is_integer(node.args[1]) and node.args[1].data >= 0


def _reason(condition: Node, flaw: Flaw) -> str:
    resolver = at_point(flaw.point or {})
    try:
        for relation in walk(condition):
            if relation.op in RELATIONS:
                resolver.gap(relation)
    except NoValue as reason:
        return str(reason)
    return flaw.reason


def _at_a_jump(engine: Engine, condition: Node, formula: Node, space: Node, variable: str) -> Flaw | None:
    """A point where the condition has no value is left out only if f is continuous there."""
    cases = [case for case in lattice_cases(space) if not case.integers]
    line = engine.line(Problem(formula, space, (variable,)))
    for span in [span for case in cases for span in solve_condition(case.condition, variable)]:
        verdicts = decompose(lambda resolver: resolver.holds(condition), variable, span)
        for point in [part.lower for part, verdict in verdicts if verdict is None and part.is_point]:
            heights = []
            for shared, (part, result) in line.parts(span):
                if not isinstance(result, NoValue) and Span(shared.lower, shared.upper, False, False).holds(point):
                    side = 1 if compare(shared.lower, point) == 0 else -1
                    heights.append(line.piece(part, result[1]).limit(point, side) if result[1].names else result[1])
            with suppress(NoValue):
                at_point({variable: point}).likelihood(formula)
                if any(compare(height, heights[0]) for height in heights):
                    return Flaw("the likelihood jumps there, so the point cannot be left out", {variable: point})
    return None
