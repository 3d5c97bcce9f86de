"""The working of a weight or a supremum as a student would write it, from the steps that the solver took."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import takewhile

from exactev.analysis.places import at_point
from exactev.budget import answering
from exactev.errors import InvalidInput, Undecided
from exactev.evidence.supremum import Supremum
from exactev.evidence.value import Value
from exactev.evidence.weight import Grade, Weight
from exactev.formula import stated
from exactev.formula.algebra import NoValue
from exactev.formula.graph import INFINITY, MINUS_INFINITY, TRUE, ZERO, Node, name, number, walk
from exactev.presentation import notation, symbols
from exactev.presentation.coefficient import split
from exactev.presentation.comparison import changes_of_variable, comparison, lowered
from exactev.presentation.document import Block, Bullets, Display, Heading, Paragraph, check_format, write
from exactev.presentation.numbers import DIGITS, equation, figures, fits
from exactev.presentation.outline import Median, told_steps
from exactev.presentation.sampling import as_float
from exactev.presentation.steps import narrate
from exactev.proof.steps import SmoothPiece, Step
from exactev.reading.data_read import DataRead, printable
from exactev.region.line import solve_condition
from exactev.region.spans import Span, hull
from exactev.reports.report import ABOUT, SIDES, SUPREMUM, Line, Math, W
from exactev.symbolic import SymbolicSupremum, SymbolicWeight
from exactev.writing.latex import decimal_latex

Explained = Weight | Supremum | SymbolicWeight | SymbolicSupremum
_SECONDS_FOR_AN_ANSWER = 2.0
_STATISTIC_DIGITS, _LONGEST_RIVAL = 6, 150
_SUPREMA = [Math(f"sup f on {side.text}", rf"\sup_{{{side.latex}}} f") for side in SIDES]
_RATIO = Math("W = (sup f on H1)/(sup f on H2)", rf"W = \frac{{{_SUPREMA[0].latex}}}{{{_SUPREMA[1].latex}}}")
_GRADES = {
    Grade.VERY_STRONG: (Math("W >= 32", r"W \ge 32"), "very strong", SIDES),
    Grade.STRONG: (Math("8 <= W < 32", r"8 \le W < 32"), "strong", SIDES),
    Grade.WEAK: (Math("1/8 < W < 8", "1/8 < W < 8"), "weak", None),
    Grade.STRONG_AGAINST: (Math("1/32 < W <= 1/8", r"1/32 < W \le 1/8"), "strong", SIDES[::-1]),
    Grade.VERY_STRONG_AGAINST: (Math("W <= 1/32", r"W \le 1/32"), "very strong", SIDES[::-1]),
}


class Explanation(str):
    """A string that the prompt shows without quotes, and that a notebook typesets unless it is LaTeX source."""

    markdown: str | None = None

    def __repr__(self) -> str:
        return str(self)

    def _repr_markdown_(self) -> str | None:
        return self.markdown


def explain(
    answer: Explained, format: str = "text", *, digits: int = DIGITS, handout: bool = False, title: str | None = None
) -> Explanation:
    """The working as "text", "markdown", "latex" (to paste into a document) or "latex-document" (to compile).

    A `handout` has a title and the likelihood interval too. A LaTeX document is always one, and has the plot.
    """
    check_format(format)
    blocks = working(answer, digits)
    if (is_document := format == "latex-document") or handout or title is not None:
        from exactev.presentation import handout as extras

        blocks.insert(0, extras.title(answer, title))
        if isinstance(answer, Weight | Supremum):
            blocks += extras.likelihood_interval(answer, is_drawn=is_document)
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
        *_supremum(answer, SUPREMUM, told_steps(answer), digits, ZERO, set()),
    ]


def _weight(weight: Weight, digits: int) -> list[Block]:
    sides = weight.numerator, weight.denominator
    frame, parts, shown = sides[0].frame, split(sides[0].formula), set[Node]()
    steps = [told_steps(side) for side in sides]
    shared = _shared_steps(sides, steps)
    hypotheses = [notation.condition(side.hypothesis, frame) for side in sides]
    is_long = frame.labels is None and not fits(sides[1].hypothesis, _LONGEST_RIVAL)
    if sides[1].hypothesis == stated.opposite(sides[0].hypothesis) and is_long:
        hypotheses[1] = ["its complement"]
    blocks = [
        *_problem(weight.numerator),
        Paragraph(["Weigh ", SIDES[0], ": ", *hypotheses[0], " against ", SIDES[1], ": ", *hypotheses[1], "."]),
    ]
    if parts.offset != ZERO:
        cancels: Line = ["A constant factor of ", notation.F, " cancels in ", W, ", so it is left out from here on"]
        kernel = notation.likelihood(parts.kernel, frame)
        blocks += (
            [Paragraph([*cancels, ":"]), Display([kernel])] if fits(parts.kernel, 60) else [Paragraph([*cancels, "."])]
        )
    if shared:
        heading = "The median" if isinstance(shared[0], Median) else "The score"
        blocks += [Heading([heading]), *narrate(_joined(shared, sides[0].formula), digits, shown)]
    repeated = [] if shared else [first for first, _ in takewhile(lambda x: x[0] == x[1], zip(*steps, strict=False))]
    blocks += [
        Heading(["The supremum on ", SIDES[0]]),
        *_supremum(sides[0], _SUPREMA[0], [x for x in steps[0] if x not in shared], digits, parts.offset, shown),
        Heading(["The supremum on ", SIDES[1]]),
        *([Paragraph(["The working begins as on ", SIDES[0], "."])] if repeated else []),
        *_supremum(
            sides[1], _SUPREMA[1], [x for x in steps[1] if x not in shared + repeated], digits, parts.offset, shown
        ),
    ]
    return [*blocks, Heading(["The weight of evidence"]), *_ratio(weight, digits, parts.offset)]


def _shared_steps(sides: Sequence[Supremum], steps: list[list[Step]]) -> list[Step]:
    """In one parameter, the pieces of f are worked once for both sides. In more, the order of steps matters."""
    if len(sides[0].frame.variables) > 1 or any(map(changes_of_variable, sides)):
        return []
    distinct = dict.fromkeys(steps[0] + steps[1])
    pieces = [step for step in distinct if isinstance(step, SmoothPiece)]
    with answering():
        pieces.sort(key=lambda step: as_float(_span(step).lower))
    return [*[step for step in distinct if isinstance(step, Median)], *pieces]


def _span(piece: SmoothPiece) -> Span:
    return solve_condition(piece.where, piece.variables[0])[0]


def _joined(steps: list[Step], formula: Node) -> list[Step]:
    """Pieces that only the hypotheses have cut apart, as one."""
    joined: list[Step] = []
    for step in steps:
        last = joined[-1] if joined else None
        if isinstance(last, SmoothPiece) and isinstance(step, SmoothPiece) and last.objective == step.objective:
            with suppress(Undecided, NoValue), answering():
                left, right = _span(last), _span(step)
                is_plain = not formula.has("piecewise") and left.upper == right.lower and last.method == step.method
                if is_plain and at_point({step.variables[0]: right.lower}).value(step.score).op != "infinity":
                    joined[-1] = replace(last, where=hull([left, right]).condition(name(step.variables[0])))
                    continue
        joined.append(step)
    return joined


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
        blocks += _data(frame.data)
    if frame.hidden:
        blocks.append(Paragraph(["It is profiled: every supremum is also over ", *notation.names(frame.hidden), "."]))
    if supremum.given != TRUE:
        blocks.append(Paragraph(["Take as given: ", *notation.condition(supremum.given, frame), "."]))
    return blocks


def _data(data: DataRead) -> Iterator[Block]:
    yield Paragraph([f"It is built from {data}."])
    columns = [column for column in data.columns if column.rows > 1]
    if 0 < len(columns) <= notation.MOST_LISTED and all(column.entries for column in columns):
        yield Bullets([[f"{printable(column.name)}: {', '.join(column.texts)}"] for column in columns])
    if data.statistics:
        yield Paragraph(["The data enter through these statistics:"])
        yield Bullets(
            [
                [f"{printable(label)}: ", *equation("", figures(Value(number(value)), _STATISTIC_DIGITS))[2:]]
                for label, value in data.statistics[: 2 * notation.MOST_LISTED]
            ]
        )


def _supremum(
    supremum: Supremum, subject: Math, steps: list[Step], digits: int, offset: Node, shown: set[Node]
) -> list[Block]:
    return [
        *changes_of_variable(supremum),
        *narrate(steps, digits, shown),
        *_no_critical_point(supremum),
        *comparison(supremum, digits, offset),
        Display([equation(subject, figures(_height(supremum, offset), digits, _SECONDS_FOR_AN_ANSWER))]),
        *_not_attained(supremum),
    ]


def _height(supremum: Supremum, offset: Node) -> Value:
    return Value.from_log(lowered(supremum.logarithm, offset), supremum.frame.timeout)


def _no_critical_point(supremum: Supremum) -> list[Block]:
    """Where the score of one real parameter was solved in full, every zero inside the hypothesis is a candidate."""
    frame, steps = supremum.frame, supremum.steps
    if (
        len(frame.variables) > 1
        or supremum.formula.has("abs")
        or not steps
        or any(step.method != "critical points" for step in steps)
    ):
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


def _ratio(weight: Weight, digits: int, offset: Node) -> list[Block]:
    known = figures(weight, digits, _SECONDS_FOR_AN_ANSWER)
    first: Line = [_RATIO]
    convention = _convention(weight)
    if convention is None:
        above, below = (_height(side, offset).decimal(digits) for side in (weight.numerator, weight.denominator))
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
