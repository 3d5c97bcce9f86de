import mpmath
import pytest

from exactev import models
from exactev.solver.reductions.majorant import bounds_from_majorant
from exactev.solver.rules import Declined
from tests.solver.goals import alone, smooth
from tests.truth import PLANE


def test_censored_gamma_times_with_a_free_shape():
    def log_f(a, s):
        events = sum((a - 1) * mpmath.log(x) - x / s - a * mpmath.log(s) - mpmath.loggamma(a) for x in (3, 5, 18))
        return events + sum(mpmath.log(mpmath.gammainc(a, x / s, regularized=True)) for x in (7, 43))

    peak = mpmath.findroot(lambda *x: [mpmath.diff(log_f, x, n) for n in ((1, 0), (0, 1))], (0.9, 30))
    found = models.gamma([3, 5, 7, 18, 43], censored=[0, 0, 1, 0, 1]).supremum()
    assert bounds_from_majorant.name in {node.rule for node in found.proof.nodes()}
    assert float(found.value) == pytest.approx(float(mpmath.exp(log_f(*peak))), rel=1e-10)
    assert [float(found.maximizers[0][x]) for x in ("shape", "scale")] == pytest.approx(list(map(float, peak)))


def test_it_declines_where_no_term_is_costly():
    assert isinstance(alone(bounds_from_majorant, smooth("-x^2 - y^2 - exp(x*y)", PLANE)), Declined)
