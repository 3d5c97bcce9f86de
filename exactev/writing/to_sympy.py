"""Formulas and conditions as sympy objects.

While it builds an expression, sympy asks for signs, which it gets wrong for transcendental numbers, and expands powers
and factorials of any size. So it evaluates only *tame* parts: arithmetic and low roots of symbols, rationals and pi.
The rest is assembled unevaluated in sympy's own order, which equals the evaluated form wherever that changes nothing.
"""

from collections.abc import Iterable, Mapping
from functools import cmp_to_key, lru_cache
from math import gcd
from typing import Any

import sympy
from flint import fmpq, fmpz

from exactev.arithmetic.rationals import bit_size
from exactev.budget import check_time
from exactev.formula.functions import FUNCTIONS, written
from exactev.formula.graph import ONE, RELATIONS, ROW_OPS, Node, is_integer, name, walk
from exactev.writing import textbook
from exactev.writing.certified import Certified
from exactev.writing.held import Held

PRINTED_BITS = 13_300  # about 4000 digits
MULTIPLIED_BITS = 1 << 19  # a product this large is multiplied out, to see whether it cancels to a printable size
RADICAND_BITS = 1024  # sympy tries to factor what is under a root
TAME_POWER, TAME_ROOT = 1000, 12
EXPANDED_GAMMA = 1000
FACTORED_DEGREE, FACTORED_BITS = 20, 64

_NAMES = {"abs": "Abs", "min": "Min", "max": "Max"}
_canonical = cmp_to_key(sympy.Basic.compare)


def to_sympy(node: Node, symbols: Mapping[str, Any] | None = None) -> Any:
    """An expression, or a Boolean for a condition. A name becomes its entry in `symbols`, or else a real symbol.

    A "root" or "certified" leaf becomes a `Certified` number.
    """
    return _convert(textbook.spelled_out(node), {name(text): symbol for text, symbol in (symbols or {}).items()}, 0)


def _convert(node: Node, known: dict[Node, Any], row: int) -> Any:
    """`known` takes what has been converted. What depends on the row is forgotten again."""
    parts = [part for part in walk(node, into=lambda p: p not in known and p.op not in ROW_OPS) if part not in known]
    for part in parts:
        check_time()
        known[part] = _build(part, known, row)
    result = known[node]
    for part in parts:
        if part.rows:
            del known[part]
    return result


def _build(node: Node, known: dict[Node, Any], row: int) -> Any:
    if node.op in ROW_OPS:
        rows = [_convert(node.args[0], known, index) for index in range(node.data)]
        return _sum(rows) if node.op == "total" else _product(rows)
    if node.op in ("mul", "pow", "exp") and (powers := textbook.powers_of(node)) != [(node, ONE)]:
        coefficient, powers = _multiply_out(powers)
        factors = [_power(_convert(base, known, row), _convert(exponent, known, row)) for base, exponent in powers]
        return _product([_rational(coefficient), *factors])
    if node.op in RELATIONS:
        left, sign, right = textbook.oriented(node)
        return sympy.Rel(known[left], known[right], sign, evaluate=False)
    if node.op == "column":
        return _rational(node.data.values[row])
    if node.op in FUNCTIONS and node.op != "polygamma" and (node.data is not None or len(node.args) > 1):
        function, parts = written(node)
        arguments = [_convert(x, known, row) if isinstance(x, Node) else [known[each] for each in x] for x in parts]
        if not hasattr(sympy, function):
            return sympy.Function(function)(*arguments)
        # sympy would write out zeta(10^6) or its like. It never evaluates the one function that takes no such option.
        return getattr(sympy, function)(*arguments, **{} if function == "betainc_regularized" else {"evaluate": False})
    return _operation(node, [known[argument] for argument in node.args])


def _operation(node: Node, arguments: list[Any]) -> Any:
    match node.op:
        case "number":
            return _rational(node.data)
        case "name":
            return sympy.Symbol(node.data, real=True)
        case "pi":
            return sympy.pi
        case "infinity":
            return node.data * sympy.oo
        case "algebraic":
            return _algebraic(node.data.polynomial, node.data.index)
        case "root" | "certified":
            return Certified(node)
        case "add":
            return _sum(arguments)
        case "and" | "or" | "not":
            return getattr(sympy, node.op.title())(*arguments)
        case "integer":
            return sympy.Contains(*arguments, sympy.S.Integers, evaluate=False)
        case "piecewise":
            return sympy.Piecewise(*zip(arguments[1::2], arguments[::2], strict=True), evaluate=False)
        case "binomial":
            return sympy.binomial(*arguments, evaluate=False)
        case "lookup":
            index, *values = arguments
            cases = [(value, sympy.Eq(index, place, evaluate=False)) for place, value in enumerate(values)]
            return sympy.Piecewise(*cases, evaluate=False)
        case "gamma" | "loggamma" | "polygamma":
            return _gamma_function(node, arguments[0])
        case "log" if arguments[0] is sympy.S.Zero:
            return -sympy.oo
        case "derivative":
            variables, values = arguments[1 : 1 + len(node.data)], arguments[1 + len(node.data) :]
            steps = zip(variables, node.data, strict=True)
            return sympy.Subs(sympy.Derivative(arguments[0], *steps), variables, values)
    return _function(node.op, arguments)


