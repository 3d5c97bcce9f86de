"""The proof that a path lies in the region from some time on, and that log f tends to infinity along it.

Rows are taken together, with a name for each column: a series then holds for each row, as long as every sign that it
asks for is the same in all. Where the signs differ the rows are parted by them. There are finitely many rows and
questions, so there is a time from which all the answers hold.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial

import numpy as np

from exactev import constants
from exactev.analysis.places import AtPoint, constant_signs
from exactev.asymptotics import limit
from exactev.asymptotics.signs import eventual_sign
from exactev.errors import Unable
from exactev.formula import algebra
from exactev.formula.algebra import factors_of, terms_of
from exactev.formula.graph import INFINITY, MINUS_INFINITY, Node, name
from exactev.formula.place import Place
from exactev.formula.programs import Program
from exactev.formula.resolve import Resolver
from exactev.formula.rewrite import substitute, transform
from exactev.formula.rows import columns_of, row_count
from exactev.formula.signs import MASK_OF, POSITIVE, SIGN_OF, possible_signs
from exactev.solver.paths.anchors import TIME
from exactev.solver.paths.rows import parted

_MOST_PARTINGS = 12
_MOST_PARTS = 40
_MOST_UNROLLED = 300  # rows
_FEW_ROWS = 12
_T = name(TIME)
_RATES = (algebra.log(_T), _T, algebra.mul(_T, algebra.log(_T)))


class _RowsDiffer(Unable):
    def __init__(self, parts: Sequence[Sequence[int]]) -> None:
        super().__init__("a sign along a path differs between rows")
        self.parts = parts


def _sign_in_rows(columns: Mapping[str, Node], coefficient: Node) -> int:
    node = substitute(coefficient, columns)
    if not node.rows:
        return constants.sign(node)
    if (signs := possible_signs(node, constant_signs)) in SIGN_OF:
        return SIGN_OF[signs]
    (value,) = Program([node], []).on_intervals([])
    positive, negative = np.ravel(value.lo > 0), np.ravel(value.hi < 0)
    if positive.all() or negative.all():
        return 1 if positive.all() else -1
    alike: dict[object, list[int]] = {}  # the rows left open are parted by their entries, which then become numbers
    entries = [part.data.values for part in columns_of(node)]
    for row in np.flatnonzero(~positive & ~negative).tolist():
        alike.setdefault(tuple(values[row] for values in entries), []).append(row)
    if len(alike) > _MOST_PARTS:
        raise Unable("a sign along a path is unknown in many rows")
    raise _RowsDiffer([*[np.flatnonzero(x).tolist() for x in (positive, negative) if x.any()], *alike.values()])


def _with_names(node: Node) -> tuple[Node, dict[str, Node], Callable[[Node], int]]:
    """A smooth formula with names for its columns, the columns, and the signs of formulas in those names."""
    if TIME in node.names and row_count(node) > _MOST_UNROLLED:
        raise Unable("a path's series would have to be taken row by row")
    names = {part: name(f"column {place}") for place, part in enumerate(columns_of(node))}
    columns = {label.data: part for part, label in names.items()}
    named = transform(node, lambda part: names.get(part, part), within=lambda part: part.rows)
    return named, columns, partial(_sign_in_rows, columns)


class Eventually(Place):
    """All times from some time on."""

    def __init__(self) -> None:
        self._sign = cache(self._eventual_sign)

    @staticmethod
    def _eventual_sign(node: Node) -> int:
        signs = possible_signs(node, lambda part: POSITIVE if part == _T else constant_signs(part))
        if signs in SIGN_OF:
            return SIGN_OF[signs]
        named, _, sign = _with_names(node)
        return eventual_sign(named, TIME, INFINITY, -1, sign) if node.names else sign(named)

    def decide(self, node: Node, mask: int) -> bool:
        return bool(MASK_OF[self._sign(node)] & mask)

    def is_whole(self, node: Node) -> bool:
        if node.names or node.rows:
            raise Unable("it is not known whether a path keeps to whole numbers")
        return AtPoint().is_whole(node)


def diverges(formula: Node, condition: Node, path: Mapping[str, Node]) -> bool:
    """Whether it is proved, for a stated formula and condition, and smooth formulas in TIME for their names."""
    along = Resolver(Eventually(), path)
    for _ in range(_MOST_PARTINGS):
        try:
            if not along.holds(condition):
                return False
            sign, logarithm = along.likelihood(formula)
            return sign > 0 and TIME in logarithm.names and _tends_to_infinity(logarithm)
        except _RowsDiffer as differ:
            formula, condition = (parted(node, differ.parts) for node in (formula, condition))
    return False


def _tends_to_infinity(logarithm: Node) -> bool:
    """It does if its ratio to a rate that does has a positive limit, which is the sum of those of the rows."""
    groups: dict[int, list[Node]] = {}
    for term in terms_of(logarithm):
        total = next((x for x in factors_of(term) if x.op == "total" and x.names), None)
        if term.names:
            factors = [x.args[0] if x is total else x for x in factors_of(term)]
            groups.setdefault(total.data if total else 1, []).append(algebra.mul(*factors))
    bodies = [(rows, *_with_names(algebra.add(*terms))) for rows, terms in sorted(groups.items(), reverse=True)]
    for rate in _RATES if max(groups) > 1 else ():
        ratios = []
        for rows, body, columns, sign in bodies:
            ratio = limit(algebra.divide(body, rate), TIME, INFINITY, -1, sign)
            if ratio == MINUS_INFINITY:
                break
            ratios.append(ratio if ratio == INFINITY else algebra.total(substitute(ratio, columns), rows))
        else:
            return INFINITY in ratios or bool(constants.enclose(algebra.add(*ratios)) > 0)
    is_affordable = max(groups) == 1 or row_count(logarithm) <= _FEW_ROWS
    return is_affordable and limit(logarithm, TIME, INFINITY, -1) == INFINITY
