import io
import math
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from matplotlib.figure import Figure
from sympy import Symbol

from exactev import InvalidInput, Likelihood, Undefined, models
from exactev.budget import answering
from exactev.common.axes import SIDE_COLOURS
from exactev.presentation.sampling import log_likelihood


def draw(likelihood, *hypothesis, **options):
    ax = Figure().subplots()
    assert likelihood.plot(*hypothesis, ax=ax, **options) is ax
    return ax


def curve(ax):
    return max((line.get_xydata() for line in ax.lines), key=len).T


def marks(ax, title):
    lines = [line for line in ax.lines if line.get_linestyle() == "None"]
    return np.array([line.get_xydata()[0] for line in lines if line.get_color() == SIDE_COLOURS[title]])


def bars(ax, height):
    return np.array([x.get_xdata() for x in ax.lines if x.get_marker() == "|" and np.allclose(x.get_ydata(), height)])


def shaded(ax):
    return np.array(
        [[patch.get_x(), patch.get_x() + patch.get_width()] for patch in ax.patches if hasattr(patch, "get_x")]
    )


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def test_one_parameter(coin):
    ax = draw(coin, "p > 0.2")
    p, height = curve(ax)
    assert height == pytest.approx((p * 17 / 9) ** 9 * ((1 - p) * 17 / 8) ** 8)
    assert marks(ax, "H1") == pytest.approx(np.array([[9 / 17, 1]]))
    assert marks(ax, "H2") == pytest.approx(np.array([[0.2, 1 / 91.47048052]]))
    assert shaded(ax) == pytest.approx(np.array([[0.2, p[-1]], [p[0], 0.2]]))
    for k in (8, 32):
        (ends,) = bars(ax, 1 / k)
        assert (ends * 17 / 9) ** 9 * ((1 - ends) * 17 / 8) ** 8 == pytest.approx([1 / k] * 2)
    assert ax.get_title() == "W ≈ 91.47: very strong"