def _function(op: str, arguments: list[Any]) -> Any:
    evaluate = all(map(_is_tame, arguments)) and not (op == "log" and _is_settled_under_log(arguments[0]))
    return getattr(sympy, _NAMES.get(op, op))(*arguments, evaluate=evaluate)


def _is_settled_under_log(argument: Any) -> bool:
    """Whether sympy would spend its time on the logarithm only to leave it as it is."""
    return bool(argument.p > 1 if argument.is_Rational else argument.is_Add and argument.is_number)


@lru_cache(maxsize=4096)
def _is_tame(expression: Any) -> bool:
    if expression.is_Pow:
        base, exponent = expression.args
        return bool(exponent.is_Rational and _is_tame_power(base, exponent) and _is_tame(base))
    if expression.is_Add or expression.is_Mul:
        return all(map(_is_tame, expression.args))
    return bool(expression.is_Rational or expression.is_Symbol or expression is sympy.pi)


def _is_tame_power(base: Any, exponent: Any) -> bool:
    return bool(abs(exponent.p) <= TAME_POWER and exponent.q <= TAME_ROOT and not _is_costly(base, exponent))


def _is_costly(base: Any, exponent: Any) -> bool:
    """Whether sympy would take long over this rational power, or could not print the result."""
    factors = [factor.as_base_exp() for factor in sympy.Mul.make_args(base)]
    bits = sum(bit_size(_to_flint(b)) * (abs(e.p) if e.is_Rational else 1) for b, e in factors if b.is_Rational)
    return bool(bits * max(abs(exponent.p), exponent.q) > PRINTED_BITS or (exponent.q > 1 and bits > RADICAND_BITS))


def _to_flint(rational: Any) -> fmpq:
    return fmpq(rational.p, rational.q)


def _rational(value: fmpq) -> Any:
    if bit_size(value) <= PRINTED_BITS:
        return sympy.Rational(int(value.p), int(value.q))
    above, below = (
        Held(n) if n.bit_length() > PRINTED_BITS else sympy.Integer(n) for n in map(int, (abs(value.p), value.q))
    )
    return _assemble(sympy.Mul, [sympy.Integer(-1 if value < 0 else 1) * above, 1 / below])


def _multiply_out(powers: list[textbook.Power]) -> tuple[fmpq, list[textbook.Power]]:
    """Gather whole powers of rationals and of factorials into one rational, if that is short enough to print."""
    whole = [(base, exponent) for base, exponent in powers if is_integer(exponent) and _bits_of(base)]
    if sum(_bits_of(base) * abs(exponent.data) for base, exponent in whole) <= MULTIPLIED_BITS:
        product = fmpq(1)
        for base, exponent in whole:
            value = base.data if base.op == "number" else fmpq(fmpz.fac_ui(int(base.args[0].data.p) - 1))
            product *= value ** int(exponent.data.p)
        if bit_size(product) <= PRINTED_BITS:
            gathered = set(whole)
            return product, [power for power in powers if power not in gathered]
    return fmpq(1), powers


def _bits_of(base: Node) -> int:
    """A bound on the size of a non-zero rational or a factorial; 0 for anything else."""
    if base.op == "gamma" and is_integer(base.args[0]) and base.args[0].data > 0:
        return int(base.args[0].data.p) * bit_size(base.args[0].data)
    return bit_size(base.data) if base.op == "number" and base.data else 0


