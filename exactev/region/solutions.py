"""Solving an equation for one of its names, as a formula in the others."""

from dataclasses import dataclass

from flint import fmpq

from exactev.analysis.places import constant_signs
from exactev.errors import Unable
from exactev.formula import stated
from exactev.formula.algebra import add, divide, exp, negate, power, scale, subtract
from exactev.formula.forms import linear_form
from exactev.formula.functions import FUNCTIONS
from exactev.formula.graph import TRUE, ZERO, Node, name, number
from exactev.formula.rational import Ring, atoms_of, cancel, factored
from exactev.formula.signs import NEGATIVE, NON_NEGATIVE, NON_ZERO, possible_signs
from exactev.region.cell import Splitter
from exactev.region.constraint import sign_condition

Solution = tuple[Node, Node]  # a value of the name, and the condition under which it is one


@dataclass(frozen=True)
class Solvable:
    """An equation that is a polynomial with a closed-form root in `atom`, the only part that holds `variable`."""

    variable: str
    atom: Node
    coefficients: tuple[Node, ...]
    is_exact: bool = True  # whether the polynomial is the formula itself, and not just its numerator

    @property
    def cost(self) -> int:
        """Lower for solutions that keep later algebra simple."""
        *lower, leading = self.coefficients
        radical = 0 if len(lower) == 1 else 2 if self._is_plain_root() else 8
        return radical + bool(leading.names) + (4 if self.atom.op != "name" else 0)

    def _is_plain_root(self) -> bool:
        """A square root, or any root of a constant."""
        lowest, *between, leading = self.coefficients
        return all(part == ZERO for part in between) and (len(between) == 1 or not (lowest.names or leading.names))

    def solutions(self, cell: Splitter) -> list[Solution]:
        """All solutions on the cell, which is narrowed to where the leading coefficient is not zero."""
        coefficients = list(self.coefficients)
        while len(coefficients) > 1 and not cell.decide(coefficients[-1], NON_ZERO):
            coefficients.pop()
        if len(coefficients) == 1:
            raise Unable("an equation does not involve the parameter it was solved for")
        found = _roots(coefficients)
        if self.atom.op == "name":
            return found
        return [(x, stated.all_of(valid, more)) for value, valid in found for x, more in self._inverted(value, cell)]

    def _inverted(self, value: Node, cell: Splitter) -> list[Solution]:
        op, inner = self.atom.op, self.atom.args[0]
        if op == "pow":
            image, valid = power(value, 1 / self.atom.args[1].data), sign_condition(value, NON_NEGATIVE)
        elif op == "log":
            image, valid = exp(value), TRUE
        else:
            image = Node(str(FUNCTIONS[op].inverse), (value,))
            valid = stated.less(ZERO, value) if op == "exp" else TRUE
            valid = stated.less(Node("abs", (value,)), power(value, 0)) if op == "tanh" else valid
        deeper = solvable(subtract(inner, image), self.variable)
        if deeper is None:
            raise Unable("an equation could not be solved")
        return [(x, stated.all_of(valid, more)) for x, more in deeper.solutions(cell)]


def solvable(equation: Node, variable: str) -> Solvable | None:
    if (line := linear_form(equation)) is not None and variable in line[0]:
        slope = line[0][variable]
        return Solvable(variable, name(variable), (subtract(equation, scale(slope, name(variable))), number(slope)))
    atoms = [atom for atom in atoms_of(equation) if variable in atom.names]
    if len(atoms) != 1:
        return None
    atom = atoms[0]
    if atom != name(variable):
        is_root = atom.op == "pow" and atom.args[1].data.p == 1
        if not (is_root or (atom.op in FUNCTIONS and FUNCTIONS[atom.op].inverse)) or not solvable(
            atom.args[0], variable
        ):
            return None
    try:
        ring = Ring(equation)
        top, bottom = ring.fraction(equation)
        coefficients = ring.coefficients(top, atom)
    except Unable:
        return None
    if len(coefficients) in (2, 3) or (len(coefficients) > 3 and all(part == ZERO for part in coefficients[1:-1])):
        return Solvable(variable, atom, tuple(coefficients), bottom.is_one())
    return None


def _roots(coefficients: list[Node]) -> list[Solution]:
    degree = len(coefficients) - 1
    ratio = negate(divide(coefficients[0], coefficients[-1]))
    if degree == 1:
        return [(ratio if linear_form(ratio) else factored(ratio), TRUE)]
    if all(part == ZERO for part in coefficients[1:-1]):
        centre, mirror = ZERO, negate(ratio) if degree % 2 else ratio
    else:
        centre = cancel(divide(coefficients[1], scale(-2, coefficients[2])))
        ratio = mirror = cancel(add(power(centre, 2), ratio))
    return [
        (add(centre, scale(side, power(radicand, fmpq(1, degree)))), sign_condition(radicand, NON_NEGATIVE))
        for side, radicand in ((1, factored(ratio)), (-1, factored(mirror)))
        if possible_signs(radicand, constant_signs) != NEGATIVE
    ]
