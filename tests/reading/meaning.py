"""What a stated node means at a point, worked out with mpmath and none of the engine."""

import operator

import mpmath
import pytest

from exactev.errors import InvalidInput

_RELATIONS = {"<": operator.lt, "<=": operator.le, "==": operator.eq, "!=": operator.ne}
_OTHERS = {
    "add": lambda *terms: mpmath.fsum(terms),
    "mul": lambda *factors: mpmath.fprod(factors),
    "pow": operator.pow,
    "abs": abs,
    "min": min,
    "max": max,
    "pi": lambda: +mpmath.pi,
    "integer": mpmath.isint,
    "not": operator.not_,
    **_RELATIONS,
}


def meaning(node, **point):
    if node.op == "number":
        return mpmath.mpf(int(node.data.p)) / int(node.data.q)
    if node.op == "name":
        return mpmath.mpf(point[node.data])
    if node.op == "algebraic":
        return mpmath.mpf(float(node.data.enclose(64)))
    if node.op == "piecewise":
        cases = zip(node.args[::2], node.args[1::2], strict=True)
        return next(meaning(value, **point) for condition, value in cases if meaning(condition, **point))
    parts = (meaning(part, **point) for part in node.args)
    if node.op in ("and", "or"):
        return (all if node.op == "and" else any)(parts)
    if node.op == "lambertw":
        return mpmath.lambertw(*parts, node.data).real
    return (_OTHERS.get(node.op) or getattr(mpmath, node.op))(*parts)


def refusal(read, *arguments, **options):
    with pytest.raises(InvalidInput) as caught:
        read(*arguments, **options)
    return str(caught.value)
