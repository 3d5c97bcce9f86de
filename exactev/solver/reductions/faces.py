"""The faces of a cell, and concave maxima that lie on them."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

from flint import fmpq, fmpq_mat

from exactev.constants import sign
from exactev.formula.algebra import NoValue, add, divide, linear_combination, negate, split_coefficient, terms_of
from exactev.formula.derivative import derivative
from exactev.formula.forms import as_polynomial, linear_form, solved_for
from exactev.formula.graph import ONE, ZERO, Node, notes_on
from exactev.formula.rewrite import substitute
from exactev.formula.signs import NULL
from exactev.proof.candidates import UNREACHED, Candidate, Move, contenders, raised_incumbent
from exactev.proof.steps import Concavity, StationaryPoint
from exactev.region.constraint import Constraint, sign_condition
from exactev.solver.cases import Case, best_of
from exactev.solver.multinomial import multinomial_point
from exactev.solver.rules import Attempt, Declined, Working, rule
from exactev.solver.smooth import Smooth, on_polyhedron, substitution


@rule(
    "Karush-Kuhn-Tucker",
    "Let log f be concave. A point of the cell's closure that is the one maximizer on the flat where some constraints "
    "are equations, with positive multipliers, is the one maximizer. Gibbs' inequality and a greedy choice of "
    "constraints only propose the point.",
)
def karush_kuhn_tucker(smooth: Smooth) -> Attempt:
    domain = smooth.concave_domain
    best = None if domain is None else (yield from _free_maximum(smooth, domain))
    active: list[Node] = []
    moves: tuple[Move, ...] = ()
    while domain is not None and best is not None and (point := best.point()) is not None:
        if not active and not smooth.violated(point):
            return [best]
        broken = [limit.margin for limit in smooth.soft if limit.margin not in active and limit.sign_at(point) < 0]
        if not broken:
            if domain.violated(point) or not _has_positive_multipliers(smooth.objective, active, moves, point):
                break
            return [best] if (best := smooth.from_closure(best)).proved else Declined(UNREACHED)
        if linear_form(broken[0]) is None or not (margin := _after(broken[0], moves)).names:
            break
        if not active:
            yield Concavity(smooth.names, smooth.objective, smooth.cell.condition())
        variable = next(x for x in reversed(smooth.names) if x in margin.names)
        active, moves = [*active, broken[0]], (*moves, Move(variable, solved_for(margin, variable)))
        yield substitution(moves[-1], margin)
        try:
            best = yield from _maximum_on_flat(domain, moves)
        except NoValue:
            break
    return Declined("no point was found that meets the conditions for a concave maximum")


@rule(
    "violated faces",
    "A concave function rises along the segment to its free maximum, so its supremum on a cell that misses that point "
    "is on a face: one whose constraint the point violates, or a curved one.",
)
def violated_faces(smooth: Smooth) -> Attempt:
    domain = smooth.concave_domain
    free = None if domain is None else (yield from _free_maximum(smooth, domain))
    point = None if free is None else free.point()
    if point is None or not (violated := smooth.violated(point)) or not smooth.has_continuous_sides():
        return Declined("log f has no free maximum outside the cell")
    yield Concavity(smooth.names, smooth.objective, smooth.cell.condition())
    curved = [limit for limit in smooth.constraints if linear_form(limit.margin) is None and limit not in violated]
    found = yield from on_faces(smooth, violated + curved, smooth.incumbent)
    return found if all(candidate.proved for candidate in contenders(found)) else Declined(UNREACHED)


def on_faces(smooth: Smooth, limits: Iterable[Constraint], incumbent: float) -> Working[list[Candidate]]:
    """The candidates on those faces of the cell's closure, each with its standing in the cell."""
    found: list[Candidate] = []
    for limit in limits:
        offered = list(map(smooth.from_closure, (yield from best_of([_face(smooth, limit)], incumbent))))
        if not limit.strict and any(candidate.non_isolated and candidate.outside for candidate in offered):
            # The one point of a plateau fell on an open side, but others may be in the cell.
            others = [other.condition() for other in smooth.constraints if other != limit]
            offered += yield smooth.on(*others, sign_condition(limit.margin, NULL)).with_incumbent(incumbent)
        incumbent = raised_incumbent(offered, incumbent)
        found += offered
    return found


