"""What a handout has beside the working: a title, the likelihood interval and a plot."""

from contextlib import suppress

from exactev.budget import answering, check_time
from exactev.errors import ExactevError
from exactev.evidence import Hypothesis, Likelihood, Supremum, Weight
from exactev.formula import stated
from exactev.formula.forms import as_polynomial
from exactev.formula.graph import RELATIONS, Node, name, walk
from exactev.presentation import notation
from exactev.presentation.curve_plot import CurvePlot
from exactev.presentation.document import Block, Display, Heading, Paragraph, Picture, Title
from exactev.presentation.numbers import formula
from exactev.presentation.page_plot import picture
from exactev.presentation.scene import Scene
from exactev.reading import Reading
from exactev.reports.report import IN, SIDES, Line

_DIGITS = 5


def title(answer: object, text: str | None) -> Title:
    is_weight = hasattr(answer, "numerator")
    return Title([text or ("The weight of evidence" if is_weight else "The supremum of a likelihood")])


def likelihood_interval(answer: Weight | Supremum, *, is_drawn: bool) -> list[Block]:
    """Each part is left out if the likelihood has none, or if it is not found within the likelihood's timeout."""
    side = answer.numerator if isinstance(answer, Weight) else answer
    frame, blocks = side.frame, list[Block]()
    if frame.labels is not None:
        return blocks
    likelihood = Likelihood.from_graph(side.formula, frame, check_now=False)
    subject, is_all = _subject(side)
    given = Hypothesis(side.given, frame)
    kind = "profile likelihood" if len(frame.variables) > 1 else "likelihood"
    with suppress(ExactevError), answering(frame.timeout):
        pieces = likelihood.likelihood_set(8, of=Reading(subject), given=given).pieces
        ranges = [notation.piece(piece, _DIGITS) for piece in pieces]
        meaning = f" is at least 1/8 of its maximum on this {'interval' if len(pieces) == 1 else 'set'}:"
        blocks += [
            Heading([f"The likelihood {'interval' if len(pieces) == 1 else 'set'}"]),
            Paragraph([f"The {kind} of ", formula(subject), meaning]),
            Display([[formula(subject), IN, *notation.union(ranges)]]),
        ]
        if is_drawn:
            plot = CurvePlot(Scene(likelihood, None, None, given, [8]), subject)
            shaded = plot.projection(side.hypothesis) if is_all and isinstance(answer, Weight) else None
            caption: Line = [f"The normalised {kind}. The thick line is the 1/8 set"]
            caption += [", and the shading is ", SIDES[0]] if shaded else []
            drawing = picture(plot, shaded or [])
            check_time()  # or else the curve may have gaps
            blocks.append(Picture(drawing, [*caption, "."]))
    return blocks


def _subject(side: Supremum) -> tuple[Node, bool]:
    """What the hypothesis is about, and whether it is about nothing else."""
    names = side.hypothesis.names
    if len(names) <= 1 or len(side.frame.names) == 1:
        return name(next(iter(names), side.frame.names[0])), bool(names)
    relations = [part for part in walk(side.hypothesis) if part.op in RELATIONS]
    if not relations or side.frame.hidden:
        return name(side.frame.names[0]), False
    left, right = relations[0].args
    gap = stated.subtract(right, left) if left.names and right.names else left if left.names else right
    return as_polynomial(gap) or gap, len(relations) == 1
