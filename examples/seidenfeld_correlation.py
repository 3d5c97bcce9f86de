"""Seidenfeld's correlation example: Dempster's rule loses all that the data say.

Pairs (x, y) are bivariate normal, with means 0, variances 1 and correlation rho. Neither x nor y alone has a
distribution that depends on rho, so each gives the vacuous support function, and so does their sum.
"""

from fractions import Fraction

from exactev import Likelihood
from exactev.belief import compare_pooling

xs = [Fraction(x) for x in ("1.2", "-0.4", "0.3", "-1.5", "0.8")]
ys = [Fraction(y) for y in ("0.9", "-0.7", "0.6", "-1.1", "0.2")]
space = {"rho": "(-1, 1)"}


def marginal(values):
    return Likelihood.from_log(f"-{len(values)}*log(2*pi)/2 - ({sum(v * v for v in values)})/2", space)


u = sum(x * x + y * y for x, y in zip(xs, ys, strict=True))
v = sum(x * y for x, y in zip(xs, ys, strict=True))
joint = Likelihood.from_log(f"-{len(xs)}*log(1 - rho^2)/2 - ({u} - 2*({v})*rho)/(2*(1 - rho^2))", space)

table = compare_pooling([marginal(xs), marginal(ys)], ["rho > 0", "rho > 1/2", "rho <= 0"], joint=joint)
print(table)
