"""A family of distributions as one record of formulas, in standard form: loc is 0 and scale is 1."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from exactev.formula import stated
from exactev.formula.graph import HALF, INFINITY, MINUS_INFINITY, ONE, TRUE, ZERO, Node, name
from exactev.formula.rewrite import restate, substitute
from exactev.reading import read_formula, read_hypothesis

REAL = ""  # the range of a shape that may be any number
_INFINITIES = {"oo": INFINITY, "-oo": MINUS_INFINITY}


class Series(NamedTuple):
    """The sum of `term` over j. From j = 1 on, `ratio` bounds the size of each later term over the one before it."""

    term: str
    first: str
    last: str = "oo"
    ratio: str = "1"


class Integral(NamedTuple):
    """The integral over t of a formula that is not negative."""

    integrand: str
    lower: str = "0"
    upper: str = "oo"


@dataclass(frozen=True, eq=False)
class Family:
    """Formulas are in x and the shapes, and hold inside the support. `quantile` is in P = cdf and Q = 1 - P.

    A missing `cdf` or `sf` is the other's complement. If both are missing, the density is integrated or summed.
    """

    name: str
    shapes: str  # separated by spaces
    support: tuple[str, str]  # an end is infinite where no case of its Piecewise applies
    density: str
    cdf: str = ""
    sf: str = ""
    quantile: str = ""
    ranges: Mapping[str, str] = field(default_factory=dict)  # a condition for each shape that is not just positive
    where: Mapping[str, str | Series | Integral] = field(default_factory=dict)  # each may use those before it
    middle: str = ""  # `cdf` is used below it, and `sf` from it on
    symmetric: bool = False  # about 0; then `sf` is used for x > 0 only
    discrete: bool = False
    whole: str = ""  # the shapes that are whole numbers
    infinite: str = ""  # the shapes that may be infinite
    log_concave: bool = False  # of a discrete family: the ratio of each chance to the one before never rises
    circular: bool = False  # the density is periodic, and the support is one turn

    def __reduce__(self) -> tuple[Any, ...]:
        return _by_name, (self.name,)

    def __repr__(self) -> str:
        return self.name

    @cached_property
    def parameters(self) -> tuple[str, ...]:
        """In scipy's order."""
        return (*self.shapes.split(), "loc", *([] if self.discrete else ["scale"]))

    @cached_property
    def conditions(self) -> dict[str, tuple[str, Node]]:
        """What each parameter must satisfy, in words and as a condition that may mention those before it."""
        ranges = {"loc": REAL, **self.ranges}
        found = {}
        for key in self.parameters:
            text = ranges.get(key, f"{key} > 0")
            condition = read_hypothesis(text, self.parameters).node if text else TRUE
            if key in self.whole.split() or (key == "loc" and self.discrete):
                text = " and ".join(filter(None, [text, f"a whole number for {key}"]))
                condition = stated.all_of(stated.whole(name(key)), condition)
            found[key] = text, condition
        return found

    @cached_property
    def ends(self) -> tuple[Node, Node]:
        return self._read(self.support[0]), self._read(self.support[1])

    @cached_property
    def density_formula(self) -> Node:
        return self._read(self.density)

    @cached_property
    def quantile_formula(self) -> Node | None:
        return self._read(self.quantile) if self.quantile else None

    @cached_property
    def tails(self) -> tuple[Node, Node]:
        """The chances of at most x and of more than x."""
        x = name("x")
        if self.cdf or self.sf:
            below = self._read(self.cdf) if self.cdf else stated.subtract(ONE, self._read(self.sf))
            above = self._read(self.sf) if self.sf else stated.subtract(ONE, below)
        elif self.discrete:
            below, above = self._summed(x, -1), self._summed(stated.add(x, ONE), 1)
        else:
            integrand = at(self.density_formula, x=name("t"))
            below, above = (Node("integral", (integrand, *ends)) for ends in ((self.ends[0], x), (x, self.ends[1])))
        if self.symmetric:
            rest = stated.subtract(ONE, at(above, x=stated.negate(x)))
            above = stated.piecewise((stated.less(ZERO, x), above), (stated.less(x, ZERO), rest), (TRUE, HALF))
            return at(above, x=stated.negate(x)), above
        if not self.middle:
            return below, above
        is_below = stated.less(x, self._read(self.middle))
        return (
            stated.piecewise((is_below, below), (TRUE, stated.subtract(ONE, above))),
            stated.piecewise((is_below, stated.subtract(ONE, below)), (TRUE, above)),
        )

    def _summed(self, start: Node, way: int) -> Node:
        """The chances from `start` to the upper end (way 1) or the lower (-1)."""
        i, end = name("i"), self.ends[way > 0]  # not j, which a series inside the density has
        term = at(self.density_formula, x=stated.add(start, i) if way > 0 else stated.subtract(start, i))
        last = INFINITY if end.op == "infinity" else stated.subtract(*(end, start)[::way])
        ratio = stated.divide(at(term, i=stated.add(i, ONE)), term) if self.log_concave else ONE
        return Node("series", (term, ZERO, last, ratio), "i")

    @cached_property
    def _abbreviations(self) -> dict[str, Node]:
        known: dict[str, Node] = {}
        for key, meaning in self.where.items():
            if isinstance(meaning, str):
                known[key] = self._expanded(meaning, known)
            else:
                parts = tuple(self._expanded(part, known) for part in meaning)
                known[key] = Node("series", parts, "j") if isinstance(meaning, Series) else Node("integral", parts)
        return known

    def _read(self, text: str) -> Node:
        return self._expanded(text, self._abbreviations)

    def _expanded(self, text: str, known: Mapping[str, Node]) -> Node:
        names = [*self.shapes.split(), *known, *"xtjPQ"]
        return _INFINITIES.get(text) or at(read_formula(text, names).node, **known)


FAMILIES: dict[str, Family] = {}


def define(names: str, *formulas: Any, **facts: Any) -> None:
    """scipy has some families under two names."""
    for each in names.split():
        FAMILIES[each] = Family(each, *formulas, **facts)


def _by_name(key: str) -> Family:
    return FAMILIES[key]


def at(formula: Node, /, **values: Node) -> Node:
    """A stated formula with others put for some of its names."""
    return substitute(formula, values, build=restate)
