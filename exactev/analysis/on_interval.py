"""An open interval as a place where a stated formula can be resolved. It is split where a sign changes."""

import math

from flint import fmpq

from exactev.analysis.places import AtPoint, agrees, constant_signs, has_whole_coefficients, row_signs
from exactev.analysis.zeros import between, closed_form_zeros, inside, search_zeros
from exactev.arithmetic.rationals import rational_sign
from exactev.constants import compare, sign
from exactev.constants.enclosure import float_bounds, rational_between
from exactev.constants.equations import Throughout
from exactev.errors import Unable
from exactev.formula.algebra import subtract
from exactev.formula.forms import linear_form, zero_of
from exactev.formula.graph import Node, number
from exactev.formula.place import MixedRows, Place
from exactev.formula.programs import Program
from exactev.formula.rewrite import substitute
from exactev.formula.signs import ANY, MASK_OF, NULL, SIGN_OF, possible_signs

_MOST_WHOLE_VALUES = 10_000


class Split(Exception):
    """The answer changes at this point inside the interval."""

    def __init__(self, point: Node) -> None:
        self.point = point


class KnownZeros:
    """The zeros of each formula on the last interval where they were sought, which later ones mostly lie in."""

    def __init__(self) -> None:
        self._found: dict[Node, tuple[Node, Node, list[Node]]] = {}
        self._closed_forms: dict[Node, list[Node] | None] = {}

    def between(self, node: Node, variable: str, lower: Node, upper: Node) -> list[Node]:
        record = self._found.get(node)
        if record is not None and compare(record[0], lower) <= 0 <= compare(record[1], upper):
            return between(record[2], lower, upper)
        if node not in self._closed_forms:
            self._closed_forms[node] = closed_form_zeros(node, variable)
        exact = self._closed_forms[node]
        zeros = search_zeros(node, variable, lower, upper) if exact is None else inside(exact, lower, upper)
        self._found[node] = lower, upper, zeros
        return zeros


class OnInterval(Place):
    """An open interval of one variable. If `integer`, only its whole numbers matter to `is_whole`."""

    def __init__(self, variable: str, lower: Node, upper: Node, zeros: KnownZeros, integer: bool = False) -> None:
        self.variable, self.lower, self.upper, self._zeros, self._integer = variable, lower, upper, zeros, integer
        self._signs: dict[Node, int] = {}

    def _known(self, node: Node) -> int:
        if node in self._signs:
            return self._signs[node]
        if not node.names:
            return constant_signs(node)
        line = linear_form(node) if node.op in ("name", "add") else None
        if line is None:
            return ANY
        slope = line[0][self.variable]
        zero = zero_of(node)
        side = 1 if compare(zero, self.lower) <= 0 else -1 if compare(zero, self.upper) >= 0 else 0
        self._signs[node] = ANY if side == 0 else MASK_OF[side * rational_sign(slope)]
        return self._signs[node]

    def structural_signs(self, node: Node) -> int:
        return possible_signs(node, self._known)

    def decide(self, node: Node, mask: int) -> bool:
        if not node.names:
            return AtPoint().decide(node, mask)
        signs = self._signs.get(node, ANY)
        signs = signs if signs in SIGN_OF else self.structural_signs(node)
        if node.rows and signs not in SIGN_OF:
            signs &= row_signs(node, {self.variable: (float_bounds(self.lower)[0], float_bounds(self.upper)[1])})
        verdict = agrees(signs, mask)
        if verdict is not None:
            self._signs[node] = signs
            return verdict
        if node.rows:
            raise MixedRows
        self._signs[node] = self._proved_sign(node)
        return bool(self._signs[node] & mask)

    def is_at_least(self, node: Node, bound: fmpq) -> bool:
        if node.op != "name":
            return super().is_at_least(node, bound)
        point = number(bound)
        if compare(self.lower, point) < 0 < compare(self.upper, point):
            raise Split(point)
        return compare(self.lower, point) >= 0

    def _proved_sign(self, node: Node) -> int:
        try:
            zeros = self._zeros.between(node, self.variable, self.lower, self.upper)
        except Throughout:
            return NULL
        if zeros:
            raise Split(zeros[len(zeros) // 2])
        return MASK_OF[sign(substitute(node, {self.variable: number(rational_between(self.lower, self.upper))}))]

    def is_whole(self, node: Node) -> bool:
        if not node.names:
            return AtPoint().is_whole(node)
        if self._integer and has_whole_coefficients(node, node.names):
            return True
        if node.rows:
            raise MixedRows
        box = float_bounds(self.lower)[0], float_bounds(self.upper)[1]
        least, most = Program([node], [self.variable]).row_range(*zip(box))
        if not most - least < _MOST_WHOLE_VALUES:
            raise Unable("a formula passes through too many whole numbers")
        first, last = math.ceil(least), math.floor(most)
        while first <= last:  # asking for a sign splits the interval where it changes
            middle = (first + last) // 2
            side = self.sign(subtract(node, number(middle)))
            if side == 0:
                return True
            first, last = (middle + 1, last) if side > 0 else (first, middle - 1)
        return False
