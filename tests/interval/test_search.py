"""Fits that the box search must decide. mpmath finds each maximum from the model's own formula."""

import mpmath as mp
import pytest

from exactev import Likelihood, Undecided, models
from exactev.interval.sweep import Sweep
from exactev.proof.steps import BoxSearch
from exactev.solver.terminal.search import box_search
from tests.solver.goals import alone, smooth

X = [0.5, 1, 1.5, 2, 2.5, 3, 4, 5, 6, 8]
SIZES = [0.21, 0.38, 0.52, 0.66, 0.74, 0.91, 1.05, 1.3, 1.72, 2.4, 3.9, 7.5]
POSITIVE = "(0, oo)"

FITS = {
    "rational curve": (
        "-(y - (a + b*x)/(1 + c*x^2))^2",
        lambda a, b, c, x, y: -((y - (a + b * x) / (1 + c * x**2)) ** 2),
        {"x": X, "y": [1.83, 2.36, 2.42, 2.24, 2.11, 1.87, 1.58, 1.27, 1.12, 0.83]},
        {"a": "[-10, 10]", "b": "[-10, 10]", "c": "[0, 10]"},
        (1, 2, 0.3),
    ),
    "two exponentials": (
        "-(y - a*exp(-b*x) - exp(-c*x))^2",
        lambda a, b, c, x, y: -((y - a * mp.exp(-b * x) - mp.exp(-c * x)) ** 2),
        {"x": X, "y": [2.33, 1.48, 1.07, 0.81, 0.69, 0.56, 0.46, 0.36, 0.31, 0.2]},
        {"a": "[0, 10]", "b": "[0, 5]", "c": "[0, 5]"},
        (3, 1.5, 0.2),
    ),
    "curve with a pole in its box": (
        "-(y - a*x/(b + x))^2",
        lambda a, b, x, y: -((y - a * x / (b + x)) ** 2),
        {"x": X, "y": [0.97, 1.71, 2.1, 2.55, 2.74, 3.05, 3.3, 3.61, 3.71, 4.03]},
        {"a": "[-20, 20]", "b": "[-10, 10]"},
        (5, 2),
    ),
    "beta-binomial": (
        "loggamma(k + a) + loggamma(8 - k + b) - loggamma(8 + a + b) + loggamma(a + b) - loggamma(a) - loggamma(b)",
        lambda a, b, k: mp.log(mp.beta(k + a, 8 - k + b) / mp.beta(a, b)),
        {"k": [0, 0, 1, 1, 2, 2, 3, 4, 5, 6, 7, 8]},
        {"a": POSITIVE, "b": POSITIVE},
        (0.7, 1),
    ),
    "folded normal": (
        "log(exp(-(x - m)^2/(2*s^2)) + exp(-(x + m)^2/(2*s^2))) - log(s)",
        lambda m, s, x: mp.log((mp.npdf(x, m, s) + mp.npdf(-x, m, s)) * mp.sqrt(2 * mp.pi)),
        {"x": [0.4, 0.9, 1.3, 1.6, 1.9, 2.1, 2.4, 2.8, 3.3, 3.9]},
        {"m": "[0, oo)", "s": POSITIVE},
        (2, 1),
    ),
    "Burr XII": (
        "log(c) + log(k) + (c - 1)*log(x) - (k + 1)*log(1 + x^c)",
        lambda c, k, x: mp.log(c * k * x ** (c - 1) / (1 + x**c) ** (k + 1)),
        {"x": SIZES},
        {"c": POSITIVE, "k": POSITIVE},
        (1.8, 0.9),
    ),
    "Johnson SU location and scale": (
        "-log(s) - log(1 + ((x - m)/s)^2)/2 - asinh((x - m)/s)^2/2",
        lambda m, s, x: -mp.log(mp.hypot(s, x - m)) - mp.asinh((x - m) / s) ** 2 / 2,
        {"x": SIZES},
        {"m": "reals", "s": POSITIVE},
        (1, 0.7),
    ),
}


