"""Sums of logarithms over very many rows, as single certified constants."""

import math
from dataclasses import dataclass, field

from flint import arb

from exactev.budget import check_time, precision
from exactev.integrals.refinable import Refinable

_BLOCK = 32
_ROWS_BETWEEN_CHECKS = 1 << 14
_GUARD_BITS = 64
_LEAST_BITS = 160  # one pass then serves every precision that an ordinary answer asks for


@dataclass(frozen=True)
class LogSum(Refinable):
    """The sum of count * log(numerator / denominator)^power, where the power is 1 or 2."""

    denominator: int
    power: int
    size: int
    numerators: list[int] = field(hash=False, repr=False)
    counts: list[int] = field(hash=False, repr=False)

    def enclose(self, bits: int) -> arb:
        return super().enclose(max(bits, _LEAST_BITS))

    def compute(self, bits: int) -> arb:
        with precision(bits + _GUARD_BITS):
            shift, total = arb(self.denominator).log(), arb(0)
            for start in range(0, len(self.counts), _ROWS_BETWEEN_CHECKS):
                check_time()
                rows = slice(start, start + _ROWS_BETWEEN_CHECKS)
                total += self._of_numerators(self.numerators[rows], self.counts[rows])
            if self.power == 1:
                return total - self.size * shift
            logs = LogSum(self.denominator, 1, self.size, self.numerators, self.counts).enclose(bits)
            return total - shift * (2 * logs + self.size * shift)

    def _of_numerators(self, numerators: list[int], counts: list[int]) -> arb:
        once = [x for x, count in zip(numerators, counts, strict=True) if count == 1]
        if self.power == 1:
            terms = [arb(math.prod(once[i : i + _BLOCK])).log() for i in range(0, len(once), _BLOCK)]
        else:
            terms = [log * log for log in map(arb.log, map(arb, once))]
        for x, count in zip(numerators, counts, strict=True) if len(once) < len(counts) else ():
            if count > 1:
                log = arb(x).log()
                terms.append(count * (log if self.power == 1 else log * log))
        return sum(terms, arb(0))
