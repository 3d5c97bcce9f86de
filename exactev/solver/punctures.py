"""Whether a candidate lies on a whole number that its case of the hypothesis leaves out."""

from flint import arb

from exactev.analysis.places import AtPoint
from exactev.arithmetic.balls import ball_sign
from exactev.errors import Unable
from exactev.formula import stated
from exactev.formula.algebra import NoValue, add, divide, scale
from exactev.formula.derivative import derivative
from exactev.formula.evaluate import ball
from exactev.formula.graph import PI, ZERO, Node, name, number
from exactev.formula.rational import atoms_of
from exactev.formula.rewrite import substitute
from exactev.region.lattice import LatticeCase
from exactev.solver.outcome import Candidate
from exactev.solver.windows import CREST, TURNS


def _on_the_path(candidate: Candidate, variable: str) -> Node:
    """A coordinate as a formula in those that tend somewhere."""
    at_rest: dict[str, Node] = {}
    try:
        for move in reversed(candidate.moves):
            at_rest[move.variable] = name(move.variable) if move.side else substitute(move.target, at_rest)
    except NoValue:
        raise Unable("a path has no value at its own coordinates") from None
    return at_rest[variable]


def _sweeps(value: Node, candidate: Candidate, case: LatticeCase) -> bool:
    """A rational function of real coordinates that is not constant is on the lattice only here and there.

    Of points a multiple of pi apart, at most one is.
    """
    if value.names == {TURNS}:
        step = divide(derivative(value, TURNS), PI)
        return step.op == "number" and step != ZERO
    reals = {move.variable for move in candidate.moves} - case.integers - {TURNS, CREST}
    if not value.names <= reals or any(atom.names and atom.op != "name" for atom in atoms_of(value)):
        return False
    spots = [{x: arb(start + place).sqrt() for place, x in enumerate(sorted(value.names))} for start in (2.1, 5.3)]
    return bool(ball_sign(ball(value, spots[0]) - ball(value, spots[1])))


def punctures_met(candidate: Candidate, case: LatticeCase) -> list[Node]:
    """Conditions that take out the lattice points on which a candidate of an off-lattice case lies."""
    holes = []
    point = candidate.point() if case.punctured else None
    for variable, slope, shift in case.punctured:
        value = _on_the_path(candidate, variable) if point is None else point[variable]
        if value.names and not _sweeps(value, candidate, case):
            raise Unable("it is not known whether a path avoids whole numbers")
        if not value.names and AtPoint().is_whole(add(scale(slope, value), number(shift))):
            holes += [stated.unequal(name(variable), value)]
    return holes
