"""Each rule alone: a goal that it settles, with log sup f from algebra on paper, and one that it declines."""

import random
from dataclasses import replace

import numpy as np
import pytest

from exactev import Likelihood, Value
from exactev.evidence.floats import AtFloats
from exactev.formula import stated
from exactev.formula.graph import FALSE, ZERO
from exactev.formula.grouping import group_stated
from exactev.proof.goals import FindPoint, Problem, StatedProblem
from exactev.solver.reductions.levels import level_condition
from exactev.solver.rules import Declined
from exactev.solver.smooth import OnSurface
from exactev.solver.strategy import STRATEGY
from tests.solver.goals import alone, highest, problem, smooth, univariate
from tests.truth import LOCATION_SCALE, PLANE, POSITIVE, REALS, SQUARE

RULES = {rule.name: rule for rules in STRATEGY.values() for rule in rules}
BOWL = "-(x-1)^2-(y-x)^2"
TRINOMIAL = "log(p)+2*log(q)+3*log(abs(1-p-q))", {"p": "(0, 1)", "q": "(0, 1)"}
FIVE = dict.fromkeys("abcde", "reals")
CHAIN = "(a-1)^2+(a-b)^2+(b-c)^2+(c-d)^2+(d-e)^2+(e-7)^2"  # least with six equal steps
DECAY = "-8/9-" + "-".join(f"(3/{1 + k} - a/(1 + b*{k}))^2" for k in range(9))
SPIKE = "+".join(f"((a-1)*log({k}-m) - ({k}-m)/s - a*log(s))" for k in range(30))
DISTANCES = "+".join(f"abs(x + {k}*y - {k * k})" for k in range(-2, 3)) + " + 5*abs(x - 1) + 4*abs(y)"
SIZES = "+".join(f"abs(m - {k})" for k in range(9))
EXPONENTIALS = "+".join(f"exp({k}*x*(1 + y))" for k in range(1, 10))
POWERS = "+".join(f"abs(x - {k})^3" for k in range(15))
COUNTS = "+".join(f"(1 + s^2 + {k * k}/99)*(exp(a + {k}*b) - a - {k}*b)" for k in range(-5, 6))
SHIFTED = "+".join(f"(log(abs(x + y + {k})) - (x + y + {k})/{1 + k})" for k in range(9))
PEAK = "-" + "-".join(f"(6/{1 + (k - 4) ** 2} - a/(1 + b*({k} - m)^2))^2" for k in range(10))
PEAK_SPACE = {"a": "reals", "b": "(0, oo)", "m": "reals"}
RATES = "+".join(f"(log(a + {k}*b) - (a + {k}*b))" for k in range(1, 15))
POSITIVE_RATES = " and ".join(f"a + {k}*b > 0" for k in range(1, 15))
UNIT_SQUARE = {"x": "[0, 1]", "y": "[0, 1]"}
SCALE_SHAPE = {"s": "(0, oo)", "y": "[1, 3]"}
QUADRANT = {"a": "(0, oo)", "b": "(0, oo)"}


def as_stated(goal):
    return StatedProblem(goal.formula, goal.condition, goal.names)


def point_of(goal):
    return FindPoint(goal.condition, goal.names)


def below_zero(goal):
    return goal.also(stated.opposite(level_condition(goal.formula, ZERO)))


def under_rows(log_f):
    f = Likelihood.from_log(log_f, {"a": "reals", "b": "reals"}, where=POSITIVE_RATES)
    return Problem(group_stated(f.formula), f.frame.space, f.frame.variables)


def on_circle(goal):
    equation = smooth("x^2+y^2-2", PLANE).objective
    return OnSurface(goal.problem.also(stated.equal(equation, ZERO)), goal.cell, goal.objective, equation)


