"""A cell: where some smooth formulas in several names have given signs.

A `Cell` never changes. To read a formula whose signs vary on it, a `Splitter` starts from the cell, narrows itself to
one answer, and notes the rest as an alternative. The splitter and its alternatives together always cover the cell, less
the points that a `require` ruled out.
"""

import math
from collections.abc import Callable
from typing import TypeVar

from flint import fmpq

from exactev.analysis.on_interval import KnownZeros, OnInterval, Split
from exactev.analysis.places import AtPoint, agrees, has_whole_coefficients
from exactev.arithmetic.linear import attainable_signs
from exactev.arithmetic.rationals import rational_sign
from exactev.constants import sign
from exactev.errors import Unable
from exactev.formula import stated
from exactev.formula.algebra import NoValue, negate, primitive, scale, subtract, terms_of
from exactev.formula.forms import linear_form, singular_parts, without_exponentials, without_logarithms
from exactev.formula.graph import LONG, Node, name, walk
from exactev.formula.place import MixedRows, Place
from exactev.formula.rational import atoms_of, factor
from exactev.formula.rewrite import substitute
from exactev.formula.signs import (
    ANY,
    MASK_OF,
    NON_NEGATIVE,
    NON_POSITIVE,
    NON_ZERO,
    NULL,
    POSITIVE,
    SIGN_OF,
    mirrored,
    product_signs,
)
from exactev.region.constraint import Constraint, sign_condition
from exactev.region.planes import plane_of
from exactev.region.sign_oracle import SignOracle, has_high_degree
from exactev.region.totals import signs_of_totals

_LARGEST_FACTORED = 200
_MOST_CUTS = 20
RuledOut = tuple[dict[Node, int], Node, int]  # the cell at the time, a formula, and its refused signs
Reading = TypeVar("Reading")


class Surface(Exception):
    """The cell has narrowed to where this formula is zero, which is for its owner to solve."""

    def __init__(self, equation: Node) -> None:
        self.equation = equation


class RowByRow(Unable):
    """The rows were split more often than the reader allowed."""


def _simpler_sign(node: Node) -> Node | None:
    """A formula of the same sign without exponentials, or without logarithms and polynomial in what they held."""
    if (exponent := without_exponentials(node)) is not None:
        return exponent
    plain = without_logarithms(node)
    if plain is None:
        return None
    logged = {variable for atom in atoms_of(node) if atom.op == "log" for variable in atom.names}
    if any(atom.op != "name" and not logged.isdisjoint(atom.names) for atom in atoms_of(plain)):
        return None
    return plain


def _merely_expanded(node: Node, content: fmpq, factors: list[tuple[Node, fmpq]]) -> Node | None:
    """The multiplied-out sum, if that is all that factoring gave and a second look would tell nothing new."""
    if len(factors) != 1 or factors[0][1] != 1:
        return None
    expanded = factors[0][0]
    is_product = all(part.op in ("name", "mul", "number") for part in terms_of(expanded)) and not expanded.has("pow")
    is_no_simpler = is_product and len(terms_of(expanded)) > len(terms_of(node)) and plane_of(expanded) is None
    return scale(content, expanded) if is_no_simpler else None


def condition_of(masks: dict[Node, int]) -> Node:
    return stated.all_of(*map(sign_condition, masks, masks.values()))


