"""The level of a likelihood set, from k, a support or a confidence level."""

from typing import Any

from flint import fmpq

from exactev.analysis.crossing import crossing
from exactev.errors import InvalidInput
from exactev.evidence.value import Value
from exactev.formula.algebra import add, divide, exp, log, mul, negate, scale, sqrt, subtract
from exactev.formula.functions import apply
from exactev.formula.graph import INFINITY, ONE, PI, ZERO, Node, name


def log_cutoff(k: Any, support: Any, confidence: Any, degrees: int) -> Node:
    """log k. For a confidence level it is half the chi-square quantile with so many degrees of freedom."""
    if sum(option is not None for option in (k, support, confidence)) != 1:
        raise InvalidInput("give exactly one of k (such as 8), support= (such as 2) and confidence= (such as 0.95)")
    if k is not None:
        if not 1 <= Value(k) < Value(INFINITY):
            raise InvalidInput(f"k must be finite and at least 1, not {k}: the set where L >= 1/8 has k = 8")
        return Value(k).log().node
    if support is not None:
        if not 0 <= Value(support) < Value(INFINITY):
            raise InvalidInput(f"support must be finite and not negative, not {support}: it is log k, such as 2")
        return Value(support).node
    if not 0 < Value(confidence) < 1:
        raise InvalidInput(f"confidence must lie strictly between 0 and 1, not {confidence}: 95% is 0.95")
    if not degrees:
        raise InvalidInput(
            "confidence= needs a real parameter, as the chi-square cut-off does; give k or support= instead"
        )
    if degrees == 2:
        return negate(log(subtract(ONE, Value(confidence).node)))
    return crossing(subtract(_gamma_probability(degrees), Value(confidence).node), "t", ZERO, INFINITY, rising=True)


def _gamma_probability(degrees: int) -> Node:
    """P(chi-square <= 2t), by P(a + 1, t) = P(a, t) - t^a exp(-t) / gamma(a + 1)."""
    t = name("t")
    shape = fmpq(degrees % 2, 2)
    start, term = (apply("erf", sqrt(t)), scale(2, divide(sqrt(t), sqrt(PI)))) if shape else (ONE, ONE)
    terms = []
    for _ in range(degrees // 2):
        terms.append(term)
        shape += 1
        term = scale(1 / shape, mul(term, t))
    return subtract(start, mul(exp(negate(t)), add(*terms)))
