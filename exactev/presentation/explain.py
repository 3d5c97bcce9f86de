"""The working of a weight or a supremum as a student would write it, from the steps that the solver took."""

from __future__ import annotations

from contextlib import suppress
from itertools import takewhile

from exactev.budget import answering
from exactev.errors import InvalidInput, Undecided
from exactev.evidence.supremum import Supremum
from exactev.evidence.weight import Grade, Weight
from exactev.formula.graph import INFINITY, MINUS_INFINITY, TRUE, ZERO, walk
from exactev.presentation import notation, symbols
from exactev.presentation.comparison import changes_of_variable, comparison
from exactev.presentation.document import Block, Display, Heading, Paragraph, check_format, write
from exactev.presentation.numbers import DIGITS, equation, figures
from exactev.presentation.sampling import as_float
from exactev.presentation.steps import narrate
from exactev.proof.steps import SmoothPiece, Step
from exactev.region.line import solve_condition
from exactev.reports.report import ABOUT, SUPREMUM, Line, Math, W
from exactev.symbolic import SymbolicSupremum, SymbolicWeight
from exactev.writing.latex import decimal_latex

Explained = Weight | Supremum | SymbolicWeight | SymbolicSupremum
_SECONDS_FOR_AN_ANSWER = 2.0
_SIDES = Math("H1", "H_1"), Math("H2", "H_2")
_SUPREMA = [Math(f"sup f on {side.text}", rf"\sup_{{{side.latex}}} f") for side in _SIDES]
_RATIO = Math("W = (sup f on H1)/(sup f on H2)", rf"W = \frac{{{_SUPREMA[0].latex}}}{{{_SUPREMA[1].latex}}}")
_GRADES = {
    Grade.VERY_STRONG: (Math("W >= 32", r"W \ge 32"), "very strong", _SIDES),
    Grade.STRONG: (Math("8 <= W < 32", r"8 \le W < 32"), "strong", _SIDES),
    Grade.WEAK: (Math("1/8 < W < 8", "1/8 < W < 8"), "weak", None),
    Grade.STRONG_AGAINST: (Math("1/32 < W <= 1/8", r"1/32 < W \le 1/8"), "strong", _SIDES[::-1]),
    Grade.VERY_STRONG_AGAINST: (Math("W <= 1/32", r"W \le 1/32"), "very strong", _SIDES[::-1]),
}


class Explanation(str):
    """A string that the prompt shows without quotes, and that a notebook typesets unless it is LaTeX source."""

    markdown: str | None = None

    def __repr__(self) -> str:
        return str(self)

    def _repr_markdown_(self) -> str | None:
        return self.markdown


def explain(answer: Explained, format: str = "text", *, digits: int = DIGITS) -> Explanation:
    """The working as "text", "markdown", "latex" (to paste into a document) or "latex-document" (to compile)."""
    check_format(format)
    blocks = working(answer, digits)
    explanation = Explanation(write(blocks, format))
    explanation.markdown = None if format.startswith("latex") else write(blocks, "markdown")
    return explanation


def working(answer: Explained, digits: int) -> list[Block]:
    if isinstance(answer, SymbolicSupremum | SymbolicWeight):
        return symbols.working(answer)
    if isinstance(answer, Weight):
        return _weight(answer, digits)
    if not isinstance(answer, Supremum):
        raise InvalidInput(f"a Weight or a Supremum can be explained, not a {type(answer).__name__}")
    hypothesis = notation.condition(answer.hypothesis, answer.frame)
    return [
        *_problem(answer),
        Paragraph(["Find the supremum of ", notation.F, " on ", *hypothesis, "."]),
        Heading(["The supremum"]),
        *_supremum(answer, SUPREMUM, [], digits),
    ]


def _weight(weight: Weight, digits: int) -> list[Block]:
    sides = weight.numerator, weight.denominator
    shared = _shared_steps(*sides)
    hypotheses = [notation.condition(side.hypothesis, side.frame) for side in sides]
    blocks = [
        *_problem(weight.numerator),
        Paragraph(["Weigh ", _SIDES[0], ": ", *hypotheses[0], " against ", _SIDES[1], ": ", *hypotheses[1], "."]),
        *([Heading(["The score"]), *narrate(shared, digits)] if shared else []),
    ]
    repeated = [] if shared else _common_start(*sides)
    blocks += [
        Heading(["The supremum on ", _SIDES[0]]),
        *_supremum(sides[0], _SUPREMA[0], shared, digits),
        Heading(["The supremum on ", _SIDES[1]]),
        *([Paragraph(["The working begins as on ", _SIDES[0], "."])] if repeated else []),
        *_supremum(sides[1], _SUPREMA[1], shared + repeated, digits),
    ]
    return [*blocks, Heading(["The weight of evidence"]), *_ratio(weight, digits)]


