"""Arithmetic with one algebraic number, against enclosures and against resultants."""

import pytest
from flint import fmpq, fmpq_poly
from hypothesis import given, settings
from hypothesis import strategies as st

from exactev.budget import answering
from exactev.constants import enclose
from exactev.constants.algebraic import minimal_form, real_roots
from exactev.constants.fields import generator_of, in_powers_of
from exactev.errors import Unable
from exactev.formula.algebra import add, divide, power, scale, sqrt, subtract
from exactev.formula.graph import ONE, PI, number
from exactev.formula.rational import from_univariate

QUADRATIC, CUBIC = fmpq_poly([-56, -21, 197]), fmpq_poly([1, -3, 0, 1])
small = st.integers(-9, 9).filter(bool)


@pytest.fixture(autouse=True)
def engine_settings():
    with answering():
        yield


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.sampled_from([QUADRATIC, CUBIC]), st.integers(0, 1), small, small, small, small)
def test_a_reduced_number_keeps_its_value(polynomial, index, a, b, c, exponent):
    leaf = real_roots(polynomial)[index]
    node = divide(power(add(scale(a, leaf), number(b)), exponent), add(leaf, number(fmpq(c, 7))))
    reduced = in_powers_of(leaf, node)
    assert reduced.degree() < polynomial.degree()
    for form in (from_univariate(reduced, leaf), minimal_form(node)):
        error = enclose(subtract(divide(form, node), ONE), 400)
        assert error.contains(0) and error.rad() < 1e-50


@pytest.mark.parametrize(("slope", "shift"), [(3, 1), (-3, 1), (fmpq(-2, 7), fmpq(5, 3))])
@pytest.mark.parametrize("index", [0, 1])
def test_a_quadratic_image_is_the_leaf_that_root_isolation_gives(slope, shift, index):
    image = minimal_form(add(scale(slope, real_roots(QUADRATIC)[index]), number(shift)))
    assert image == real_roots(fmpq_poly(image.data.polynomial))[index if slope > 0 else 1 - index]


def test_only_a_rational_function_of_one_leaf_has_a_generator():
    first, second = real_roots(QUADRATIC)
    assert generator_of(add(power(first, -3), ONE)) == first
    assert [generator_of(node) for node in (add(first, second), add(first, PI), sqrt(second), ONE)] == [None] * 4


def test_a_huge_power_is_refused_and_not_expanded():
    leaf = real_roots(QUADRATIC)[1]
    with pytest.raises(Unable):
        in_powers_of(leaf, power(leaf, 10**12))
