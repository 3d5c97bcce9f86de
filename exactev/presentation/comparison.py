"""The candidates for a supremum, compared."""

from contextlib import suppress

from exactev.budget import answering
from exactev.constants.enclosure import float_bounds
from exactev.constants.root import Root
from exactev.errors import Undecided
from exactev.evidence.frame import Frame
from exactev.evidence.supremum import Supremum
from exactev.evidence.value import Value
from exactev.formula import stated
from exactev.formula.algebra import log, subtract
from exactev.formula.distances import SUM
from exactev.formula.graph import INFINITY, ZERO, Node, name, walk
from exactev.formula.rewrite import substitute
from exactev.presentation import notation
from exactev.presentation.document import Block, Bullets, Display, Paragraph
from exactev.presentation.notation import LOG_F, MOST_LISTED, F
from exactev.presentation.numbers import brief, equation, figures, fits, formula, readable_form
from exactev.proof.candidates import Candidate, Move, contenders
from exactev.proof.steps import SmoothPiece
from exactev.reports.report import ABOUT, EQUALS, TENDS, Line, Span, decimal, joined

_MOST_EQUATIONS, _LONGEST_REPEATED = 4, 40
_KINDS = {"end": "end of the range", "plateau": "f is constant along here", "point": "", "zero": "", "limit": ""}


def changes_of_variable(supremum: Supremum) -> list[Block]:
    """Steps are written in the variables that the solver used, which its candidates lead back from."""
    variables = set(supremum.frame.variables)
    # A path to infinity has a variable of its own too, but no step is written in that.
    candidates = [candidate for candidate in supremum.candidates if candidate.value != INFINITY]
    moves = dict.fromkeys(move for candidate in candidates for move in candidate.moves if SUM not in move.target.names)
    changes = [move for move in moves if move.variable in move.target.names or move.target.names - variables]
    lines: list[Line] = [
        [formula(name(m.variable)), " becomes " if m.variable in m.target.names else EQUALS, formula(m.target)]
        for m in changes
    ]
    return [Paragraph(["A change of variable is used below: ", *notation.listed(lines, "; "), "."])] if lines else []


def lowered(logarithm: Node, offset: Node) -> Node:
    """A value of log f, without the constant that was left out."""
    with answering():
        return logarithm if logarithm.op == "infinity" else subtract(logarithm, offset)


def comparison(supremum: Supremum, digits: int, offset: Node) -> list[Block]:
    if not supremum.candidates:
        return [Paragraph(["No point of the space is in this hypothesis, and the supremum of an empty set is 0."])]
    winners, doubt = [], []
    try:
        winners = supremum.winners
    except Undecided:
        doubt = [Paragraph(["Which of the highest is the largest is undecided; the digits below hold either way."])]
    candidates = _without_repeats(supremum.candidates)
    if supremum.proof and any(node.rule == "localisation" for node in supremum.proof.nodes()):
        with answering():  # the others are corners of the search's small boxes, and no ends of the hypothesis
            candidates = contenders(candidates)
    shown = _highest(candidates, winners)
    lines = [
        _candidate(candidate, supremum.frame, digits, offset, candidate in winners and len(candidates) > 1)
        for candidate in shown
    ]
    count = len(candidates)
    if supremum.frame.labels is not None:  # of a long table, only the highest entries are candidates
        count = len(supremum.frame.labels_in(stated.all_of(supremum.hypothesis, supremum.given)))
    if count > len(shown):
        lines.append([f"and {count - len(shown):,} more, none of them higher"])
    opening = "Compare the points where the supremum can be:" if len(candidates) > 1 else "One candidate is left:"
    return [
        Paragraph([opening]),
        Bullets([line for place, line in enumerate(lines) if line not in lines[:place]]),
        *doubt,
        *_equations(supremum, shown, digits),
    ]


def _without_repeats(candidates: tuple[Candidate, ...]) -> list[Candidate]:
    """A limit at a point where f takes that same value says nothing more."""
    taken = {
        (candidate.value, tuple((m.variable, m.target) for m in candidate.moves))
        for candidate in candidates
        if candidate.attained
    }
    return [
        candidate
        for candidate in dict.fromkeys(candidates)
        if candidate.attained or (candidate.value, tuple((m.variable, m.target) for m in candidate.moves)) not in taken
    ]


