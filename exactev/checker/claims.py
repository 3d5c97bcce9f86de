"""Each kind of claim, from the bounds on suprema that it rests on."""

import math
from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from flint import arb, arb_mat, ctx, fmpq

from . import goals
from .conventions import defined
from .curvature import hessian, is_negative_definite
from .document import Bound
from .errors import Empty, Unproved, at_place, need
from .functions import derivative
from .goals import Goal, replay
from .identities import rewritten
from .intervals import as_ball
from .region import ANALYTIC, CONTINUOUS, NEGATIVE, POSITIVE, Region, Span, point_region
from .syntax import TRUE, Tree
from .terms import ZERO, Term, name, negate, number, subtract
from .witnesses import Question

Part = Mapping[str, Any]


def _exact(bound: Bound) -> fmpq | None:
    return fmpq(bound.numerator, bound.denominator) if isinstance(bound, Fraction) else None


def _ball(bound: Bound) -> arb:
    return arb(_exact(bound) if isinstance(bound, Fraction) else bound)


def question_of(problem: Part, *conditions: Tree) -> Question:
    formula = problem["likelihood"] if "likelihood" in problem else ("exp", problem["log_likelihood"])
    return Question(tuple(problem["parameters"]), formula, (problem["space"], problem.get("given", TRUE), *conditions))


def goal_of(question: Question, bound: fmpq | None, box: Mapping[str, Span] | None = None) -> Goal:
    region = Region(box or dict.fromkeys(question.parameters, Span()))
    return Goal(region, None if bound is None else number(bound), ZERO, question.formula, question.conditions)


def _supremum(question: Question, proof: Part, place: str) -> tuple[Bound, Bound]:
    """Bounds on the logarithm of a supremum."""
    lower, upper = proof["log_lower"], proof["log_upper"]
    need(lower <= upper, f"{place}: log_lower is above log_upper")
    rule, arguments, where = proof["lower"]
    with at_place(where):
        need(_ball(lower) <= rule(question, *arguments), "log f there is not seen to reach log_lower")
    if upper != math.inf:
        replay(goal_of(question, _exact(upper)), proof["upper"], f"{place}.upper")
    return lower, upper


def _within(claim: Part, lower: Bound, upper: Bound) -> None:
    need(claim["log_lower"] <= lower, "claim.log_lower is above what the proof shows")
    need(claim["log_upper"] >= upper, "claim.log_upper is below what the proof shows")


def supremum(problem: Part, claim: Part, proof: Part) -> None:
    question = question_of(problem, problem.get("hypothesis", TRUE))
    _within(claim, *_supremum(question, proof["supremum"], "proof.supremum"))


def log_ratio(top: tuple[Bound, Bound], bottom: tuple[Bound, Bound]) -> tuple[Bound, Bound]:
    """With 0/0 = 1, x/0 = oo and x/oo = 0. Bounds that allow oo/oo, or 0/0 among other values, show nothing."""
    if top[1] == bottom[1] == -math.inf:
        return Fraction(0), Fraction(0)
    need(min(top[1], bottom[1]) < math.inf, "both suprema may be infinite")
    need(max(top[0], bottom[0]) > -math.inf, "both suprema may be 0")
    pairs = (top[0], bottom[1]), (top[1], bottom[0])
    lower, upper = (a if isinstance(a, float) else -b if isinstance(b, float) else a - b for a, b in pairs)
    return lower, upper


def weight(problem: Part, claim: Part, proof: Part) -> None:
    top = _supremum(question_of(problem, problem["hypothesis"]), proof["numerator"], "proof.numerator")
    bottom = _supremum(question_of(problem, problem["against"]), proof["denominator"], "proof.denominator")
    _within(claim, *log_ratio(top, bottom))


def joint_set(problem: Part, claim: Part, proof: Part) -> None:
    lower, upper = _supremum(question_of(problem), proof["supremum"], "proof.supremum")
    need(-math.inf < lower and upper < math.inf, "a likelihood set needs a supremum that is positive and finite")
    log_k = [end for tree in problem["k"] for end in Region({}).range(defined(("log", tree), Region({})))]
    need(_ball(claim["log_lower"]) <= _ball(lower) - max(log_k), "claim.log_lower may be above log(sup f / k)")
    need(_ball(claim["log_upper"]) >= _ball(upper) - min(log_k), "claim.log_upper may be below log(sup f / k)")


def gaps(subject: Tree, pieces: list[Part]) -> list[Tree]:
    """The conditions that the subject is below the first piece, between two, or above the last."""
    ends = [-math.inf, *[end for piece in pieces for end in (piece["lower"][0], piece["upper"][1])], math.inf]
    need(ends == sorted(ends), "the pieces do not ascend")
    sides = [{">": start, "<": stop} for start, stop in zip(ends[::2], ends[1::2], strict=True) if start < stop]
    finite = [[(op, _exact(end)) for op, end in gap.items() if abs(end) != math.inf] for gap in sides]
    return [("and", *[(op, subject, ("number", end)) for op, end in gap]) for gap in finite]


