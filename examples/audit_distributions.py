"""How many digits does each family of scipy.stats get right, in its body, far into its tails, and in a fit?

    pip install 'exactev[audit]' && python examples/audit_distributions.py [--picture FILE] [FAMILY ...]

It prints Markdown. A loss is printed only if mpmath, by integrating or summing the density, confirms the true value.
"""

import argparse
import math
import warnings
from collections import Counter, defaultdict
from fractions import Fraction
from functools import partial
from typing import NamedTuple

import mpmath as mp
import numpy as np
import sympy
from scipy import optimize, stats
from scipy.stats._distr_params import distcont, distdiscrete

from exactev import InvalidInput, Undecided, distributions, testing
from exactev.testing.scipy_functions import exact_twin
from exactev.writing.to_sympy import to_sympy

CHANCES = (0.3, 0.01, 1e-6, 1e-12, 1e-30, 1e-100)  # of the tail beyond a point, on each side
FUNCTIONS = ("logpdf", "cdf", "sf", "ppf", "isf")
ENOUGH_DIGITS, FLOAT_DIGITS = 6, 15
TIMEOUT, FIT_TIMEOUT = 5, 2
SAMPLE_SIZE = 30
MOST_TERMS, MP_DIGITS = 500, 60

# The shapes that scipy's own tests use first, to three digits. Its ksone(1000) is slow to sum.
SHAPES = {name: [float(f"{x:.3g}") for x in np.ravel(shapes)] for name, shapes in reversed(distcont + distdiscrete)}
SHAPES = {name: [int(x) if x.is_integer() else x for x in SHAPES[name]] for name in distributions.NAMES}
SHAPES["ksone"] = [100]


class Finding(NamedTuple):
    family: str
    function: str
    chance: float
    argument: float
    digits: float | None  # None if the true value was not found in time


def short_point(ours, side, chance):
    """A double with few digits by that quantile, or None if the doubles cannot tell it from an end."""
    try:
        x = float((ours.ppf, ours.isf)[side](chance))
    except (OverflowError, Undecided):
        return None
    if ours.family.discrete:
        return x if abs(x) < 2**53 else None
    room = min(abs(x), *[abs(x - float(end)) for end in ours.support()])
    if room <= 16 * math.ulp(x):
        return None
    return next(short for places in range(2, 18) if abs((short := float(f"{x:.{places}e}")) - x) < room / 100)


def judged(frozen, function, argument):
    """Correct digits. An error that a few roundings of the argument would cause is not held against scipy."""
    atol = 1e-14 if function.startswith("log") else None
    verdict = testing.check_scipy_function(
        frozen, function, argument, rtol=0.1**ENOUGH_DIGITS, atol=atol, timeout=TIMEOUT
    )
    if verdict.digits is None:
        return None
    if not verdict and not (hasattr(frozen.dist, "pmf") and function not in ("ppf", "isf")):
        truth = getattr(exact_twin(frozen, TIMEOUT), function)
        near = [float(truth(Fraction(argument + way * math.ulp(argument))).decimal()) for way in (-8, 8)]
        if min(near) <= getattr(frozen, function)(argument) <= max(near):
            return FLOAT_DIGITS
    return min(FLOAT_DIGITS, max(verdict.digits, ENOUGH_DIGITS if verdict else 0))


def findings(name):
    frozen = getattr(stats, name)(*SHAPES[name])
    ours = exact_twin(frozen, TIMEOUT)
    for chance in CHANCES:
        for side in (0, 1):
            asked = [(("ppf", "isf")[side], chance)]
            if (x := short_point(ours, side, chance)) is not None:
                asked += [("logpmf" if ours.family.discrete else "logpdf", x), (("cdf", "sf")[side], x)]
            for function, argument in asked:
                # scipy's general quantile and tail of a discrete family add up every term, and would fill the memory.
                if ours.family.discrete and (x is None or abs(x) > 10**5):
                    continue
                try:
                    digits = judged(frozen, function, argument)
                except (ArithmeticError, RuntimeError, ValueError):  # scipy gave no answer
                    digits = 0
                except Undecided:
                    digits = None
                yield Finding(name, function, chance, argument, digits)