@pytest.mark.parametrize("model", FITS)
def test_a_fit_is_decided_with_its_one_maximizer(model):
    text, term, data, space, start = FITS[model]
    top = models.iid(text, data, space, log=True, timeout=120).supremum()
    (point,) = top.maximizers
    with mp.workdps(40):
        rows = [[mp.mpf(str(value)) for value in row] for row in zip(*data.values(), strict=True)]

        def log_f(*at):
            return mp.fsum(term(*at, *row) for row in rows)

        def gradient(*at):
            return [mp.diff(log_f, at, [int(j == k) for k in range(len(at))]) for j in range(len(at))]

        maximizer = mp.findroot(gradient, start, tol=1e-50)
        assert abs(mp.mpf(top.value.log().decimal(30)) - log_f(*maximizer)) < 1e-25
        assert all(abs(mp.mpf(point[x].decimal(25)) - at) < 1e-20 for x, at in zip(space, maximizer, strict=True))


def test_a_face_is_not_lost_when_its_singularity_cancels_from_the_gamma_functions():
    """Without the gamma functions, which cancel, it rises to a + b = 1. A lower peak lies inside."""
    rest = "5*(a + b) - (a - b)^2 + sin(5*a*b)/9 + 2.9*exp(-99*(a - 1/5)^2 - 99*(b - 1/5)^2)"
    text = f"loggamma(2 - a - b) - loggamma(1 - a - b) - log(1 - a - b) + {rest}"
    square = {"a": "[0, 1]", "b": "[0, 1]"}
    top = Likelihood.from_log(text, square, where="a + b < 1", timeout=120).supremum()
    assert not top.attained
    assert float(top.value.log()) == pytest.approx(5 + mp.sin(1.25) / 9 + 2.9 * mp.exp(-17.82), rel=1e-14)
    with pytest.raises(Undecided, match="not smooth"):  # the search alone cannot follow a slanted side
        alone(box_search, smooth(text.replace("(1 - a - b)", "(abs(1 - a - b))"), square, "a + b < 1"))


def test_a_separated_logistic_fit_is_left_to_the_cells():
    chances = [f"exp(a + {x}*b)/(1 + exp(a + {x}*b))" for x in ("(-1)", "(-2)", "(-7/10)", "(3/2)")]
    text = "(1 - {})*(1 - {})*{}*{}".format(*chances)
    top = Likelihood(text, {"a": "[1, 3]", "b": "[-1, 1000]"}).supremum()

    def f(b):
        return mp.fprod(1 / (1 + mp.exp(way * (3 + x * b))) for way, x in ((1, -1), (1, -2), (-1, -0.7), (-1, 1.5)))

    assert float(top.value) == pytest.approx(float(f(mp.findroot(lambda b: mp.diff(f, b), 3.5))), rel=1e-12)


def test_a_corner_is_reached_through_one_face_of_each_dimension():
    f = Likelihood.from_log("exp(x*y*z) + sin(x + y*z)/9", dict.fromkeys("xyz", "[1, 2]"))
    top = f.supremum()
    assert top.maximizers == [{"x": 2, "y": 2, "z": 2}]
    assert sum(isinstance(step, BoxSearch) for step in top.steps) <= 2


@pytest.mark.parametrize(("tilt", "best"), [("x", {"x": 1, "y": 0}), ("-x", {"x": 0, "y": 1}), ("y", {"x": 0, "y": 1})])
def test_a_slanted_face_that_blocks_the_rise_is_kept(tilt, best):
    text = f"exp(x + y) + sin(x*y)/9 + exp({tilt})"
    top = Likelihood.from_log(text, dict.fromkeys("xy", "[0, 2]"), where="x + y <= 1").supremum()
    assert top.maximizers == [best]


def test_a_singular_peak_is_given_up_at_once_and_its_value_is_still_found(monkeypatch):
    monkeypatch.setattr(Sweep, "advance", None)
    text = "-(2*y*x^3 - y^3)^2 - (6*x - y^2 + y)^2"
    assert Likelihood.from_log(text, dict.fromkeys("xy", "[-5, 5]")).supremum().value == 1


def test_a_singular_peak_below_the_incumbent_stops_nothing():
    text = "piecewise((1 - (x + 2)^2 - y^2, x < -1), (-(2*y*x^3 - y^3)^2 - (6*x - y^2 + y)^2, otherwise))"
    top = Likelihood.from_log(text, dict.fromkeys("xy", "[-5, 5]")).supremum()
    assert top.maximizers == [{"x": -2, "y": 0}]
