"""The solver's steps, in words."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

from exactev.analysis.zeros import closed_form_zeros, inside
from exactev.budget import answering
from exactev.constants.equations import Throughout
from exactev.errors import Undecided
from exactev.evidence.value import Value
from exactev.formula.algebra import mul, negate, power
from exactev.formula.graph import TRUE, Node, name, number, walk
from exactev.formula.rational import cancel, factor
from exactev.formula.rows import row_count
from exactev.presentation import notation
from exactev.presentation.document import Block, Display, Paragraph
from exactev.presentation.notation import LOG_F, MOST_LISTED
from exactev.presentation.numbers import SECONDS_FOR_A_FORM, equation, figures, fits, formula, minimal_equation
from exactev.region.line import solve_condition
from exactev.reports.report import EQUALS, Line, joined
from exactev.solver.outcome import Step

_LONGEST_COMBINED_SCORE = 120


def narrate(steps: Sequence[Step], digits: int) -> list[Block]:
    distinct = list(dict.fromkeys(steps))
    for place, (step, following) in enumerate(pairwise(distinct)):
        if step.kind == "profile" and step.formulas[1:] == following.formulas[:1]:  # the next step shows this log f
            distinct[place] = replace(step, formulas=step.formulas[:1])
    blocks = [block for step in distinct[:MOST_LISTED] for block in _narrate(step, digits)]
    if left_out := distinct[MOST_LISTED:]:
        kinds = ", ".join(dict.fromkeys(step.kind for step in left_out))
        blocks.append(Paragraph([f"The other {len(left_out):,} steps ({kinds}) are left out."]))
    return blocks


def _narrate(step: Step, digits: int) -> list[Block]:
    return _smooth_piece(step, digits) if step.kind == "smooth piece" else _TELLERS.get(step.kind, _other)(step)


def _where(step: Step, sentence: Line) -> Paragraph:
    """The sentence, which starts with prose in lower case, after the condition under which it holds."""
    if step.where == TRUE:
        return Paragraph([str(sentence[0])[0].upper() + str(sentence[0])[1:], *sentence[1:]])
    return Paragraph(["Where ", formula(step.where), ", ", *sentence])


def _log_f(objective: Node) -> Line:
    return [LOG_F, EQUALS, formula(objective)]


def _smooth_piece(step: Step, digits: int) -> list[Block]:
    (variable,), (objective, score) = step.variables, step.formulas
    return [
        _where(step, ["the log-likelihood and its derivative, the score, are"]),
        Display([_log_f(objective), [notation.slope(variable), EQUALS, formula(score), *_combined(score)]]),
        *_zeros(step, digits),
    ]


def _combined(score: Node) -> Line:
    """The score over a common denominator, from which its zeros can be read."""
    if score.op == "add" and not row_count(score) and fits(score, 2 * _LONGEST_COMBINED_SCORE):
        with suppress(Undecided), answering(SECONDS_FOR_A_FORM):
            combined = _over_one_denominator(score)
            if combined.op != "add" and fits(combined, _LONGEST_COMBINED_SCORE):
                return [EQUALS, formula(combined)]
    return []


def _over_one_denominator(score: Node) -> Node:
    """Factors keep the sign that they have in the score: 1 - p does not turn into p - 1."""
    content, factors = factor(cancel(score))
    written = set(walk(score))
    for place, (base, exponent) in sorted(enumerate(factors), key=lambda entry: entry[1][1]):
        takes_the_sign = exponent == 1 and content < 0
        if base.op == "add" and exponent.q == 1 and base not in written and (takes_the_sign or negate(base) in written):
            factors[place] = negate(base), exponent
            content *= (-1) ** int(exponent.p % 2)
    return mul(number(content), *[power(*pair) for pair in factors])


def _zeros(step: Step, digits: int) -> list[Block]:
    if step.method != "critical points":
        search = "A search in interval arithmetic isolates each zero of the score that could be the highest point."
        return [Paragraph([search])]
    (variable,), score = step.variables, step.formulas[1]
    try:
        with answering():  # a step keeps its score but not the zeros, so the solver's own call is repeated
            (span,) = solve_condition(step.where, variable)
            zeros = closed_form_zeros(score, variable)
            zeros = zeros and inside(zeros, span.lower, span.upper)
    except Throughout:
        return [Paragraph(["The score is zero throughout, so the likelihood is constant there."])]
    if not zeros:
        return [] if zeros is None else [Paragraph(["The score is never zero there."])]
    known = [(zero, figures(Value(zero), digits)) for zero in zeros[: MOST_LISTED + 1]]
    places = notation.listed((equation(formula(name(variable)), shown) for _, shown in known), " and ")
    equations = dict.fromkeys(filter(None, [minimal_equation(variable, *pair) for pair in known]))
    sentence: Line = ["The score is zero at ", *places]
    if not equations:
        return [Paragraph([*sentence, "."])]
    return [Paragraph([*sentence, ". The decimals stand for roots of"]), Display([[formula(x)] for x in equations])]


def _substitute(step: Step) -> list[Block]:
    replacement: Line = [*notation.names(step.variables), EQUALS, formula(step.formulas[0])]
    case: Line = [formula(step.where), ", that is, "] if step.formulas[0].names else []
    return [Paragraph(["Take the case ", *case, *replacement, ", which leaves one parameter fewer."])]


def _profile(step: Step) -> list[Block]:
    variable, (best, *objectives) = notation.names(step.variables), step.formulas
    return [
        _where(step, ["find the best ", *variable, " for given values of the others, and put it in:"]),
        Display([[*variable, EQUALS, formula(best)], *map(_log_f, objectives)]),
    ]


def _separate(step: Step) -> list[Block]:
    sentence: Line = ["the terms of ", LOG_F, " in ", *notation.names(step.variables)]
    return [Paragraph(["Maximise ", *sentence, " on their own, as no other term or constraint is tied to them."])]


def _concave(step: Step) -> list[Block]:
    sentence: Line = ["the log-likelihood is concave in ", *notation.names(step.variables), ":"]
    reason = "So a point where its gradient is zero is the highest; if there is none here, the boundary is searched."
    return [_where(step, sentence), Display([_log_f(step.formulas[0])]), Paragraph([reason])]


def _multinomial(step: Step) -> list[Block]:
    objective, *values = step.formulas
    reason = "It is multinomial, so by Gibbs' inequality its free maximum gives each cell its share of the counts:"
    point = [[formula(name(x)), EQUALS, formula(value)] for x, value in zip(step.variables, values, strict=True)]
    return [
        _where(step, ["the log-likelihood is"]),
        Display([_log_f(objective)]),
        Paragraph([reason]),
        Display([notation.listed(point)]),
    ]


def _search(step: Step) -> list[Block]:
    reason = "Branch and bound cuts this region into boxes, and discards each that is proved to hold no higher point."
    return [_where(step, ["the log-likelihood is"]), Display([_log_f(step.formulas[0])]), Paragraph([reason])]


def _period(step: Step) -> list[Block]:
    period = formula(step.formulas[0])
    return [Paragraph(["The likelihood has the period ", period, ", so a window of a few periods holds the supremum."])]


def _tails(step: Step) -> list[Block]:
    lower, upper = map(formula, step.formulas)
    sentence: Line = ["Interval bounds prove that the supremum lies where ", *notation.names(step.variables)]
    return [Paragraph([*sentence, " is between ", lower, " and ", upper, "."])]


def _other(step: Step) -> list[Block]:
    parts = joined("; ", [[formula(part)] for part in step.formulas])
    sentence: Line = [f"apply {step.method or step.kind} in ", *notation.names(step.variables)]
    return [_where(step, [*sentence, *([": ", *parts] if parts else []), "."])]


_TELLERS: dict[str, Callable[[Step], list[Block]]] = {
    "substitute": _substitute,
    "profile": _profile,
    "separate": _separate,
    "concave": _concave,
    "multinomial": _multinomial,
    "search": _search,
    "period": _period,
    "tails": _tails,
}