def _face(smooth: Smooth, limit: Constraint) -> Case:
    if (move := _solving(smooth, limit.margin)) is not None:
        with suppress(NoValue):
            if reduced := smooth.substituted(move, _after(smooth.objective, (move,)), smooth.beside(limit)):
                return Case(reduced, (move,), substitution(move, limit.margin))
    return Case(smooth.face(limit))


def _solving(smooth: Smooth, margin: Node) -> Move | None:
    """The one value of a parameter that makes the margin zero, for any others within the objective's domain."""
    names = [variable for variable in reversed(smooth.names) if variable in margin.names]
    if linear_form(margin) is not None:
        return Move(names[0], solved_for(margin, names[0]))
    if len(smooth.names) > 2 or smooth.domain is None or as_polynomial(margin) is None:
        return None
    for variable in names:
        slope = derivative(margin, variable)
        if variable not in slope.names and not smooth.domain.cell.structural_signs(slope) & NULL:
            return Move(variable, divide(negate(substitute(margin, {variable: ZERO})), slope))
    return None


def _free_maximum(smooth: Smooth, domain: Smooth) -> Working[Candidate | None]:
    found = yield from _proposed_maximum(smooth.objective, smooth.names)
    return found if found or smooth.fills_domain else (yield from _only_maximum(domain))


def _maximum_on_flat(domain: Smooth, moves: tuple[Move, ...]) -> Working[Candidate | None]:
    objective = _after(domain.objective, moves)
    names = tuple([variable for variable in domain.names if all(move.variable != variable for move in moves)])
    best = (yield from _proposed_maximum(objective, names)) if names else Candidate(objective, (), "point")
    if best is None:
        limits = [Constraint(_after(limit.margin, moves), limit.strict) for limit in domain.constraints]
        flat = on_polyhedron(replace(domain.problem, names=names), objective, limits)
        best = None if flat is None else (yield from _only_maximum(flat))
    return best and best.after(*moves)


def _proposed_maximum(objective: Node, names: tuple[str, ...]) -> Working[Candidate | None]:
    notes = notes_on(objective)
    if (key := (_proposed_maximum, names)) not in notes:
        point = multinomial_point(objective, names)
        is_proved = point is not None and all(slope == ZERO for slope in _gradient(objective, names, point))
        notes[key] = Candidate.at(point, substitute(objective, point)) if point and is_proved else None
    found: Candidate | None = notes[key]
    if found is not None:
        yield StationaryPoint(names, objective, tuple(move.target for move in found.moves))
    return found


def _only_maximum(smooth: Smooth) -> Working[Candidate | None]:
    """The maximum, if it is attained at just one point."""
    found = yield smooth
    return found[0] if len(found) == 1 and found[0].attained and not found[0].non_isolated else None


def _after(node: Node, moves: tuple[Move, ...]) -> Node:
    for move in moves:
        node = substitute(node, {move.variable: move.target})
    return node


def _gradient(objective: Node, names: Sequence[str], point: dict[str, Node]) -> list[Node]:
    """The logarithm of a linear form is differentiated in numbers, which costs far less than in formulas."""
    slopes: dict[str, list[tuple[fmpq, Node]]] = {variable: [] for variable in names}
    others = []
    is_rational = all(value.op == "number" for value in point.values())
    for term in terms_of(objective):
        count, rest = split_coefficient(term)
        line = linear_form(rest.args[0]) if rest.op == "log" and is_rational else None
        if line is None or line[1].op != "number":
            others.append(term)
            continue
        size = sum([slope * point[variable].data for variable, slope in line[0].items()], line[1].data)
        for variable in slopes.keys() & line[0]:
            slopes[variable].append((count * line[0][variable] / size, ONE))
    rest = add(*[term for term in others if term.names])
    return [
        linear_combination(substitute(derivative(rest, x), point) if rest.names else ZERO, slopes[x]) for x in names
    ]


def _has_positive_multipliers(
    objective: Node, active: list[Node], moves: tuple[Move, ...], point: dict[str, Node]
) -> bool:
    """The gradient is normal to the face, so its slopes in the names solved for settle the multipliers."""
    if len(active) < 2:  # concave log f rises from the first face towards the higher free maximum, which is beyond it
        return True
    solved = [move.variable for move in moves]
    lines = [linear_form(margin) or ({}, ZERO) for margin in active]
    inverse = fmpq_mat([[slopes.get(variable, fmpq(0)) for slopes, _ in lines] for variable in solved]).inv()
    rises = _gradient(objective, solved, point)
    return all(sign(linear_combination(ZERO, zip(row, rises, strict=True))) < 0 for row in inverse.tolist())
