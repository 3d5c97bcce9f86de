"""The working of an answer in symbols: for each case of the constants, where the maximum is and why."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from exactev.common.asking import asking
from exactev.formula.graph import INFINITY, MINUS_INFINITY, TRUE, ZERO, name
from exactev.presentation import notation
from exactev.presentation.document import Block, Bullets, Display, Heading, Paragraph
from exactev.reports.report import EQUALS, SIDES, SUPREMUM, TENDS, Line, Math, W
from exactev.reports.symbols import case_lines
from exactev.symbolic import SymbolicSupremum, SymbolicWeight
from exactev.symbolic.peaks import Coordinate, Peak, Reason


def working(answer: SymbolicSupremum | SymbolicWeight) -> list[Block]:
    with asking(answer.timeout):
        return [*_problem(answer), *(_weight(answer) if isinstance(answer, SymbolicWeight) else _supremum(answer))]


def _problem(answer: SymbolicSupremum | SymbolicWeight) -> Iterator[Block]:
    question = answer.question
    yield Heading(["The problem"])
    yield Display([notation.likelihood(question.constants.in_print(question.formula), question.frame)])
    known: Line = [" The constants satisfy: ", answer.domain, "."] if answer.domain != TRUE else []
    given: Line = [" It is given that ", answer.given, "."] if answer.given != TRUE else []
    yield Paragraph(["The parameters satisfy: ", *notation.space(question.frame), ".", *known, *given])
    if legend := question.constants.legend(question.formula):
        yield Paragraph([f"The sample enters only through its sufficient statistics: {'; '.join(legend)}."])


def _weight(weight: SymbolicWeight) -> Iterator[Block]:
    for side, supremum in zip(SIDES, (weight.numerator, weight.denominator), strict=True):
        yield from _supremum(supremum, [side, ": "])
    yield Heading(["The weight of evidence"])
    yield Paragraph([W, " is the supremum on ", SIDES[0], " over that on ", SIDES[1], ":"])
    yield Display(case_lines(weight, W))


def _supremum(supremum: SymbolicSupremum, label: Sequence[str | Math] = ()) -> Iterator[Block]:
    yield Heading(["The supremum on ", *label, *notation.condition(supremum.hypothesis, supremum.question.frame)])
    cases = supremum.working()
    for place, (condition, peaks) in enumerate(cases):
        if len(cases) > 1:
            opening = "If " if place == 0 else "Otherwise, if "
            yield Paragraph(["Otherwise:"] if condition == TRUE else [opening, condition, ":"])
        if isinstance(peaks, str) or not peaks:
            yield Paragraph([f"There is no supremum: {peaks}." if peaks else "The hypothesis is empty."])
            continue
        for count, peak in enumerate(peaks):
            if len(peaks) > 1:
                yield Paragraph(["One candidate:" if count == 0 else "Another candidate:"])
            yield Bullets(list(_steps(peak)))
    yield Paragraph(["So"])
    yield Display(case_lines(supremum, SUPREMUM))


def _steps(peak: Peak) -> Iterator[Line]:
    """In the order of elimination."""
    if peak.value == MINUS_INFINITY:
        yield [notation.F, " is zero throughout."]
        return
    steps = peak.coordinates[::-1]
    for place, each in enumerate(steps):
        later = [other.variable for other in steps[place + 1 :]]
        fixed: Line = ["for fixed ", *notation.names(later), ": "] if later and each.reason is not Reason.CHANGE else []
        yield [*fixed, *_reason(each)]
    if peak.value == INFINITY:
        yield [notation.F, " is unbounded."]


def _reason(step: Coordinate) -> Line:
    variable, score = name(step.variable), step.score or ZERO
    slope: Line = [notation.slope(step.variable), EQUALS, score]
    at: Line = [variable, EQUALS, step.target]
    rising = " is negative just above" if step.side > 0 else " is positive just below"
    match step.reason:
        case Reason.TURN:
            return ["the score ", *slope, " is zero at ", *at, ", positive just below and negative just above."]
        case Reason.EDGE if step.score is not None:
            return ["the score ", *slope, rising, " ", *at, ", so ", notation.F, " rises up to that point."]
        case Reason.EDGE:
            return [*at, " is a point that the space, the hypothesis or the formula singles out."]
        case Reason.LIMIT:
            tends: Line = [variable, TENDS, step.target]
            return [
                "by the sign of the score ",
                *slope,
                ", ",
                notation.F,
                " rises as ",
                *tends,
                ", which is not reached.",
            ]
        case Reason.FLAT:
            return [notation.F, " does not depend on ", variable, " here, so ", *at, " serves."]
        case Reason.STEP:
            ratio: Line = ["the logarithm of the ratio of each term to the one before is ", score]
            return [*ratio, "; it is not negative up to ", *at, ", and not positive beyond."]
    return ["write ", *at, "."]
