"""A concave maximum under flat constraints: make an equation of each one that is broken, until none is.

No face is searched as a region of its own. The point found is the maximum because the Karush-Kuhn-Tucker conditions
hold there, and the only one because its multipliers are positive and it is the only one on its face.
"""

from dataclasses import replace

from flint import fmpq, fmpq_mat

from exactev.constants import sign
from exactev.formula.algebra import NoValue, linear_combination
from exactev.formula.derivative import derivative
from exactev.formula.forms import linear_form, solved_for
from exactev.formula.graph import ZERO, Node
from exactev.formula.rewrite import substitute
from exactev.region.constraint import Constraint
from exactev.solver.multinomial import multinomial_summit
from exactev.solver.outcome import Candidate, Move, Solver
from exactev.solver.smooth import Smooth, on_polyhedron, substitution_step


def lone_summit(solver: Solver, smooth: Smooth) -> Candidate | None:
    """The maximum, if it is attained at just one point."""
    found = solver.solve(smooth.problem, smooth)
    return found[0] if len(found) == 1 and found[0].attained and not found[0].marked else None


def _summit_on_face(solver: Solver, domain: Smooth, moves: tuple[Move, ...]) -> Candidate | None:
    objective = _after(domain.objective, moves)
    names = tuple([variable for variable in domain.names if all(move.variable != variable for move in moves)])
    summit = multinomial_summit(solver, objective, names) if names else Candidate(objective, (), "point")
    if summit is None:
        sides = [Constraint(_after(side.margin, moves), side.strict) for side in domain.constraints]
        face = on_polyhedron(replace(domain.problem, names=names), objective, sides)
        summit = None if face is None else lone_summit(solver, face)
    return None if summit is None else summit.after(*moves)


def constrained_summit(solver: Solver, smooth: Smooth, domain: Smooth, free: Candidate) -> Candidate | None:
    """The maximum on the cell's closure, given the free one. None if this greedy order does not lead to it."""
    summit: Candidate | None = free
    active: list[Node] = []
    moves: tuple[Move, ...] = ()
    had_choices = False
    while summit is not None and (point := summit.point()) is not None:
        broken = [side.margin for side in smooth.soft if side.margin not in active and side.sign_at(point) < 0]
        if not broken:
            # Where only one constraint is broken, the segment to the last maximum shows that the next lies on it.
            is_top = not had_choices or _has_positive_multipliers(smooth.objective, active, moves, point)
            return summit if is_top and not domain.violated(point) else None
        if linear_form(broken[0]) is None or not (margin := _after(broken[0], moves)).names:
            return None
        variable = next(x for x in reversed(smooth.names) if x in margin.names)
        active, moves = [*active, broken[0]], (*moves, Move(variable, solved_for(margin, variable)))
        had_choices = had_choices or len(broken) > 1
        solver.steps.append(substitution_step(moves[-1], margin))
        try:
            summit = _summit_on_face(solver, domain, moves)
        except NoValue:
            return None
    return None


def _after(node: Node, moves: tuple[Move, ...]) -> Node:
    for move in moves:
        node = substitute(node, {move.variable: move.target})
    return node


def _has_positive_multipliers(
    objective: Node, active: list[Node], moves: tuple[Move, ...], point: dict[str, Node]
) -> bool:
    """The gradient is normal to the face, so its slopes in the names solved for settle the multipliers."""
    solved = [move.variable for move in moves]
    lines = [linear_form(margin) or ({}, ZERO) for margin in active]
    inverse = fmpq_mat([[slopes.get(variable, fmpq(0)) for slopes, _ in lines] for variable in solved]).inv()
    rises = [substitute(derivative(objective, variable), point) for variable in solved]
    return all(sign(linear_combination(ZERO, zip(row, rises, strict=True))) < 0 for row in inverse.tolist())
