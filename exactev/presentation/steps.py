"""The solver's steps, in words."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise, zip_longest

from exactev.analysis.zeros import closed_form_zeros, inside
from exactev.budget import answering
from exactev.constants import sign
from exactev.constants.enclosure import rational_between
from exactev.constants.equations import Throughout
from exactev.errors import Undecided
from exactev.evidence.value import Value
from exactev.formula import stated
from exactev.formula.algebra import mul, negate, power, terms_of
from exactev.formula.distances import SUM
from exactev.formula.graph import TRUE, Node, name, number, walk
from exactev.formula.rational import cancel, factor
from exactev.formula.rewrite import substitute
from exactev.formula.rows import row_count
from exactev.presentation import notation
from exactev.presentation.document import Block, Display, Paragraph
from exactev.presentation.notation import LOG_F, MOST_LISTED, F
from exactev.presentation.numbers import (
    DISTANCES,
    SECONDS_FOR_A_FORM,
    equation,
    figures,
    fits,
    formula,
    minimal_equation,
)
from exactev.presentation.outline import Fixed, Median, Remark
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
from exactev.reports.report import EQUALS, Line, Math

_LONGEST_COMBINED_SCORE = 120
_CONSTANT = Math(" + const", r" + \text{const}")


def narrate(steps: Sequence[Step], digits: int, shown: set[Node]) -> list[Block]:
    """`shown` holds the log-likelihoods that have been written, so that none is written twice."""
    runs: list[list[Step]] = []
    for step in dict.fromkeys(steps):
        if runs and _continues(runs[-1], step):
            runs[-1].append(step)
        else:
            runs.append([step])
    told = list(zip_longest(runs, [run[0] for run in runs[1:]]))[:MOST_LISTED]
    blocks = [block for run, following in told for block in _narrate(run, following, digits, shown)]
    if left_out := [step for run in runs[MOST_LISTED:] for step in run]:
        kinds = ", ".join(dict.fromkeys(step.method for step in left_out))
        blocks.append(Paragraph([f"The other {len(left_out):,} steps ({kinds}) are left out."]))
    return blocks


def _continues(run: list[Step], step: Step) -> bool:
    """Whether the step is told in one sentence with those before it."""
    last = run[-1]
    if isinstance(last, Profile) and isinstance(step, Profile):
        return step.where == TRUE and step.variables[0] in last.objective.names
    return isinstance(last, Fixed) and isinstance(step, Fixed)


def _narrate(run: list[Step], following: Step | None, digits: int, shown: set[Node]) -> list[Block]:
    step, names = run[-1], notation.names([x for each in run for x in each.variables])
    solved: list[Line] = [
        [formula(name(x.variables[0])), EQUALS, formula(x.best if isinstance(x, Profile) else x.value)]
        for x in run
        if isinstance(x, Profile | Fixed)
    ]
    match step:
        case SmoothPiece():
            return _smooth_piece(step, digits, shown)
        case Fixed():
            return [Paragraph(["The space and the hypothesis fix"]), Display([notation.listed(solved)])]
        case Profile(_, _, objective, _):
            is_shown_next = getattr(following, "objective", None) == objective or isinstance(following, Median)
            best: Line = ["with the others held, the maximum over ", *names, " in turn" * (len(run) > 1)]
            ends = " is at an end of the range or at a zero of the score. The score is zero at"
            return [
                _where(getattr(run[0], "where", TRUE), [*best, ends]),
                Display([notation.listed(solved), *([] if is_shown_next else [_log_f(objective)])]),
                *_distances_named(objective),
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
            if _varying(objective) in shown:
                return []
            shown.add(_varying(objective))
            reason = "So it is highest where its gradient is zero or, with no such point, on the boundary."
            sentence = _where(where, ["the log-likelihood is concave in ", *names, ":"])
            return [sentence, Display([_log_f(objective)]), Paragraph([reason])]
        case StationaryPoint(variables, objective, values):
            shown.add(_varying(objective))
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
        case Substitution(_, value, _):
            edge = "With no maximum inside the region, the supremum would be on a boundary or at a kink. Take the case "
            return [edge, *names, EQUALS, formula(value), ", which leaves one parameter fewer."]
        case Remark(_, text):
            return [text]
        case Median(_, lower, upper):
            ends = [formula(number(end)) for end in (lower, upper)]
            place: Line = [*names, EQUALS, ends[0]] if lower == upper else ["from ", ends[0], " to ", ends[1]]
            return [
                "The likelihood falls as the sum of the distances from ",
                *names,
                " to the data grows. That sum falls while most of its weight lies above ",
                *names,
                " and rises once most lies below, so it is least at the median, ",
                *place,
                ". The supremum is there, or as near to it as the hypothesis allows.",
            ]
        case Separation():
            terms: Line = ["Maximise the terms of ", LOG_F, " in ", *names, " on their own, as nothing else is tied"]
            return [*terms, " to them. Here ", LOG_F, " stands for these terms."]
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
            place = [*names, " is between ", formula(lower), " and ", formula(upper)]
            return ["Bounds on f prove that the supremum lies where ", *place, "."]
    raise TypeError(f"no words for a {type(step).__name__}")


def _log_f_is(where: Node, objective: Node) -> list[Block]:
    return [_where(where, ["the log-likelihood is"]), Display([_log_f(objective)])]


def _where(where: Node, sentence: Line) -> Paragraph:
    """The sentence, which starts with prose in lower case, after the condition under which it holds."""
    if where == TRUE:
        return Paragraph([str(sentence[0])[0].upper() + str(sentence[0])[1:], *sentence[1:]])
    return Paragraph(["Where ", formula(where), ", ", *sentence])


def _varying(objective: Node) -> Node:
    return stated.add(*[term for term in terms_of(objective) if term.names]) if objective.names else objective


def _log_f(objective: Node) -> Line:
    """Terms that are free of the parameters have no part in finding a maximum."""
    varying = _varying(objective)
    return [LOG_F, EQUALS, formula(varying), *[_CONSTANT] * (varying != objective)]


def _distances_named(objective: Node) -> list[Block]:
    meaning: Line = ["Here ", DISTANCES, " is the sum of the distances in ", F, ". Put this in."]
    return [Paragraph(meaning)] if SUM in objective.names else []


def _smooth_piece(step: SmoothPiece, digits: int, shown: set[Node]) -> list[Block]:
    (variable,), objective, score = step.variables, step.objective, step.score
    zeros = _zeros(step, digits)
    if objective in shown:
        again: list[Block] = [_where(step.where, ["the score is as before."])]
        return [*again, *zeros] if step.method == "critical points" else again
    shown.add(objective)
    return [
        _where(step.where, ["the log-likelihood and its derivative, the score, are"]),
        Display([_log_f(objective), [notation.slope(variable), EQUALS, formula(score), *_combined(score)]]),
        *zeros,
    ]


def _signs(score: Node, variable: str, ends: list[Node]) -> list[int]:
    """Between each end and the next. The score is analytic there, and has no zero."""
    with suppress(Undecided), answering(SECONDS_FOR_A_FORM):
        return [sign(substitute(score, {variable: number(rational_between(*pair))})) for pair in pairwise(ends)]
    return []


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
        signs = [] if zeros is None else _signs(score, variable, [span.lower, span.upper])
        way = "" if not signs else ": it is positive, so f rises" if signs[0] > 0 else ": it is negative, so f falls"
        return [] if zeros is None else [Paragraph([f"The score is never zero there{way}."])]
    signs = _signs(score, variable, [span.lower, *zeros, span.upper]) if len(zeros) <= MOST_LISTED else []
    words = ["positive" if each > 0 else "negative" for each in signs]
    why = f" From left to right it is {', then '.join(words)}, so f is highest locally where it turns negative."
    if signs == [1, -1]:
        why = " It is positive before that point and negative after it, so the point is a maximum."
    reason: list[Block] = [Paragraph([why.strip()])] if (1, -1) in pairwise(signs) else []
    known = [(zero, figures(Value(zero), digits)) for zero in zeros[: MOST_LISTED + 1]]
    places = notation.listed((equation(formula(name(variable)), shown) for _, shown in known), " and ")
    equations = dict.fromkeys(filter(None, [minimal_equation(variable, *pair) for pair in known]))
    sentence: Line = ["The score is zero at ", *places]
    if not equations:
        return [Paragraph([*sentence, ".", why * bool(reason)])]
    return [
        Paragraph([*sentence, ". The decimals stand for roots of"]),
        Display([[formula(x)] for x in equations]),
        *reason,
    ]
