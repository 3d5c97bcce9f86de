"""The supremum in one parameter, at a critical point or an end of a piece on which log f is analytic."""

from exactev.formula.functions import PERIODIC
from exactev.proof.candidates import Candidate
from exactev.region.line import solve_condition
from exactev.region.spans import LINE, Span
from exactev.solver.line import Univariate
from exactev.solver.piece import Piece
from exactev.solver.rules import Attempt, Declined, Working, rule
from exactev.solver.smooth import Smooth


@rule(
    "smooth pieces",
    "The line is cut wherever a sign that f depends on changes. On each open piece the supremum is at a zero of the "
    "score or towards an end, and the cuts are evaluated one by one.",
    general=True,
)
def smooth_pieces(goal: Univariate) -> Attempt:
    return (yield from on_span(goal, LINE))


def on_span(goal: Univariate, span: Span) -> Working[list[Candidate]]:
    return on_spans(goal, solve_condition(goal.problem.condition, goal.line.variable, span, goal.line.integer))


def on_spans(goal: Univariate, spans: list[Span]) -> Working[list[Candidate]]:
    """They lie in the region."""
    found, pieces = goal.line.candidates(spans, goal.problem.incumbent)
    for piece in pieces:  # noqa: UP028 (a list's iterator cannot be sent the driver's replies)
        yield piece
    return found


@rule("one piece", "The same where log f is known to be analytic on the whole interval.")
def one_piece(smooth: Smooth) -> Attempt:
    if smooth.objective.has(*PERIODIC):
        return Declined("log f oscillates")
    span = smooth.cell.span(smooth.names[0])
    piece = Piece(smooth.names[0], span, smooth.objective)
    found = piece.candidates(span, False, smooth.incumbent)
    yield piece.step()
    return found
