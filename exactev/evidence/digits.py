"""Enclosing a constant to a given number of digits."""

import math
import numbers
from collections.abc import Iterator

from flint import arb

from exactev.budget import WORKING_BITS, precision
from exactev.constants import enclose, sign
from exactev.constants.enclosure import failing_function
from exactev.errors import InvalidInput, Unable, Undecided
from exactev.formula.functions import SLOWEST
from exactev.formula.graph import Node, walk
from exactev.formula.rational import expand

MOST_DIGITS = 1_000_000
_MOST_EXTRA_BITS = 1 << 20
_PATIENT_BITS = 1024  # when more than these are lost, cancelling exactly is worth a try
# One call of Arb cannot be interrupted, and at these sizes it takes about a second.
_INTERRUPTIBLE_DIGITS = {"polygamma": 12_000, "loggamma": 50_000, "erf": 100_000, "erfc": 100_000, "logerfc": 100_000}
_INTERRUPTIBLE_DIGITS |= dict.fromkeys(SLOWEST, 3_000)
_INTERRUPTIBLE_DIGITS |= {"log_besseli": 20_000, "erfinv": 20_000}


def check_digits(digits: int) -> None:
    is_whole = type(digits) is int or (isinstance(digits, numbers.Integral) and not isinstance(digits, bool))
    if not is_whole or not 1 <= digits <= MOST_DIGITS:
        raise InvalidInput(f"digits must be a whole number from 1 to {MOST_DIGITS:,}, not {digits!r}")


def check_interruptible(digits: int, node: Node) -> None:
    if digits > min(_INTERRUPTIBLE_DIGITS.values()):
        most = min((_INTERRUPTIBLE_DIGITS.get(op, digits) for op in _operations(node)), default=digits)
        if digits > most:
            raise Undecided(
                f"more than {most:,} digits of this special function cannot be found under a timeout; "
                "ask for fewer, or pass timeout=None"
            )


def _operations(node: Node) -> Iterator[str]:
    """Those that enclosing the constant calls. A root needs its equations' derivatives too."""
    for part in walk(node):
        yield part.op
        for equation in part.data.root.equations if part.op == "root" else ():
            yield from ("polygamma" if op == "loggamma" else op for op in _operations(equation))


def enclosure(node: Node, bits: int, is_logarithm: bool) -> arb:
    """A ball around the constant, or around its exponential if it is a logarithm."""
    if not is_logarithm:
        return enclose(node, bits)
    with precision(bits):
        return enclose(node, bits).exp()


def narrow_ball(node: Node, digits: int, *, is_logarithm: bool, signed: bool) -> arb:
    """A ball of this relative width. Unless `signed`, one that holds zero need only have this absolute width."""
    wanted = math.ceil(digits * math.log2(10)) + 3
    extra, is_nonzero, forms = max(16, WORKING_BITS - wanted), is_logarithm, [node]
    while extra <= _MOST_EXTRA_BITS + wanted:
        bits = wanted + extra
        for form in forms:
            ball = enclosure(form, bits, is_logarithm)
            if ball.is_finite() and (ball.is_exact() or ball.rel_accuracy_bits() >= wanted):
                return ball
        if not is_nonzero and ball.contains(0) and ball.rad() * arb(2) ** wanted < 1:
            if not signed:
                return ball
            if _is_zero(node):
                return arb(0)
            is_nonzero = True
        missing = wanted - ball.rel_accuracy_bits() if ball.is_finite() and not ball.contains(0) else wanted
        extra = max(2 * extra, extra + missing + 16)
        if extra > _PATIENT_BITS and any(extra > _INTERRUPTIBLE_DIGITS.get(op, extra) for op in _operations(node)):
            break  # read as bits, the limit leaves room for several such calls
        if extra > _PATIENT_BITS + wanted and len(forms) == 1:
            forms.insert(0, expand(node))
    whole = Node("exp", (node,)) if is_logarithm else node
    raise Undecided(failing_function(whole, bits) or "too many digits cancel for the number to be enclosed")


def _is_zero(node: Node) -> bool:
    try:
        return sign(node) == 0
    except Unable as reason:
        raise Unable(f"the number could not be told from 0: {reason}") from None
