"""A record's formula multiplied over a sample, in sums that are taken once: its sufficient statistics."""

from exactev.distributions import record_of
from exactev.distributions.record import at
from exactev.formula import stated
from exactev.formula.graph import ONE, Node, name, number
from exactev.models.sample import Sample

_X = name("x")


def joint_density(family: str, sample: Sample, *, loc: str = "", scale: str = "", **shapes: str) -> Node:
    """The keywords give the model's names for scipy's. Each factor of the record that holds x must be positive."""
    density = _product(sample, _in_model_terms(record_of(family).density_formula, loc, scale, shapes))
    return stated.mul(stated.power(name(scale), number(-sample.size)), density) if scale and sample.size else density


def joint_survival(family: str, sample: Sample, *, scale: str, **shapes: str) -> Node:
    """The chance that each lasts longer than its x, which lies inside the support."""
    return _product(sample, _in_model_terms(record_of(family).tails[1], "", scale, shapes))


def _in_model_terms(formula: Node, loc: str, scale: str, shapes: dict[str, str]) -> Node:
    x = stated.subtract(_X, name(loc)) if loc else _X
    return at(formula, x=stated.divide(x, name(scale)) if scale else x, **{k: name(v) for k, v in shapes.items()})


def _product(sample: Sample, node: Node) -> Node:
    if not sample.size:
        return ONE
    if "x" not in node.names:
        return stated.power(node, number(sample.size))
    if node.op == "mul":
        return stated.mul(*[_product(sample, factor) for factor in node.args])
    if node.op == "exp":
        return stated.exp(_total(sample, node.args[0]))
    if node.op == "pow" and "x" not in node.args[0].names:
        return stated.power(node.args[0], _total(sample, node.args[1]))
    if node.op == "pow" and "x" not in node.args[1].names:
        return stated.power(_product(sample, node.args[0]), node.args[1])
    return stated.exp(_total(sample, stated.log(node)))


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
