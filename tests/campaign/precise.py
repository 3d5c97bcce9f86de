"""Primitive trees at one point: exactly while all is rational, else in mpmath, with the conventions of the docs."""

import math
from fractions import Fraction
from functools import lru_cache

import mpmath

mp = mpmath.mp.clone()  # so that the engine never sees the oracle's precision
ROUNDED_DIGITS = 70  # of a coordinate that is not rational
_LARGEST_ARGUMENT_BITS = 800
_LARGEST_EXACT_BITS = 20_000
_FAINT_BITS = 1500
_SATURATING = ("erf", "erfc", "tanh")
_GROWING = ("exp", "sinh", "cosh", "tanh", "sin", "cos", "gamma", "rgamma", "erf", "erfc")
_EXACT = {("exp", 0): 1, ("cos", 0): 1, ("cosh", 0): 1, ("erfc", 0): 1}
_EXACT |= {(op, 0): 0 for op in ("sin", "sinh", "tanh", "asin", "atan", "asinh", "atanh", "erf")}
_EXACT |= {(op, 1): 0 for op in ("log", "acos", "acosh", "loggamma")} | {("loggamma", 2): 0}


class NoValue(Exception):
    """The formula has no real value at the point."""


class Unsure(Exception):
    """The oracle cannot tell at this precision."""


@lru_cache(maxsize=4096)
def _rounded(numerator, denominator, precision):
    return mp.mpf(numerator) / denominator


def real(x):
    return _rounded(x.numerator, x.denominator, mp.prec) if type(x) is Fraction else x


def _bits(x):
    return x.numerator.bit_length() + x.denominator.bit_length()


def _exp(x):
    """mpmath's own is very slow at large whole numbers."""
    twos = int(x / mp.ln2)
    return mp.ldexp(mp.exp(x - twos * mp.ln2), twos)


_OWN = {
    "exp": _exp,
    "cosh": lambda x: (_exp(x) + _exp(-x)) / 2,
    "LambertW-1": lambda x: mp.lambertw(x, -1),
}


def is_rounded(point):
    return any(type(x) is not Fraction for x in point.values())