SETTLED = [
    ("lattice cases", lambda: as_stated(problem("-(x-1/3)^2", {"x": "integers"})), "-1/9", True),
    (
        "divergent path",
        lambda: as_stated(problem(SPIKE, {"m": "(-oo, 0)", "a": "(0, 1)", "s": "(0, oo)"})),
        "oo",
        False,
    ),
    ("feasibility", lambda: point_of(problem("x", PLANE, "x*y > 3")), 0, True),
    ("evaluation", lambda: replace(problem("2", REALS), names=()), 2, True),
    ("oscillation", lambda: univariate("sin(x) + abs(x)/x", POSITIVE), 2, True),
    ("period", lambda: univariate("sin(x) + cos(x)", REALS), "sqrt(2)", True),
    ("recentring", lambda: smooth("-log(1+(10^9*x-10^9)^2+y^2)", PLANE), 0, True),
    ("oscillation", lambda: univariate("sin(x) - 1/x", POSITIVE), 1, False),
    ("oscillation", lambda: univariate("sin(1/x)", POSITIVE), 1, True),
    ("oscillation", lambda: univariate("x*sin(x)", POSITIVE), "oo", False),
    ("oscillation", lambda: univariate("-x^2", REALS, "cos(x) > 0"), 0, True),
    ("oscillation", lambda: univariate("cos(x) - x^2", REALS), 1, True),
    ("oscillation", lambda: univariate("x*(sin(x) - 2)", POSITIVE), 0, False),
    ("growing peaks", lambda: problem("x*sin(x) - y^2", PLANE), "oo", False),
    ("smooth pieces", lambda: univariate("-abs(x-1) - 2*abs(x-2)", REALS), -1, True),
    ("one piece", lambda: smooth("log(x) - x", POSITIVE), -1, True),
    ("restatement", lambda: smooth("sin(x)", REALS), 1, True),
    ("level constraint", lambda: below_zero(problem("1" + BOWL, PLANE)), 0, False),
    ("linear equation", lambda: problem("-x^2-y^2", PLANE, "x + y == 2"), -2, True),
    (
        "kinks last",
        lambda: problem(f"-9*log(s) - ({'+'.join(f'abs(m-{k})' for k in range(9))})/s", LOCATION_SCALE),
        "-9*log(20/9) - 9",
        True,
    ),
    ("greatest branch", lambda: problem("log(max(exp(-x^2-y^2), 2*exp(-(x-3)^2-y^2)))", PLANE), "log(2)", True),
    ("sign cells", lambda: problem("-abs(x-y) - (x-1)^2 - (y+1)^2", PLANE), "-3/2", True),
    (
        "enumeration",
        lambda: problem("-(x-y)^2 - (y-5/4)^2", {"x": "[0, 9]", "y": "reals"}, integers="x"),
        "-1/32",
        True,
    ),
    ("integer branching", lambda: smooth("-(x-y)^2 - (y-5/4)^2", PLANE, integers="x"), "-1/32", True),
    ("constant", lambda: smooth("3", SQUARE), 3, True),
    ("subdivision", lambda: smooth("3", PLANE, "(x-9)^2 + y^2 + sin(x*y) < 1"), 3, True),
    ("separation", lambda: smooth("log(x) - x - (y-1)^2", {"x": "(0, oo)", "y": "(2, 3)"}), -2, False),
    ("normal equations", lambda: smooth(f"-({CHAIN})", FIVE), -6, True),
    ("normal equations", lambda: smooth(f"-6*log(s) - ({CHAIN})/(2*s^2)", FIVE | {"s": "(0, oo)"}), -3, True),
    ("normal equations", lambda: smooth(f"-({CHAIN})", FIVE, "a < 1"), "-36/5", False),
    ("Karush-Kuhn-Tucker", lambda: smooth(*TRINOMIAL, "p + q < 1"), "log(1/432)", True),
    ("Karush-Kuhn-Tucker", lambda: smooth(*TRINOMIAL, "p + q < 1 and p >= q"), "log(1/512)", True),
    ("violated faces", lambda: smooth("-(x-2)^2-(y-2)^2", PLANE, "x^2 + y^2 <= 2"), -2, True),
    ("elimination", lambda: smooth("-2*log(s) - (m^2 + (m-2)^2)/(2*s^2)", LOCATION_SCALE), -1, True),
    ("elimination", lambda: smooth("x - exp(x)*(1+y^2)", PLANE), -1, True),
    ("profiling", lambda: smooth("2*log(s) - s^y*exp(y)", SCALE_SHAPE), "2*log(2) - 4", True),
    ("profiling", lambda: smooth("-(1 - s*y)^2 - (2 - s*y^2)^2", SCALE_SHAPE), 0, True),
    ("monotone parameter", lambda: smooth(f"-({EXPONENTIALS})", UNIT_SQUARE), -9, True),
    ("concave bracket", lambda: univariate(f"-({POWERS})", REALS), "-2*(1 + 8 + 27 + 64 + 125 + 216 + 343)", True),
    ("common scale", lambda: smooth("-(1 - 1/(a + b))^2 - (1 - 2/(a + 3*b))^2", QUADRANT), 0, True),
    ("nested maximum", lambda: smooth("log(s) - s*cosh(m - 1)", LOCATION_SCALE), -1, True),
    (
        "nested maximum over kinks",
        lambda: problem(f"-9*log(s) - ({SIZES})/s", LOCATION_SCALE),
        "-9*log(20/9) - 9",
        True,
    ),
    ("relaxation", lambda: smooth(BOWL, PLANE, "exp(x) + y^2 < 9"), 0, True),
    ("relaxation", lambda: smooth("-(x-1)^2", PLANE, "x*y + y^3 > 5"), 0, True),
    ("concave program", lambda: under_rows(RATES), -14, True),
    ("concave maximum", lambda: smooth("x + y - exp(x) - exp(y) - (x-y)^2", PLANE), -2, True),
    ("concave maximum", lambda: smooth("-exp(-x-y) - (x-y)^2", PLANE), 0, False),
    ("concave coordinates", lambda: smooth("-log(s) - (m^2 + (m-2)^2)/(4*s^2)", LOCATION_SCALE), "-1/2", True),
    (
        "distance to an edge",
        lambda: smooth(f"{SHIFTED} - y^2", PLANE, "x + y > 0"),
        "log(362880) - 9",
        True,
    ),
    ("curve shapes", lambda: smooth(PEAK, PEAK_SPACE), 0, True),
    ("Lagrange", lambda: on_circle(smooth("x + y", {"x": "[-3, 3]", "y": "[-3, 3]"})), 2, True),
    ("localisation", lambda: problem(DECAY, {"a": "[1, 5]", "b": "[0, 2]"}), "-8/9", True),
    ("localisation", lambda: problem(f"-({DISTANCES})", {"x": "[-9, 9]", "y": "[-9, 9]"}), -7, True),
    ("attained range", lambda: problem("1 - sqrt(x^2 + y^2)", PLANE), 1, True),
    ("attained range", lambda: problem("(1 + cos(x*y))/(2 + (x-1)^2 + y^4) - 1", PLANE), 0, True),
    ("concave block", lambda: smooth(f"-({COUNTS})", {"a": "reals", "b": "reals", "s": "[-1, 2]"}), "-109/9", True),
    ("sole extreme point", lambda: problem("2 - 100*(y - x^2)^2 - (1 - x)^2", PLANE), 2, True),
    ("sole extreme point", lambda: problem("cos(x)*cos(y) - sqrt(x^2 + y^2)", PLANE), 1, True),
    ("box search", lambda: smooth("cos(x) + cos(x+y)", {"x": "[-1, 2]", "y": "[-1, 2]"}), 2, True),
]
EMPTY = [
    ("sign cells", lambda: problem("x", PLANE).also(FALSE)),
    ("subdivision", lambda: smooth("3", SQUARE, "sin(p*q) > p + 1/9")),
    ("unreachable constraint", lambda: smooth("3", {"x": "(0, oo)", "y": "(0, oo)"}, "x*log(y) - x*y + x - x^2 > 0")),
]
DECLINED = [
    ("divergent path", lambda: as_stated(problem(SPIKE, {"m": "(-oo, 0)", "a": "[1, 2]", "s": "(0, oo)"}))),
    ("period", lambda: univariate("sin(x) + sin(sqrt(2)*x)", REALS)),
    ("recentring", lambda: smooth("-log(1+(10^9*x)^2+y^2)", PLANE)),
    ("oscillation", lambda: univariate("sin(1/x)", {"x": "(1, oo)"})),
    ("growing peaks", lambda: problem("x^2*(sin(x) - 2) - y^2", PLANE)),
    ("one piece", lambda: smooth("sin(x)", REALS)),
    ("level constraint", lambda: problem(BOWL, PLANE, "x > 0")),
    ("linear equation", lambda: problem(BOWL, PLANE, "x*y == 2")),
    ("kinks last", lambda: problem(BOWL, PLANE)),
    ("concave program", lambda: under_rows(f"{RATES} + a^2")),
    ("profiling", lambda: smooth("x*y^2 + x^2*y", PLANE)),
    ("monotone parameter", lambda: smooth(f"99*x - ({EXPONENTIALS})", UNIT_SQUARE)),
    ("concave bracket", lambda: univariate(f"x^4 - ({POWERS})", REALS)),
    ("common scale", lambda: smooth("-log(a + b) - exp(a)", QUADRANT)),
    ("nested maximum", lambda: smooth("-exp(s) + log(s)*cosh(m)", LOCATION_SCALE)),
    ("nested maximum over kinks", lambda: problem(f"-({SIZES})/s - s/m^2", LOCATION_SCALE)),
    ("greatest branch", lambda: problem("log(max(x*y, 2))", PLANE)),
    ("enumeration", lambda: problem(BOWL, PLANE, integers="x")),
    ("integer branching", lambda: smooth(BOWL, PLANE)),
    ("constant", lambda: smooth(BOWL, PLANE)),
    ("separation", lambda: smooth("-x^2-y^2", PLANE, "x + y > 1")),
    ("normal equations", lambda: smooth(f"-({CHAIN}) + 9*a*e", FIVE)),  # a saddle
    ("normal equations", lambda: smooth(f"-({CHAIN}) + a*b*c", FIVE)),
    ("normal equations", lambda: smooth(f"-s*({CHAIN})", FIVE | {"s": "[0, 1]"})),  # flat where s = 0
    ("Karush-Kuhn-Tucker", lambda: smooth("-x^2-y^2", PLANE, "x + y >= 1 and 2*x + 3*y >= 13")),
    ("violated faces", lambda: smooth(BOWL, PLANE, "x > 0")),
    ("elimination", lambda: smooth("x - exp(x+y) + cos(x*y)", PLANE)),
    ("relaxation", lambda: smooth(BOWL, PLANE, "exp(x) + y^2 < 2")),
    ("concave maximum", lambda: smooth("p*q", SQUARE)),
    ("concave block", lambda: smooth(f"-s*({COUNTS})", {"a": "reals", "b": "reals", "s": "[-1, 2]"})),
    ("distance to an edge", lambda: smooth(f"{SHIFTED} - y^2", PLANE, "x + y > 1/2")),
    ("curve shapes", lambda: smooth(f"{PEAK} + a/9", PEAK_SPACE)),
    ("concave coordinates", lambda: smooth("cos(m*s)", LOCATION_SCALE)),
    ("localisation", lambda: problem(DECAY, {"a": "[1, 5]", "b": "[0, oo)"})),
    ("localisation", lambda: problem("-abs(x-y) - x^2", PLANE)),
    ("sole extreme point", lambda: problem("-abs(x) - abs(y) - (x-1)^2", PLANE)),  # the terms peak apart
    ("sole extreme point", lambda: problem("-abs(x)*abs(y)", PLANE)),  # both axes
    ("sole extreme point", lambda: problem("cos(x^2) - abs(y)", PLANE)),  # every peak
    ("sole extreme point", lambda: problem("-(abs(x) + y^2)*exp(-y^2)", PLANE)),  # a tie as y grows
    ("sole extreme point", lambda: problem("-abs(x - 1) - ((x - 1)*y^2 + y)^2", PLANE)),  # and where y = 1/(1 - x)
    ("sole extreme point", lambda: problem("-(x^2 - 1)^2 - abs(y)", PLANE)),  # two points
    ("sole extreme point", lambda: problem("-abs(x) - abs(y)", PLANE, "x + y > 0")),
    ("attained range", lambda: problem("-sqrt(x^2 + y^2) - (x-1)^2/4", PLANE)),  # the terms peak apart
    ("attained range", lambda: problem("(cos(x) - 2)*(1 + cos(y))", PLANE, "y^2 < 1")),  # a negative factor
]


