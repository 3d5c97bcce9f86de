"""The other solvers. Each translates a problem, untimed, into the work that is timed."""

import math
import re
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import sympy

from benchmarks.checks import around, enclosure, is_sharp
from benchmarks.problems import DIGITS, Problem
from benchmarks.timing import PEER_CUTOFF, Answer, GaveUp, Measurement, Status, Work, measure, run_program

LOG_FLOOR = 1e-12
MAINGO_OPTIONS = {"epsilonA": 1e-6, "epsilonR": 1e-6, "loggingDestination": 0, "writeResultFile": 0}
SOLLYA_COMMAND = ["sollya", "--noprompt"]
# The maximum lies at an end or at a zero of f'. By the mean value form, 20 digits of such a zero give 30 of f.
SOLLYA_SCRIPT = """verbosity = 0!; prec = 165!; diam = 1e-20!;
f = {formula};
box = [{lower}; {upper}];
slope = diff(f);
for place in [|[inf(box)], [sup(box)]|] @ findzeros(slope, box) do
    print(evaluate(f, [inf(place)]) + evaluate(slope, place) * (place - [inf(place)]));
quit;
"""


@dataclass(frozen=True)
class Peer:
    prepare: Callable[[Problem], Work]
    suits: Callable[[Problem], bool]
    is_installed: Callable[[], bool]

    def measure(self, problem: Problem, cutoff: float = PEER_CUTOFF) -> Measurement:
        if not self.suits(problem):
            return Measurement(Status.UNSUITED)
        if not self.is_installed():
            return Measurement(Status.MISSING)
        return measure(self.prepare(problem), cutoff)


def _floored_log(log: Callable[[Any], Any], larger: Callable[[Any, float], Any]) -> Callable[[Any], Any]:
    return lambda x: log(larger(x, LOG_FLOOR))


def _maingo(problem: Problem) -> Work:
    maingo = import_module("maingopy")
    log = _floored_log(maingo.log, maingo.max) if problem.floor_logs else maingo.log
    formula = problem.log_likelihood.replace(lambda part: part.is_number and not part.is_Atom, sympy.N)
    known = {op: getattr(maingo, op) for op in ("exp", "sqrt", "sin", "cos", "tan", "atan")}
    known |= {"log": log, "abs": maingo.fabs, "Abs": maingo.fabs}
    functions = sympy.lambdify([list(problem.space)], [-formula, *problem.constraints()], [known])

    class Model(maingo.MAiNGOmodel):  # type: ignore[misc, name-defined]
        def get_variables(self) -> list[Any]:
            bounds = [maingo.Bounds(float(lower), float(upper)) for lower, upper in problem.box]
            return [maingo.OptimizationVariable(each, maingo.VT_CONTINUOUS) for each in bounds]

        def evaluate(self, variables: list[Any]) -> Any:
            result = maingo.EvaluationContainer()
            result.objective, *constraints = functions(variables)
            for constraint in constraints:
                result.ineq.push_back(constraint)
            return result

    def work() -> Answer:
        model = Model()
        solver = maingo.MAiNGO(model)
        for option, value in MAINGO_OPTIONS.items():
            if not solver.set_option(option, value):
                raise ValueError(f"MAiNGO refuses the option {option}")
        if (status := solver.solve()) != maingo.GLOBALLY_OPTIMAL:
            raise GaveUp(str(status))
        return [around(-solver.get_objective_value())]

    return work


def _sollya(problem: Problem) -> Work:
    (variable,), ((lower, upper),) = problem.space, problem.box
    formula = str(problem.log_likelihood.xreplace({variable: sympy.Symbol("x")})).replace("**", "^")
    script = SOLLYA_SCRIPT.format(formula=formula, lower=lower, upper=upper)

    def work() -> Answer:
        values = [enclosure(*pair) for pair in re.findall(r"\[(.+);(.+)\]", run_program(SOLLYA_COMMAND, script))]
        bounds = max(value[0] for value in values), max(value[1] for value in values)
        if not is_sharp(bounds, DIGITS):
            raise GaveUp(f"fewer than {DIGITS} digits")
        return [bounds]

    return work


def start_sollya() -> Answer:
    run_program(SOLLYA_COMMAND, "quit;\n")
    return []


def _sympy_maximum(problem: Problem) -> Answer:
    (variable,), (box,) = problem.space, problem.box
    try:
        value = sympy.N(sympy.maximum(problem.log_likelihood, variable, sympy.Interval(*box)), DIGITS + 2)
    except (NotImplementedError, TypeError, ValueError) as error:  # how it says that it cannot solve or compare
        raise GaveUp(str(error)) from error
    if not value.is_Float:
        raise GaveUp("the result is not a real number")
    return [around(str(value), 10.0**-DIGITS)]


def _scipy(problem: Problem) -> Work:
    minimize = import_module("scipy.optimize").minimize
    modules = [{"log": _floored_log(math.log, max)}, "math"] if problem.floor_logs else ["math"]
    point, negated = [list(problem.space)], -problem.log_likelihood
    bounds = [(float(lower), float(upper)) for lower, upper in problem.box]
    margins = [-constraint for constraint in problem.constraints()]

    def work() -> Answer:
        constraints = [{"type": "ineq", "fun": sympy.lambdify(point, margins, modules)}] if margins else []
        found = minimize(sympy.lambdify(point, negated, modules), problem.start, bounds=bounds, constraints=constraints)
        if not found.success:
            raise GaveUp(found.message)
        return [around(-found.fun)]

    return work


def _has_one_parameter(problem: Problem) -> bool:
    return len(problem.space) == 1


PEERS = {
    "MAiNGO": Peer(
        _maingo, lambda problem: not problem.log_likelihood.has(sympy.loggamma), lambda: bool(find_spec("maingopy"))
    ),
    "Sollya": Peer(_sollya, _has_one_parameter, lambda: bool(shutil.which("sollya"))),
    "sympy": Peer(lambda problem: partial(_sympy_maximum, problem), _has_one_parameter, lambda: True),
    "scipy": Peer(_scipy, lambda problem: problem.start is not None, lambda: bool(find_spec("scipy"))),
}
