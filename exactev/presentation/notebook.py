"""What a notebook shows for a likelihood, a hypothesis or an answer."""

from contextlib import suppress

from exactev.budget import answering
from exactev.errors import Undecided
from exactev.evidence import Hypothesis, Likelihood, LikelihoodSet, Supremum, Value, Weight
from exactev.presentation import notation
from exactev.presentation.comparison import path
from exactev.presentation.numbers import DIGITS, brief, equation, figures, formula
from exactev.reports.report import EQUALS, IN, SUPREMUM, Line, Math, W, in_math_mode

_GLANCE_SECONDS = 1.0
_SHOWN_POINTS = 4
_GAP = Math("  ", r" \qquad ")


def latex_of(shown: object) -> str | None:
    """LaTeX between dollar signs, or None if it is not found at a glance; a notebook then shows the repr."""
    with suppress(Undecided, RecursionError), answering(_GLANCE_SECONDS):
        line = _line(shown)
        if line is not None and (data := getattr(shown, "data", None)) is not None:
            line = [*line, _GAP, f"(read {data})"]
        return None if line is None else rf"$\displaystyle {in_math_mode(line)}$"
    return None


def _line(shown: object) -> Line | None:
    match shown:
        case Weight():
            return _weight(shown)
        case Value():
            line = equation(W, figures(shown))
            return line[2:] if line[1] == EQUALS else line[1:]
        case Supremum():
            return [*equation(SUPREMUM, figures(shown.value)), *_location(shown)]
        case Likelihood():
            return _likelihood(shown)
        case LikelihoodSet():
            return _likelihood_set(shown)
        case Hypothesis():
            return notation.condition(shown.condition, shown.frame)
    return None


def _weight(weight: Weight) -> Line:
    first, second = (notation.condition(side.hypothesis, side.frame) for side in (weight.numerator, weight.denominator))
    return [*equation(W, figures(weight)), _GAP, "for ", *first, " against ", *second]


def _location(supremum: Supremum) -> Line:
    if not supremum.candidates:
        return [_GAP, "on an empty set"]
    with suppress(Undecided):
        if not supremum.attained:
            return [
                _GAP,
                "approached at " if supremum.winners[0].outside else "approached as ",
                *path(supremum.winners[0], supremum.frame, DIGITS),
            ]
        found = supremum.maximizers
        lines = [_maximizer(point, supremum) for point in found[:_SHOWN_POINTS]]
        more = len(found) > _SHOWN_POINTS or not supremum.isolated
        return [_GAP, "at ", *notation.listed(lines, " and at "), *[", among others"] * more]
    return []


def _maximizer(point: object, supremum: Supremum) -> Line:
    if supremum.frame.labels is None and isinstance(point, dict):
        return notation.point({x: value.node for x, value in point.items()}, supremum.frame, DIGITS)
    return [notation.label(point)]


def _likelihood(likelihood: Likelihood) -> Line:
    frame = likelihood.frame
    line = notation.likelihood(likelihood.formula, frame)
    if frame.labels is None:
        line += [_GAP, "for ", *notation.space(frame)]
    return line + ([", maximised over ", *notation.names(frame.hidden)] if frame.hidden else [])


def _likelihood_set(likely: LikelihoodSet) -> Line:
    frame = likely.hypothesis.frame
    level: Line = [Math("L >= ", r"L \ge "), brief(figures(1 / likely.level))]
    if frame.labels is not None:
        return [*notation.condition(likely.hypothesis.condition, frame), _GAP, "where ", *level]
    if likely.subject is None:
        return [Math("{(", r"\{("), *notation.names(frame.names), Math(") : ", ") : "), *level, Math("}", r"\}")]
    union = notation.union(notation.piece(piece, seconds=_GLANCE_SECONDS / 20) for piece in likely.pieces)
    return [formula(likely.subject), IN, *union, _GAP, "where ", *level]
