"""Where the derivative in one parameter is zero, in closed form, for any values of the others."""

from dataclasses import dataclass

from exactev.formula.algebra import add, factors_of, split_coefficient, terms_of
from exactev.formula.derivative import derivative
from exactev.formula.forms import without_logarithms
from exactev.formula.graph import Node
from exactev.formula.rational import atoms_of, cancel, factor
from exactev.formula.signs import NON_ZERO, NULL, SIGN_OF
from exactev.region.cell import Splitter
from exactev.region.solutions import Solvable, solvable
from exactev.solver.smooth import Smooth

_MOST_LOGARITHMS = 3  # or denominators; the degree of the score's numerator grows with each


@dataclass(frozen=True)
class Stationary:
    """The stationary points are roots of `equations`, or the one `maximizer`, given with its condition and log f there.

    `approaches` holds the sides from which ends can matter: 1 for lower ends, -1 for upper ends.
    """

    variable: str
    equations: tuple[Solvable, ...] = ()
    maximizer: tuple[Node, Node, Node] | None = None
    flat_where_zero: tuple[Node, ...] = ()
    approaches: tuple[int, ...] = (1, -1)
    is_flat: bool = False

    @property
    def cost(self) -> int:
        return sum(equation.cost + (3 if equation.coefficients[-1].names else 1) for equation in self.equations)

    def points(self, cell: Splitter) -> list[tuple[Node, Node, Node | None]]:
        for part in self.flat_where_zero:  # that is a case of its own
            cell.decide(part, NON_ZERO)
        roots = [(point, valid, None) for equation in self.equations for point, valid in equation.solutions(cell)]
        return [*roots, self.maximizer] if self.maximizer else [*roots]


def monotone(variable: str, direction: int) -> Stationary:
    """For log f strictly increasing (1), strictly decreasing (-1) or constant (0) in the parameter."""
    return Stationary(variable, approaches=(-direction or 1,), is_flat=direction == 0)


def algebraic_stationary(smooth: Smooth, variable: str) -> Stationary | None:
    terms = [term for term in terms_of(smooth.objective) if variable in term.names]
    score = derivative(add(*terms), variable)
    signs = smooth.cell.structural_signs(score)
    if signs in SIGN_OF:
        return monotone(variable, SIGN_OF[signs])
    score = _exponentiated(score) or score
    varying = [atom for atom in atoms_of(score) if variable in atom.names]
    if not smooth.problem.kept and any(atom.op in ("total", "polygamma") for atom in varying):
        return None
    if sum(atom.op == "log" and variable in atom.names for atom in atoms_of(*terms)) > _MOST_LOGARITHMS:
        return None
    poles = {x.args[0] for term in terms for x in factors_of(term) if x.op == "pow" and x.args[1].rough < 0}
    if sum(pole.op == "add" and variable in pole.names for pole in poles) > _MOST_LOGARITHMS:
        return None
    if len(varying) > 1 + bool(smooth.problem.kept):
        return None
    content, factors = factor(score)
    if not content:
        return monotone(variable, 0)
    equations, flat = [], []
    for part, exponent in factors:
        if exponent < 0 or not smooth.cell.signs(part) & NULL:
            continue
        if variable not in part.names:
            flat.append(part)
        elif part.names == {variable} and exponent.q == 1 and exponent.p % 2 == 0:
            continue  # the score keeps its sign across a double root, so no maximizer is there
        elif (equation := solvable(part, variable)) is not None:
            equations.append(equation)
        else:
            return None
    return Stationary(variable, tuple(equations), flat_where_zero=tuple(flat))


def _exponentiated(score: Node) -> Node | None:
    """A rational formula with the sign of a score that is a sum of logarithms, as that of x log x - y log y is."""
    if not score.has("log") or score.has("total", "exp", "polygamma"):
        return None
    score = cancel(score)
    return without_logarithms(score) if all(split_coefficient(x)[1].op == "log" for x in terms_of(score)) else None
