"""Terms: real functions of the parameters, which may lack a value at some points. No term is ever infinite.

The one contract of every constructor: wherever the operation asked for has a value, the term returned has that value.
It may have a value at more points (x/x is 1). Equal terms are one object, so `is` compares them.
"""

from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache, reduce
from typing import Any
from weakref import WeakValueDictionary
from zlib import crc32

from flint import fmpq

from .errors import Empty, need

MAX_BITS, FOLDED_BITS = 1 << 22, 1 << 14  # of any number; of a power that is worked out


class Term:
    """`op` is "number", "name", "pi", "add", "mul", "pow" (with a rational exponent as `data`), or a function.

    `digest` orders terms alike in every process. `memo` keeps what depends on the term alone.
    """

    __slots__ = ("__weakref__", "args", "data", "digest", "memo", "names", "op")

    def __init__(self, op: str, args: tuple["Term", ...], data: Any, plain: Any) -> None:
        self.op, self.args, self.data = op, args, data
        self.names: frozenset[str] = frozenset([data] if op == "name" else ())
        for argument in args:
            self.names = argument.names if self.names <= argument.names else self.names | argument.names
        own = crc32(data.encode()) if op == "name" else plain or 0
        self.digest: int = hash((crc32(op.encode()), own, *[a.digest for a in args]))
        self.memo: dict[Any, Any] = {}


TERMS: WeakValueDictionary[Any, Term] = WeakValueDictionary()
remembered = lru_cache(maxsize=1 << 15)


def _short(data: Any) -> Any:
    need(type(data) is not fmpq or data.height_bits() <= MAX_BITS, "a number has grown too long")
    return data


def make(op: str, args: tuple[Term, ...] = (), data: Any = None) -> Term:
    plain = (2 * int(data.p), int(data.q)) if type(data) is fmpq else data  # doubled, as hash(-1) == hash(-2)
    if (term := TERMS.get((op, args, plain))) is None:
        term = TERMS[op, args, plain] = Term(op, args, _short(data), plain)
    return term


def number(value: int | fmpq) -> Term:
    return make("number", (), fmpq(value))


def name(text: str) -> Term:
    return make("name", (), text)


ZERO, ONE, MINUS_ONE, HALF, PI = number(0), number(1), number(-1), number(fmpq(1, 2)), make("pi")
_UNIT = fmpq(1)


def summands(term: Term) -> tuple[Term, ...]:
    return term.args if term.op == "add" else (term,)


def factors(term: Term) -> tuple[Term, ...]:
    return term.args if term.op == "mul" else (term,)


def as_power(term: Term) -> tuple[Term, fmpq]:
    return (term.args[0], term.data) if term.op == "pow" else (term, _UNIT)


@remembered
def split(term: Term) -> tuple[Term, Term]:
    """A constant coefficient and the rest. The coefficient of a constant is a number."""
    if term.op == "number":
        return term, ONE
    if term.op != "mul" or term.args[0].names or not (term.names or term.args[0].op == "number"):
        return ONE, term
    return term.args[0], term.args[1] if len(term.args) == 2 else make("mul", term.args[1:])


def _with_coefficient(coefficient: Term, rest: Term) -> Term:
    if rest is ONE or coefficient is ONE:
        return coefficient if rest is ONE else rest
    if rest.op == "add":
        return times_each(coefficient, rest)
    return make("mul", (coefficient, *factors(rest)))


@remembered
def add(*terms: Term) -> Term:
    """Summands that differ only in their coefficients become one."""
    parts = [part for term in terms for part in summands(term) if part is not ZERO]
    if len(parts) < 2:
        return parts[0] if parts else ZERO
    if all(part.op == "number" for part in parts):
        return number(reduce(lambda a, b: _short(a + b), [part.data for part in parts]))
    varies = any(part.names for part in parts)
    groups: dict[Term, list[Term]] = {}
    for part in parts:
        coefficient, rest = (part, ONE) if varies and not part.names else split(part)
        groups.setdefault(rest, []).append(coefficient)
    totals = [(add(*groups[rest]), rest) for rest in sorted(groups, key=lambda rest: rest.digest)]
    parts = [_with_coefficient(coefficient, rest) for coefficient, rest in totals if coefficient is not ZERO]
    return make("add", tuple(parts)) if len(parts) > 1 else parts[0] if parts else ZERO