def _shared_steps(first: Supremum, second: Supremum) -> list[Step]:
    """In one parameter, the pieces of f are worked once for both sides. In more, the order of steps matters."""
    if len(first.frame.variables) > 1 or changes_of_variable(first) or changes_of_variable(second):
        return []
    pieces = [step for step in dict.fromkeys(first.steps + second.steps) if isinstance(step, SmoothPiece)]
    with answering():
        pieces.sort(key=lambda step: as_float(solve_condition(step.where, step.variables[0])[0].lower))
    return [*pieces]


def _own_steps(supremum: Supremum) -> list[Step]:
    """In several parameters the solver also maximises the constant 1, merely to find a point of a region."""
    if len(supremum.frame.variables) == 1:
        return list(supremum.steps)
    return [step for step in supremum.steps if getattr(step, "objective", None) != ZERO]


def _common_start(first: Supremum, second: Supremum) -> list[Step]:
    pairs = zip(_own_steps(first), _own_steps(second), strict=False)
    return [step for step, _ in takewhile(lambda pair: pair[0] == pair[1], pairs)]


def _problem(supremum: Supremum) -> list[Block]:
    frame = supremum.frame
    blocks: list[Block] = [
        Heading(["The problem"]),
        Paragraph(["The likelihood is"]),
        Display([notation.likelihood(supremum.formula, frame)]),
    ]
    if frame.labels is None:
        blocks.append(Paragraph(["for ", *notation.space(frame), "."]))
    if frame.data is not None:
        blocks.append(Paragraph([f"It is built from {frame.data}."]))
    if frame.hidden:
        blocks.append(Paragraph(["It is profiled: every supremum is also over ", *notation.names(frame.hidden), "."]))
    if supremum.given != TRUE:
        blocks.append(Paragraph(["Take as given: ", *notation.condition(supremum.given, frame), "."]))
    return blocks


def _supremum(supremum: Supremum, subject: Math, told: list[Step], digits: int) -> list[Block]:
    known = set(told)
    return [
        *changes_of_variable(supremum),
        *narrate([step for step in _own_steps(supremum) if step not in known], digits),
        *_no_critical_point(supremum),
        *comparison(supremum, digits),
        Display([equation(subject, figures(supremum.value, digits, _SECONDS_FOR_AN_ANSWER))]),
        *_not_attained(supremum),
    ]


def _no_critical_point(supremum: Supremum) -> list[Block]:
    """Where the score of one real parameter was solved in full, every zero inside the hypothesis is a candidate."""
    frame, steps = supremum.frame, supremum.steps
    if len(frame.variables) > 1 or not steps or any(step.method != "critical points" for step in steps):
        return []
    if any(candidate.kind not in ("end", "limit", "zero", "point") for candidate in supremum.candidates):
        return []
    if any(part.op == "integer" for part in walk(frame.space, supremum.hypothesis, supremum.given)):
        return []
    return [Paragraph(["In this hypothesis the score has no zero between the points below."])]


def _not_attained(supremum: Supremum) -> list[Block]:
    if supremum.logarithm == INFINITY:
        return [Paragraph(["The likelihood is unbounded there."])]
    with suppress(Undecided):
        if supremum.candidates and not supremum.attained:
            return [Paragraph(["It is approached, but not attained."])]
    return []


def _ratio(weight: Weight, digits: int) -> list[Block]:
    known = figures(weight, digits, _SECONDS_FOR_AN_ANSWER)
    first: Line = [_RATIO]
    convention = _convention(weight)
    if convention is None:
        above, below = (side.value.decimal(digits) for side in (weight.numerator, weight.denominator))
        first += [ABOUT, Math(f"{above}/{below}", rf"\frac{{{decimal_latex(above)}}}{{{decimal_latex(below)}}}")]
    blocks: list[Block] = [Display([first, equation(W, known)])]
    remarks: Line = [convention] if convention else []
    if known.form is None:
        remarks.append("The value is certified: it is proved to within one unit of the last digit shown. ")
    return [*blocks, Paragraph([*remarks, *_grade(weight)])]


def _convention(weight: Weight) -> str | None:
    above, below = weight.numerator.logarithm, weight.denominator.logarithm
    if below == MINUS_INFINITY:
        return "By convention 0/0 is 1. " if above == below else "By convention a positive number over 0 is infinite. "
    if below == INFINITY:
        return "By convention a finite number over infinity is 0. "
    return "" if above.op == "infinity" else None


def _grade(weight: Weight) -> Line:
    try:
        bounds, strength, sides = _GRADES[weight.grade]
    except Undecided:
        return ["The weight is too close to a benchmark (8 or 32, or their reciprocals) for its grade to be proved."]
    direction: Line = [" for ", sides[0], " over ", sides[1]] if sides else []
    return ["Since ", bounds, ", the evidence", *direction, f" is {strength}."]