class Cell(SignOracle):
    def __init__(self, integers: frozenset[str] = frozenset()) -> None:
        super().__init__()
        self.integers = integers
        self._masks: dict[Node, int] = {}  # what defines the cell, for primitive formulas

    def condition(self) -> Node:
        return condition_of(self._masks)

    def constraints(self) -> list[Constraint]:
        """The cell as inequalities. It must be on one side of each formula, as `Splitter.pick_sides` leaves it."""
        assert NON_ZERO not in self._masks.values()
        return [
            Constraint(node if mask & POSITIVE else negate(node), not mask & NULL) for node, mask in self._masks.items()
        ]

    def split(self, read: "Callable[[Splitter], Reading]") -> "tuple[Reading | None, Cell, list[Node]]":
        """A reading, the part of the cell where it holds, and conditions that cover the rest.

        There is no reading if it would hold only on a surface, which is then among the rest.
        """
        splitter = Splitter.of(self)
        try:
            reading = read(splitter)
        except Surface as surface:
            on_it = stated.all_of(splitter.condition(), sign_condition(surface.equation, NULL))
            return None, self, [on_it, *splitter.alternatives]
        return reading, splitter.cell(), splitter.alternatives

    def is_polyhedron(self) -> bool:
        return all(map(linear_form, self._masks)) and NON_ZERO not in self._masks.values()

    def is_polyhedron_with_points(self) -> bool:
        """Whether the cell is proved convex, with flat sides, and not empty (over the reals)."""
        if not self.is_polyhedron():
            return False
        if not self._has_slanted_sides:
            return True
        is_rational = all(line and line[1].op == "number" for line in map(linear_form, self._masks))
        return is_rational and bool(attainable_signs(self._inequalities(), {}, fmpq(0)))