@pytest.mark.parametrize(("rule", "goal", "value", "is_attained"), SETTLED)
def test_a_rule_settles_its_goal(rule, goal, value, is_attained):
    found, attained = highest(alone(RULES[rule], goal()))
    assert (found == Value(value), attained) == (True, is_attained)


@pytest.mark.parametrize(("rule", "goal"), EMPTY)
def test_a_rule_proves_its_region_empty(rule, goal):
    assert alone(RULES[rule], goal()) == []


@pytest.mark.parametrize(("rule", "goal"), DECLINED)
def test_a_rule_declines_beyond_its_theorem(rule, goal):
    assert isinstance(alone(RULES[rule], goal()), Declined)


def test_parametric_elimination_leaves_a_formula_in_the_kept_name():
    goal = smooth("-(x-y)^2 - y^2", PLANE)
    (case,) = alone(RULES["elimination by cases"], replace(goal, problem=goal.problem.keeping(frozenset("x"))))
    assert case.value == smooth("-x^2/2", REALS).objective and case.moves[0].target.names == {"x"}


def test_every_rule_is_tested_alone():
    assert {row[0] for row in SETTLED + EMPTY} | {"majorant", "elimination by cases"} == set(RULES)


def test_a_sole_extreme_point_is_above_every_other_point_of_a_grid():
    rng, settled = random.Random(4), 0
    forms = ["({} + {})", "({} - {})", "({}*{})", "({})^2", "abs({})", "cos({})", "exp(-{})", "(2 + {})", "({})^3"]
    grid = {x: side.reshape(-1, 1) / 4 for x, side in zip("xy", np.mgrid[-8:9, -8:9], strict=True)}

    def drawn(depth, variable):
        if not depth:
            return rng.choice([f"{variable}^2", f"abs({variable})", f"({variable} - 1)^2", "(x - y)^2", variable])
        return rng.choice(forms).format(drawn(depth - 1, variable), drawn(rng.randrange(depth), rng.choice("xy")))

    for _ in range(300):
        goal = problem(f"-({drawn(2, 'x')} {rng.choice('++*')} {drawn(1, 'y')})", dict.fromkeys("xy", "[-2, 2]"))
        if not isinstance(found := alone(RULES["sole extreme point"], goal), Declined):
            with np.errstate(all="ignore"):
                heights = AtFloats(grid).log_size(goal.formula)
            assert np.count_nonzero(heights >= float(Value(found[0].value)) - 1e-14) <= 1, goal.formula
            assert heights.max() == pytest.approx(float(Value(found[0].value))), goal.formula
            settled += 1
    assert settled > 15