class ByMpmath:
    """A distribution in mpmath, from the density alone: none of exactev's tails or arithmetic is used."""

    def __init__(self, ours):
        self.ours = ours
        shapes = {key: each.exact for key, each in ours.parameters.items()}
        formula = to_sympy(ours.family.density_formula)
        formula = formula.subs({each: shapes[each.name] for each in formula.free_symbols if each.name in shapes})
        self._density = sympy.lambdify(list(formula.free_symbols) or ["x"], formula, "mpmath")

    def density(self, x):
        with mp.workdps(30 if self.ours.family.discrete else MP_DIGITS):
            return self._density(mp.mpf(x))

    def tail(self, x, side):
        way = 2 * side - 1
        with mp.workdps(MP_DIGITS):
            end = mp.mpf(self.ours.support()[side].decimal(MP_DIGITS).replace("oo", "inf"))
        if self.ours.family.discrete:
            total, first = mp.mpf(0), int(x) + side
            for k in range(first, first + way * MOST_TERMS, way):
                if way * (k - end) > 0 or (term := self.density(k)) < total * 1e-16:
                    return total
                total += term
            rest = k * mp.quad(lambda t: self.density(k * t + 0.5) / term, [1, 2, mp.inf], maxdegree=5) * term
            return total + rest + (self.density(k + 1) - term) / 24  # Euler and Maclaurin, for a tail like a power
        height = self.density(x)
        width = mp.mpf(((self.ours.cdf, self.ours.sf)[side](x) / self.ours.pdf(x)).decimal(3))  # only to place nodes
        start, step = (x, way * width) if mp.isinf(end) else (end, mp.fsub(x, end, exact=True))
        cuts = [0, 1, 8, 64, mp.inf] if mp.isinf(end) else [0, *[1 - n * width / abs(step) for n in (64, 8, 1)], 1]
        area = mp.quad(
            lambda t: self.density(mp.fadd(start, step * t, exact=True)) / height,
            [0, *[t for t in cuts if t > 0]],
            maxdegree=5,
        )
        return area * height * abs(step)

    def confirms(self, function, argument, truth):
        if function.startswith("log"):
            return mp.almosteq(mp.log(self.density(argument)), truth, 1e-8)
        if function in ("cdf", "sf"):
            return abs(self.tail(mp.mpf(argument), int(function == "sf")) / truth - 1) < 1e-8
        side = int(function == "isf")
        if self.ours.family.discrete:
            tails = self.tail(truth - 1, side), self.tail(truth, side)
            return min(tails) <= argument <= max(tails)
        return abs(self.tail(truth, side) / argument - 1) < 1e-8


def reproduction(finding):
    """A line that shows the loss, or None if mpmath does not confirm it."""
    name, function, _, argument, _ = finding
    frozen = getattr(stats, name)(*SHAPES[name])
    ours = exact_twin(frozen, TIMEOUT)
    truth = getattr(ours, function)(Fraction(argument))
    with mp.workdps(MP_DIGITS):
        close = mp.mpf(truth.decimal(15 if ours.family.tails[0].has("integral") else MP_DIGITS))
    try:
        if not ByMpmath(ours).confirms(function, argument, close):
            return None
    except (ArithmeticError, KeyError, TypeError, ValueError):
        return None
    try:
        claimed = f"{getattr(frozen, function)(argument):.9g}"
    except (ArithmeticError, RuntimeError, ValueError) as error:
        claimed = type(error).__name__
    call = f"stats.{name}.{function}({', '.join(map(repr, [argument, *SHAPES[name]]))})"
    return f"{call}  # {claimed}, not {float(truth):.9g}"


