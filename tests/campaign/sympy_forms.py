"""Hypotheses as sympy objects, and exact answers as trees, so that sympy's numerical evaluation is not trusted."""

import operator
from fractions import Fraction
from functools import cache, partial

import sympy

from tests.campaign.precise import Unsure
from tests.campaign.trees import PI, exp, tree, walk

_OPERATORS = {"Add": "+", "Mul": "*", "Pow": "^", "Abs": "abs", "Min": "min", "Max": "max"}
_ROOT_DIGITS = 90


def _interval(brackets):
    return lambda lower, upper: sympy.Interval(*_ends(lower, upper), brackets[0] == "(", brackets[1] == ")")


def _ends(lower, upper):
    return -sympy.oo if lower is None else lower, sympy.oo if upper is None else upper


def _held(kind):
    return partial(kind, evaluate=False)


# Only operations that have a value everywhere, since sympy simplifies missing points away.
_BUILDERS = {
    "+": sympy.Add,
    "*": sympy.Mul,
    "-": operator.sub,
    "abs": sympy.Abs,
    "<": sympy.Lt,
    "<=": sympy.Le,
    ">": sympy.Gt,
    ">=": sympy.Ge,
    "=": sympy.Eq,
    "!=": sympy.Ne,
    "and": sympy.And,
    "or": sympy.Or,
    "not": sympy.Not,
    "in": _held(sympy.Contains),
    "{}": sympy.FiniteSet,
    "∪": _held(sympy.Union),
    "∩": _held(sympy.Intersection),
    "\\": _held(sympy.Complement),
    **{brackets: _interval(brackets) for brackets in ("[]", "[)", "(]", "()")},
    "..": lambda first, last: sympy.Range(_ends(first, last)[0], _ends(first, last)[1] + 1),
}


_OF_DENSITIES = {
    "/": operator.truediv,
    "^": sympy.Pow,
    "exp": sympy.exp,
    "sqrt": sympy.sqrt,
    "pi": lambda: sympy.pi,
    "piecewise": lambda *parts: sympy.Piecewise(*zip(parts[::2], parts[1::2], strict=True)),
}


def sympy_formula(node):
    """For a formula that has a value on all of its space."""
    return _built(node, _BUILDERS | _OF_DENSITIES)


def _built(node, builders=_BUILDERS):
    if isinstance(node, tuple):
        return builders[node[0]](*[_built(arg, builders) for arg in node[1:]])
    return node if node is None else sympy.Symbol(node) if isinstance(node, str) else sympy.Rational(node)


def sympy_hypothesis(rng, condition, names):
    """The condition as a sympy relation or set; None if it has no faithful form."""
    if any(isinstance(part, tuple) and part[0] not in _BUILDERS for part in walk(condition)):
        return None
    if condition[0] == "in" and condition[1] in names:
        sides = [_built(condition[2]) if name == condition[1] else sympy.Reals for name in names]
        return sympy.ProductSet(*sides) if sides[1:] else sides[0]
    built = _built(condition)
    if not built.free_symbols:
        return None
    symbols = sympy.symbols(list(names))
    as_set = sympy.ConditionSet(tuple(symbols), built) if symbols[1:] else sympy.ConditionSet(*symbols, built)
    return rng.choice([built, built, as_set])


def tree_of(expression):
    if expression.is_Rational:
        return Fraction(int(expression.p), int(expression.q))
    if expression in (sympy.pi, sympy.E):
        return PI if expression == sympy.pi else exp(1)
    if isinstance(expression, sympy.CRootOf):
        return _root(expression)
    if isinstance(expression, sympy.UnevaluatedExpr):
        return tree_of(expression.args[0])
    if not expression.args:
        raise Unsure
    name = type(expression).__name__
    if name == "LambertW" and len(expression.args) == 2:
        return tree("LambertW-1", tree_of(expression.args[0]))
    return tree(_OPERATORS.get(name, name), *map(tree_of, expression.args))


@cache
def _root(root):
    """Bisect sympy's isolating interval in exact arithmetic."""
    if root.poly.degree() > 100:
        raise Unsure
    coefficients = [int(c) for c in root.poly.all_coeffs()]

    def is_positive(x):
        total, scale = 0, 1
        for coefficient in coefficients:
            total, scale = total * x.numerator + coefficient * scale, scale * x.denominator
        return total > 0

    lower, upper = map(tree_of, root.poly.intervals(fast=True)[root.index][0])
    rising = is_positive(upper)
    while (upper - lower) * 10**_ROOT_DIGITS > abs(upper):
        middle = (lower + upper) / 2
        lower, upper = (lower, middle) if is_positive(middle) == rising else (middle, upper)
    return lower
