"""The exact form of a constant as a teacher would write it, where it has one."""

from exactev.constants.closed_roots import with_closed_roots
from exactev.constants.enclosure import GUESS_BITS, enclose, guess_rational
from exactev.constants.identities import MOST_UNROLLED_ROWS
from exactev.constants.order import proved_zero, settle_maxima
from exactev.constants.tidying import tidy, written_out
from exactev.errors import Unable
from exactev.formula.algebra import subtract
from exactev.formula.functions import FUNCTIONS
from exactev.formula.graph import Node, number, walk
from exactev.formula.rewrite import transform
from exactev.formula.rows import row_count, unroll


def closed_form(node: Node) -> Node | None:
    """An equal constant with no `root` or `certified` leaf, tidied; None if none is known."""
    if node.op in ("number", "infinity"):
        return node
    operations = {part.op for part in walk(node)}
    if operations & {"root", "algebraic", "max", "lambertw", "add"}:
        guess = guess_rational(enclose(node, GUESS_BITS))
        if guess is not None and proved_zero(subtract(node, number(guess))):
            return number(guess)
    if any(FUNCTIONS[op].opaque for op in operations & FUNCTIONS.keys()):
        return None
    if operations & {"root", "certified", "max", "total"}:
        try:
            node = with_closed_roots(settle_maxima(node))
        except Unable:
            return None
        if any(part.op in ("root", "certified") for part in walk(node)) or row_count(node) > MOST_UNROLLED_ROWS:
            return None
        node = unroll(node)
    return transform(transform(node, tidy), written_out)
