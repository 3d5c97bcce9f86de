"""The solver's steps, in words."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import zip_longest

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
from exactev.proof.steps import (
    BoxSearch,
    Concavity,
    Divergence,
    Envelope,
    Nesting,
    NormalEquations,
    Period,
    Profile,
    Relaxation,
    Separation,
    SmoothPiece,
    StationaryPoint,
    Step,
    Substitution,
    Window,
)
from exactev.region.line import solve_condition
from exactev.reports.report import EQUALS, Line

_LONGEST_COMBINED_SCORE = 120


def narrate(steps: Sequence[Step], digits: int) -> list[Block]:
    distinct = list(dict.fromkeys(steps))
    told = list(zip_longest(distinct, distinct[1:]))[:MOST_LISTED]
    blocks = [block for step, following in told for block in _narrate(step, following, digits)]
    if left_out := distinct[MOST_LISTED:]:
        kinds = ", ".join(dict.fromkeys(step.method for step in left_out))
        blocks.append(Paragraph([f"The other {len(left_out):,} steps ({kinds}) are left out."]))
    return blocks


def _narrate(step: Step, following: Step | None, digits: int) -> list[Block]:
    names = notation.names(step.variables)
    match step:
        case SmoothPiece():
            return _smooth_piece(step, digits)
        case Profile(_, best, objective, where):
            is_shown_next = getattr(following, "objective", None) == objective
            return [
                _where(where, ["find the best ", *names, " for given values of the others, and put it in:"]),
                Display([[*names, EQUALS, formula(best)], *([] if is_shown_next else [_log_f(objective)])]),
            ]
        case NormalEquations(_, objective):
            quadratic: Line = ["The log-likelihood is a concave quadratic in ", *names]
            return [
                Paragraph([*quadratic, ". Solve the normal equations and put their solution in:"]),
                Display([_log_f(objective)]),
            ]
        case Nesting(_, fit):
            only: Line = ["The log-likelihood depends on ", *names, " only through the following, and rises with it."]
            plan = " So it is maximised first, as if it were log f, and its supremum is then put in:"
            return [Paragraph([*only, plan]), Display([[formula(fit)]])]
        case Concavity(_, objective, where):
            reason = (
                "So a point where its gradient is zero is the highest; if there is none here, the boundary is searched."
            )
            sentence = _where(where, ["the log-likelihood is concave in ", *names, ":"])
            return [sentence, Display([_log_f(objective)]), Paragraph([reason])]
        case StationaryPoint(variables, objective, values):
            reason = (
                "It is multinomial, so by Gibbs' inequality its free maximum gives each cell its share of the counts:"
            )
            point = [[formula(name(x)), EQUALS, formula(value)] for x, value in zip(variables, values, strict=True)]
            return [*_log_f_is(TRUE, objective), Paragraph([reason]), Display([notation.listed(point)])]
        case BoxSearch(_, objective, where):
            reason = "Branch and bound cuts this region into boxes, and discards each that is proved to hold "
            return [*_log_f_is(where, objective), Paragraph([reason + "no higher point."])]
    return [Paragraph(_sentence(step, names))]


def _sentence(step: Step, names: Line) -> Line:
    match step:
        case Substitution(_, value, surface):
            case: Line = [formula(surface), ", that is, "] if value.names else []
            return ["Take the case ", *case, *names, EQUALS, formula(value), ", which leaves one parameter fewer."]
        case Separation():
            terms: Line = ["Maximise the terms of ", LOG_F, " in ", *names]
            return [*terms, " on their own, as no other term or constraint is tied to them."]
        case Relaxation(_, dropped):
            return ["Leave out ", formula(dropped), " for now: the maximum without it turns out to satisfy it."]
        case Period(_, period):
            return [
                "The likelihood has the period ",
                formula(period),
                ", so a window of a few periods holds the supremum.",
            ]
        case Envelope(_, envelope, oscillating):
            factors: Line = ["The likelihood is the envelope ", formula(envelope), " times ", formula(oscillating)]
            return [
                *factors,
                ". It is at most the product of their suprema, and reaches or nears that at the peaks of the second.",
            ]
        case Divergence():
            return ["The likelihood tends to infinity along the path below."]
        case Window(_, lower, upper):
            place: Line = [*names, " is between ", formula(lower), " and ", formula(upper)]
            return ["Interval bounds prove that the supremum lies where ", *place, "."]
    raise TypeError(f"no words for a {type(step).__name__}")


def _log_f_is(where: Node, objective: Node) -> list[Block]:
    return [_where(where, ["the log-likelihood is"]), Display([_log_f(objective)])]


def _where(where: Node, sentence: Line) -> Paragraph:
    """The sentence, which starts with prose in lower case, after the condition under which it holds."""
    if where == TRUE:
        return Paragraph([str(sentence[0])[0].upper() + str(sentence[0])[1:], *sentence[1:]])
    return Paragraph(["Where ", formula(where), ", ", *sentence])


def _log_f(objective: Node) -> Line:
    return [LOG_F, EQUALS, formula(objective)]


def _smooth_piece(step: SmoothPiece, digits: int) -> list[Block]:
    (variable,), objective, score = step.variables, step.objective, step.score
    return [
        _where(step.where, ["the log-likelihood and its derivative, the score, are"]),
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


def _zeros(step: SmoothPiece, digits: int) -> list[Block]:
    if step.method != "critical points":
        search = "A search in interval arithmetic isolates each zero of the score that could be the highest point."
        return [Paragraph([search])]
    (variable,), score = step.variables, step.score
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