class Splitter(Cell, Place):
    skips_zeros = True
    halvings_left = math.inf  # how often rows may be split before the reading is given up

    def __init__(self, integers: frozenset[str] = frozenset()) -> None:
        super().__init__(integers)
        self.alternatives: list[Node] = []
        self.ruled_out: list[RuledOut] = []

    @staticmethod
    def of(cell: Cell) -> "Splitter":
        splitter = Splitter()
        vars(splitter).update(vars(cell.copy()))
        return splitter

    def cell(self) -> Cell:
        """What it has narrowed to. The cell takes over its knowledge, so this is the splitter's last use."""
        cell = Cell()
        vars(cell).update({key: vars(self)[key] for key in vars(cell)})
        return cell

    def pick_sides(self) -> None:
        """Of each formula that is only known not to be zero."""
        for node in [node for node, mask in self._masks.items() if mask == NON_ZERO]:
            self.decide(node, POSITIVE)
            self._masks[node] = self.signs(node)

    def decide(self, node: Node, mask: int) -> bool:
        return self._narrow(node, mask, required=False)

    def may_be_zero(self, node: Node) -> bool:
        return bool(self.structural_signs(node) & NULL)

    def require(self, node: Node, mask: int, reason: str) -> None:
        if not self._narrow(node, mask, required=True):
            raise NoValue(reason)

    def _narrow(self, node: Node, mask: int, required: bool, found: int | None = None) -> bool:
        """`found` may be what `signs` gave for another form of a formula that is known not to factor."""
        plane = plane_of(node) if node.names else None
        signs = self._signs_of_plane(plane) if plane else self.structural_signs(node) if node.names else ANY
        if found is not None:
            signs &= found
        elif signs & mask and signs & ~mask:
            only_opens = required and signs & ~mask == NULL  # makes a closed side open
            if plane is None or (self._has_slanted_sides and not only_opens):
                signs = self.signs(node)
        if not signs:
            raise NoValue("")  # the cell is empty
        verdict = agrees(signs, mask)
        if verdict is not None:
            return verdict
        if plane is not None or found is not None:
            return self._choose(node, signs, mask, required)
        if node.rows:
            self.halvings_left -= bool(node.names)
            if self.halvings_left < 0:
                raise RowByRow("the rows must be read one by one")
            raise MixedRows(node)
        if (plain := _simpler_sign(node)) is not None:
            verdict = self._narrow(plain, mask, required)
        elif (verdict := self._narrow_along_line(node, mask)) is not None:
            return verdict
        elif node.has("total", LONG) and (verdict := agrees(own := signs_of_totals(node, self), mask)) is not None:
            signs &= own
        elif (factors := self._factors(node, signs)) is None:
            verdict = self._choose(node, signs, mask, required)
        elif (expanded := _merely_expanded(node, *factors)) is not None:
            verdict = self._narrow(expanded, mask, required, signs)
        else:
            verdict = self._narrow_product(*factors, mask, required)
        self._learn(node, signs & (mask if verdict else ~mask))
        return verdict

    def _choose(self, node: Node, signs: int, mask: int, required: bool) -> bool:
        verdict = required or signs & mask != NULL  # the cell stays the side that has an inside
        others = signs & ~mask if verdict else NULL
        if required:
            self.ruled_out.append((dict(self._masks), node, others))
        else:
            self.alternatives.append(stated.all_of(self.condition(), sign_condition(node, others)))
        self._assume(node, signs & ~others)
        return verdict

    def _narrow_along_line(self, node: Node, mask: int) -> bool | None:
        """A formula in one name cuts that name's span, so that the cell keeps flat sides. One of low degree is
        better factored, as the signs of its factors are then seen."""
        if len(node.names) != 1:
            return None
        (variable,) = node.names
        if all(atom.op == "name" or not atom.names for atom in atoms_of(node)) and not has_high_degree(node):
            return None
        zeros = KnownZeros()
        for _ in range(_MOST_CUTS):
            span = self.span(variable)
            interval = OnInterval(variable, span.lower, span.upper, zeros)
            try:
                if span.is_point or any(interval.sign(part) != self.known_sign(part) for part in singular_parts(node)):
                    return None
                inner = interval.sign(node)
                for end in span.closed_ends:
                    if sign(substitute(node, {variable: end})) != inner:
                        raise Split(end)
            except Split as split:
                self.sign(subtract(name(variable), split.point))
                continue
            except (Unable, NoValue):
                return None
            self._learn(node, MASK_OF[inner])
            return bool(MASK_OF[inner] & mask)
        return None

    def _factors(self, node: Node, signs: int) -> tuple[fmpq, list[tuple[Node, fmpq]]] | None:
        """The factors, unless the formula is best left whole."""
        if node.op == "add" and len(walk(node)) > _LARGEST_FACTORED:
            return None
        if node.op == "add" and signs in (NON_NEGATIVE, NON_POSITIVE) and self.structural_signs(node) != ANY:
            return None
        content, factors = factor(node)
        if len(factors) == 1 and factors[0][1] == 1 and primitive(factors[0][0])[1] == primitive(node)[1]:
            return None
        return content, factors

    def _narrow_product(self, content: fmpq, factors: list[tuple[Node, fmpq]], mask: int, required: bool) -> bool:
        for base, exponent in factors:
            if exponent < 0:
                self.require(base, NON_ZERO, "division by zero")
        if not content:
            return bool(mask & NULL)
        if mask in (NULL, NON_ZERO):
            for base, exponent in factors[:-1]:
                if exponent > 0 and not self._narrow(base, NON_ZERO, required and mask == NON_ZERO):
                    return mask == NULL
            return self._narrow(factors[-1][0], mask, required) if factors else mask == NON_ZERO
        factors = sorted(factors, key=lambda pair: self.signs(pair[0]) not in SIGN_OF)
        others = MASK_OF[rational_sign(content)]
        for base, exponent in factors[:-1]:
            side = self.sign(base) if exponent.p % 2 else int(self.decide(base, NON_ZERO))
            others = product_signs(others, MASK_OF[side])
        if not factors or others == NULL:
            return bool(others & mask)
        base, exponent = factors[-1]
        wanted = mask if others == POSITIVE else mirrored(mask)
        if exponent.p % 2 == 0:
            wanted = (wanted & NULL) | (NON_ZERO if wanted & POSITIVE else 0)
        return self._narrow(base, wanted, required)

    def _assume(self, node: Node, mask: int) -> None:
        content, key = primitive(node)
        plane = plane_of(node)
        own = mask if rational_sign(content) > 0 else mirrored(mask)
        own &= ANY if plane else self._facts.get(key, ANY)
        if not own:
            raise NoValue("")
        if own == NULL:
            raise Surface(key)
        self._masks[key] = own
        if plane is None:
            self._learn(key, own)
        else:
            self._bound(plane, mask)

    def is_whole(self, node: Node) -> bool:
        if not node.names:
            return AtPoint().is_whole(node)
        if has_whole_coefficients(node, self.integers):
            return True
        raise Unable("with several parameters, it is not known where a formula in them is a whole number")
