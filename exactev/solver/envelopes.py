"""A likelihood in one parameter as a product: the factors that hold waves, and the envelope that is the rest."""

from dataclasses import replace

from exactev.analysis.phases import possible_rational_zeros
from exactev.formula import stated
from exactev.formula.algebra import NoValue, add, divide
from exactev.formula.derivative import derivative
from exactev.formula.graph import INFINITY, MINUS_INFINITY, PI, TRUE, ZERO, Node, name, number
from exactev.region.line import solve_condition
from exactev.region.spans import Span
from exactev.solver.line import Line
from exactev.solver.outcome import Candidate, Move, Problem, Solver, contenders
from exactev.solver.windows import along_crests, one_period, oscillates


def _factors(formula: Node) -> list[Node]:
    if formula.op == "mul":
        return [factor for part in formula.args for factor in _factors(part)]
    if formula.op == "exp" and formula.args[0].op == "add":
        return [factor for term in formula.args[0].args for factor in _factors(stated.exp(term))]
    return [formula]


def envelope_and_wave(formula: Node) -> tuple[Node, Node]:
    factors = _factors(formula)
    waves = [factor for factor in factors if oscillates(factor)]
    return stated.mul(*[factor for factor in factors if factor not in waves]), stated.mul(*waves)


def with_constant_envelope(problem: Problem, span: Span) -> Problem | None:
    """The problem with a number put for an envelope that has one positive value throughout the span."""
    envelope, wave = envelope_and_wave(problem.formula)
    if not (envelope.names and wave.names):
        return None
    result, *others = {result for _, (_, result) in Line(envelope, problem.names[0], integer=False).parts(span)}
    if others or isinstance(result, NoValue) or result[0] <= 0 or result[1].names or result[1].op == "infinity":
        return None
    return replace(problem, formula=stated.mul(stated.exp(result[1]), wave))


def positive_tops(solver: Solver, problem: Problem) -> list[Candidate]:
    return [rival for rival in contenders(solver.solve(problem)) if rival.value != MINUS_INFINITY]


def at_far_crests(solver: Solver, problem: Problem) -> list[Candidate] | None:
    """Where the wave repeats and the envelope is highest at infinity, the supremum is the product of theirs.

    Whole numbers do as well as reals if the period is irrational, as their phases are then dense in every tail.
    """
    envelope, wave = envelope_and_wave(problem.formula)
    repeating = one_period(Problem(wave, TRUE, problem.names))
    if repeating is None or oscillates(problem.condition):
        return None
    period = repeating[1]
    if problem.integers and divide(period, PI).op != "number":
        return None
    spans = solve_condition(problem.condition, problem.names[0], integer=bool(problem.integers))
    ends = [end for span in spans for end in (span.lower, span.upper) if end.op == "infinity"]
    tops = positive_tops(solver, Problem(envelope, problem.condition, problem.names, problem.integers)) if ends else []
    if envelope.names:
        tops = [top for top in tops if top.value == INFINITY and top.moves[0].target in ends] or tops
        ends = [top.moves[0].target for top in tops]
    if not tops or any(end.op != "infinity" for end in ends):
        return None
    crests = positive_tops(solver, Problem(wave, TRUE, problem.names))
    if not crests or (problem.integers and any(crest.kind == "point" for crest in crests)):
        return None  # the value at a lone point need not be approached
    if tops[0].value != INFINITY and positive_tops(solver, Problem(stated.negate(wave), TRUE, problem.names)):
        return None  # two negative factors might do better
    met = [] if envelope.names else _at_whole_crests(solver, problem, wave, period)
    if met is None:
        return None
    heights = zip(ends, tops if envelope.names else tops[:1] * len(ends), strict=True)
    return met + [_far_crest(problem, crest, period, end, top.value) for end, top in heights for crest in crests]


def _far_crest(problem: Problem, crest: Candidate, period: Node, end: Node, height: Node) -> Candidate:
    value = INFINITY if INFINITY in (height, crest.value) else add(height, crest.value)
    moves = (Move(problem.names[0], end, -end.data),) if problem.integers else along_crests(crest.moves[0], period, end)
    return Candidate(value, moves, "limit")


def _at_whole_crests(solver: Solver, problem: Problem, wave: Node, period: Node) -> list[Candidate] | None:
    """The few whole numbers of the region that may be right on a crest. None if they are not known to be few."""
    if not problem.integers:
        return None
    variable = problem.names[0]
    suspects = set()
    for _, (part, result) in Line(wave, variable, integer=False).parts(Span(ZERO, period)):
        if not part.is_point and not isinstance(result, NoValue) and result[0] > 0:
            if (zeros := possible_rational_zeros(derivative(result[1], variable), variable)) is None:
                return None
            suspects |= {int(zero.p) for zero in zeros if zero.q == 1}
    pins = [stated.equal(name(variable), number(whole)) for whole in sorted(suspects)]
    return [rival for pin in pins for rival in solver.solve(problem.also(pin))]
