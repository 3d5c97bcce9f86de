"""What a stated formula means: the term that it comes to in a region.

The conventions are 0^0 = 1, log 0 = -oo, exp(-oo) = 0 and 0 * oo = 0. A division by 0, oo - oo, an argument outside a
function's domain and a piecewise formula none of whose cases holds have no value.
"""

from collections.abc import Mapping
from functools import reduce

from .errors import Empty, Unproved, need
from .functions import call, function
from .identities import absolute, cleared, logarithm, raised, rewritten
from .region import NEGATIVE, NOT_NEGATIVE, NOT_NULL, NOT_POSITIVE, NULL, POSITIVE, Region, margins
from .syntax import Tree
from .terms import HALF, MINUS_ONE, ONE, PI, ZERO, Term, add, exp, make, mul, name, number, subtract

PLUS_OO, MINUS_OO = make("oo"), make("-oo")
_is_infinite = {PLUS_OO, MINUS_OO}.__contains__  # they never enter a term
RELATIONS = {"<": NEGATIVE, "<=": NOT_POSITIVE, "=": NULL, "!=": NOT_NULL, ">=": NOT_NEGATIVE, ">": POSITIVE}
# What may be taken for granted of a value, at the points that matter.
NOTHING, FINITE, FINITE_AND_NOT_ZERO = 0, 1, 2


class OpenSign(Unproved):
    """The meaning depends on the sign of `term`, which is not known throughout the region."""

    def __init__(self, term: Term) -> None:
        super().__init__("the formula depends on a sign that is not known throughout the region")
        self.term = term


def _sum(terms: list[Term]) -> Term:
    infinities = set(filter(_is_infinite, terms))
    if len(infinities) > 1:
        raise Empty
    return infinities.pop() if infinities else add(*terms)


