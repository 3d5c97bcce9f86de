"""A belief function on a finite frame."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from flint import fmpq

from exactev.belief.discernment import Discernment
from exactev.belief.focal import FocalSets
from exactev.belief.masses import Symbols, is_zero, joined_symbols, read_mass, without_zeros
from exactev.belief.symbolic_mass import SymbolicMass
from exactev.belief.weights import Weight, in_proportion, node_of
from exactev.common.asking import PROBABILITY, asking
from exactev.errors import Undefined
from exactev.evidence import Value
from exactev.formula.algebra import divide
from exactev.formula.graph import ONE, number
from exactev.formula.rational import cancel


@dataclass(frozen=True)
class Finite:
    frame: Discernment
    focal: FocalSets
    symbols: Symbols
    timeout: float

    def number(self, weight: Weight, total: Weight | None = None) -> Any:
        """A weight as a share of the total: a Value, or a SymbolicMass if any mass was symbolic."""
        total = self.focal.total if total is None else total
        if isinstance(weight, int) and isinstance(total, int):
            node = number(fmpq(weight, total))
        else:
            node = divide(node_of(weight), node_of(total))
        if not self.symbols:
            return Value(node, timeout=self.timeout)
        from exactev.writing.to_sympy import to_sympy

        return SymbolicMass(to_sympy(cancel(node), self.symbols))

    def mass_where(self, hypothesis: Any, counts: Callable[[int, int], object]) -> Any:
        """The mass of the focal sets A for which `counts(A, hypothesis)`."""
        with asking(self.timeout, PROBABILITY):
            subset = self.frame.read(hypothesis)
            return self.number(sum([weight for mask, weight in self.focal.weights.items() if counts(mask, subset)]))

    def belief(self, hypothesis: Any) -> Any:
        return self.mass_where(hypothesis, lambda mask, subset: mask and mask & subset == mask)

    def plausibility(self, hypothesis: Any) -> Any:
        return self.mass_where(hypothesis, lambda mask, subset: mask & subset)

    def on(self, frame: Discernment) -> FocalSets:
        """The focal sets as masks of a frame that holds this one."""
        if frame.labels[: len(self.frame.labels)] == self.frame.labels:
            return self.focal
        return self.focal.moved(lambda mask: frame.mask(self.frame.subset(mask)))

    def product(self, others: Sequence[Finite], *, unite: bool = False) -> Finite:
        frame, symbols = self.frame, self.symbols
        for other in sorted(others, key=lambda other: not other.frame.declared):
            frame, symbols = frame.joined(other.frame), joined_symbols(symbols, other.symbols)
        focal = self.on(frame)
        for other in others:
            focal = focal.product(other.on(frame), unite=unite)
        return Finite(frame, focal, symbols, max(part.timeout for part in (self, *others)))

    def normalized(self) -> Finite:
        focal = self.focal.normalized()
        if self.symbols and is_zero(node_of(focal.total)):
            raise Undefined("the conflict is total for every value that the symbols can take")
        return replace(self, focal=focal)

    def conditioned(self, hypothesis: Any) -> Finite:
        subset = self.frame.read(hypothesis)
        return replace(self, focal=self.focal.moved(lambda mask: mask & subset)).normalized()

    def with_conflict_as_ignorance(self) -> Finite:
        return self._on_a_fixed_frame(self.focal.moved(lambda mask: mask or self.frame.everything), self.symbols)

    def discounted(self, rate: Any) -> Finite:
        symbols = dict(self.symbols)
        unit, lost = in_proportion([ONE, read_mass(rate, symbols)])
        names = ("the discount rate", "1 less the discount rate")
        shares = dict(without_zeros(enumerate((lost, unit - lost)), unit, names.__getitem__, symbols))
        focal = self.focal.discounted(shares.get(0, 0), shares.get(1, 0), self.frame.everything)
        return self._on_a_fixed_frame(focal, symbols)

    def _on_a_fixed_frame(self, focal: FocalSets, symbols: Symbols) -> Finite:
        """Mass that was given to the whole frame would lose its meaning if the frame grew."""
        return Finite(replace(self.frame, declared=True), focal, symbols, self.timeout)

    def equals(self, other: Finite) -> bool:
        frame = Discernment(tuple(dict.fromkeys(self.frame.labels + other.frame.labels)))
        if any(part.frame.declared and len(part.frame.labels) < len(frame.labels) for part in (self, other)):
            return False
        mine, theirs = self.on(frame), other.on(frame)
        return mine.weights.keys() == theirs.weights.keys() and all(
            is_zero(node_of(weight * theirs.total - theirs.weights[mask] * mine.total))
            for mask, weight in mine.weights.items()
        )
