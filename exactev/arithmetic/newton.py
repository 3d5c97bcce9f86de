"""Narrowing an enclosure of a zero that is already isolated, by interval Newton steps."""

from collections.abc import Callable, Sequence

from flint import arb, arb_mat, ctx, fmpq

from exactev.arithmetic.balls import ball_sign, exact_rational, rational_ends, two_to
from exactev.arithmetic.rationals import rational_sign
from exactev.budget import WORKING_BITS, check_time, precision
from exactev.errors import Unable

GUARD_BITS = 32
_MOST_STALLS = 8
_LEAP_BITS = WORKING_BITS + 4
_LEAP_STEPS = 16


class Bracket:
    """The one zero between two rationals of a differentiable function, which is negative before it if `rising`."""

    def __init__(self, lower: fmpq, upper: fmpq, rising: bool) -> None:
        self.lower, self.upper, self._rising = lower, upper, rising
        self._scale = arb(max(abs(lower), abs(upper)))
        self._best = 0, arb(0)

    def side_of(self, point: fmpq, sign_there: Callable[[], int]) -> int:
        """1 if the zero is above a point that is not the zero, else -1."""
        if rational_sign(point - self.lower) <= 0:
            return 1
        return -1 if rational_sign(point - self.upper) >= 0 or (sign_there() > 0) == self._rising else 1

    def narrow(self, function: Callable[[arb], arb], slope: Callable[[arb], arb], bits: int) -> arb:
        """A ball around the zero, about `bits` bits narrower than the size of the first bracket's ends."""
        working = bits + GUARD_BITS
        stalls = 0
        if self._best[0] == 0:
            self._leap(function, slope)
        while self._best[0] < bits:
            check_time()
            with precision(working):
                width = self.upper - self.lower
                if arb(width) < self._scale * two_to(-bits):
                    self._best = bits, arb(self.lower).union(arb(self.upper))
                    break
                self._step(function, slope, at_centre=stalls % 2 == 0)
            if 10 * (self.upper - self.lower) > 9 * width:
                stalls, working = stalls + 1, 2 * working
                if stalls > _MOST_STALLS:
                    raise Unable("a zero could not be narrowed")
        return self._best[1]

    def _leap(self, function: Callable[[arb], arb], slope: Callable[[arb], arb]) -> None:
        """Plain Newton steps are far cheaper than proved ones. Two signs then prove where they ended."""
        with precision(_LEAP_BITS + GUARD_BITS):
            lower, upper = arb(self.lower), arb(self.upper)
            margin, point = self._scale * two_to(-_LEAP_BITS), ((lower + upper) / 2).mid()
            for _ in range(_LEAP_STEPS if upper - lower > self._scale * two_to(-_LEAP_BITS // 3) else 0):
                value = function(point)
                lower, upper = (lower, point) if (value > 0) == self._rising else (point, upper)
                step = value / slope(point)
                if abs(step) < margin:
                    before, after = ((point + side * 2 * margin).mid() for side in (-1, 1))
                    low, high = (before, after) if self._rising else (after, before)
                    if arb(self.lower) < before and after < arb(self.upper) and function(low) < 0 < function(high):
                        self.lower, self.upper = exact_rational(before), exact_rational(after)
                    return
                point = (point - step if lower < point - step < upper else (lower + upper) / 2).mid()

    def _step(self, function: Callable[[arb], arb], slope: Callable[[arb], arb], at_centre: bool) -> None:
        # Off centre after a stall, as the centre may be the zero itself, where no precision shows a sign.
        cut = self.lower + (self.upper - self.lower) * (fmpq(1, 2) if at_centre else fmpq(3, 8))
        point = arb(cut)
        value = function(point)
        side = ball_sign(value)
        if side == 0:
            self.lower = self.upper = cut
            return
        if side is not None:
            self.lower, self.upper = (self.lower, cut) if (side > 0) == self._rising else (cut, self.upper)
        # Mean value theorem: the zero is cut - value / slope, for the slope somewhere in between.
        image = point - value / slope(arb(self.lower).union(arb(self.upper)))
        if image.is_finite() and image.rad() < arb(self.upper - self.lower):
            lower, upper = rational_ends(image + arb(0, self._scale * two_to(-2 * ctx.prec)))
            self.lower, self.upper = max(self.lower, lower), min(self.upper, upper)


class Enclosure:
    """The one zero in a narrow box of a system whose Jacobian is regular there.

    `slopes` may enclose the Jacobian on the box already, which spares computing it while few digits are wanted.
    `narrower` may be a smaller box that is known to hold the zero.
    """

    def __init__(
        self, box: Sequence[tuple[fmpq, fmpq]], slopes: arb_mat | None = None, narrower: list[arb] | None = None
    ) -> None:
        # At the caller's precision, which may be low, the balls could outgrow the box where the Jacobian is regular.
        with precision(WORKING_BITS + GUARD_BITS + max(end.height_bits() for side in box for end in side)):
            self._slopes_hold_on = [(arb(lower), arb(upper)) for lower, upper in box]
            self._box = [lower.union(upper) for lower, upper in self._slopes_hold_on]
        self._scales = [side.abs_upper().max(side.rad() * 2**40).upper() for side in self._box]
        self._slopes, self._slope_bits = slopes, self._accuracy()
        self._box = narrower or self._box
        self._reached = self._accuracy() if narrower else self._slope_bits

    def _accuracy(self) -> int:
        """How many bits narrower than its size the widest side has become."""
        spread = max([(side.rad() / scale).upper() for side, scale in zip(self._box, self._scales, strict=True)])
        if spread.is_zero():
            return 1 << 60
        mantissa, exponent = spread.man_exp()
        return 1 - int(exponent) - int(mantissa.bit_length())

    def narrow(
        self, residual: Callable[[list[arb]], list[arb]], jacobian: Callable[[list[arb]], arb_mat], bits: int
    ) -> list[arb]:
        working = max(bits, WORKING_BITS) + GUARD_BITS
        stalls = 0
        while (reached := self._reached) < bits:
            check_time()
            with precision(working):
                centre = [side.mid() for side in self._box]
                # The mean value theorem needs the slopes all the way from the zero to the centre.
                is_covered = all(low <= x <= high for x, (low, high) in zip(centre, self._slopes_hold_on, strict=True))
                # Each step gains about as many bits as the box had when the Jacobian was taken.
                if self._slopes is None or not is_covered or bits - reached > 4 * self._slope_bits:
                    self._slopes, self._slope_bits = jacobian(self._box), reached
                    self._slopes_hold_on = [(side.mid() - side.rad(), side.mid() + side.rad()) for side in self._box]
                misses = arb_mat([[value] for value in residual(centre)])
                # Unasked, Arb turns to plain elimination at high precision, whose radii grow with each row.
                step = self._slopes.solve(misses, nonstop=True, algorithm="precond")
                images = [point - change for point, change in zip(centre, step.entries(), strict=True)]
                self._box = [new if new.rad() < old.rad() else old for new, old in zip(images, self._box, strict=True)]
            self._reached = self._accuracy()
            if self._reached <= reached:
                stalls, working, self._slopes = stalls + 1, 2 * working, None
                if stalls > _MOST_STALLS:
                    raise Unable("a critical point could not be narrowed")
        return self._box
