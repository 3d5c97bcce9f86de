"""The roots of quadratics against Arb's own root finder."""

import random

from flint import fmpq, fmpq_poly

from exactev.budget import answering, precision
from exactev.constants.algebraic import unsorted_real_roots


def test_each_root_is_enclosed_to_the_bits_asked_for():
    rng, seen = random.Random(3), 0
    with answering(), precision(400):
        for _ in range(60):
            polynomial = fmpq_poly([rng.choice([-1, 1]) * rng.randrange(1, 10 ** rng.randint(1, 30)) for _ in range(3)])
            for root in [x.data for x in unsorted_real_roots(polynomial) if x.op == "algebraic"]:
                for number in (root, root.quadratic_image(fmpq(-2, 3), fmpq(5))):
                    truth = sorted((z.real for z, _ in number.polynomial.complex_roots()), key=lambda x: x.mid())
                    found = number.enclose(128)
                    assert found.overlaps(truth[number.index]) and found.rel_accuracy_bits() >= 128
                    seen += 1
    assert seen > 100
