"""Exercises of a course in likelihood, against the textbook's formulas."""

import pickle

import pytest
import sympy

from exactev import InvalidInput, Likelihood, Undecided, Undefined, models
from exactev.symbolic import iid

POSITIVE, COUNT, SHARE = "(0, oo)", "1..oo", "[0, 1]"


def each(names, where):
    return dict.fromkeys(names.split(), where)


@pytest.fixture(scope="module")
def coin():
    return Likelihood("binomial(n, k)*p^k*(1-p)^(n-k)", {"p": SHARE}, constants={"n": COUNT, "k": "0..n"})


@pytest.fixture(scope="module")
def normal():
    density = "-log(s) - (x - mu)^2/(2*s^2)"
    return iid(density, {"mu": "reals", "s": POSITIVE}, sample={"x": "reals"}, log=True, assuming="S_xx > 0")


def test_the_binomial(coin):
    top = coin.supremum()
    assert [str(point["p"]) for point in top.maximizers] == ["k/n"]
    assert top.attained is top.isolated is True
    assert "binomial(n, k)" in str(top)
    assert top.standard_errors["p"] == "sqrt(k*(n - k)/n^3)"
    assert top.information.subs(n=10, k=8)["p", "p"] == 62.5
    with pytest.raises(Undefined, match="boundary"):
        top.standard_errors["p"].subs(n=10, k=0)
    assert coin.score("1/2")["p"] == "4*k - 2*n"
    assert str(coin.supremum("p > 1/2").attained) == "n < 2*k"


def test_the_working_gives_a_reason_for_each_case():
    f = Likelihood("l^T*exp(-n*l)", {"l": "[0, oo)"}, constants={"n": COUNT, "T": "0..oo"})
    working = f.supremum().explain()
    assert "T/l - n is zero at l = T/n, positive just below and negative just above" in working
    assert "negative just above l = 0" in working
    assert r"\frac{T}{n}" in f.weight("l > 1").explain("latex")


def test_two_binomials_have_one_formula():
    constants = {"n": COUNT, "m": COUNT, "x": "0..n", "y": "0..m"}
    f = Likelihood("p^x*(1-p)^(n-x)*q^y*(1-q)^(m-y)", each("p q", SHARE), constants=constants)
    answer = f.likeliness("p = q")
    assert len(answer.rules) == 1
    assert answer.subs(n=2, m=1, x=2, y=0) == sympy.Rational(4, 27)


def test_hardy_and_weinberg():
    f = Likelihood("p^a*q^b*(1-p-q)^c", each("p q", SHARE), where="p + q <= 1", constants=each("a b c", COUNT))
    t, n = "((2*a + b)/(2*(a + b + c)))", "(a + b + c)"
    expected = f"2^b*{t}^(2*a + b)*(1 - {t})^(b + 2*c)/((a/{n})^a*(b/{n})^b*(c/{n})^c)"
    assert f.likeliness("q^2 = 4*p*(1 - p - q)") == expected


def test_independence_in_a_table():
    f = Likelihood(
        "p^a*q^b*r^c*(1-p-q-r)^d", each("p q r", SHARE), where="p+q+r <= 1", constants=each("a b c d", COUNT)
    )
    weight = f.weight("p*(1 - p - q - r) != q*r")
    assert len(weight.rules) == 1
    assert (weight.subs(a=2, b=1, c=1, d=2), weight.subs(a=1, b=2, c=2, d=4)) == (sympy.Rational(1024, 729), 1)


def test_fishers_linkage():
    f = Likelihood("(2+t)^a*(1-t)^b*t^d", {"t": SHARE}, constants=each("a b d", COUNT))
    (point,) = f.supremum().maximizers
    assert point["t"].subs(a=125, b=38, d=34) == (15 + sympy.sqrt(53809)) / 394


def test_no_correlation():
    formula = "(s*t)^(-n)*(1-rho^2)^(-n/2)*exp(-n*(1/s^2-2*rho*r/(s*t)+1/t^2)/(2*(1-rho^2)))"
    f = Likelihood(formula, {**each("s t", POSITIVE), "rho": "(-1, 1)"}, constants={"n": "3..oo", "r": "(-1, 1)"})
    assert str(f.likeliness("rho = 0")) == "(1 - r^2)^(n/2)"
    assert f.supremum().maximizers == [{"s": 1, "t": 1, "rho": "r"}]


def test_analysis_of_variance():
    formula = "v^(-(k+l+m)/2)*exp(-(S+k*(x-a)^2+l*(y-b)^2+m*(z-c)^2)/(2*v))"
    constants = {**each("k l m", COUNT), "S": POSITIVE, **each("x y z", "reals")}
    f = Likelihood(formula, {**each("a b c", "reals"), "v": POSITIVE}, constants=constants)
    assert f.likeliness("a = b and b = c").subs(k=1, l=1, m=2, S=1, x=0, y=2, z=3) == sympy.Rational(1, 49)


def test_three_ordered_means():
    f = Likelihood.from_log("-((x-a)^2+(y-b)^2+(z-c)^2)/2", each("a b c", "reals"), constants=each("x y z", "reals"))
    support = f.likeliness("a <= b and b <= c")
    assert len(support.rules) == 4
    found = [support.subs(x=x, y=y, z=z).log() for x, y, z in [(0, 1, 2), (2, 0, 3), (0, 5, 1), (2, 1, 0)]]
    assert found == [0, -1, -4, -1]


