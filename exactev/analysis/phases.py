"""The rational points at which a sum of sinusoids with rational angles can be zero."""

from flint import fmpq

from exactev.constants import sign
from exactev.formula.algebra import add, split_coefficient, subtract, terms_of
from exactev.formula.forms import linear_form, solved_for
from exactev.formula.graph import ONE, ZERO, Node
from exactev.formula.rational import factor
from exactev.formula.rows import unroll


def possible_rational_zeros(formula: Node, variable: str) -> list[fmpq] | None:
    """Finitely many rationals, among which are all the formula's rational zeros. None if it is not of this kind.

    By Lindemann and Weierstrass, exp(i a) for distinct rational a are linearly independent over the algebraic numbers.
    So such a sum is not zero where the first angle differs from 0, and from plus or minus each other one.
    """
    content, factors = factor(unroll(formula))
    lines = []
    for part in [part for part, exponent in factors if exponent > 0 and part.names]:
        sinusoids = [rest for _, rest in map(split_coefficient, terms_of(part)) if rest != ONE]
        if not all(sinusoid.op in ("sin", "cos") and _is_rational_line(sinusoid.args[0]) for sinusoid in sinusoids):
            return None
        first, *others = dict.fromkeys(sinusoid.args[0] for sinusoid in sinusoids)
        lines += [first, *[combine(first, other) for other in others for combine in (add, subtract)]]
    if not content or ZERO in lines or not all(sign(part) for part, _ in factors if not part.names):
        return None
    return [solved_for(line, variable).data for line in lines if line.names]


def _is_rational_line(angle: Node) -> bool:
    line = linear_form(angle)
    return line is not None and line[1].op == "number"
