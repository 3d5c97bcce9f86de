"""Time Dempster's rule in exact arithmetic beside py_dempster_shafer in floats.

    pip install py_dempster_shafer && python benchmarks/belief.py

Times are CPU seconds, the best of several runs. The exit code is 1 if a target is missed or the answers differ.
"""

import random
import sys
import time
from fractions import Fraction
from functools import reduce

import pyds

from exactev import Likelihood
from exactev.belief import BeliefFunction

SIZES = [(10, 200), (20, 200), (200, 200), (20, 500), (12, 1000)]  # labels, and focal sets in each function
LEAST_SPEED_UP = 2
TOSSES, MOST_SECONDS = 1000, 1


def best_time(work, runs=5):
    times = []
    for _ in range(runs):
        start = time.process_time()
        result = work()
        times.append(time.process_time() - start)
    return min(times), result


def random_masses(generator, labels, count):
    weights = {}
    while len(weights) < count:
        if subset := frozenset(label for label in range(labels) if generator.random() < 0.5):
            weights[subset] = generator.randint(1, 10**6)
    total = sum(weights.values())
    return {subset: Fraction(weight, total) for subset, weight in weights.items()}


def beside_floats(labels, count):
    """Time the combination alone, and then the whole job: build two functions, combine them and ask for a belief."""
    generator = random.Random(0)
    exact = [random_masses(generator, labels, count) for _ in range(2)]
    floats = [{subset: float(mass) for subset, mass in masses.items()} for masses in exact]
    asked = set(range(labels - 2))

    def ours():
        return [BeliefFunction(masses, range(labels)) for masses in exact]

    def theirs():
        return [pyds.MassFunction(masses) for masses in floats]

    our_pair, their_pair = ours(), theirs()
    our_time, _ = best_time(lambda: BeliefFunction.combine(*our_pair))
    their_time, _ = best_time(lambda: pyds.MassFunction.combine_conjunctive(*their_pair))
    our_job, our_belief = best_time(lambda: BeliefFunction.combine(*ours()).belief(asked))
    their_job, their_belief = best_time(lambda: pyds.MassFunction.combine_conjunctive(*theirs()).bel(asked))
    ratios = their_time / our_time, their_job / our_job
    print(f"| {labels} | {count} | {1e3 * our_time:.1f} | {1e3 * their_time:.1f} | {ratios[0]:.1f} | {ratios[1]:.1f} |")
    return min(ratios) >= LEAST_SPEED_UP and abs(float(our_belief) - their_belief) < 1e-9


def coin_tosses():
    """Each toss gets a likelihood and a belief function of its own, and they are combined one at a time."""
    generator = random.Random(0)
    biases = [Fraction(2 * step + 1, 20) for step in range(10)]
    heads = [generator.random() < 0.6 for _ in range(TOSSES)]

    def work():
        tables = [{bias: bias if head else 1 - bias for bias in biases} for head in heads]
        parts = [BeliefFunction.from_likelihood(Likelihood.from_table(table)) for table in tables]
        return parts, reduce(BeliefFunction.combine, parts)

    whole, (parts, _) = best_time(work)
    combining, _ = best_time(lambda: reduce(BeliefFunction.combine, parts))
    print(f"\n{TOSSES} tosses on {len(biases)} biases: {combining:.2f} s to combine, {whole:.2f} s from the tables")
    return whole < MOST_SECONDS


if __name__ == "__main__":
    print("| labels | focal sets | exactev, ms | py_dempster_shafer, ms | speed-up | whole job |\n" + "|---" * 6 + "|")
    sys.exit(0 if all([*[beside_floats(*size) for size in SIZES], coin_tosses()]) else 1)