def _power(base: Any, exponent: Any) -> Any:
    if exponent is sympy.S.One:
        return base
    if not exponent.is_Rational:
        return sympy.Pow(base, exponent, evaluate=False)
    if exponent is sympy.S.Half and base.is_Integer and _is_squarefree(base.p):
        return sympy.Pow(base, exponent, evaluate=False)
    if exponent.q > 1 and base.is_Mul and base.args[0].is_Rational and base.args[0].p > 0 and not _is_tame(base):
        return _product(
            _power(factor, exponent) for factor in (base.args[0], _product(base.args[1:]))
        )  # as sympy would
    if exponent.is_Integer and not _is_tame(base):  # as sympy would; its printers misplace the brackets of x/(1/y)
        if base.is_Mul:
            return _product(_power(factor, exponent) for factor in base.args)
        if base.is_Pow:
            return _power(base.base, _product([base.exp, exponent]))
        if base.as_base_exp()[0] is sympy.E:
            return _function("exp", [_product([base.as_base_exp()[1], exponent])])
    if _is_costly(base, exponent):
        return sympy.Pow(Held(base), exponent, evaluate=False)
    return sympy.Pow(base, exponent, evaluate=_is_tame(base) and (exponent.q <= TAME_ROOT or base.is_Rational))


def _is_squarefree(whole: int) -> bool:
    return 1 < whole < 1 << 64 and fmpz(whole).moebius_mu() != 0


def _sum(terms: Iterable[Any]) -> Any:
    rationals, tame, others = _sort_out(sympy.Add, terms)
    constant = _rational(sum(rationals, fmpq(0)))
    return _assemble(sympy.Add, _evaluate_tame(sympy.Add, constant, tame) + others)


def _product(factors: Iterable[Any]) -> Any:
    rationals, tame, others = _sort_out(sympy.Mul, factors)
    while len(rationals) > 1:  # in pairs, as one by one takes quadratic time
        rationals = [a * b for a, b in zip(rationals[::2], [*rationals[1::2], 1], strict=False)]
    coefficient = _rational(rationals[0] if rationals else fmpq(1))
    if others and len(tame) == 1 and tame[0].is_Add:  # alone with a sum, sympy would distribute the coefficient
        return _assemble(sympy.Mul, [coefficient, *tame, *others])
    if len(others) == 1 and others[0].is_Add and not tame and coefficient.is_Rational and coefficient != 1:
        return _sum(_product([coefficient, term]) for term in others[0].args)
    return _assemble(sympy.Mul, _evaluate_tame(sympy.Mul, coefficient, tame) + others)


def _sort_out(operation: Any, operands: Iterable[Any]) -> tuple[list[fmpq], list[Any], list[Any]]:
    """Flatten the operands, and split them into rationals, other tame ones and the rest."""
    rationals, tame, others = [], [], []
    for operand in operands:
        for part in operation.make_args(operand):
            if part.is_Rational:
                rationals.append(_to_flint(part))
            elif _is_tame(part):
                tame.append(part)
            else:
                others.append(part)
    return rationals, tame, others


def _evaluate_tame(operation: Any, constant: Any, tame: list[Any]) -> list[Any]:
    if not tame or (len(tame) == 1 and not tame[0].is_Add and constant is not sympy.S.Zero):
        return [constant, *tame]  # there is nothing to combine
    return [operation(constant, *tame)] if constant.is_Rational else [constant, operation(*tame)]


def _assemble(operation: Any, operands: list[Any]) -> Any:
    parts = [part for operand in operands for part in operation.make_args(operand)]
    rationals = [part for part in parts if part.is_Rational]
    number = rationals[0] if len(rationals) == 1 else operation(*rationals) if rationals else operation.identity
    others = sorted((part for part in parts if not part.is_Rational), key=_canonical)
    return operation._from_args((*([] if number is operation.identity else [number]), *others), is_commutative=True)


def _gamma_function(node: Node, argument: Any) -> Any:
    function = getattr(sympy, node.op)
    order = [node.data] if node.op == "polygamma" else []
    if argument.is_Rational and abs(argument) > EXPANDED_GAMMA:
        coefficient, left = _multiply_out([(node, ONE)])
        return Held(function(*order, Held(argument), evaluate=False)) if left else _rational(coefficient)
    return function(*order, argument, evaluate=not order and _is_tame(argument))


def _algebraic(polynomial: Any, index: int) -> Any:
    coefficients = [int(c) for c in reversed(polynomial.coeffs())]
    pure = sympy.PurePoly.from_list(coefficients, sympy.Symbol("x"), domain=sympy.ZZ)
    is_small = polynomial.degree() <= FACTORED_DEGREE and polynomial.height_bits() <= FACTORED_BITS
    if is_small and gcd(*coefficients[1:]) > 1:
        return sympy.CRootOf(pure, index)  # may be a multiple of a rescaled root, as the user's own call would be
    return sympy.CRootOf._new(pure, index)  # the public call factors the polynomial and the gcd of its coefficients
