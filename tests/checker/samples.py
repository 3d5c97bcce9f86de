"""Answers whose certificates use every inference between them. The stored ones must verify in every later release."""

import json
from pathlib import Path

from exactev import Likelihood, models, regression

STORED = Path(__file__).with_name("version-1.jsonl")
UNIT, POSITIVE, PLANE = "[0, 1]", "(0, oo)", {"x": "reals", "y": "reals"}
X = ["1.2", "3.4", "2.2", "5.1"]
from_log = Likelihood.from_log

ANSWERS = {
    "coin": lambda: Likelihood("p^9*(1-p)^8", {"p": UNIT}).weight("p > 0.2"),
    "open end": lambda: Likelihood("p^7*(1-p)^3", {"p": UNIT}).supremum("p < 1/2"),
    "zero to the zero": lambda: Likelihood("p^q", {"p": UNIT, "q": UNIT}).weight("p = 0", "p <= 1/2 and q = 1"),
    "support": lambda: Likelihood("piecewise((t^-3, t >= 2), (0, otherwise))", {"t": POSITIVE}).weight("t > 3"),
    "either": lambda: from_log("-x^2", {"x": "reals"}).supremum("x < -2 or x > 3"),
    "empty": lambda: from_log("-x^2-y^2", PLANE).supremum("x + y > 1 and x < y and 2*y + x < 1"),
    "whole": lambda: models.capture_recapture(10, 8, 3).supremum(),
    "limit": lambda: Likelihood("r*(r+1)*(r/(r+2))^r/(r+2)^2", {"r": POSITIVE}).supremum("r > 50"),
    "period": lambda: from_log("cos(t) + cos(t - 1)", {"t": "reals"}).supremum(),
    "kinks": lambda: models.laplace([*X, 7]).supremum(),
    "gamma": lambda: models.gamma(X).supremum(),
    "weibull": lambda: models.weibull(X).supremum(),
    "beta": lambda: models.beta(["0.1", "0.25", "0.6"]).supremum(),
    "cauchy": lambda: models.cauchy(X, scale=1).supremum(),
    "normal": lambda: models.normal(X).weight("mu = 0"),
    "linear": lambda: models.linear(X, {"dose": [1, 2, 3, 4]}).supremum(),
    "logistic": lambda: models.logistic([1, 4, 9, 13], {"dose": [1, 2, 3, 4]}, 20).weight("dose > 2"),
    "order": lambda: Likelihood("p^7*(1-p)^3*q^3*(1-q)^7", {"p": UNIT, "q": UNIT}).weight("p > q"),
    "circle": lambda: from_log("x + 2*y", {"x": "[-2, 2]", "y": "[-2, 2]"}).supremum("x^2 + y^2 = 1 + exp(-1)"),
    "equation": lambda: Likelihood("p^7*(1-p)^3*q^3*(1-q)^7", {"p": UNIT, "q": UNIT}).supremum("p = 2*q"),
    "no formula": lambda: from_log("-x^2", {"x": "[0, 1]"}).supremum("cos(x) = x"),
    "logarithm": lambda: from_log("-2*log(1 + x^2 + (x - y)^2 + (y - 1)^2)", PLANE).supremum(),
    "squares": lambda: models.iid(
        "-(y - a*exp(b*x))^2", {"y": [2, 4, 9], "x": [1, 2, 3]}, {"a": "[0, 3]", "b": "[0, 1]"}, log=True
    ).supremum(),
    "unbounded": lambda: models.normal([1]).weight("mu > 0"),
    "table": lambda: Likelihood.from_table({"flu": "0.6", "cold": "0.3", "none": 0}).weight({"flu"}),
    "two pieces": lambda: models.cauchy([-10, 10], scale=1).likelihood_set(8),
    "whole set": lambda: Likelihood("3^n/factorial(n)", {"n": "0..oo"}).likelihood_set(8),
    "profile set": lambda: models.normal(X).likelihood_set(confidence="0.95", of="mu"),
    "joint set": lambda: models.normal(X).likelihood_set(8),
    "local": lambda: from_log("x^3 - x - (x - y)^2", PLANE).local_maximum({"x": -1, "y": -1}),
    "local face": lambda: from_log("x^3 - 2*x - (x - y)^2", {"x": "[-3, 2]", "y": "reals"}).local_maximum(
        {"x": 2, "y": 2}
    ),
    "nested": lambda: regression.glm("y ~ x", {"y": X, "x": [1, 2, 3, 4]}, family="gamma", link="log").supremum(),
    "profiled": lambda: models.iid(
        "-(y - a*(1 - exp(-b*x)))^2", {"y": [3, 5, 5], "x": [1, 2, 4]}, {"a": "reals", "b": POSITIVE}, log=True
    ).supremum(),
    "between ends": lambda: from_log(
        "log(erfc(x) - erfc(y)) + log(erfc(y - 1) - erfc(y + 1)) + log(erfc(x) - erfc(x + 2))", PLANE, where="x < y"
    ).supremum(),
    "square": lambda: from_log("-x^2", PLANE).supremum("x^2 + y^2 < 2*x*y"),
    "crests": lambda: from_log("cos(n + 1)", {"n": "0..oo"}).supremum(),
    "hypergeometric": lambda: Likelihood(
        "exp(-x^2)*hyper((1,), (3,), x)*hyper((1, 2), (4,), x/3)", {"x": "[-2, 2]"}
    ).supremum(),
    "incomplete": lambda: Likelihood(
        "betainc_regularized(3/2, 2, 0, x)*betainc(2, 1/2, x, 1)*expint(2, x + 1)", {"x": UNIT}
    ).supremum(),
}


def stored():
    return dict(map(json.loads, STORED.read_text().splitlines()))
