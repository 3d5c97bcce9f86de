"""Square systems of equations: floats propose a zero, and Krawczyk's test proves it."""

from collections.abc import Callable, Sequence

import numpy as np
from flint import arb, arb_mat

from exactev.arithmetic.balls import exact_rational, two_to
from exactev.arithmetic.intervals import Intervals, matmul
from exactev.arithmetic.rationals import from_float
from exactev.budget import precision
from exactev.constants.root import Root
from exactev.formula.derivative import derivative
from exactev.formula.evaluate import balls
from exactev.formula.graph import Node, walk
from exactev.formula.programs import Floats, Program

_INFLATIONS = 5
_LEAST_CURVATURE = 1e-11
_NEWTON_STEPS = 25
_ILL_CONDITIONED = 1e4
_BALL_BITS = (256, 1024)
_LEAST_SIZE = 2.0**-20
_REACHES = 2.0 ** -np.arange(-2, 26, 0.5)

Derivatives = Callable[[Floats], tuple[Floats, Floats, float]]  # the gradient, the Hessian and the value at a point


class System:
    """Equations in as many names. If they are the gradient of `objective`, floats can climb it."""

    def __init__(self, equations: Sequence[Node], names: Sequence[str], objective: Node | None = None) -> None:
        self.equations, self.names, self.size = list(equations), list(names), len(names)
        entries: dict[tuple[int, int], Node] = {}
        for row, equation in enumerate(equations):
            for place, variable in enumerate(names):
                mirror = entries.get((place, row)) if objective is not None else None
                entries[row, place] = mirror or derivative(equation, variable)
        self._entries = list(entries.values())
        self.residual = Program(equations, names)
        self.jacobian = Program(self._entries, names)
        self._together = Program([*equations, *self._entries, *([objective] if objective else [])], names)
        self._last: tuple[Floats, Floats] | None = None

    @staticmethod
    def gradient_of(objective: Node, names: Sequence[str]) -> "System":
        return System([derivative(objective, variable, shares=True) for variable in names], names, objective)

    def floats(self, points: Floats) -> tuple[Floats, Floats, Floats]:
        """The residuals, Jacobians and objectives at a batch of points."""
        values, size = self._together.floats(points), self.size
        return values[:, :size], values[:, size : size + size**2].reshape(-1, size, size), values[:, -1]

    def at(self, point: Floats) -> tuple[Floats, Floats, float]:
        """The same at one point."""
        if self._last is None or self._last[0] is not point:
            self._last = point, np.array(self._together.at(point.tolist()))
        values, size = self._last[1], self.size
        return values[:size], values[size : size + size**2].reshape(size, size), values[-1]

    def _enclose_jacobian(self, lo: Floats, hi: Floats) -> Intervals:
        flat = self.jacobian.intervals(lo, hi)
        return Intervals(flat.lo.reshape(-1, self.size, self.size), flat.hi.reshape(-1, self.size, self.size))

    def _inverse(self, point: Floats) -> Floats | None:
        jacobian = self.at(point)[1]
        try:
            inverse = np.asarray(np.linalg.inv(jacobian), np.float64)
        except np.linalg.LinAlgError:
            return None
        return inverse if np.isfinite(inverse).all() else None

    def _contraction(self, inverse: Floats, slopes: Intervals) -> Floats:
        """Entrywise bounds on |I - inverse * Jacobian|."""
        bounds: Floats = (Intervals.point(np.eye(self.size)) - matmul(inverse, slopes)).magnitude()
        return bounds

    def spreads(self, point: Floats) -> Floats | None:
        """For a gradient: how far each coordinate can go before the objective falls by about 1. None off a maximum."""
        curvatures = -self.at(point)[1]
        units = 1 / np.sqrt(np.diag(curvatures))
        scaled = curvatures * np.outer(units, units)
        if not np.isfinite(scaled).all() or np.linalg.eigvalsh(scaled)[0] < _LEAST_CURVATURE:
            return None
        return np.asarray(units * np.sqrt(np.diag(np.linalg.inv(scaled))))

    def newton(self, points: Floats, units: Floats) -> Floats:
        """The points to which plain Newton steps from these converge. `units` are the coordinates' natural sizes."""
        done = np.zeros(len(points), dtype=bool)
        for _ in range(_NEWTON_STEPS):
            residuals, jacobians, _ = self.floats(points)
            usable = np.isfinite(residuals).all(axis=1) & (abs(np.linalg.det(jacobians)) > 0)
            points = points[usable]
            steps = np.linalg.solve(jacobians[usable], residuals[usable][..., None])[..., 0]
            points = points - steps
            done = (abs(steps) <= 1e-10 * (abs(points) + units)).all(axis=1)
            if done.all():
                break
        return points[done]

    def scouted(self, point: Floats, lo: Floats, hi: Floats) -> Floats:
        """A better start for a climb: each coordinate in turn is tried at all scales, and at the middle of the data."""
        middles = [np.median(part.data.floats) for part in walk(*self.equations) if part.op == "column"]
        sizes = np.concatenate([10.0 ** np.arange(-15, 16), np.arange(2, 40, 2), middles])
        for axis in [*range(self.size)] * 3:
            trials = np.tile(point, (2 * len(sizes) + 1, 1))
            trials[1:, axis] = np.concatenate([sizes, -sizes])
            trials = trials[(lo[axis] <= trials[:, axis]) & (trials[:, axis] <= hi[axis])]
            point = trials[np.argmax(np.nan_to_num(self.floats(trials)[2], nan=-np.inf, posinf=-np.inf))]
        return point

    def climb(
        self, point: Floats, most_steps: int = 100, within: tuple[Floats, Floats] | None = None
    ) -> tuple[Floats, Floats | None]:
        return newton_ascent(self.at, point, most_steps, within)

    def certify(self, point: Floats) -> Root | None:
        """The zero next to a good approximation, proved to exist and to be alone in a narrow box."""
        inverse = self._inverse(point)
        if inverse is None:
            return self._in_balls(point) if np.isfinite(point).all() else None
        root = Root.near(self.equations, self.jacobian, point, inverse) or self._in_floats(point, inverse)
        return self._in_balls(point) if root is None and np.linalg.cond(inverse) > _ILL_CONDITIONED else root

    def _in_balls(self, start: Floats) -> Root | None:
        """Where rounding hides the zero from floats. The precision rises while it hides it from Arb too."""
        size, point = self.size, list(map(arb, start))
        for bits in _BALL_BITS:
            with precision(bits):
                for _ in range(_NEWTON_STEPS):
                    values = balls([*self.equations, *self._entries], dict(zip(self.names, point, strict=True)))
                    jacobian, residual = arb_mat(size, size, values[size:]), arb_mat(size, 1, values[:size])
                    steps = jacobian.solve(residual, nonstop=True).entries()
                    if not all(step.is_finite() for step in steps):
                        break
                    point = [(x - step).mid() for x, step in zip(point, steps, strict=True)]
                    radii = [(abs(x).max(_LEAST_SIZE) * two_to(8 - bits // 2)).mid() for x in point]
                    if any(
                        16 * step.rad() > max(radius, abs(step.mid()))
                        for step, radius in zip(steps, radii, strict=True)
                    ):
                        break
                    if all(16 * abs(step) < radius for step, radius in zip(steps, radii, strict=True)):
                        sides = zip(map(exact_rational, point), map(exact_rational, radii), strict=True)
                        root = Root(self.equations, self.names, tuple((x - r, x + r) for x, r in sides)).proved()
                        if root is not None:
                            return root
                        break
                else:
                    return None
        return None

    def _in_floats(self, point: Floats, inverse: Floats) -> Root | None:
        shift = matmul(inverse, self.residual.intervals(point[None, :])[0][:, None]).magnitude()[:, 0]
        radius = 2 * shift + 2.0**-50 * abs(point) + 1e-200
        for _ in range(_INFLATIONS):
            lo, hi = point - radius, point + radius
            if not np.isfinite(hi - lo).all():
                return None
            slopes = self._enclose_jacobian(lo[None, :], hi[None, :])[0]
            spread = self._contraction(inverse, slopes) @ (radius * 1.5)
            # Krawczyk: the image lies strictly inside. The factors pay for rounding in the ends and in these sums.
            if (1.01 * (shift + spread) < 0.75 * radius).all():
                box = tuple((from_float(low), from_float(high)) for low, high in zip(lo, hi, strict=True))
                return Root(self.equations, self.names, box, slopes=slopes)
            radius = 4 * (shift + spread) + radius
        return None

    def uniqueness_boxes(self, point: Floats, shape: Floats) -> tuple[Floats, Floats]:
        """Boxes of this shape around a zero, widest first, where the system is one-to-one if it is smooth."""
        inverse = self._inverse(point)
        if inverse is None:
            return np.empty((0, self.size)), np.empty((0, self.size))
        radii = _REACHES[:, None] * shape
        lo, hi = point - radii, point + radii
        bounds = np.minimum(self._contraction(inverse, self._enclose_jacobian(lo, hi)), 1e100)
        weights = np.broadcast_to(shape[:, None], (len(radii), self.size, 1))
        for _ in range(6):  # towards the Perron vector, in whose norm the bound is least
            weights = bounds @ weights + 1e-3 * weights
            weights = weights / weights.max(axis=1, keepdims=True) + 1e-100
        # With the norm of I - inverse * J below 1, every mean Jacobian on the box is regular.
        regular = (bounds @ weights < 0.99 * weights).all(axis=(1, 2))
        return lo[regular], hi[regular]


def newton_ascent(
    at: Derivatives, point: Floats, most_steps: int = 100, within: tuple[Floats, Floats] | None = None
) -> tuple[Floats, Floats | None]:
    """Damped Newton ascent. Returns where it stopped, and its last step if that was no maximum.

    It gives up once it has left the box `within`.
    """
    gradient, hessian, height = at(point)
    step = np.zeros(len(point))
    for _ in range(most_steps):
        if not (np.isfinite(hessian).all() and np.isfinite(gradient).all()):
            break
        units = 1 / np.sqrt(np.maximum(abs(hessian.diagonal()), 1e-300))
        curvatures, axes = np.linalg.eigh((hessian * units * -units[:, None]).clip(-1e150, 1e150))
        step = units * (axes @ (axes.T @ (units * gradient) / np.maximum(abs(curvatures), 1e-14)))
        rise = gradient @ step / (1 + abs(height))
        if rise < 1e-27 or (rise < 1e-12 and (abs(step) <= 1e-7 * (abs(point) + 1e-3)).all()):
            return point + step, None
        length = min(1.0, 1e4 * (1 + abs(point).max()) / abs(step).max(initial=1e-300))
        for _ in range(60):
            trial = at(point + length * step)
            if trial[2] >= height - 1e-13 * abs(height) and np.isfinite(trial[0]).all():
                break
            length /= 2
        else:
            break
        point, (gradient, hessian, height) = point + length * step, trial
        if within is not None and np.count_nonzero((point < within[0]) | (point > within[1])):
            break
    return point, step
