"""Concavity read from the structure of a smooth formula, by the rules for sums and compositions."""

from collections.abc import Callable, Collection
from math import prod

from flint import arb_mat, fmpq_mat

from exactev.arithmetic.linear import is_positive_semidefinite
from exactev.constants import enclose
from exactev.formula.algebra import (
    add,
    factors_of,
    log,
    mul,
    negate,
    scale,
    split_coefficient,
    split_exponent,
    subtract,
    terms_of,
)
from exactev.formula.derivative import derivative
from exactev.formula.differences import ARGUMENT, differences
from exactev.formula.forms import linear_form
from exactev.formula.functions import FUNCTIONS, with_data
from exactev.formula.functions.record import Shape
from exactev.formula.graph import Node, name
from exactev.formula.rational import cancel
from exactev.formula.rewrite import replace, substitute
from exactev.formula.signs import ANY, NEGATIVE, POSITIVE, one_minus_exp, possible_signs

CONVEX, CONCAVE, AFFINE = 1, 2, 3
Signs = Callable[[Node], int]


def is_concave(node: Node, signs: Signs) -> bool:
    """Whether the formula is proved concave on a convex set where it has a value and `signs` holds."""
    return bool(curvature(node, signs) & CONCAVE)


def is_concave_in(node: Node, block: Collection[str], signs: Signs) -> bool:
    """The same in some of its names, for each value of the others."""
    held = {x: Node("unknown", (), place) for place, x in enumerate(sorted(node.names.difference(block)))}
    named = {constant: name(x) for x, constant in held.items()}
    return is_concave(substitute(node, held), lambda part: signs(replace(part, named)))


def _flipped(shape: int) -> int:
    return (CONVEX if shape & CONCAVE else 0) | (CONCAVE if shape & CONVEX else 0)


def curvature(node: Node, signs: Signs) -> int:
    op = node.op
    if not node.names or op == "name":
        return AFFINE
    if op == "add":
        return AFFINE if linear_form(node) else _of_sum(node, signs)
    if op == "total":
        return curvature(node.args[0], signs)
    if op == "mul":
        varying = [factor for factor in node.args if factor.names]
        shape = curvature(varying[0], signs) if len(varying) == 1 else 0
        if shape in (0, AFFINE):
            return shape
        weight = signs(mul(*[factor for factor in node.args if not factor.names]))
        return shape if not weight & NEGATIVE else _flipped(shape) if not weight & POSITIVE else 0
    if op == "log" and linear_form(node.args[0]):
        return CONCAVE
    if op == "log" and _log_convex_sign(node.args[0], signs) == 1:
        return CONVEX
    if op == "log" and (complement := one_minus_exp(node.args[0])) is not None and complement[0] > 0:
        # log(1 - exp(-t)) is concave and increasing in t, and also in log t.
        weight, rate = split_coefficient(negate(complement[1]))
        in_logs = rate.op == "exp" and weight > 0 and curvature(rate.args[0], signs) & CONCAVE
        return CONCAVE if in_logs else curvature(negate(complement[1]), signs) & CONCAVE
    if op == "log" and _is_log_concave_probability(node.args[0], signs):
        return CONCAVE
    if op == "pow":
        root, degree = split_exponent(node.args[0])
        if degree == 2 and 2 * node.args[1].data >= 1 and curvature(root, signs) == AFFINE:
            return CONVEX  # |x|^p, with p at least 1
        return _composed(*_power_shape(node, signs), curvature(node.args[0], signs))
    if op in FUNCTIONS and (joint := FUNCTIONS[op].joint_curvature):
        is_affine = all(curvature(argument, signs) == AFFINE for argument in node.args)
        return _composed(with_data(joint, node.data)(), 0, AFFINE) if is_affine else 0
    if op in FUNCTIONS:
        outer, inner = _shape_of(node, signs)
        weight, rest = split_coefficient(inner)
        if outer.in_logarithm and rest.op == "exp" and weight > 0:
            in_logs = _composed(outer.in_logarithm, outer.slope, curvature(rest.args[0], signs))
            return in_logs | _composed(outer.curvature, outer.slope, curvature(inner, signs))
        return _composed(outer.curvature, outer.slope, curvature(inner, signs))
    return 0


def _is_log_concave_probability(node: Node, signs: Signs) -> bool:
    """The integral of a log-concave function between two limits is log-concave in them, by Prekopa's theorem."""

    def anywhere(part: Node) -> int:
        return possible_signs(part, lambda inner: ANY if inner.names else signs(inner))

    for function, first, second, _ in differences(node):
        if function.names == {ARGUMENT} and curvature(first, signs) == curvature(second, signs) == AFFINE:
            powers = [split_exponent(part) for part in factors_of(derivative(function, ARGUMENT)) if part.names]
            is_positive = all(anywhere(base) == POSITIVE for base, _ in powers)
            return is_positive and is_concave(add(*[scale(degree, log(base)) for base, degree in powers]), anywhere)
    return False