class Meaning:
    """Reads formulas in `region`, with `values` put for some names.

    By default the formula must be proved to have a value at every point of the region. If `narrowing`, only the points
    where it has one matter, and `region` shrinks towards them.
    """

    def __init__(self, region: Region, values: Mapping[str, Term] | None = None, *, narrowing: bool = False) -> None:
        self.region, self.values, self.narrowing = region, values or {}, narrowing
        self._row = 0

    def has_sign(self, term: Term, signs: int) -> bool:
        """Whether the sign is one of these everywhere, or nowhere."""
        known = POSITIVE if term is PLUS_OO else NEGATIVE if term is MINUS_OO else self.region.signs(term)
        if known & signs and known & ~signs and (not term.names or not self.narrowing):
            known &= self.region.signs(cleared(rewritten(term, "expand", self.region), self.region))
        if known & signs and known & ~signs:
            raise OpenSign(term)
        return bool(known & signs)

    def require(self, term: Term, signs: int) -> None:
        """The formula has no value, or one that does not matter, unless the term has one of these signs."""
        if self.narrowing and not _is_infinite(term):
            self.region = self.region.where(term, signs)
        elif not self.has_sign(term, signs):
            raise Empty

    def gap(self, relation: Tree) -> Term:
        return self.value(("add", relation[1], ("mul", ("number", MINUS_ONE.data), relation[2])))

    def holds(self, condition: Tree) -> bool | None:
        """True or False throughout the region, or None if the condition has a value nowhere in it."""
        narrowing, row, op = self.narrowing, self._row, condition[0]
        self.narrowing = False  # a part of a condition may lack a value at points that matter
        try:
            if op in RELATIONS:
                return self.has_sign(self.gap(condition), RELATIONS[op])
            if op in ("integer", "fractional"):
                is_whole = self.is_whole(self.finite(condition[1]))
                need(is_whole is not None, "it is not known whether a number is whole")
                return bool(is_whole == (op == "integer"))
            return self._connective(op == "or", condition[1:])
        except Empty:
            return None
        finally:
            self.narrowing, self._row = narrowing, row

    def _connective(self, decisive: bool, parts: Tree) -> bool | None:
        verdicts, doubts = set(), []
        for part in parts:
            try:
                verdicts.add(self.holds(part))
            except Unproved as doubt:
                doubts.append(doubt)
            if decisive in verdicts:
                return decisive
        if doubts:
            raise doubts[0]
        return None if None in verdicts else not decisive

    def is_whole(self, term: Term) -> bool | None:
        """Whether it is whole everywhere or nowhere; None if neither is known."""
        if self.region.is_whole(term) or term.op == "number":
            return self.region.is_whole(term)
        lower, upper = self.region.range(term)
        return False if lower.is_finite() and lower.ceil() > upper else None

    def finite(self, tree: Tree, granted: int = NOTHING) -> Term:
        term = self.value(tree, granted)
        need(not _is_infinite(term), "the checker does not follow a function of an infinite value")
        return term

    def value(self, tree: Tree, granted: int = NOTHING) -> Term:
        """A term, or an infinity. Raises `Empty` if no point that matters is left."""
        term = self._value(tree, granted)
        if granted and _is_infinite(term):
            raise Empty
        if granted == FINITE_AND_NOT_ZERO:
            self.require(term, NOT_NULL)
        return term

    def _value(self, tree: Tree, granted: int) -> Term:
        op, *operands = tree
        if op in ("number", "column", "pi"):
            return PI if op == "pi" else number(operands[0] if op == "number" else operands[0][self._row])
        if op == "name":
            if operands[0] in self.values:
                return self.values[operands[0]]
            need(operands[0] in self.region.box, f"{operands[0][:40]!r} is no variable here")
            span = self.region.box[operands[0]]
            return number(span.lower) if span.is_point else name(operands[0])
        if op == "add":
            return _sum([self.value(part, min(granted, FINITE)) for part in operands])
        if op == "mul":
            return self._product(self._factors(operands, granted))
        if op == "total":
            return _sum(self._over_rows(*operands, granted=min(granted, FINITE)))
        if op == "product":
            return self._product(self._over_rows(*operands, granted=granted if granted > FINITE else NOTHING))
        if op == "pow":
            return self._power(operands[0], self.finite(operands[1]), granted)
        if op == "exp":
            exponent = self.value(operands[0], FINITE if granted > FINITE else NOTHING)
            return ZERO if exponent is MINUS_OO else PLUS_OO if exponent is PLUS_OO else exp(exponent)
        if op == "log":
            argument = self.value(operands[0], FINITE_AND_NOT_ZERO if granted else NOTHING)
            self.require(argument, POSITIVE if granted else NOT_NEGATIVE)
            if not granted and self.has_sign(argument, NULL):
                return MINUS_OO
            return PLUS_OO if argument is PLUS_OO else logarithm(argument, self.region)
        if op == "piecewise":
            for value, condition in operands:
                verdict = self.holds(condition)
                if verdict is None:
                    break
                if verdict:
                    return self.value(value, granted)
            raise Empty
        return self._function(op, list(map(self.finite, operands)))

    def _over_rows(self, body: Tree, rows: Tree, *, granted: int) -> list[Term]:
        outer, values = self._row, []
        for self._row in range(rows[1]):
            values.append(self.value(body, granted))
        self._row = outer
        return values

    def _factors(self, trees: list[Tree], granted: int) -> list[Term]:
        """If a product is finite and not 0, so is each factor. If it is finite, so is one whose cofactor is not 0."""
        if granted != FINITE:
            return [self.value(tree, granted) for tree in trees]
        *others, last = sorted(trees, key=lambda tree: tree[0] == "log")
        terms = list(map(self.value, others))
        if ZERO in terms and last[0] == "log":  # 0 log u is 0 whether u is 0 or positive
            self.require(self.value(last[1]), NOT_NEGATIVE)
            return [ZERO]
        may_vanish = any(_is_infinite(term) or self.region.signs(term) & NULL for term in terms)
        return [*terms, self.value(last, NOTHING if may_vanish else FINITE)]

    def _product(self, terms: list[Term]) -> Term:
        if not any(map(_is_infinite, terms)):
            return mul(*terms)
        if any(self.has_sign(term, NULL) for term in terms):
            return ZERO
        return MINUS_OO if sum(self.has_sign(term, NEGATIVE) for term in terms) % 2 else PLUS_OO

    def _power(self, tree: Tree, exponent: Term, granted: int) -> Term:
        if tree[0] == "mul" and exponent is MINUS_ONE:  # so that 1/(2 u) is seen to be a multiple of 1/u
            return mul(*[self._power(factor, exponent, NOTHING) for factor in tree[1:]])
        base = self.finite(tree, granted if granted > FINITE and exponent.op == "number" and exponent.data else NOTHING)
        if exponent.op == "number":
            if exponent.data.q != 1:
                self.require(base, NOT_NEGATIVE)
            if exponent.data < 0:
                self.require(base, NOT_NULL)
            return raised(base, exponent.data, self.region)
        if self.has_sign(base, POSITIVE):
            return exp(mul(exponent, logarithm(base, self.region)))
        if self.has_sign(base, NULL):
            self.require(exponent, NOT_NEGATIVE)
            return ONE if self.has_sign(exponent, NULL) else ZERO
        need(self.is_whole(exponent) is False, "the checker does not follow a varying power of a negative number")
        raise Empty

    def _function(self, op: str, arguments: list[Term]) -> Term:
        x, region = arguments[-1], self.region
        if op in ("min", "max"):
            side = ONE if op == "max" else MINUS_ONE
            return reduce(lambda a, b: mul(HALF, add(a, b, mul(side, absolute(subtract(a, b), region)))), arguments)
        if op == "abs":
            return absolute(x, region)
        if op == "tan":
            self.require(call("cos", x), NOT_NULL)
            return mul(call("sin", x), raised(call("cos", x), MINUS_ONE.data, region))
        if op == "gamma":
            need(self.has_sign(x, POSITIVE), "the checker knows gamma only above 0")
            return exp(call("loggamma", x))
        need(all(each.op == "number" for each in arguments[:-1]), f"the checker knows {op} only of a rational order")
        numbers = tuple(each.data for each in arguments[:-1])
        order = numbers[0] if len(numbers) == 1 else numbers or None
        facts = function(op, order)
        for margin in margins(op, order, x):
            need(not facts.extends or self.has_sign(margin, POSITIVE), f"the checker does not know {op} there")
            self.require(margin, NOT_NEGATIVE if facts.closed else POSITIVE)
        return call(op, x, order)


def defined(tree: Tree, region: Region, values: Mapping[str, Term] | None = None) -> Term:
    """A formula that is proved to have a finite value throughout the region."""
    try:
        return Meaning(region, values).finite(tree)
    except Empty:
        raise Unproved("a formula has no value where it needs one") from None
