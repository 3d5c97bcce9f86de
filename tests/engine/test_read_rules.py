"""Cases built against the theorem that a rule rests on. An answer may be undecided, but not wrong."""

from contextlib import suppress

import pytest

from exactev import Likelihood, Undecided


@pytest.mark.parametrize("angle", ["2*pi*abs(x)", "pi*sqrt(x)"])
def test_crests_that_lie_only_on_whole_numbers_are_left_out_with_them(angle):
    f = Likelihood(f"x*piecewise((1, cos({angle}) >= 1), (0, otherwise))", {"x": "(0, oo)"}, timeout=2)
    assert f.supremum().value.decimal() == "oo"
    with suppress(Undecided):
        assert f.supremum("x not in integers").value == 0
