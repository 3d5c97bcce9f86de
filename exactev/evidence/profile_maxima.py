"""Where a profile is highest, when the likelihood behind it only tends to that height."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from exactev.constants import compare
from exactev.errors import Unable
from exactev.evidence.frame import Frame
from exactev.evidence.images import Point, value_at
from exactev.formula import stated
from exactev.formula.functions import PERIODIC
from exactev.formula.graph import ONE, Node, name
from exactev.proof.candidates import Candidate, contenders
from exactev.proof.goals import Problem
from exactev.region.first_cell import conjuncts
from exactev.region.lattice import lattice_cases
from exactev.solver.engine import Engine


@dataclass(frozen=True)
class Maxima:
    points: list[Point]
    are_all: bool


def hides_a_limit(winner: Candidate, frame: Frame) -> bool:
    """Whether the profile may attain, here or elsewhere, what this candidate only approaches."""
    if winner.attained or not frame.hidden:
        return winner.hides_limits and bool(frame.hidden)
    # An open side that moves with a hidden parameter may also be approached by moving that one instead.
    is_tied = any(move.variable in frame.names and not move.target.names <= set(frame.names) for move in winner.moves)
    nears_a_side = is_tied and any(move.side and move.target.op != "infinity" for move in winner.moves)
    stands_for_more = winner.outside or winner.non_isolated or winner.hides_limits
    return stands_for_more or nears_a_side or _has_hidden_limit(winner, frame)


def _has_hidden_limit(winner: Candidate, frame: Frame) -> bool:
    return any(move.side and move.variable not in frame.names for move in winner.moves)


def profile_maxima(formula: Node, frame: Frame, region: Node, top: Node, winners: Sequence[Candidate]) -> Maxima:
    """From the profile's closed form, or else from its value where each path ends."""
    engine = Engine()

    def reach_the_top(formula: Node, condition: Node, names: tuple[str, ...]) -> list[Candidate]:
        return [x for x in contenders(engine.supremum(formula, condition, names)[0]) if compare(x.value, top) == 0]

    with suppress(Unable):
        if not any(case.integers or case.punctured for case in lattice_cases(region)):
            cases = engine.solve(Problem(formula, region, frame.variables).keeping(frozenset(frame.names)))
            if all(case.proved and not case.unsolved for case in cases):
                tops = [x for case in cases for x in reach_the_top(stated.exp(case.value), case.where, frame.names)]
                points = [point for x in tops if x.attained and (point := x.point())]
                return Maxima(points, not any(x.non_isolated for x in tops))
    found = []
    for winner in winners:
        point = _own_coordinates(winner, frame)
        if winner.attained or reach_the_top(formula, stated.all_of(stated.fixing(point), region), frame.variables):
            found.append(point)
    if _are_all_paths(winners, frame, region):
        return Maxima(found, are_all=True)
    if not found:
        raise Unable("the profile has no closed form, and may reach its supremum as a hidden parameter tends to an end")
    return Maxima(found, are_all=False)


def _are_all_paths(winners: Sequence[Candidate], frame: Frame, region: Node) -> bool:
    """A limit hides other paths only where a parameter was maximised out before it was taken."""
    has_limits = any(_has_hidden_limit(winner, frame) for winner in winners)
    # A function that oscillates may take many values again and again along one path.
    equations = [part for part in conjuncts(region) if part.op == "==" and not part.has(*PERIODIC)]
    is_a_line = len(frame.hidden) == 1 and all(
        any(part.args[0] == name(x) and part.args[1].names == set(frame.hidden) for part in equations)
        for x in frame.names
    )
    return (is_a_line or not has_limits) and not any(x.non_isolated or x.hides_limits for x in winners)


def _own_coordinates(winner: Candidate, frame: Frame) -> Point:
    """The profile's parameters at the end of the candidate's path, with 1 for a name that has no finite end."""
    point: Point = {}
    for move in reversed(winner.moves):
        is_known = move.target.names <= set(point)
        point[move.variable] = (value_at(move.target, point) if is_known else None) or ONE
    return {x: point.get(x, ONE) for x in frame.names}
