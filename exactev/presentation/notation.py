"""How a likelihood, a hypothesis and a point are written in a worked solution or a notebook."""

from collections.abc import Hashable, Iterable, Mapping, Sequence

from exactev.evidence.frame import Frame
from exactev.evidence.value import Value
from exactev.formula.graph import FALSE, TRUE, Node, name
from exactev.presentation.numbers import SECONDS_FOR_A_FORM, equation, figures, formula
from exactev.reports.report import EQUALS, Line, Math, Span, joined
from exactev.writing.latex import escape_latex, to_latex
from exactev.writing.text import to_text

MOST_LISTED = 12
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
    """f = ..., or log f = ... where that is how it was stated."""
    if frame.labels is not None:
        entries = zip(frame.labels, node.args[1:], strict=True)
        return listed([F, Math("(", "("), label(entry), Math(")", ")"), EQUALS, formula(x)] for entry, x in entries)
    is_log = node.op == "exp" and node.args[0].op in ("add", "total")
    return [*applied(LOG_F if is_log else F, frame.variables), EQUALS, formula(node.args[0] if is_log else node)]


def space(frame: Frame) -> Line:
    free = [variable for variable in frame.variables if variable not in frame.space.names]
    parts: list[Line] = [[*names(free), Math(" real", r" \in \mathbb{R}")]] if free else []
    return joined(" and ", parts + ([[formula(frame.space)]] if frame.space != TRUE else []))


def point(coordinates: Mapping[str, Node], frame: Frame, digits: int) -> Line:
    if frame.labels is not None:
        return [label(frame.label(coordinates))]
    values = ((x, Value(coordinates[x], timeout=frame.timeout)) for x in frame.variables if x in coordinates)
    seconds = SECONDS_FOR_A_FORM / max(1, len(coordinates) / 2)
    return listed((equation(name(x), figures(value, digits, seconds)) for x, value in values), ", ")