def inside_goal(problem: Part, piece: Part, inside: Part, level: fmpq) -> Goal:
    """A curve in the region passes over the inner part of the piece. What is left is that log f >= level along it."""
    lower, upper, start, stop = piece["lower"][1], piece["upper"][0], inside["start"], inside["stop"]
    need(piece["lower"][0] <= lower <= upper <= piece["upper"][1], "the bounds on a piece's ends are out of order")
    need(math.inf > start <= stop > -math.inf, "a curve must start before it stops")
    span, question = Span(_exact(start), _exact(stop), whole=piece["integers"]), question_of(problem)
    region = Region({"t": span.checked()})
    values = question.coordinates(inside["curve"], region)
    subject = defined(problem["of"], region, values)
    if rewritten(subtract(subject, name("t")), "expand", region) is ZERO:
        need(start <= lower and upper <= stop, "the curve does not pass over the whole piece")
    else:  # the intermediate value theorem
        need(not piece["integers"] and -math.inf < start and stop < math.inf, "along this curve the subject must be t")
        first, last = (point_region({"t": _exact(end)}).range(subject) for end in (start, stop))
        is_covered = first[1] <= _ball(lower) and _ball(upper) <= last[0]
        need(is_covered and region.is_regular(subject, CONTINUOUS), "the curve does not pass over the whole piece")
    return Goal(region, number(-level), negate(question.along(values, region)))


def likelihood_set(problem: Part, claim: Part, proof: Part) -> None:
    """Outside the pieces log f <= log_outside, which is below the level; over them it reaches log_inside, above it."""
    joint_set(problem, claim, proof)
    need(_ball(claim["log_lower"]) > proof["log_outside"], "proof.log_outside is not below claim.log_lower")
    need(_ball(claim["log_upper"]) <= proof["log_inside"], "proof.log_inside is not above claim.log_upper")
    outside = gaps(problem["of"], claim["pieces"])
    need(len(outside) == len(proof["outside"]), "proof.outside must have one list of steps for each gap")
    need(len(claim["pieces"]) == len(proof["inside"]), "proof.inside must have one curve for each piece")
    for index, (gap, steps) in enumerate(zip(outside, proof["outside"], strict=True)):
        replay(goal_of(question_of(problem, gap), proof["log_outside"]), steps, f"proof.outside[{index}]")
    for index, (piece, inside) in enumerate(zip(claim["pieces"], proof["inside"], strict=True)):
        replay(inside_goal(problem, piece, inside, proof["log_inside"]), inside["steps"], f"proof.inside[{index}]")


def _holds_stationary_point(g: Term, box: Region, variables: list[str]) -> bool:
    """Interval Newton: it does if c - H^-1 g'(c) lies in the box, for its centre c and every Hessian H on it."""
    centre = {x: sum(filter(None, (span.lower, span.upper)), fmpq()) / 2 for x, span in box.box.items()}
    gradient = arb_mat([[as_ball(point_region(centre).range(derivative(g, x)))] for x in variables])
    matrix = arb_mat([list(map(as_ball, row)) for row in hessian(g, variables, box)])
    step = matrix.solve(gradient, nonstop=True).entries()  # not numbers, if it may be singular
    return all(box.box[x].lower < centre[x] - move < box.box[x].upper for x, move in zip(variables, step, strict=True))


def local_maximum(problem: Part, claim: Part, proof: Part) -> None:
    """In the neighbourhood, log f rises towards the faces that the box lies on, and is strictly concave along them."""
    question, inner, outer = question_of(problem, problem.get("hypothesis", TRUE)), claim["box"], proof["neighbourhood"]
    need(set(inner) == set(outer) == set(question.parameters), "each box must give each parameter, and nothing else")
    need(all(outer[x][0] < inner[x][0] <= inner[x][1] < outer[x][1] for x in inner), "the boxes are not nested")
    box = Region({x: Span(*ends) for x, ends in inner.items()})
    lower, upper = box.range(question.along({}, box))
    need(_ball(claim["log_lower"]) <= lower and upper <= _ball(claim["log_upper"]), "log f may not be as claimed")
    (goal,) = goals.interpret(*goals.assume(goal_of(question, None, {x: Span(*ends) for x, ends in outer.items()})))
    g, near = goal.objective, goal.region.hull
    need(near.is_regular(g, ANALYTIC), "log f is not seen to be smooth in the neighbourhood")
    for x in set(near.free) - set(box.free):
        face = {NEGATIVE: near.box[x].lower, POSITIVE: near.box[x].upper}.get(near.signs(derivative(g, x)))
        need(face == inner[x][0], f"log f is not seen to rise towards a face at which {x} is held")
    need(is_negative_definite(hessian(g, box.free, near)), "log f is not seen to be strictly concave there")
    need(not box.free or _holds_stationary_point(g, box, box.free), "the box is not seen to hold a stationary point")


def prove(problem: Part, claim: Part, proof: Part) -> None:
    kinds = {kind.__name__: kind for kind in (supremum, weight, joint_set, likelihood_set, local_maximum)}
    try:
        with ctx.workprec(proof["precision"]):
            kinds[claim["kind"]](problem, claim, proof)
    except (Empty, RecursionError):
        raise Unproved("a curve or a formula of the proof has no point with a value, or is nested too deeply") from None
