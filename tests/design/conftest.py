import pytest

from exactev.design import Design


@pytest.fixture(scope="session")
def binomial():
    return Design("binomial(n,k)*p^k*(1-p)^(n-k)", {"p": "[0, 1]"}, outcomes={"k": "0..n"}, size="n")


@pytest.fixture(scope="session")
def poisson():
    return Design("exp(-n*m)*(n*m)^k/k!", {"m": "(0, oo)"}, outcomes={"k": "0..oo"}, size="n")


@pytest.fixture(scope="session")
def normal():
    density = "sqrt(n/(2*pi))*exp(-n*(x-m)^2/2)"
    return Design(density, {"m": "reals"}, outcomes={"x": "reals"}, size={"n": "(0, oo)"})


@pytest.fixture(scope="session")
def two_arms():
    formula = "binomial(n,a)*p^a*(1-p)^(n-a)*binomial(n,b)*q^b*(1-q)^(n-b)"
    return Design(formula, {"p": "[0, 1]", "q": "[0, 1]"}, outcomes={"a": "0..n", "b": "0..n"}, size="n")