def test_the_readme_picture_has_two_pieces(tmp_path, monkeypatch):
    monkeypatch.setenv("MPLBACKEND", "Agg")
    monkeypatch.setattr(sys, "argv", ["", str(tmp_path / "cauchy.png")])
    ax = runpy.run_path(str(Path(__file__).parents[2] / "examples" / "cauchy_picture.py"))["ax"]
    inner, outer = (math.sqrt(99 + sign * 20 * math.sqrt(7)) for sign in (-1, 1))
    assert bars(ax, 1 / 8) == pytest.approx(np.array([[-outer, -inner], [inner, outer]]))
    assert (tmp_path / "cauchy.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("of, to_mu", [("mu", lambda x: x), ("2*mu + 1", lambda x: (x - 1) / 2)])
def test_a_profile_is_right_to_about_a_pixel(normal, of, to_mu):
    ax = draw(normal, "mu > 0", of=of)
    x, height = curve(ax)
    assert height == pytest.approx((1 + 3 * (to_mu(x) - 3) ** 2 / 14) ** -1.5, abs=0.005)
    assert to_mu(marks(ax, "H2")[0, 0]) == 0 == to_mu(shaded(ax)[0, 0])


def test_contours_lie_on_the_level(normal):
    ax = draw(normal, "mu = 0")
    (contour,) = [found for found in ax.collections if np.allclose(found.levels[0], -math.log(8))]
    mu, sigma = contour.get_paths()[0].vertices.T
    heights = -3 * np.log(sigma / math.sqrt(14 / 3)) - (14 + 3 * (mu - 3) ** 2) / (2 * sigma**2) + 1.5
    assert heights == pytest.approx(-math.log(8), abs=0.02)
    assert (mu[0], sigma[0]) == (mu[-1], sigma[-1]), "the whole set is in view"
    assert marks(ax, "H1") == pytest.approx(np.array([[0, math.sqrt(41 / 3)]]))


@pytest.mark.parametrize("count", [10**6, 10**20])
def test_a_narrow_peak_far_from_the_rival_is_drawn_in_full(count):
    f = Likelihood(f"p^{count}*(1-p)^{count}", {"p": "[0, 1]"})
    p, height = curve(draw(f, "p > 0.4999"))
    assert height == pytest.approx(np.exp(count * np.log1p(-4 * (p - 0.5) ** 2)), abs=0.02)
    assert (height > 0.5).sum() > 10


def test_whole_numbers_are_stems():
    ax = draw(Likelihood("3^n/gamma(n + 1)", {"n": "0..oo"}), "n > 4")
    n, height = curve(ax)
    assert list(n) == list(range(len(n)))
    assert height == pytest.approx([3**k / math.factorial(k) / 4.5 for k in range(len(n))])
    assert marks(ax, "H2") == pytest.approx(np.array([[2, 1], [3, 1]]))


def test_a_gap_in_the_space_is_left_empty(coin):
    ax = draw(coin, given="p < 0.4 or p > 0.6")
    assert not any(0.4001 < x < 0.5999 for line in ax.lines if len(line.get_xdata()) > 2 for x in line.get_xdata())
    assert len(bars(ax, 1 / 8)) == 2


def test_a_supremum_at_infinity_is_an_arrow_on_the_edge():
    ax = draw(Likelihood("1 - exp(-x)", {"x": "[0, oo)"}), "x > 2", against="x = 1")
    assert marks(ax, "H1") == pytest.approx(np.array([[ax.get_xlim()[1], 1]]))
    assert {"supremum on H1, not attained", "H2: x = 1", "1/8 set: 0.1335 to ∞"} <= set(legend(ax))


def test_an_endless_hypothesis_is_shaded_within_the_view():
    ax = draw(Likelihood("exp(-x^2/2)", {"x": "[-20, 20]"}), "sin(x) > 0")
    assert [0, math.pi] in shaded(ax).tolist()


def test_labels_and_names_stay_text():
    ax = draw(Likelihood.from_table({r"$\bad{$": 4, "_b": 1}), {r"$\bad{$"})
    assert [patch.get_height() for patch in ax.patches[:2]] == pytest.approx([1, 0.25])
    ax.figure.savefig(io.BytesIO(), format="png")
    x = Symbol(r"$\bad{$")
    draw(Likelihood(x, {x: "[0, 1]"}), 2 * x > 1).figure.savefig(io.BytesIO(), format="png")


def test_many_parameters_are_profiled_on_the_one_in_the_hypothesis():
    f = models.two_normals([1, 2, 4], [3, 5, 6])
    assert draw(f, "mu1 > 0").get_xlabel() == "mu1"
    with pytest.raises(InvalidInput, match='of="mu1"'):
        draw(f, "mu1 > mu2")


@pytest.mark.parametrize(
    "options, message",
    [({"levels": 8}, "list"), ({"levels": [0.125]}, "at least 1"), ({"against": "p = 0"}, "rival"), ({"of": "q"}, "q")],
)
def test_bad_options(coin, options, message):
    with pytest.raises(InvalidInput, match=message):
        draw(coin, **options)


def test_what_floats_cannot_draw_is_refused():
    with pytest.raises(InvalidInput, match="range of floats"):
        draw(Likelihood("exp(-(x - 10^400)^2)", {"x": "reals"}))
    with pytest.raises(InvalidInput, match="profile"):
        draw(Likelihood("(p*(1-p)*q*(1-q))^(10^18)", {"p": "[0, 1]", "q": "[0, 1]"}))


def test_a_space_without_area_gets_a_profile():
    assert (
        draw(Likelihood("y*exp(-y*x^2)", {"y": "{1, 2}", "x": "reals"})).get_ylabel() == "normalised profile likelihood"
    )


def test_an_unbounded_likelihood_cannot_be_normalised():
    with pytest.raises(Undefined, match="unbounded"):
        draw(Likelihood("1/x", {"x": "(0, 1]"}))


@pytest.mark.parametrize(
    "formula",
    [
        "(x - 2)^2*(x - 7)^4*abs(x - 1/3)^(1/2)",
        "exp(-2000*(x - 9)^2) + 2*exp(-2000*(x + 5)^2)",
        "10^400*x^x*(-1 - x)^3*(-2)",
        "binomial(300*x + 200, 100)*gamma(x - 7/4)^2",
        "piecewise((erfc(x), x < 1), (max(x, 2)*min(x, 3), true))*exp(x*log(x) + atan(x))",
        "*".join(f"(x + {k})^2" for k in range(1, 60)),
    ],
    ids=range(6),
)
def test_floats_agree_with_the_engine(formula):
    points = [0, 0.5, 1, 2.5, 4]
    f = Likelihood(formula, {"x": "{0, 0.5, 1, 2.5, 4}"})
    with answering():
        heights = log_likelihood(f.formula, f.space, {"x": np.array([*points, 3])})
    assert heights[:-1] == pytest.approx([float(f.at(x).log()) for x in points])
    assert math.isnan(heights[-1])


def test_without_matplotlib_the_extra_is_named_and_the_rest_works():
    script = """
import sys
sys.modules["matplotlib"] = None
from exactev import Likelihood
f = Likelihood("p*(1-p)", {"p": "[0, 1]"})
assert f.weight("p > 0.7").explain("latex") and f._repr_latex_() and "sympy" not in sys.modules
try:
    f.plot()
except ImportError as error:
    print(error)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert 'pip install "exactev[plot]"' in done.stdout
