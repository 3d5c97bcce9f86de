import pytest

from exactev import Likelihood


@pytest.fixture
def coin():
    return Likelihood("p^9*(1-p)^8", {"p": "[0, 1]"})


@pytest.fixture
def normal():
    """The data 1, 2 and 6: the mean is 3, and the squares about it sum to 14."""
    formula = "exp(-((1-mu)^2 + (2-mu)^2 + (6-mu)^2)/(2*sigma^2))/sigma^3"
    return Likelihood(formula, {"mu": "reals", "sigma": "(0, oo)"})
