"""Bayes' theorem for a likelihood and a prior."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from exactev.bayes.measure import Density, Measure, Point
from exactev.bayes.prior import Prior
from exactev.common.asking import PROBABILITY, RATIO, asking
from exactev.errors import InvalidInput, Undefined
from exactev.evidence import Likelihood, Value
from exactev.evidence.building import read_point
from exactev.evidence.immutable import Immutable
from exactev.formula import stated
from exactev.formula.algebra import add, divide, mul
from exactev.formula.graph import INFINITY, ONE, ZERO, Node, walk
from exactev.reading import read_formula
from exactev.reading.names import kind_of

Pair = tuple[Node, Node]


class Posterior(Immutable):
    """What a prior becomes under a likelihood. `prior` is a `Prior`, or a mapping from points to masses.

    Hypotheses are read as the likelihood reads them. In each question `h2` is the complement of `h1` by default.
    """

    def __init__(self, f: Likelihood, prior: Any) -> None:
        if not isinstance(f, Likelihood):
            raise InvalidInput(f"a Likelihood is needed, not {kind_of(f)}")
        self.likelihood = f
        self.prior = prior if isinstance(prior, Prior) else Prior(prior)
        with asking(f.timeout):
            atoms = [(*self._located(point), mass.node) for point, mass in self.prior.points if mass != 0]
            if any(value == INFINITY for _, value, _ in atoms):
                raise Undefined("the likelihood is infinite at a point where the prior has mass")
            density, scale = self._density()
        product = density and Density(stated.mul(density.formula, f.formula), density.variable)
        self._is_proper = scale is not None
        self._before = Measure(tuple((point, mass) for point, _, mass in atoms), density, scale or ONE)
        self._after = Measure(tuple((point, mul(mass, value)) for point, value, mass in atoms), product, scale or ONE)

    def _located(self, point: Any) -> tuple[Point, Node]:
        """A point's coordinates, and the likelihood there."""
        f = self.likelihood
        if isinstance(point, tuple) and f.labels is None and len(point) == len(f.names):
            point = dict(zip(f.names, point, strict=True))
        for coordinate in () if f.labels else point.values() if isinstance(point, Mapping) else [point]:
            if isinstance(coordinate, float | np.floating) or getattr(coordinate, "is_Float", False):
                read_formula(coordinate, ())  # it refuses a rounded float, which no hypothesis could name
        return read_point(point, f.frame), f.at(point).node

    def _density(self) -> tuple[Density | None, Node | None]:
        """The prior's density, and the factor that gives it its mass; None for that if the prior is improper."""
        f = self.likelihood
        if self.prior.density is None:
            return None, ONE
        if f.labels is not None or len(f.frame.variables) > 1:
            raise InvalidInput("a prior density needs a formula in one parameter; otherwise use point masses")
        try:
            reading = self.prior.density_in(f.names[0])
            Likelihood.from_graph(reading.node, f.frame, reading.assumptions)
        except InvalidInput as error:
            raise InvalidInput(f"the prior density, checked as a likelihood is: {error}") from None
        density = Density(reading.node, f.names[0])
        area = density.over(f.space)
        if area == ZERO:
            raise InvalidInput("the prior density has no area on the space; use point masses on a discrete space")
        if area == INFINITY and self.prior.density_mass != 1:
            raise InvalidInput("a density with infinite area cannot share mass with points; use a proper density")
        return density, None if area == INFINITY else divide(self.prior.density_mass.node, area)

    def _sides(self, h1: Any, h2: Any, given: Any) -> Pair:
        f = self.likelihood
        if h1 is None:
            raise InvalidInput('give a hypothesis, such as "p > 1/2"')
        within, first = stated.all_of(f.space, f.hypothesis(given).condition), f.hypothesis(h1).condition
        second = stated.opposite(first) if h2 is None else f.hypothesis(h2).condition
        return stated.all_of(within, first), stated.all_of(within, second)

    def _prior_masses(self, sides: Pair) -> Pair:
        first, second = map(self._before.of, sides)
        if INFINITY in (first, second):
            raise Undefined("the prior is improper, so it gives no probabilities; use a density of finite area")
        if first == second == ZERO:
            raise Undefined("the prior gives no mass to the hypotheses, within the condition")
        return first, second

    def _posterior_masses(self, sides: Pair) -> Pair:
        first, second = map(self._after.of, sides)
        if INFINITY in (first, second):
            raise Undefined("the posterior is improper: the likelihood has an infinite integral under the prior")
        if first == second == ZERO:
            raise Undefined(
                "the likelihood is zero wherever the prior has mass in the hypotheses, within the condition"
            )
        return first, second

    def _value(self, node: Node) -> Value:
        return Value(node, timeout=self.likelihood.timeout)

    def probability(self, hypothesis: Any, *, given: Any = None) -> Value:
        """The posterior probability."""
        with asking(self.likelihood.timeout, PROBABILITY):
            return self._value(self._posterior_probability(hypothesis, given))

    def _posterior_probability(self, hypothesis: Any, given: Any) -> Node:
        sides = self._sides(hypothesis, None, given)
        part, rest = self._posterior_masses(sides)
        if rest == ZERO or any(leaf.op == "certified" for leaf in walk(part)):
            return _share(part, rest)  # with the same integrals as its complement, so that the two sum to exactly 1
        return divide(part, self._after.of(stated.any_of(*sides)))

    def prior_probability(self, hypothesis: Any, *, given: Any = None) -> Value:
        with asking(self.likelihood.timeout, PROBABILITY):
            return self._value(_share(*self._prior_masses(self._sides(hypothesis, None, given))))

    def odds(self, h1: Any, h2: Any = None, *, given: Any = None) -> Value:
        """The posterior odds."""
        with asking(self.likelihood.timeout, RATIO):
            return self._value(_ratio(*self._posterior_masses(self._sides(h1, h2, given))))

    def prior_odds(self, h1: Any, h2: Any = None, *, given: Any = None) -> Value:
        with asking(self.likelihood.timeout, RATIO):
            return self._value(_ratio(*self._prior_masses(self._sides(h1, h2, given))))

    def bayes_factor(self, h1: Any, h2: Any = None, *, given: Any = None) -> Value:
        """Posterior odds over prior odds. It needs prior mass on both sides."""
        with asking(self.likelihood.timeout, RATIO):
            sides = self._sides(h1, h2, given)
            before = self._prior_masses(sides)
            if ZERO in before:
                side = "the hypothesis" if before[0] == ZERO else "its rival"
                raise Undefined(f"the prior gives no mass to {side}; a Bayes factor needs some on both sides")
            after = self._posterior_masses(sides)
            return self._value(_ratio(*map(divide, after, before)))

    def relative_belief(self, hypothesis: Any, *, given: Any = None) -> Value:
        """Posterior probability over prior probability."""
        with asking(self.likelihood.timeout, RATIO):
            sides = self._sides(hypothesis, None, given)
            before = _share(*self._prior_masses(sides))
            if before == ZERO:
                raise Undefined("the prior gives no mass to the hypothesis; for a single point use relative_belief_at")
            return self._value(divide(self._posterior_probability(hypothesis, given), before))

    def relative_belief_at(self, point: Any) -> Value:
        """The posterior's density with respect to the prior: f at the point, over the marginal likelihood."""
        with asking(self.likelihood.timeout, RATIO):
            marginal = self.marginal_likelihood()
            if marginal.node in (ZERO, INFINITY):
                raise Undefined(f"the marginal likelihood is {marginal}, so there is no posterior")
            return self._value(self._located(point)[1]) / marginal

    def marginal_likelihood(self) -> Value:
        """The mean of f under the prior."""
        if not self._is_proper:
            raise Undefined("the prior is improper, so the marginal likelihood has no scale; use a proper density")
        with asking(self.likelihood.timeout, RATIO):
            return self._value(self._after.of(self.likelihood.space))

    def __repr__(self) -> str:
        return f"Posterior({self.likelihood!r}, {self.prior!r})"


def _share(part: Node, rest: Node) -> Node:
    return ONE if rest == ZERO else divide(part, add(part, rest))


def _ratio(first: Node, second: Node) -> Node:
    return INFINITY if second == ZERO else divide(first, second)