def audited_fit(name):
    """The shapes are fitted with loc and scale held; a family without shapes has those two fitted."""
    family, record, shapes = getattr(stats, name), distributions.record_of(name), SHAPES[name]
    values = dict(zip(record.shapes.split(), shapes, strict=True))
    held = {f"f{key}": values[key] for key in record.whole.split()}
    data = family.rvs(*shapes, size=SAMPLE_SIZE, random_state=1)
    data = data if record.discrete else np.array([float(f"{x:.6g}") for x in data])
    try:
        if record.discrete:
            if len(held) == len(shapes):
                return "only whole parameters"
            bounds = {key: (x, x) if f"f{key}" in held else (x / 20, 20 * x) for key, x in values.items()}
            fit = stats.fit(family, data, bounds, optimizer=partial(optimize.differential_evolution, seed=1))
        else:
            held |= {"floc": 0, "fscale": 1} if len(held) < len(shapes) else {}
            fit = family.fit(data, **held)
    except (RuntimeError, ValueError, NotImplementedError):
        return "scipy gave no fit"
    try:
        verdict = testing.check_scipy_fit(family, data, fit, rtol=1e-3, timeout=FIT_TIMEOUT, **held)
    except InvalidInput:
        return "no likelihood"
    is_local = verdict.kind == "undecided" and verdict.digits is not None
    return "a local maximum, global undecided" if is_local else str(verdict.kind)


def column(finding):
    return finding.function.replace("pmf", "pdf")


def print_summary(found, names):
    print("| chance of the tail |", " | ".join(FUNCTIONS), "|\n" + "|---" * (1 + len(FUNCTIONS)) + "|")
    for chance in CHANCES:
        cells = []
        for function in FUNCTIONS:
            own = [x for x in found if (x.chance, column(x)) == (chance, function) and x.digits is not None]
            cells.append(
                f"{len({x.family for x in own if x.digits < ENOUGH_DIGITS})} of {len({x.family for x in own})}"
            )
        print(f"| {chance:g} |", " | ".join(cells), "|")
    sound = set(names) - {x.family for x in found if x.digits is not None and x.digits < ENOUGH_DIGITS}
    print(f"\n{len(found)} values, {sum(x.digits is None for x in found)} undecided; {len(sound)} families lose none.")


def print_losses(found):
    """For each function of a family, the loss that is nearest to the body."""
    losses = defaultdict(list)
    for finding in found:
        if finding.digits is not None and finding.digits < ENOUGH_DIGITS:
            losses[finding.family, finding.function].append(finding)
    lines = {key: reproduction(each[0]) for key, each in losses.items()}
    for chance in CHANCES:
        if shown := [line for key, line in lines.items() if line and losses[key][0].chance == chance]:
            print(f"\n## From a tail of {chance:g}\n\n```text\nfrom scipy import stats", *shown, "```", sep="\n")
    print("\nNot confirmed by mpmath:", ", ".join(".".join(key) for key, line in lines.items() if not line) or "none")


def draw(found, names, file):
    from matplotlib.figure import Figure

    figure = Figure(figsize=(11, 6.5), layout="constrained")
    least = defaultdict(list)
    for finding in found:
        least[finding.family, column(finding)] += [] if finding.digits is None else [finding.digits]
    panels = figure.subplots(1, min(4, len(names)), squeeze=False)[0]
    for panel, part in zip(panels, np.array_split(names, len(panels)), strict=True):
        grid = [[min(least[name, function], default=math.nan) for function in FUNCTIONS] for name in part]
        image = panel.imshow(grid, cmap="inferno", vmin=0, vmax=FLOAT_DIGITS, aspect="auto")
        panel.set_xticks(range(len(FUNCTIONS)), FUNCTIONS, fontsize=8)
        panel.set_yticks(range(len(part)), part, fontsize=8)
    figure.colorbar(image, ax=panels, label="correct digits at the worst point, out to a tail of 1e-100")
    figure.savefig(file, dpi=90)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("families", nargs="*", default=list(distributions.NAMES))
    parser.add_argument("--picture", help="a file for the picture; it needs matplotlib")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    found = [finding for name in arguments.families for finding in findings(name)]
    print(f"\nFamilies with fewer than {ENOUGH_DIGITS} correct digits:\n")
    print_summary(found, arguments.families)
    if arguments.picture:
        draw(found, arguments.families, arguments.picture)
    print_losses(found)
    verdicts = {name: audited_fit(name) for name in arguments.families}
    print("\n| verdict on the fit | families | which |\n|---|---|---|")
    for verdict, total in Counter(verdicts.values()).most_common():
        print(f"| {verdict} | {total} | {', '.join(name for name, each in verdicts.items() if each == verdict)} |")


if __name__ == "__main__":
    main()
