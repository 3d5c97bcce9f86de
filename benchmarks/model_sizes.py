"""CPU seconds from data to a weight of 10 digits: python benchmarks/model_sizes.py ROWS [MODEL ...]"""

import sys
import time

import numpy as np

from exactev import Undecided, models


def problems(rows):
    """Each model's arguments and hypothesis. Measurements are random doubles, with up to 17 digits."""
    random = np.random.default_rng(1)
    x, y, t, u = random.normal(1, 2, rows), random.normal(size=rows), random.gamma(2, 3, rows), random.beta(2, 3, rows)
    k, flags, labels = random.poisson(3, rows), random.random(rows) < 0.3, random.choice(["a", "b", "c"], rows)
    predictors = {f"x{i}": random.normal(size=rows) for i in range(9)}
    return {
        "binomial": ((flags, 1), "p > 0.3"),
        "poisson": ((k, t), "rate > 0.5"),
        "normal": ((x,), "mu > 1"),
        "one_way": ((x, labels), "unequal means"),
        "linear": ((y, {"x": x}), "x > 0"),
        "correlation": ((x, y), "rho > 0"),
        "exponential": ((t,), "scale > 6"),
        "uniform": ((u,), "upper > 1"),
        "gamma": ((t,), "shape > 2"),
        "beta": ((u,), "a > 2"),
        "pareto": ((t,), "shape > 0.13"),
        "lognormal": ((t,), "mu > 1.52"),
        "logistic": ((flags, predictors), "x1 > 0"),
        "poisson_regression": ((k, predictors), "x1 > 0"),
        "weibull": ((t,), "shape > 1.5"),
        "cauchy": ((x,), "loc > 1"),
        "laplace": ((x,), "loc > 1"),
    }


if __name__ == "__main__":
    listed = problems(int(sys.argv[1]))
    for name in sys.argv[2:] or listed:
        arguments, hypothesis = listed[name]
        start = time.process_time()
        try:
            answer = models.MODELS[name](*arguments).weight(hypothesis).decimal(10)
        except Undecided:
            answer = "undecided"
        print(f"{name:20}{time.process_time() - start:6.2f} s  {answer}", flush=True)