def _shape_of(node: Node, signs: Signs) -> tuple[Shape, Node]:
    """A function's shape in its one varying argument, and that argument."""
    facts, varying = FUNCTIONS[node.op], [place for place, argument in enumerate(node.args) if argument.names]
    if facts.shape is None or len(varying) != 1:
        return Shape(facts.curvature, facts.slope), node.args[0]
    shape = with_data(facts.shape, node.data, lambda x: not signs(x) & NEGATIVE, varying[0])(*node.args)
    return shape, node.args[varying[0]]


def _composed(outer: int, slope: int, inner: int) -> int:
    """An increasing convex function of a convex one is convex, and so on by symmetry."""
    shape = {1: CONVEX, -1: CONCAVE, 0: 0}[outer]
    return shape if inner == AFFINE or (slope and shape & (inner if slope > 0 else _flipped(inner))) else 0


def _power_shape(node: Node, signs: Signs) -> tuple[int, int]:
    exponent, base = node.args[1].data, signs(node.args[0])
    if not base & NEGATIVE or exponent.q != 1:
        return (-1 if 0 < exponent < 1 else 1), (1 if exponent > 0 else -1)
    return (1 if exponent > 0 and exponent.p % 2 == 0 else 0), 0


def _log_convex_sign(node: Node, signs: Signs) -> int:
    """1 if the formula is log-convex, -1 if its negative is, else 0. Sums and products of log-convex functions are
    log-convex, by Hoelder's inequality."""
    if not node.names:
        return 1 if not signs(node) & NEGATIVE else -1 if not signs(node) & POSITIVE else 0
    if node.op in ("add", "mul", "total"):
        parts = [_log_convex_sign(argument, signs) for argument in node.args]
        return prod(parts) if node.op == "mul" else parts[0] if len(set(parts)) == 1 else 0
    if node.op == "exp":
        return int(bool(curvature(node.args[0], signs) & CONVEX))
    if node.op not in FUNCTIONS:
        return 0
    shape, inner = _shape_of(node, signs)
    return int(shape.log_convex and _composed(1, shape.slope, curvature(inner, signs)) == CONVEX)


def _of_sum(node: Node, signs: Signs) -> int:
    quadratic = {term: pair for term in node.args if (pair := _as_quadratic(term)) is not None}
    shape = _of_quadratic(list(quadratic.values()))
    rest = add(*[term for term in node.args if term not in quadratic]) if quadratic else node
    plain = _without_concave_gammas(rest, signs)
    shape &= AFFINE if plain == rest else CONCAVE
    for term in terms_of(plain):
        shape = shape and shape & curvature(term, signs)
    return shape


def _as_quadratic(term: Node) -> tuple[Node, str, str] | None:
    powers = [split_exponent(part) for part in factors_of(term) if part.names]
    if (
        term.rows
        or term.has("unknown")
        or not all(base.op == "name" and exponent in (1, 2) for base, exponent in powers)
    ):
        return None
    names = [base.data for base, exponent in powers for _ in range(int(exponent.p))]
    return (
        (mul(*[part for part in factors_of(term) if not part.names]), names[0], names[1]) if len(names) == 2 else None
    )


def _of_quadratic(terms: list[tuple[Node, str, str]]) -> int:
    if not terms:
        return AFFINE
    names = sorted({variable for _, *pair in terms for variable in pair})
    is_rational = all(coefficient.op == "number" for coefficient, _, _ in terms)
    hessian = (fmpq_mat if is_rational else arb_mat)(len(names), len(names))
    for coefficient, first, second in terms:
        hessian[names.index(first), names.index(second)] += coefficient.data if is_rational else enclose(coefficient)
    hessian += hessian.transpose()
    return CONVEX * is_positive_semidefinite(hessian) | CONCAVE * is_positive_semidefinite(-hessian)


def _multiplies_a_sum(term: Node) -> bool:
    varying = [part for part in factors_of(term) if part.names]
    return len(varying) > 1 and any(split_exponent(part)[0].op == "add" for part in varying)


def _without_concave_gammas(node: Node, signs: Signs) -> Node:
    """Take out two combinations that are concave in affine arguments, though their terms are not. Each is minus the
    logarithm of an integral of log-linear functions: -log beta(x, y, ...), and x log y - loggamma(x)."""
    if not node.has("loggamma") or not any(split_coefficient(term)[1].op == "loggamma" for term in terms_of(node)):
        return node
    node = add(*[cancel(term) if _multiplies_a_sum(term) else term for term in terms_of(node)])
    for weight, rest in map(split_coefficient, terms_of(node)):
        gammas = {part.args[0]: -c for c, part in map(split_coefficient, terms_of(node)) if part.op == "loggamma"}
        enough = [x for x, c in gammas.items() if x.names and c >= weight > 0 and curvature(x, signs) == AFFINE]
        if rest.op == "loggamma":
            parts = [x for x in enough if x.names < rest.names]
            parts = parts if add(*parts) == rest.args[0] else []
        else:
            logs = [part for part in factors_of(rest) if part.op == "log" and curvature(part.args[0], signs) == AFFINE]
            parts = [x for x in enough if any(part.names and mul(x, part) == rest for part in logs)]
        if parts:
            node = subtract(node, scale(weight, subtract(rest, add(*[Node("loggamma", (x,)) for x in parts]))))
    return node