def _highest(candidates: list[Candidate], winners: list[Candidate]) -> list[Candidate]:
    """As many as are listed; those in one parameter from left to right."""
    with answering():
        if len(candidates) > MOST_LISTED:
            candidates = sorted(
                candidates, key=lambda candidate: (candidate not in winners, -float_bounds(candidate.value)[1])
            )
        candidates = candidates[:MOST_LISTED]
        if all(len(candidate.moves) == 1 and not candidate.moves[0].target.names for candidate in candidates):
            candidates.sort(
                key=lambda candidate: (sum(float_bounds(candidate.moves[0].target)), candidate.moves[0].side)
            )
    return candidates


def path(candidate: Candidate, frame: Frame, digits: int) -> Line:
    """The candidate's point, or the limits that lead to it."""
    with answering(frame.timeout):
        coordinates = candidate.point()
    if coordinates:
        return notation.point(coordinates, frame, digits)
    return joined(", ", [_move(move, digits) for move in candidate.moves]) or [f"the {candidate.kind}"]


def _candidate(candidate: Candidate, frame: Frame, digits: int, offset: Node, is_highest: bool) -> Line:
    remarks = [
        _KINDS.get(candidate.kind, candidate.kind) if candidate.moves else "",
        "other points may have this value too"
        if candidate.doubt
        else "one point of many with this value" * candidate.non_isolated,
        "a limit of points of the hypothesis" * candidate.outside,
        "only an upper bound" * (not candidate.proved),
    ]
    remark = f" ({'; '.join(filter(None, remarks))})" if any(remarks) else ""
    height = _height(lowered(candidate.value, offset), frame, digits, not candidate.attained)
    return [*path(candidate, frame, digits), f"{remark}: ", *height, *[", the highest"] * is_highest]


def _move(move: Move, digits: int) -> Line:
    subject = formula(name(move.variable))
    known = None if move.target.names else figures(Value(move.target), digits)
    if not move.side:
        return equation(subject, known) if known else [subject, EQUALS, formula(move.target)]
    way = [] if move.target.op == "infinity" else [" from above" if move.side > 0 else " from below"]
    return [subject, TENDS, brief(known) if known else formula(move.target), *way]


def _height(logarithm: Node, frame: Frame, digits: int, is_limit: bool) -> Line:
    value = Value.from_log(logarithm, frame.timeout)
    if logarithm.op == "infinity" or (frame.labels is not None and value.node.op == "number"):
        return [F, TENDS if is_limit else EQUALS, formula(value.node)]
    if logarithm.op == "number":
        return [LOG_F, TENDS if is_limit else EQUALS, formula(logarithm)]
    rounded: Span = "undecided"
    with suppress(Undecided):
        rounded = decimal(value.log().decimal(digits))
    return [LOG_F, TENDS if is_limit else ABOUT, rounded]


def _equations(supremum: Supremum, shown: list[Candidate], digits: int) -> list[Block]:
    """The equations of the roots that a search found. Those of algebraic numbers stand with the score."""
    found: list[Node | None] = []
    for candidate in shown:
        leaves = [part for move in candidate.moves for part in walk(move.target) if part.op == "root"]
        values = (Value(leaf, timeout=supremum.frame.timeout) for leaf in leaves)
        if any(readable_form(figures(value, digits)) is None for value in values):
            found += [
                x for root in dict.fromkeys(leaf.data.root for leaf in leaves) for x in _solved_by(candidate, root)
            ]
    equations = [x for x in dict.fromkeys(found) if x is not None and fits(x)]
    is_score_shown = any(isinstance(step, SmoothPiece) for step in supremum.steps)
    if not found or (is_score_shown and not all(fits(x, _LONGEST_REPEATED) for x in equations)):
        return []
    if len(equations) < len(set(found)) or len(equations) > _MOST_EQUATIONS:
        return [Paragraph(["The decimals stand for proved solutions of the equations for a critical point."])]
    return [Paragraph(["The decimals stand for proved solutions of"]), Display([[formula(x)] for x in equations])]


def _solved_by(candidate: Candidate, root: Root) -> list[Node | None]:
    """A root's equations in the candidate's own coordinates; None if they have other unknowns.

    A search may run over the logarithm of a parameter, under that parameter's name.
    """
    with answering():
        meanings = {move.target: name(move.variable) for move in candidate.moves}
        meanings |= {target.args[0]: log(variable) for target, variable in meanings.items() if target.op == "exp"}
        if not all(leaf in meanings for leaf in root.coordinates):
            return [None]
        unknowns = {unknown: meanings[leaf] for unknown, leaf in zip(root.names, root.coordinates, strict=True)}
        return [stated.equal(substitute(left, unknowns), ZERO) for left in root.equations]
