"""How a likelihood, a hypothesis and a point are written in a worked solution or a notebook."""

from collections.abc import Hashable, Iterable, Mapping, Sequence

from exactev.evidence.frame import Frame
from exactev.evidence.likelihood_set import SetPiece
from exactev.evidence.profiles import fresh_name
from exactev.evidence.value import Value
from exactev.formula import stated
from exactev.formula.graph import FALSE, ONE, TRUE, ZERO, Node, name
from exactev.presentation.coefficient import as_binomials, split
from exactev.presentation.numbers import DIGITS, SECONDS_FOR_A_FORM, equation, figures, fits, formula
from exactev.region.first_cell import conjuncts
from exactev.reports.answers import piece_line
from exactev.reports.report import ABOUT, EQUALS, Line, Math, Span, decimal, joined
from exactev.writing.latex import escape_latex, to_latex
from exactev.writing.text import to_text

MOST_LISTED, _FEW_NAMES = 12, 4
_LONGEST_CONSTANT = 24  # characters
F, LOG_F = Math("f", "f"), Math("log f", r"\log f")
COMMA = Math(", ", r",\ ")
_DOTS = Math("...", r"\ldots")


def listed(lines: Iterable[Line], separator: Span = COMMA) -> Line:
    shown: list[Line] = []
    for line in lines:
        if len(shown) == MOST_LISTED:
            return joined(separator, [*shown, [_DOTS]])
        shown.append(line)
    return joined(separator, shown)


def names(variables: Sequence[str]) -> Line:
    return listed([formula(name(variable))] for variable in variables)


def applied(function: Math, variables: Sequence[str]) -> Line:
    return [function, Math("(", "("), *names(variables), Math(")", ")")]


def slope(variable: str) -> Math:
    symbol = formula(name(variable))
    symbol = symbol if isinstance(symbol, Node) else name(variable)
    return Math(f"d log f/d {to_text(symbol)}", rf"\frac{{d \log f}}{{d {to_latex(symbol)}}}")


def label(entry: Hashable) -> Math:
    return Math(repr(entry), rf"\text{{{escape_latex(str(entry))}}}")


def condition(node: Node, frame: Frame) -> Line:
    if frame.labels is not None:
        return [Math("{", r"\{"), *listed([label(entry)] for entry in frame.labels_in(node)), Math("}", r"\}")]
    return ["the whole space" if node == TRUE else "the empty set" if node == FALSE else formula(node)]


def likelihood(node: Node, frame: Frame) -> Line:
    """f = ..., or log f = ... where that is how it was stated. A long constant factor is written c."""
    if frame.labels is not None:
        entries = zip(frame.labels, node.args[1:], strict=True)
        return listed([F, Math("(", "("), label(entry), Math(")", ")"), EQUALS, formula(x)] for entry, x in entries)
    is_log, parts = node.op == "exp" and node.args[0].op in ("add", "total"), split(node)
    start = [*applied(LOG_F if is_log else F, frame.variables), EQUALS]
    if binomials := as_binomials(parts):
        return [*start, binomials, formula(parts.kernel)]
    if fits(parts.constant, _LONGEST_CONSTANT) and not parts.constant.has("column"):
        return [*start, formula(node.args[0] if is_log else node)]
    letter = name(fresh_name("c", tuple(node.names)) if "c" in node.names else "c")
    value = Value.from_log(parts.offset, frame.timeout)
    shown = stated.add(parts.kernel.args[0], letter) if is_log else stated.mul(letter, parts.kernel)
    return [
        *start,
        formula(shown),
        ", with ",
        letter,
        ABOUT,
        decimal((value.log() if is_log else value).decimal(DIGITS)),
    ]


def piece(part: SetPiece, digits: int = DIGITS, seconds: float = SECONDS_FOR_A_FORM) -> Line:
    return piece_line(part, *(figures(end, digits, seconds) for end in (part.lower, part.upper)))


def union(pieces: Iterable[Line]) -> Line:
    return listed(pieces, Math(" ∪ ", r" \cup ")) or [Math("{}", r"\emptyset")]


def space(frame: Frame) -> Line:
    free = [variable for variable in frame.variables if variable not in frame.space.names]
    parts: list[Line] = [[*names(free), Math(" real", r" \in \mathbb{R}")]] if free else []
    rest = list(conjuncts(frame.space))
    units = {x: [stated.at_most(ZERO, name(x)), stated.at_most(name(x), ONE)] for x in frame.variables}
    if len(units) > _FEW_NAMES and set(rest) >= (bounds := {bound for pair in units.values() for bound in pair}):
        parts, rest = [["all parameters between 0 and 1"]], [part for part in rest if part not in bounds]
    return joined(" and ", parts + ([[formula(stated.all_of(*rest))]] if rest else []))


def point(coordinates: Mapping[str, Node], frame: Frame, digits: int) -> Line:
    if frame.labels is not None:
        return [label(frame.label(coordinates))]
    values = ((x, Value(coordinates[x], timeout=frame.timeout)) for x in frame.variables if x in coordinates)
    seconds = SECONDS_FOR_A_FORM / max(1, len(coordinates) / 2)
    return listed((equation(name(x), figures(value, digits, seconds)) for x, value in values), ", ")
