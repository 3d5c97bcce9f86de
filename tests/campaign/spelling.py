"""Trees as a user would type them."""

from fractions import Fraction

from tests.campaign.trees import ALWAYS, INDEX, MINUS_INFINITY, RELATIONS

_BINDING = {"or": 1, "and": 2, "not": 3, "+": 5, "-": 5, "*": 6, "/": 6, "^": 7, "∪": 5, "∩": 5, "\\": 5}
_BINDING |= dict.fromkeys((*RELATIONS, "in", "whole"), 4)
_ATOM = 8


def _number(value):
    for exponent in range(5, 400):
        for sign in (1, -1):
            digits = value / Fraction(10) ** (sign * exponent)
            if digits.denominator == 1 and digits % 10 and abs(digits) < 1000:
                return f"{digits}e{sign * exponent}"
        if 10**exponent > max(abs(value.numerator), value.denominator) * 1000:
            break
    return str(value)


def _inside(node, binding):
    if isinstance(node, Fraction):
        own = _ATOM if node >= 0 and "/" not in _number(node) else 5.5
    else:
        own = _BINDING.get(node[0], _ATOM) if isinstance(node, tuple) and node != MINUS_INFINITY else _ATOM
    return text(node) if own > binding else f"({text(node)})"


def _ends(lower, upper):
    return "-oo" if lower is None else text(lower), "oo" if upper is None else text(upper)


def text(node):
    if not isinstance(node, tuple):
        return node if isinstance(node, str) else _number(node)
    op, *args = node
    if node == MINUS_INFINITY:
        return "-oo"
    if node == ALWAYS:
        return "otherwise"
    if op in ("[]", "[)", "(]", "()"):
        return op[0] + ", ".join(_ends(*args)) + op[1]
    if op == "..":
        return "integers" if args == [None, None] else "..".join(_ends(*args))
    if op == "{}":
        return "{" + ", ".join(map(text, args)) + "}"
    if op == "not":
        return f"not ({text(args[0])})"
    if op == "whole":
        return f"{text(args[0])} is an integer"
    if op == "in":
        return f"{text(args[0])} in {text(args[1])}"
    if op == "piecewise":
        pairs = zip(args[::2], args[1::2], strict=True)
        return "piecewise(" + ", ".join(f"({text(value)}, {text(when)})" for value, when in pairs) + ")"
    if op in ("Sum", "Product"):
        return f"{op}({text(args[0])}, ({INDEX}, {args[1]}, {args[2]}))"
    if op in _BINDING:
        return (op if op in "*/^" else f" {op} ").join(_inside(arg, _BINDING[op]) for arg in args)
    return f"{op}({', '.join(map(text, args))})" if args else op