@remembered
def mul(*terms: Term) -> Term:
    """Powers of one base become one, and so do exponentials."""
    parts = [part for term in terms for part in factors(term) if part is not ONE]
    if len(parts) < 2 or ZERO in parts:
        return ZERO if ZERO in parts else parts[0] if parts else ONE
    if any(part.names for part in parts):
        coefficient = mul(*[part for part in parts if not part.names])
        parts = [part for part in parts if part.names]
    else:
        coefficient = number(reduce(lambda a, b: _short(a * b), [x.data for x in parts if x.op == "number"], _UNIT))
        parts = [part for part in parts if part.op != "number"]
    exponents: dict[Term, fmpq] = {}
    for base, exponent in map(as_power, parts):
        exponents[base] = exponents[base] + exponent if base in exponents else exponent
    growths = [base for base in exponents if base.op == "exp"]
    if len(exponents) < len(parts) or len(growths) > 1:
        growth = exp(add(*[mul(number(exponents.pop(base)), base.args[0]) for base in growths]))
        return mul(coefficient, growth, *[power(base, exponent) for base, exponent in exponents.items()])
    parts.sort(key=lambda part: part.digest)
    return _with_coefficient(coefficient, make("mul", tuple(parts)) if len(parts) > 1 else parts[0] if parts else ONE)


def power(base: Term, exponent: int | fmpq) -> Term:
    """A fractional power needs a base >= 0, and a negative power one that is not 0."""
    if exponent == 1 or exponent == 0 or base is ONE:
        return base if exponent == 1 else ONE
    exponent = fmpq(exponent)
    if base is ZERO:
        if exponent < 0:
            raise Empty
        return ZERO
    if base.op == "number" and exponent.q == 1 and base.data.height_bits() * (abs(exponent.p) - 1) <= FOLDED_BITS:
        return number(base.data ** int(exponent.p))
    if base.op == "number" and exponent.q == 2 and base.data > 0 and (base.data.p * base.data.q).is_square():
        return power(number(fmpq((base.data.p * base.data.q).isqrt(), base.data.q)), fmpq(exponent.p))
    if base.op == "exp":
        return exp(mul(number(exponent), base.args[0]))
    if base.op == "pow" and (exponent.q == 1 or base.data.q != 1):  # not (x^2)^(1/2), which is |x|
        return power(base.args[0], base.data * exponent)
    if base.op == "mul" and exponent.q == 1:
        return mul(*[power(factor, exponent) for factor in base.args])
    return make("pow", (base,), exponent)


def exp(term: Term) -> Term:
    """exp(c log u + v) is u^c exp(v) for a rational c."""
    parts = [(part, *split(part)) for part in summands(term) if part.names or not term.names]
    powers = {part: power(u.args[0], c.data) for part, c, u in parts if u.op == "log" and c.op == "number"}
    if powers:
        return mul(*powers.values(), exp(add(*[part for part in summands(term) if part not in powers])))
    return ONE if term is ZERO else make("exp", (term,))


def negate(term: Term) -> Term:
    return mul(MINUS_ONE, term)


def subtract(left: Term, right: Term) -> Term:
    return add(left, negate(right))


def divide(top: Term, bottom: Term) -> Term:
    return mul(top, power(bottom, -1))


def times_each(factor: Term, term: Term) -> Term:
    """The product, taken summand by summand so that the factor may cancel."""
    return term if factor is ONE else add(*[mul(factor, part) for part in summands(term)])


def is_polynomial(term: Term) -> bool:
    """Of the outermost operation alone."""
    return term.op in ("name", "add", "mul") or (term.op == "pow" and term.data.q == 1 and term.data > 0)


def rebuild(term: Term, args: list[Term]) -> Term:
    """The same operation on other arguments."""
    if term.op in ("add", "mul", "exp"):
        return add(*args) if term.op == "add" else mul(*args) if term.op == "mul" else exp(*args)
    return power(args[0], term.data) if term.op == "pow" else make(term.op, tuple(args), term.data)


def transform(term: Term, change: Callable[[Term, list[Term]], Term], done: dict[Term, Term]) -> Term:
    """Apply `change` from the leaves up. `done` holds what some terms become."""
    if term not in done:
        done[term] = change(term, [transform(each, change, done) for each in term.args]) if term.args else term
    return done[term]


def substitute(term: Term, values: Mapping[str, Term]) -> Term:
    return transform(term, rebuild, {name(variable): value for variable, value in values.items()})


def subterms(terms: Iterable[Term]) -> list[Term]:
    """Each once, arguments first."""
    seen: dict[Term, Term] = {}
    for term in terms:
        transform(term, lambda part, _: part, seen)
    return list(seen)


def collect(term: Term, variable: str) -> dict[Term, Term]:
    """The term as a sum of key * value, where only the keys mention the variable."""
    groups: dict[Term, list[Term]] = {}
    for part in summands(term):
        key = mul(*[factor for factor in factors(part) if variable in factor.names])
        groups.setdefault(key, []).append(mul(*[each for each in factors(part) if variable not in each.names]))
    return {key: add(*values) for key, values in groups.items()}
