import pytest
from flint import acb, arb

from exactev.arithmetic.hypergeometric import special


@pytest.mark.parametrize("kind", [arb, acb])
def test_bessel_k_gives_no_bound_at_an_order_that_would_outlast_the_timeout(kind):
    assert special("bessel_k", kind("1.5"), kind(2)).is_finite()
    assert not special("bessel_k", kind("1.5"), kind(8135850913038752)).is_finite()
