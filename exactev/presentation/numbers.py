"""Numbers and formulas cut to what a reader can take in: huge rationals factored, roots as equations and decimals."""

from contextlib import suppress
from dataclasses import replace

from flint import fmpq_poly

from exactev.arithmetic.rationals import bit_size
from exactev.budget import answering
from exactev.constants.algebraic import in_radicals
from exactev.errors import Undecided
from exactev.evidence.value import Value
from exactev.formula import stated
from exactev.formula.distances import SUM
from exactev.formula.graph import ENCLOSED_LEAVES, ZERO, Node, name, walk
from exactev.formula.rational import from_univariate
from exactev.formula.rewrite import restate, transform
from exactev.reports.report import ABOUT, Line, Span, decimal
from exactev.reports.values import Figures
from exactev.writing.factoring import as_one_power, factored
from exactev.writing.text import to_text

DIGITS = 10
DISTANCES = name("D_abs")
SECONDS_FOR_A_FORM = 0.3
_LONGEST_NUMBER, _LONGEST_FORMULA = 100, 1000  # characters


def fits(node: Node, characters: int = _LONGEST_FORMULA) -> bool:
    """Whether the written form is this short. A long one is found out without writing it."""
    least: dict[Node, int] = {}
    for part in walk(node):
        own = 1 + bit_size(part.data) // 4 if part.op == "number" else 1
        least[part] = own + sum(least[argument] for argument in part.args)
        if least[part] > 2 * characters:
            return False
    return len(to_text(node)) <= characters


def formula(node: Node) -> Span:
    """A formula or a condition, or a remark in its place if it would fill a page."""
    if not fits(node):
        return "(too long to show)"
    with answering():
        return transform(node, _familiar, build=restate)


def _familiar(node: Node) -> Node:
    if node == name(SUM):
        return DISTANCES
    if node.op == "name" and node.data.endswith("'"):  # the engine's new variables; a prime would read as a derivative
        return name(node.data.rstrip("'") + "_new" * node.data.count("'"))
    with suppress(Undecided):
        return in_radicals(node) if node.op == "algebraic" else node
    return node


def figures(value: Value, digits: int = DIGITS, seconds: float = SECONDS_FOR_A_FORM) -> Figures:
    """The digits, with the exact form if that is found in so many seconds."""
    with suppress(Undecided), answering(seconds):
        return Figures.of(value, digits)
    return Figures(None, None, value.decimal(digits).replace("oo", "inf"), *value.decimal_bounds(digits), None)


def readable_form(known: Figures) -> Node | None:
    if known.form is None or any(part.op in ENCLOSED_LEAVES for part in walk(known.form)):
        return None
    form, power = factored(known.form), as_one_power(known.form)
    if power is not None and (not fits(form, _LONGEST_NUMBER) or fits(power, len(to_text(form)) + 2)):
        form = power
    return form if fits(form, _LONGEST_NUMBER) else None


def equation(subject: Span, known: Figures) -> Line:
    """subject = exact form ≈ decimal, without the parts that add nothing or cannot be read."""
    form = readable_form(known)
    if form is None or known.form is None:
        return [subject, ABOUT, decimal(known.decimal)]
    return replace(known, form=form, exact=to_text(form)).equation(subject)


def brief(known: Figures, longest: int = 40) -> Span:
    """The exact form if that is short, else the decimal."""
    form = readable_form(known)
    return form if form is not None and fits(form, longest) else decimal(known.decimal)


def minimal_equation(variable: str, value: Node, known: Figures) -> Node | None:
    """The polynomial equation of an algebraic number that cannot be written with roots."""
    leaf = known.form or value
    if leaf.op != "algebraic":
        return None
    with answering():
        return stated.equal(from_univariate(fmpq_poly(leaf.data.polynomial), name(variable)), ZERO)
