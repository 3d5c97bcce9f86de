"""Nodes for the writers' tests, and an evaluator that shares no code with the writers."""

import mpmath
from flint import fmpq, fmpq_poly
from hypothesis import strategies as st

from exactev.constants.algebraic import real_roots
from exactev.formula import algebra, stated
from exactev.formula.functions import apply
from exactev.formula.graph import PI, Node, name, number

p, q, n = name("p"), name("q"), name("n")
POINT = {"p": mpmath.mpf(3) / 8, "q": mpmath.mpf(11) / 4}


def ratio(numerator, denominator=1):
    return number(fmpq(numerator, denominator))


def algebraic(coefficients, index):
    return real_roots(fmpq_poly(coefficients))[index]


_OPERATIONS = {
    "add": lambda *terms: mpmath.fsum(terms),
    "mul": lambda *factors: mpmath.fprod(factors),
    "pow": mpmath.power,
    "pi": lambda: +mpmath.pi,
    "abs": abs,
    "share": lambda a, b: a / (a + b),
    "softplus": lambda x: mpmath.log1p(mpmath.exp(x)),
    "logerfc": lambda x: mpmath.log(mpmath.erfc(x)),
}


def evaluate(node, moderate=True):
    """The value at POINT. Raises ArithmeticError unless every part is real and, if asked, of moderate size."""
    if node.op in ("number", "name"):
        return POINT[node.data] if node.op == "name" else mpmath.mpf(int(node.data.p)) / int(node.data.q)
    value = (_OPERATIONS.get(node.op) or getattr(mpmath, node.op))(*[evaluate(part, moderate) for part in node.args])
    if not isinstance(value, mpmath.mpf) or (moderate and not 1e-4 < abs(value) < 1e4):
        raise ArithmeticError
    return value


_BUILDERS = {
    "stated": {
        "unary": [stated.negate, stated.sqrt, stated.exp, stated.log, stated.gamma, lambda x: Node("abs", (x,))],
        "binary": [stated.add, stated.subtract, stated.mul, stated.divide, stated.power],
    },
    "smooth": {
        "unary": [
            algebra.negate,
            algebra.sqrt,
            *[lambda x, f=f: apply(f, x) for f in ("exp", "log", "loggamma", "sigmoid", "softplus", "logerfc", "atan")],
        ],
        "binary": [
            *(algebra.add, algebra.subtract, algebra.mul, algebra.divide, algebra.real_power),
            lambda a, b: Node("share", (a, b)),
        ],
    },
}


@st.composite
def formulas(draw):
    """Formulas with a value at POINT, grown step by step so that no draw is thrown away."""
    random = draw(st.randoms(use_true_random=True))
    builders = _BUILDERS[random.choice(list(_BUILDERS))]
    pool = [p, q, PI, *(ratio(random.choice([-3, -2, -1, 1, 2, 3, 5]), random.randint(1, 3)) for _ in range(4))]
    for _ in range(10):
        operands = [random.choice(pool[-2:]), *random.sample(pool, random.choice([0, 1, 1]))]
        random.shuffle(operands)
        try:
            node = random.choice(builders["unary" if len(operands) == 1 else "binary"])(*operands)
            evaluate(node)
        except (ArithmeticError, ValueError, algebra.NoValue):
            continue
        pool.append(node)
    return pool[-1]