def test_capture_and_recapture():
    constants = {"M": COUNT, "n": COUNT, "k": "1..n"}
    f = Likelihood(
        "binomial(N-M, n-k)/binomial(N, n)", {"N": "M + n - k..oo"}, constants=constants, assuming="k < M and k < n"
    )
    first, second = (point["N"] for point in f.supremum().maximizers)
    assert "floor(M*n/k)" in str(first)
    assert first.subs(M=10).subs(n=8, k=3) == 26
    assert (first.subs(M=10, n=8, k=4), second.subs(M=10, n=8, k=4)) == (19, 20)


def test_a_sample_is_reduced_to_its_statistics():
    f = Likelihood("Product(t*x[i]^(t-1), (i, 1, n))", {"t": POSITIVE}, constants={"n": COUNT, "x": "(0, 1)"})
    estimate = f.supremum().maximizers[0]["t"]
    assert str(estimate.exact) == "-n/Sum(log(x[i]), (i, 1, n))"
    assert estimate.subs(x=[0.5, 0.25]) == estimate.subs(n=2, sum_log_x="-log(8)") == 2 / sympy.log(8)
    for values, message in [({"x": [0.5, 2]}, "outside"), ({"x": [0.5], "n": 2}, "size is 2"), ({"x": 0.5}, "a list")]:
        with pytest.raises(InvalidInput, match=message):
            estimate.subs(values)


def test_a_sample_in_sympy():
    x, (i, n, mu) = sympy.IndexedBase("x"), sympy.symbols("i n mu")
    f = Likelihood.from_log(-sympy.Sum((x[i] - mu) ** 2, (i, 1, n)) / 2, {mu: "reals"}, constants={n: COUNT})
    assert f.likeliness("mu = 0") == "exp(-n*xbar^2/2)"
    assert f.supremum().maximizers[0]["mu"].exact.subs(n, 2).doit() == (x[1] + x[2]) / 2


@pytest.mark.parametrize(
    ("density", "space", "support", "data"),
    [
        ("piecewise((a*m^a/x^(a+1), x >= m), (0, true))", each("a m", POSITIVE), POSITIVE, [2, 3, 7]),
        ("piecewise((0, x > t), (1/t, true))", {"t": POSITIVE}, POSITIVE, [2, 3, 7]),
        ("l^x*exp(-l)/x!", {"l": "[0, oo)"}, "0..oo", [0, 3, 1]),
        ("p^x*(1-p)^(1-x)", {"p": SHARE}, "{0, 1}", [0, 0]),
        ("exp(-(log(x)-m)^2/(2*v))/(x*sqrt(v))", {"m": "reals", "v": POSITIVE}, POSITIVE, [1, 2, 8]),
        ("exp(-abs(x)/b)/b", {"b": POSITIVE}, "reals", [-1, 2]),
        ("exp(m - x - exp(m - x))", {"m": "reals"}, "reals", [-1, 2]),
    ],
)
def test_statistics_give_the_answer_for_the_data(density, space, support, data):
    top, expected = iid(density, space, sample={"x": support}).supremum(), models.iid(density, data, space).supremum()
    assert float(top.subs(x=data)) == pytest.approx(float(expected.value), rel=1e-13)
    for parameter, value in expected.maximizers[0].items():
        assert float(top.maximizers[0][parameter].subs(x=data)) == pytest.approx(float(value), rel=1e-13)


def test_a_sample_without_statistics_says_so():
    with pytest.raises(Undecided, match="no sufficient statistic"):
        iid("1/(1 + (x - m)^2)", {"m": "reals"}, sample={"x": "reals"})


def test_a_counterexample_comes_from_a_sample(normal):
    assert (normal.likeliness("mu = 0") < 1).counterexample["xbar"] == 0
    with pytest.raises(Undecided):  # S_xx > 0 needs n >= 2, which the bounds on the statistics do not say
        bool(normal.supremum() * 0 + "n" >= 2)


def test_the_profile_of_a_normal_mean(normal):
    profile = normal.profile("mu")
    assert profile.value == "(n/(S_xx + n*(mu - xbar)^2))^(n/2)*exp(-n/2)"
    assert profile.supremum().standard_errors["mu"] == "sqrt(S_xx)/n"
    assert profile.subs(x=[0, 2]).at(0) == profile.at(0).subs(x=[0, 2]) == sympy.exp(-1) / 2


def test_likelihood_intervals(normal, coin):
    interval = pickle.loads(pickle.dumps(normal.likelihood_set(8, of="mu")))
    (piece,) = interval.pieces
    assert piece.upper.brief() == "xbar + sqrt(S_xx*(8^(2/n) - 1)/n)"
    assert "xbar" in interval and 0 not in interval
    assert interval.subs(x=[0, 2]).pieces[0].upper == piece.upper.subs(x=[0, 2]) == 1 + sympy.sqrt(7)
    (piece,) = coin.likelihood_set(8).pieces
    assert piece.upper.exact is None
    assert piece.upper.subs(n=10).subs(k=3).decimal(12) == models.binomial(3, 10).likelihood_set(8).pieces[
        0
    ].upper.decimal(12)
    assert piece.upper.subs(n=3, k=0) == 0.5


def test_an_adjusted_likelihood(coin):
    assert (coin**2).likeliness("p = 1/2") == coin.likeliness("p = 1/2") ** 2
    with pytest.raises(InvalidInput, match="positive"):
        coin ** "k"
    (piece,) = (models.poisson([0, 1, 1, 2, 7, 9, 0, 4]) ** "6/20").likelihood_set(8).pieces
    assert piece.upper.decimal(12) == "5.89074405323"
