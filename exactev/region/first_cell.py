"""Reading a stated formula under a condition in several names, one cell at a time."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from exactev.errors import Unable
from exactev.formula import stated
from exactev.formula.algebra import NoValue
from exactev.formula.extended import Logarithm
from exactev.formula.functions import PERIODIC
from exactev.formula.graph import LONG, ONE, RELATIONS, Node, notes_on
from exactev.formula.resolve import Resolver
from exactev.formula.signs import NULL, RELATION_MASKS
from exactev.region.cell import Cell, RuledOut, Splitter, Surface

_FEW_ALTERNATIVES = 4
_CASES = ("abs", "min", "max", "piecewise")


@dataclass(frozen=True)
class FirstCell:
    """The first cell of a condition, and one of four things that were found there.

    What the cell leaves uncovered is in `alternatives`, each to be read together with the condition.
    """

    cell: Cell
    alternatives: list[Node]
    ruled_out: list[RuledOut]
    remaining: list[Node]
    logarithm: Logarithm | None = None  # the condition holds throughout the cell, and this is the formula
    equation: Node | None = None  # it holds only where this is zero, and `remaining` holds
    choices: tuple[Node, ...] = ()  # it holds where one of these does, and `remaining` holds
    valueless: bool = False  # it holds, but the formula has no value


def conjuncts(condition: Node) -> tuple[Node, ...]:
    return condition.args if condition.op == "and" else (condition,)


def interior(condition: Node, integers: frozenset[str] = frozenset()) -> Node:
    """The condition with every inequality strict, but for those in these integers alone."""
    if condition.op in ("and", "or"):
        return Node(condition.op, tuple(interior(part, integers) for part in condition.args))
    is_kept = condition.op != "<=" or (integers and condition.names <= integers)
    return condition if is_kept else stated.less(*condition.args)


def _turn(condition: Node) -> int:
    """Finite sets of values come first, as they remove a parameter; other choices last, as they double the work."""
    if condition.op != "or":
        return 1
    return 0 if len(condition.names) == 1 and all(part.op == "==" for part in condition.args) else 2


def remember_space(formula: Node, space: Node, first: FirstCell) -> bool:
    """Let later regions within the space start from its cell, unless they would inherit cuts that they may not need."""
    has_few_cuts = not formula.has(*_CASES) and len(first.alternatives) <= _FEW_ALTERNATIVES
    if not (formula.names and first.logarithm is not None and has_few_cuts and first.cell.is_polyhedron()):
        return False
    notes_on(formula)[remember_space] = conjuncts(space), first
    return True


def has_few_cells(formula: Node, condition: Node) -> bool:
    """Whether it is quickly seen that one polyhedron and a few cuts cover the region. The reading is remembered."""
    space, first = notes_on(formula).get(remember_space, ((), None))
    if first is not None and set(space).issubset(conjuncts(condition)):
        return True
    with suppress(Unable):
        is_quick = not formula.has(*_CASES, *PERIODIC, LONG)
        return is_quick and remember_space(formula, condition, first_cell(formula, condition, frozenset(), 0))
    return False


def _within_space(formula: Node, condition: Node, integers: frozenset[str]) -> FirstCell | None:
    """What the formula is on the space's first cell, it is on any part of that."""
    space, first = notes_on(formula).get(remember_space, ((), None))
    parts = conjuncts(condition)
    if first is None or first.cell.integers != integers or parts[: len(space)] != space:
        return None
    remaining = list(parts[len(space) :])
    if any(part.op not in ("<", "<=") for part in remaining):
        return None
    splitter = Splitter.of(first.cell)
    resolver = Resolver(splitter)
    with suppress(Surface, NoValue):
        while remaining:
            _impose(remaining, splitter, resolver)
        splitter.pick_sides()
        alternatives, ruled_out = first.alternatives + splitter.alternatives, first.ruled_out + splitter.ruled_out
        return FirstCell(splitter.cell(), alternatives, ruled_out, [], first.logarithm)
    return None


def first_cell(formula: Node, condition: Node, integers: frozenset[str], most_halvings: float = math.inf) -> FirstCell:
    if (found := _within_space(formula, condition, integers)) is not None:
        return found
    splitter, remaining = Splitter(integers), sorted(conjuncts(condition), key=_turn)
    splitter.halvings_left = most_halvings
    resolver = Resolver(splitter)
    logarithm, equation, valueless = None, None, False
    choices: tuple[Node, ...] = ()
    try:
        while remaining and remaining[0].op != "or":
            _impose(remaining, splitter, resolver)
        if remaining:
            choices = remaining.pop(0).args
        else:
            valueless = True
            reading = resolver.likelihood(formula)
            valueless = False
            splitter.pick_sides()
            logarithm = reading
    except Surface as surface:
        equation, valueless = surface.equation, False
    except NoValue as reason:
        valueless = valueless and bool(str(reason))
    cell = splitter.cell()
    return FirstCell(
        cell, splitter.alternatives, splitter.ruled_out, remaining, logarithm, equation, choices, valueless
    )


def sole_cell(condition: Node, integers: frozenset[str] = frozenset()) -> Cell | None:
    """The region, if it is one cell."""
    first = first_cell(ONE, condition, integers)
    return None if first.logarithm is None or first.alternatives else first.cell


def _impose(remaining: list[Node], cell: Splitter, resolver: Resolver) -> None:
    """Narrow the cell to the first remaining condition, and strike that off."""
    condition = remaining[0]
    gap = resolver.gap(condition) if condition.op in RELATIONS else None
    ruled_out = len(cell.ruled_out)
    if gap is None or gap.op == "infinity":
        if not resolver.holds(condition):
            raise NoValue("")
    else:
        try:
            cell.require(gap, RELATION_MASKS[condition.op], "")
        except Surface:
            if RELATION_MASKS[condition.op] & NULL:  # a factor of the gap is zero, so the relation holds
                remaining.pop(0)
            raise
        finally:
            del cell.ruled_out[ruled_out:]
    remaining.pop(0)


def rest_of(found: FirstCell, *first: Node) -> Node:
    """The condition that is left to read, within the cell."""
    return stated.all_of(found.cell.condition(), *first, *found.remaining)


def all_cells(
    formula: Node, condition: Node, integers: frozenset[str], most_halvings: float = math.inf
) -> Iterator[tuple[Node, FirstCell]]:
    """Cells that cover the condition, each after the part of it that was being read. Equations are left unsolved."""
    pending = [condition]
    while pending:
        part = pending.pop()
        first = first_cell(formula, part, integers, most_halvings)
        pending += [stated.all_of(other, part) for other in first.alternatives]
        pending += [rest_of(first, choice) for choice in reversed(first.choices)]
        yield part, first
