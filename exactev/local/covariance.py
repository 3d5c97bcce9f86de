"""The inverse of a symmetric matrix of formulas at an exact point: in closed form if that is short, else certified."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain

import numpy as np
from flint import arb, arb_mat, fmpq_mat

from exactev.budget import WORKING_BITS, precision
from exactev.constants import enclose, sign
from exactev.constants.order import proved_zero
from exactev.constants.points import in_balls
from exactev.errors import Unable, Undefined
from exactev.formula.algebra import add, divide, factors_of, mul, primitive, scale
from exactev.formula.evaluate import balls
from exactev.formula.forms import with_shared_factors_out
from exactev.formula.graph import ONE, ZERO, Node, number
from exactev.formula.rewrite import substitute
from exactev.formula.rows import row_count
from exactev.local.matrices import inverse_of
from exactev.local.pieces import Point

_LARGEST_ADJUGATE = 3
_MOST_TERMS_COMPARED = 2000
_SINGULAR = "the information is singular, so there are no standard errors"


def symmetric(size: int, entry: Callable[[int, int], Node]) -> list[list[Node]]:
    """The matrix with these entries on and above its diagonal."""
    upper = {(row, place): entry(row, place) for row in range(size) for place in range(row, size)}
    return [[upper[min(row, place), max(row, place)] for place in range(size)] for row in range(size)]


class Inverse:
    """Raises `Undefined` if the matrix is singular. `zeros` are zero at the point, which shows some entries to be."""

    def __init__(self, formulas: Sequence[Sequence[Node]], point: Point, zeros: Sequence[Node] = ()) -> None:
        self._formulas, self._point, self._size = formulas, point, len(formulas)
        self._known: tuple[int, arb_mat | None] = 0, None
        matrix = self._matrix(WORKING_BITS)
        has_doubt = any(
            x != ZERO and value.contains(0) for x, value in zip(chain(*formulas), matrix.entries(), strict=True)
        )
        vanishing = self._vanishing_factors(zeros if has_doubt else ())
        self._formulas = symmetric(self._size, lambda i, j: self._unless_zero(formulas[i][j], matrix[i, j], vanishing))
        linked = np.array([[entry != ZERO for entry in row] for row in self._formulas]) | np.eye(self._size, dtype=bool)
        for _ in range(self._size.bit_length()):
            linked = linked @ linked
        self._blocks = [tuple(np.flatnonzero(row).tolist()) for row in linked]
        self._closed = {block: self._closed_form(block) for block in dict.fromkeys(self._blocks)}
        if not all(self._closed.values()):
            with precision(WORKING_BITS):
                self._known = WORKING_BITS, inverse_of(matrix)
            if not any(self.enclose(bits) is not None for bits in (WORKING_BITS, 512)):
                raise Unable("the information seems to be singular")

    def __getstate__(self) -> dict[str, object]:
        return {**self.__dict__, "_known": (0, None)}

    def _matrix(self, bits: int) -> arb_mat:
        with precision(bits):
            at = {x: enclose(value, bits) for x, value in self._point.items()}
            return arb_mat(self._size, self._size, balls(list(chain(*self._formulas)), at))

    def _unless_zero(self, formula: Node, value: arb, vanishing: set[Node]) -> Node:
        if formula == ZERO or not value.contains(0):
            return formula
        if not vanishing.isdisjoint(_factors(formula)):
            return ZERO
        # A closed form settles its own ties when asked; a certified entry cannot be proved zero later.
        if self._size > _LARGEST_ADJUGATE and self._size**2 * row_count(formula) <= _MOST_TERMS_COMPARED:
            with suppress(Unable):
                return ZERO if proved_zero(substitute(formula, self._point)) else formula
        return formula

    def _vanishing_factors(self, zeros: Sequence[Node]) -> set[Node]:
        """Of each formula that is zero at the point, the one factor that can be so."""
        factors = list(map(_factors, zeros))
        at = in_balls(self._point)
        values = dict(zip(chain(*factors), balls(list(chain(*factors)), at), strict=True))
        doubtful = ([factor for factor in each if values[factor].contains(0)] for each in factors)
        return {each[0] for each in doubtful if len(each) == 1}

    def _closed_form(self, block: tuple[int, ...]) -> list[list[Node]] | None:
        """The inverse of one diagonal block, if it is small or a multiple of a rational matrix."""
        size, formulas = len(block), [[self._formulas[i][j] for j in block] for i in block]
        parts = [[(0, ZERO) if entry == ZERO else primitive(entry) for entry in row] for row in formulas]
        if len(units := {unit for _, unit in chain(*parts)} - {ZERO}) <= 1:
            rational = fmpq_mat([[each for each, _ in row] for row in parts])
            unit = substitute(add(*units), self._point)
            if not rational.det() or not sign(unit):
                raise Undefined(_SINGULAR)
            return [[divide(number(entry), unit) for entry in row] for row in rational.inv().tolist()]
        if size > _LARGEST_ADJUGATE:
            return None
        matrix = [[substitute(entry, self._point) for entry in row] for row in formulas]
        if not sign(determinant := _determinant(matrix)):
            raise Undefined(_SINGULAR)
        return symmetric(size, lambda i, j: divide(_cofactor(matrix, i, j), determinant))

    def enclose(self, bits: int) -> arb_mat | None:
        if self._known[0] < bits:
            with precision(bits):
                self._known = bits, inverse_of(self._matrix(bits))
        return self._known[1]

    def entry(self, row: int, place: int) -> Node:
        row, place = sorted((row, place))
        block = self._blocks[row]
        if place not in block:
            return ZERO
        if closed := self._closed[block]:
            return closed[block.index(row)][block.index(place)]
        return Node("certified", (), _Entry(self, row, place))


@dataclass(frozen=True)
class _Entry:
    inverse: Inverse
    row: int
    place: int

    def enclose(self, bits: int) -> arb:
        matrix = self.inverse.enclose(bits)
        return arb.nan() if matrix is None else matrix[self.row, self.place]


def _factors(formula: Node) -> list[Node]:
    """Up to rational multiples."""
    return [primitive(factor)[1] for factor in factors_of(with_shared_factors_out(formula)) if factor != ZERO]


def _cofactor(matrix: list[list[Node]], row: int, place: int) -> Node:
    rest = [[*each[:place], *each[place + 1 :]] for each in (*matrix[:row], *matrix[row + 1 :])]
    return scale((-1) ** (row + place), _determinant(rest))


def _determinant(matrix: list[list[Node]]) -> Node:
    return add(*[mul(entry, _cofactor(matrix, 0, place)) for place, entry in enumerate(matrix[0])]) if matrix else ONE
