import pytest
from flint import acb, arb

from exactev.arithmetic.hypergeometric import special
from exactev.budget import precision


@pytest.mark.parametrize("kind", [arb, acb])
def test_bessel_k_gives_no_bound_at_an_order_that_would_outlast_the_timeout(kind):
    assert special("bessel_k", kind("1.5"), kind(2)).is_finite()
    assert not special("bessel_k", kind("1.5"), kind(8135850913038752)).is_finite()


@pytest.mark.parametrize("x", [2.0**-1000, 0.375])
def test_bessel_k_beside_a_whole_order_needs_no_quadrature(x):
    """Arb's would take minutes at this precision."""
    with precision(5000):
        order, whole = 4 + arb(2) ** -3000, arb(x).bessel_k(4)
        assert abs(special("bessel_k", arb(x), order) / whole - 1) < arb(2) ** -2900
