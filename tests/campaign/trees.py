"""The campaign's own formulas, sets and conditions: nested tuples, with Fractions and names as leaves."""

from fractions import Fraction
from functools import cache

PI, MINUS_INFINITY, ALWAYS = ("pi",), ("log", Fraction(0)), ("and",)
RELATIONS = ("<", "<=", ">", ">=", "=", "!=")
INDEX = "k"  # of a Sum or Product


def tree(op, *args):
    return (op, *[Fraction(arg) if type(arg) is int else arg for arg in args])


def add(*terms):
    return tree("+", *terms)


def mul(*factors):
    return tree("*", *factors)


def neg(a):
    return mul(-1, a)


def sub(a, b):
    return tree("-", a, b)


def div(a, b):
    return tree("/", a, b)


def power(a, b):
    return tree("^", a, b)


def exp(a):
    return tree("exp", a)


def log(a):
    return tree("log", a)


def cases(*parts):
    """Value, condition, value, condition, ..."""
    return tree("piecewise", *parts)


def interval(lower, upper, brackets="[]"):
    """None is an infinite end."""
    return tree(
        "(" * (lower is None) + brackets[0] * (lower is not None) + (brackets[1], ")")[upper is None], lower, upper
    )


def walk(node):
    yield node
    if isinstance(node, tuple):
        for arg in node[1:]:
            yield from walk(arg)


def names_in(node):
    return {part for part in walk(node) if isinstance(part, str)} - {INDEX}


def substitute(node, values):
    if isinstance(node, tuple):
        if node[0] in ("Sum", "Product"):
            values = {name: value for name, value in values.items() if name != INDEX}
        return (node[0], *[substitute(arg, values) for arg in node[1:]])
    return values.get(node, node) if isinstance(node, str) else node


def _step(x, below, at_zero, above):
    return cases(below, tree("<", x, 0), at_zero, tree("=", x, 0), above, ALWAYS)


def _gamma_ratio(top, *bottoms):
    return mul(tree("factorial", top), *[tree("rgamma", add(bottom, 1)) for bottom in bottoms])


def _falling(x, count):
    if isinstance(count, Fraction) and count.denominator == 1 and 0 <= count <= 30:
        return mul(1, *[sub(x, step) for step in range(int(count))])
    return _gamma_ratio(x, sub(x, count))


def _atan2(y, x):
    angle = tree("atan", div(y, x))
    on_axis = cases(div(PI, -2), tree("<", y, 0), div(PI, 2), tree(">", y, 0))
    return _step(x, cases(sub(angle, PI), tree("<", y, 0), add(angle, PI), ALWAYS), on_axis, angle)


def _written_out(op):
    return lambda body, first, last: tree(
        op, *[substitute(body, {INDEX: Fraction(k)}) for k in range(int(first), int(last) + 1)]
    )


def _member(x, collection):
    op, *args = collection
    if op == "{}":
        return tree("or", *[tree("=", x, member) for member in args])
    if op in ("∪", "∩"):
        return tree("or" if op == "∪" else "and", *[_member(x, part) for part in args])
    if op == "\\":
        return tree("and", _member(x, args[0]), tree("not", _member(x, args[1])))
    lower = [] if args[0] is None else [tree("<" if op[0] == "(" else "<=", args[0], x)]
    upper = [] if args[1] is None else [tree("<" if op[1] == ")" else "<=", x, args[1])]
    return tree("and", *lower, *upper, *[tree("whole", x)] * (op == ".."))


DEFINITIONS = {
    "-": lambda a, b: add(a, neg(b)),
    "/": lambda a, b: mul(a, power(b, -1)),
    ">": lambda a, b: tree("<", b, a),
    ">=": lambda a, b: tree("<=", b, a),
    "!=": lambda a, b: tree("not", tree("=", a, b)),
    "in": _member,
    "sqrt": lambda x: power(x, Fraction(1, 2)),
    "cbrt": lambda x: mul(tree("sign", x), power(tree("abs", x), Fraction(1, 3))),
    "expm1": lambda x: sub(exp(x), 1),
    "log1p": lambda x: log(add(x, 1)),
    "log2": lambda x: div(log(x), log(2)),
    "log10": lambda x: div(log(x), log(10)),
    "sign": lambda x: _step(x, -1, 0, 1),
    "Heaviside": lambda x, at_zero=Fraction(1, 2): _step(x, 0, at_zero, 1),
    "tan": lambda x: div(tree("sin", x), tree("cos", x)),
    "cot": lambda x: div(tree("cos", x), tree("sin", x)),
    "sec": lambda x: div(1, tree("cos", x)),
    "csc": lambda x: div(1, tree("sin", x)),
    "sinc": lambda x: cases(1, tree("=", x, 0), div(tree("sin", x), x), ALWAYS),
    "sech": lambda x: div(1, tree("cosh", x)),
    "csch": lambda x: div(1, tree("sinh", x)),
    "coth": lambda x: div(1, tree("tanh", x)),
    "asec": lambda x: tree("acos", div(1, x)),
    "acsc": lambda x: tree("asin", div(1, x)),
    "acot": lambda x: cases(div(PI, 2), tree("=", x, 0), tree("atan", div(1, x)), ALWAYS),
    "asech": lambda x: tree("acosh", div(1, x)),
    "acsch": lambda x: tree("asinh", div(1, x)),
    "acoth": lambda x: tree("atanh", div(1, x)),
    "atan2": _atan2,
    "factorial": lambda x: tree("gamma", add(x, 1)),
    "beta": lambda a, b: div(mul(tree("gamma", a), tree("gamma", b)), tree("gamma", add(a, b))),
    "binomial": lambda n, k: (
        div(_falling(n, k), tree("factorial", k)) if isinstance(k, Fraction) else _gamma_ratio(n, k, sub(n, k))
    ),
    "ff": _falling,
    "rf": lambda x, count: _falling(add(x, count, -1), count),
    "Sum": _written_out("+"),
    "Product": _written_out("*"),
}


@cache
def primitive(node):
    """The same formula or condition in the few operations that the evaluators know."""
    if not isinstance(node, tuple):
        return node
    if node[0] in DEFINITIONS:
        return primitive(DEFINITIONS[node[0]](*node[1:]))
    return (node[0], *map(primitive, node[1:]))


def edges(node):
    """Formulas that vanish where a primitive condition changes, or where a primitive formula has a kink or a pole."""
    found = []
    for part in walk(node):
        op, *args = part if isinstance(part, tuple) else (None,)
        if op in ("<", "<=", "=", "min", "max"):
            found.append(add(args[0], neg(args[1])))
        elif op in ("abs", "log") or (op == "^" and not (isinstance(args[1], Fraction) and args[1] >= 1)):
            found.append(args[0])
    return [edge for edge in dict.fromkeys(found) if names_in(edge)]
