"""Closed forms for the coordinates of roots."""

from contextlib import suppress

from flint import fmpq

from exactev.arithmetic.balls import rational_ends
from exactev.constants.algebraic import identify, unsorted_real_roots
from exactev.constants.enclosure import GUESS_BITS, enclose, guess_logarithm, guess_simple
from exactev.constants.equations import LARGEST_DEGREE, Throughout, zero_candidates
from exactev.constants.identities import plain_operation, vanishes
from exactev.constants.root import Root
from exactev.constants.symmetries import lies_in_box
from exactev.constants.tidying import tidy
from exactev.constants.ties import PLAIN
from exactev.errors import Unable
from exactev.formula.algebra import NoValue, add, divide, factors_of, negate, power, scale, sqrt, subtract, terms_of
from exactev.formula.derivative import derivative
from exactev.formula.forms import linear_form
from exactev.formula.functions import apply
from exactev.formula.graph import PI, ZERO, Node, name, walk
from exactev.formula.rational import Ring, atoms_of, factor, resultant, univariate
from exactev.formula.rewrite import replace, substitute, transform
from exactev.formula.rows import row_count, unroll

_TOO_LARGE = "the system is too large to solve exactly"


def with_closed_roots(node: Node) -> Node:
    """Replace each root that has a closed form by it."""
    forms = {part: _closed_coordinate(part.data.root, part.data.index) for part in walk(node) if part.op == "root"}
    return replace(node, {part: form for part, form in forms.items() if form is not None}) if forms else node


def _closed_coordinate(root: Root, index: int) -> Node | None:
    if index not in root.closed_forms:
        with suppress(Unable, NoValue):
            root.closed_forms.update(_by_simple_coordinates(root))
    if index not in root.closed_forms:
        found = None
        with suppress(Unable, NoValue, Throughout):
            found = identify(root.coordinates[index], _candidates(root, index))
        root.closed_forms[index] = found
    return root.closed_forms[index]


def _by_simple_coordinates(root: Root) -> dict[int, Node]:
    """The closed forms that follow where some coordinates are simple numbers, as with symmetric data."""
    guesses = {
        variable: guess
        for variable, value in root.point.items()
        if (guess := guess_simple(value) or guess_logarithm(enclose(value, GUESS_BITS))) is not None
    }
    singles = [{variable: guess} for variable, guess in guesses.items() if len(guesses) > 1]
    for pins in filter(None, [guesses, *singles]):
        if (point := _on_slice(root, pins)) is not None:
            forms = [with_closed_roots(value) for value in point]
            return {index: form for index, form in enumerate(forms) if form.op != "root"}
    return {}


def _on_slice(root: Root, pins: dict[str, Node]) -> list[Node] | None:
    """A zero of the equations in the root's box, so the root itself, that has these coordinates."""
    left = [rest for equation in root.equations if not _is_void(rest := substitute(equation, pins), root)]
    free = [variable for variable in root.names if variable not in pins]
    if len(left) != len(free):
        return None
    smaller = root.part(left, free, GUESS_BITS) if free else None
    if free and smaller is None:
        return None
    values = pins | (smaller.point if smaller else {})
    point = [values[variable] for variable in root.names]
    return point if lies_in_box(point, root) else None


def _is_void(equation: Node, root: Root) -> bool:
    """Whether an equation holds whatever its names are. A look beside the root spares most failing proofs."""
    if not enclose(substitute(equation, root.beside)).contains(0):
        return False
    return vanishes(equation) if equation.names else PLAIN.proved_zero(with_closed_roots(equation))


def _candidates(root: Root, index: int) -> list[Node]:
    """Constants among which the coordinate is."""
    if len(root.names) > 2 or 2 * max(map(row_count, root.equations)) > LARGEST_DEGREE:
        raise Unable(_TOO_LARGE)
    equations = [with_closed_roots(transform(unroll(equation), plain_operation)) for equation in root.equations]
    if len(equations) == 1:
        equation = transform(equations[0], tidy)
        return _sinusoid_candidates(_vanishing_factor(equation, root), root) or zero_candidates(
            equation, root.names[0], PLAIN, LARGEST_DEGREE
        )
    ring = Ring(*equations)
    if set(ring.atoms) != set(map(name, root.names)):
        raise Unable(_TOO_LARGE)
    first, second = (ring.fraction(equation)[0] for equation in equations)
    eliminated = resultant(first, second, ring.atoms.index(name(root.names[1 - index])))
    polynomial = univariate(ring.node(eliminated), root.names[index], LARGEST_DEGREE)
    if polynomial is None or polynomial[0].is_zero():
        raise Unable("the equations share a factor")
    return unsorted_real_roots(polynomial[0])


def _vanishing_factor(equation: Node, root: Root) -> Node:
    """The factor of an equation in sines and cosines that is zero at the root, if only one can be."""
    if not any(atom.op in ("sin", "cos") for atom in atoms_of(equation)):
        return equation
    factors = [base for base, _ in factor(equation)[1] if enclose(substitute(base, root.point)).contains(0)]
    return factors[0] if len(factors) == 1 else equation


def _frequency(term: Node) -> fmpq | None:
    """|r|, for a constant times a sine or cosine of r x + c."""
    sinusoid, *others = [part for part in factors_of(term) if part.names]
    line = linear_form(sinusoid.args[0]) if sinusoid.op in ("sin", "cos") and not others else None
    return None if line is None else abs(*line[0].values())


def _sinusoid_candidates(equation: Node, root: Root) -> list[Node]:
    """Sinusoids of one frequency r add up to a cos(r x) + b sin(r x), which is sqrt(a^2 + b^2) cos(r x - phase)."""
    sinusoids = add(*[term for term in terms_of(equation) if term.names])
    frequencies = {_frequency(term) for term in terms_of(sinusoids) if term.names}
    if len(frequencies) != 1 or not (frequency := frequencies.pop()):
        return []
    variable, offset = root.names[0], subtract(equation, sinusoids)
    a, b = (
        substitute(part, {variable: ZERO})
        for part in (sinusoids, scale(1 / frequency, derivative(sinusoids, variable)))
    )
    if PLAIN.sign(offset) == 0:
        angles = [_arctangent(negate(a), b)]
    else:
        spread = apply("acos", transform(divide(negate(offset), sqrt(add(power(a, 2), power(b, 2)))), tidy))
        angles = [add(_arctangent(b, a), scale(side, spread)) for side in (1, -1)]
    found = []
    for angle in angles:  # each is right up to a multiple of pi
        turns = enclose(divide(subtract(scale(frequency, root.coordinates[0]), angle), PI), GUESS_BITS)
        if not (turns.is_finite() and turns.rad() < 0.25):
            raise Unable("the angle is too large")
        nearest = (rational_ends(turns)[0] + fmpq(1, 2)).floor()
        found.append(scale(1 / frequency, add(angle, scale(int(nearest), PI))))
    return found


def _arctangent(rise: Node, run: Node) -> Node:
    return apply("atan", transform(divide(rise, run), tidy)) if PLAIN.sign(run) else scale(fmpq(1, 2), PI)
