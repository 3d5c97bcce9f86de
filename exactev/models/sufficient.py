"""A record's formula multiplied over a sample, in sums that are taken once: its sufficient statistics."""

from collections import defaultdict

from exactev.distributions import record_of
from exactev.distributions.record import at
from exactev.formula import stated
from exactev.formula.forms import as_polynomial
from exactev.formula.graph import ONE, Node, name, number
from exactev.models.sample import Sample

_X = name("x")


def joint_density(family: str, sample: Sample, *, loc: str = "", scale: str = "", **shapes: str) -> Node:
    """The keywords give the model's names for scipy's. A base in the record must be positive, or 0 to a power >= 0."""
    density = _in_model_terms(record_of(family).density_formula, loc, scale, shapes)
    return _product(sample, stated.divide(density, name(scale)) if scale else density)


def joint_survival(family: str, sample: Sample, *, scale: str, **shapes: str) -> Node:
    """The chance that each lasts longer than its x, which lies inside the support."""
    return _product(sample, _in_model_terms(record_of(family).tails[1], "", scale, shapes))


def _in_model_terms(formula: Node, loc: str, scale: str, shapes: dict[str, str]) -> Node:
    x = stated.subtract(_X, name(loc)) if loc else _X
    return at(formula, x=stated.divide(x, name(scale)) if scale else x, **{k: name(v) for k, v in shapes.items()})


def _product(sample: Sample, node: Node) -> Node:
    """Written as one power of each base that is free of x, times one exponential."""
    if not sample.size:
        return ONE
    exponents: dict[Node, list[Node]] = defaultdict(list)
    logarithms: list[Node] = []

    def gather(factor: Node, exponent: Node) -> None:
        if factor.op == "mul":
            for part in factor.args:
                gather(part, exponent)
        elif factor.op == "pow" and "x" not in factor.args[1].names:
            gather(factor.args[0], stated.mul(exponent, factor.args[1]))
        elif "x" not in factor.names:
            exponents[factor].append(stated.mul(number(sample.size), exponent))
        elif factor.op == "pow" and "x" not in factor.args[0].names:
            exponents[factor.args[0]].append(stated.mul(exponent, _total(sample, factor.args[1])))
        else:
            logarithm = factor.args[0] if factor.op == "exp" else stated.log(factor)
            logarithms.append(stated.mul(exponent, _total(sample, logarithm)))

    gather(node, ONE)
    sums = {base: stated.add(*terms) for base, terms in exponents.items()}
    exponential = stated.exp(stated.add(*logarithms)) if logarithms else ONE
    return stated.mul(*[stated.power(base, as_polynomial(sum_) or sum_) for base, sum_ in sums.items()], exponential)


def _total(sample: Sample, node: Node) -> Node:
    if "x" not in node.names:
        return stated.mul(number(sample.size), node)
    if node == _X:
        return number(sample.sum("x"))
    if node == stated.log(_X):
        return sample.log_sum("x")
    if node == stated.log(stated.subtract(ONE, _X)):
        x = sample["x"]
        return sample.with_column("rest", "x", x.denominator - x.numerators.astype(object)).log_sum("rest")
    if node.op == "add":
        return stated.add(*[_total(sample, term) for term in node.args])
    if node.op == "abs" and node.args[0].op == "mul":  # the other factor is a power of the scale, so it is positive
        parts = [Node("abs", (part,)) if "x" in part.names else part for part in node.args[0].args]
        return _total(sample, stated.mul(*parts))
    if node.op == "mul" and (shared := [factor for factor in node.args if "x" not in factor.names]):
        return stated.mul(*shared, _total(sample, stated.mul(*[part for part in node.args if "x" in part.names])))
    return sample.total(node)