class At:
    """Evaluates at a point whose coordinates are Fractions or rounded mpf.

    A sum that cancels down to rounding error is `Unsure`, unless `snap` says to take it as zero. That is the
    default at a rounded point, which stands for one on a curve.
    """

    def __init__(self, point, effort=1, snap=None):
        rounded = is_rounded(point)
        size = max([_bits(x) for x in point.values() if type(x) is Fraction], default=0)
        self.point, self.snap, self.known = point, rounded if snap is None else snap, {}
        self.precision = effort * (320 + size)
        self.noise = 3 * ROUNDED_DIGITS - 20 if rounded and self.snap else self.precision - 60

    def value(self, node):
        if not isinstance(node, tuple):
            return self.point[node] if isinstance(node, str) else node
        if id(node) not in self.known:
            mp.prec = self.precision
            self.known[id(node)] = node, self._apply(node[0], node[1:])
        return self.known[id(node)][1]

    def faint_parts(self):
        """The sizes, among the values worked out so far, whose effect on a result may be far below its last digit."""
        values = [real(value) for _, value in self.known.values()]
        sizes = [abs(x) for x in values if x and mp.isfinite(x) and abs(mp.mag(x)) > _FAINT_BITS]
        inputs = [self.value(node[1]) for node, _ in list(self.known.values()) if node[0] in _SATURATING]
        return sorted(mp.nstr(mp.log(size), 30) for size in sizes + [abs(real(x)) for x in inputs if abs(x) > 30])

    def _apply(self, op, args):
        if op == "piecewise":
            for branch, condition in zip(args[::2], args[1::2], strict=True):
                if self.holds(condition):
                    return self.value(branch)
            raise NoValue
        values = [self.value(arg) for arg in args]
        if op in ("min", "max"):
            return (min if op == "min" else max)(values, key=real)
        special = {"+": self.sum, "*": _product, "^": self._power, "abs": abs, "pi": lambda: +mp.pi}
        return special[op](*values) if op in special else self._function(op, *values)

    def sum(self, *terms):
        exact = sum((term for term in terms if type(term) is Fraction), Fraction(0))
        rounded = [term for term in terms if type(term) is not Fraction]
        if not rounded:
            return exact
        total = mp.fsum([real(exact), *rounded])
        return total if mp.isinf(total) else self._unless_noise(total, max(map(abs, rounded)))

    def _unless_noise(self, result, scale):
        if abs(result) > mp.ldexp(scale, -self.noise):
            return result
        if self.snap:
            return Fraction(0)
        raise Unsure

    def whole(self, x):
        """x as an int, or None."""
        if type(x) is Fraction:
            return int(x) if x.denominator == 1 else None
        if not mp.isfinite(x) or mp.mag(x) > self.noise - 40:
            raise Unsure
        nearest = int(mp.nint(x))
        return nearest if self.sum(x, Fraction(-nearest)) == 0 else None

    def _power(self, base, exponent):
        if mp.isinf(real(base)) or mp.isinf(real(exponent)):
            raise Unsure
        if exponent == 0 or (type(base) is Fraction and base == 1):
            return Fraction(1)
        if base == 0:
            if exponent < 0:
                raise NoValue
            return Fraction(0)
        count = self.whole(exponent) if base < 0 or type(exponent) is Fraction else None
        if count is None and base < 0:
            raise NoValue
        if count is not None and type(base) is Fraction and _bits(base) * abs(count) < _LARGEST_EXACT_BITS:
            return base**count
        if count is not None and abs(count) < 1000:
            return real(base) ** count
        return self._function("exp", real(exponent) * mp.log(abs(real(base)))) * (-1 if base < 0 and count % 2 else 1)

    def _function(self, op, x):
        if type(x) is Fraction and (op, x) in _EXACT:
            return Fraction(_EXACT[op, x])
        if op == "exp" and real(x) == -mp.inf:
            return Fraction(0)
        if mp.isinf(real(x)) or (
            op in _GROWING and mp.mag(real(x)) > min(_LARGEST_ARGUMENT_BITS, self.precision - 160)
        ):
            raise Unsure
        if op in ("gamma", "rgamma", "loggamma") and (count := self.whole(x) if x < 200 else None) is not None:
            if count <= 0:
                if op == "rgamma":
                    return Fraction(0)
                raise NoValue
            if op != "loggamma":
                return Fraction(math.factorial(count - 1)) ** (1 if op == "gamma" else -1)
        if op in ("asin", "acos", "acosh", "atanh") and self.sum(abs(x), Fraction(-1)) == 0:
            x = Fraction(1 if x > 0 else -1)
        if op in ("erf", "erfc") and abs(x) > 1 << 400:
            raise Unsure
        result = (_OWN.get(op) or getattr(mp, op.lower()))(real(x))
        if isinstance(result, mp.mpc) or (mp.isinf(result) and op != "log"):
            raise NoValue
        if op in ("sin", "cos") or (op == "log" and x != 0 and type(x) is not Fraction):
            return self._unless_noise(result, 1 if op == "log" else abs(real(x)))
        return result if result != 0 else Fraction(0)

    def holds(self, node):
        op, *args = node
        if op in ("and", "or"):
            return self._connect(args, op == "or")
        if op == "not":
            return not self.holds(args[0])
        if op == "whole":
            return self.whole(self.value(args[0])) is not None
        gap = self.sum(self.value(args[0]), -self.value(args[1]))
        if mp.isnan(real(gap)):
            raise Unsure
        return gap < 0 if op == "<" else gap <= 0 if op == "<=" else gap == 0

    def _connect(self, conditions, decisive):
        doubt = None
        for condition in conditions:
            try:
                if self.holds(condition) == decisive:
                    return decisive
            except (NoValue, Unsure) as reason:
                doubt = reason
        if doubt is not None:
            raise doubt
        return not decisive


def _product(*factors):
    exact = math.prod((factor for factor in factors if type(factor) is Fraction), start=Fraction(1))
    rounded = [factor for factor in factors if type(factor) is not Fraction]
    if exact == 0 or not rounded:
        return exact
    product = mp.fprod([real(exact), *rounded])
    if product == mp.inf or mp.isnan(product):
        raise Unsure
    return product
