"""The shapes that a textbook would give the engine's formulas. Every writer starts from these."""

from flint import fmpq, fmpz

from exactev.constants.tidying import tidy, written_out
from exactev.formula import algebra, stated
from exactev.formula.algebra import factors_of, split_coefficient, terms_of
from exactev.formula.functions import FUNCTIONS
from exactev.formula.functions.record import rewritten
from exactev.formula.graph import ONE, Node, number, walk
from exactev.formula.rewrite import restate, transform

Power = tuple[Node, Node]
Relation = tuple[Node, str, Node]
MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!="}
_ENGINES_OWN = [op for op, facts in FUNCTIONS.items() if facts.spelled]
_ALWAYS_DEFINED = ("number", "name", "add", "mul")  # 1^y is left out only where y hides no point without a value


def spelled_out(node: Node) -> Node:
    """With the operations that only the engine knows written in common ones."""
    common = transform(node, _spelled, within=lambda part: part.has("share", *_ENGINES_OWN))
    common = transform(common, _named_binomial, within=lambda part: part.has("piecewise"), build=restate)
    if node.names or not node.has("log_besseli"):
        return common
    return transform(transform(common, tidy), written_out)  # its power of x has been tidied, and is now to cancel


def _named_binomial(node: Node) -> Node:
    """The graph states a binomial coefficient by its cases."""
    arguments = stated.binomial_arguments(node)
    return node if arguments is None else Node("binomial", arguments)


def _spelled(node: Node) -> Node:
    if node.op == "share":
        return algebra.divide(node.args[0], algebra.add(*node.args))
    common = rewritten(node, lambda facts: facts.spelled)
    return node if common is None else spelled_out(common)


def has_minus(node: Node) -> bool:
    """Whether a term is written with a minus sign."""
    return bool(split_coefficient(node)[0] < 0)


def negated(node: Node) -> Node:
    return stated.add(*map(stated.negate, terms_of(node)))


def powers_of(node: Node) -> list[Power]:
    """The factors as bases and exponents, with exp(y log b) as b^y and exp(k loggamma(a)) as gamma(a)^k."""
    powers: list[Power] = []
    released: dict[Node, list[Node]] = {}
    for factor in factors_of(node):
        if factor.op == "exp":
            powers += _release_powers(factor, released)
        else:
            powers.append((factor.args[0], factor.args[1]) if factor.op == "pow" else (factor, ONE))
    powers = [(base, stated.add(exponent, *released.pop(base, ()))) for base, exponent in powers]
    if all(part.op in _ALWAYS_DEFINED for part in walk(*released.get(ONE, ()))):
        released.pop(ONE, None)
    return powers + [(base, stated.add(*exponents)) for base, exponents in released.items()] or [(ONE, ONE)]


def _release_powers(exponential: Node, released: dict[Node, list[Node]]) -> list[Power]:
    """Move the powers out of an exponential into `released`, and return what is left of it."""
    kept = []
    for term in terms_of(exponential.args[0]):
        factors = list(factors_of(term))
        logarithms = [factor for factor in factors if factor.op in ("log", "loggamma")]
        if len(logarithms) != 1:
            kept.append(term)
            continue
        factors.remove(logarithms[0])
        (argument,) = logarithms[0].args
        base = argument if logarithms[0].op == "log" else stated.gamma(argument)
        released.setdefault(base, []).append(stated.mul(*factors))
    return [(stated.exp(stated.add(*kept)), ONE)] if kept else []


def over_common_denominator(node: Node) -> tuple[Node, fmpz]:
    """A sum of radicals as a numerator and a denominator, as in (3 + sqrt(5))/2. Anything else stands over 1."""
    denominator = fmpz(1)
    if node.op == "add":
        terms = [split_coefficient(term) for term in node.args]
        if all(rest == ONE or _is_radical(rest) for _, rest in terms):
            for coefficient, _ in terms:
                denominator = denominator.lcm(coefficient.q)
    if denominator == 1:
        return node, denominator
    return stated.add(*[stated.mul(number(fmpq(denominator)), term) for term in node.args]), denominator


def _is_radical(node: Node) -> bool:
    return node.op == "pow" and all(part.op == "number" and part.data > 0 for part in node.args)


def oriented(relation: Node) -> Relation:
    """The left side, the sign and the right side, with the parameters on the left."""
    left, right = relation.args
    return (right, MIRRORED[relation.op], left) if right.names and not left.names else (left, relation.op, right)


def chained(conditions: tuple[Node, ...]) -> list[list[Node]]:
    """Group the parts of a conjunction, so that a < x and x <= b stand together as a < x <= b."""
    chains: list[list[Node]] = []
    starting: dict[Node, list[Node]] = {}
    ending: dict[Node, list[Node]] = {}
    for condition in conditions:
        if condition.op not in ("<", "<="):
            chains.append([condition])
            continue
        low, high = condition.args
        if low.names and low in ending:
            chain = ending.pop(low)
            chain.append(condition)
        elif high.names and high in starting:
            chain = starting.pop(high)
            chain.insert(0, condition)
        else:
            chain = [condition]
            chains.append(chain)
        starting[chain[0].args[0]] = ending[chain[-1].args[1]] = chain
    return chains
