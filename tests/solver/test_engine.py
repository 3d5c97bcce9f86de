"""The driver: reasons, bounds and doubts reach the user, and depth costs no stack."""

import inspect
import math
import pickle
import sys

import pytest

from exactev import Likelihood, Undecided, models
from exactev.errors import OutOfTime, Unable
from exactev.formula.algebra import power
from exactev.formula.graph import INFINITY, ZERO, name
from exactev.proof.candidates import Candidate, Move
from exactev.proof.failure import with_bounds
from exactev.solver.rules import Declined, Rule
from exactev.solver.strategy import STRATEGY
from tests.truth import PLANE

ORIGIN = dict.fromkeys("xy", ZERO)
LOOSE = "-(x-y)^2 - x*y - x^2*y^2/(1+x^2)"  # at most 0, which interval arithmetic cannot see


@pytest.fixture
def only(monkeypatch):
    return lambda *rules: monkeypatch.setitem(STRATEGY, "smooth, in several", rules)


def failing(error, bounds=(-math.inf, math.inf), **options):
    def apply(goal):
        raise with_bounds(error, goal, bounds)

    return Rule("failing", "", apply, **options)


def answering_with(candidate):
    return Rule("answering", "", lambda _: [candidate])


def test_the_reason_is_that_of_the_general_rule(only):
    declining = Rule("declining", "", lambda _: Declined("not of this kind"))
    only(failing(Unable("a shortcut")), failing(Unable("the true cause"), general=True), declining)
    with pytest.raises(Undecided, match="the true cause"):
        Likelihood.from_log(LOOSE, PLANE).supremum()


def test_a_failure_passes_to_the_next_rule_unless_it_is_final(only):
    only(failing(Unable("stuck")), answering_with(Candidate.at(ORIGIN, ZERO)))
    assert Likelihood.from_log(LOOSE, PLANE).supremum().value == 1
    only(failing(Unable("stuck"), final=True), answering_with(Candidate.at(ORIGIN, ZERO)))
    with pytest.raises(Undecided, match="stuck"):
        Likelihood.from_log(LOOSE, PLANE).supremum()


@pytest.mark.parametrize("error", [Unable("stuck"), OutOfTime("late")])
def test_the_bounds_of_a_rule_reach_the_user(only, error):
    only(failing(error, (-1.0, 0.5)))
    with pytest.raises(Undecided) as undecided:
        Likelihood.from_log(LOOSE, PLANE).supremum()
    assert 1 <= undecided.value.bounds[1] < 1.65


def test_the_bounds_of_one_case_do_not_bound_those_still_open(only):
    only(failing(Unable("stuck"), (-9.0, -8.0)))
    with pytest.raises(Undecided) as undecided:
        Likelihood.from_log(LOOSE, PLANE).supremum("x > 5 or x < 1")
    assert undecided.value.bounds[1] >= 1


def test_a_value_may_be_proved_while_its_maximizers_are_not(only):
    only(answering_with(Candidate.at(ORIGIN, ZERO).doubting("the Hessian is singular")))
    found = Likelihood.from_log(LOOSE, PLANE).supremum()
    assert found.value == 1 and found.attained and not found.isolated
    with pytest.raises(Undecided, match="the Hessian is singular"):
        _ = found.maximizers


def test_a_path_is_given_by_formulas_in_one_variable(only):
    only(answering_with(Candidate.along({"x": name("t"), "y": power(name("t"), 2)}, Move("t", INFINITY, -1), INFINITY)))
    assert Likelihood.from_log("x - (y - x^2)^2", PLANE).supremum().approach == "t -> oo, with x = t, y = t^2"


def test_a_goal_that_poses_itself_ends(only):
    def again(goal):
        return (yield goal)

    only(Rule("again", "", again))
    with pytest.raises(Undecided, match="without end"):
        Likelihood.from_log(LOOSE, PLANE).supremum()


def test_the_stack_does_not_grow_with_the_parameters():
    names = [f"x{k}" for k in range(150)]
    chain = " and ".join(f"{a} == {b}" for a, b in zip(names, names[1:], strict=False))
    f = Likelihood.from_log("-(x0-1)^2 - (x149-3)^2", dict.fromkeys(names, "reals"))
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(len(inspect.stack(0)) + 120)
    try:
        found = f.supremum(chain)
        copy = pickle.loads(pickle.dumps(found.proof))
    finally:
        sys.setrecursionlimit(limit)
    assert found.value.log() == -2
    assert [node.rule for node in copy.nodes()] == ["lattice cases", *["linear equation"] * 149, "smooth pieces"]


def test_a_ten_by_ten_table():
    table = [[1 + (3 * i + 5 * j + i * j) % 7 for j in range(10)] for i in range(10)]
    rows, columns, size = list(map(sum, table)), list(map(sum, zip(*table, strict=True))), sum(map(sum, table))
    cells = [(count, rows[i] * columns[j] / size) for i, row in enumerate(table) for j, count in enumerate(row)]
    half_deviance = sum(count * math.log(count / expected) for count, expected in cells)
    assert float(models.contingency(table).weight("association").log()) == pytest.approx(half_deviance)


def test_a_joint_set_off_the_lattice():
    f = Likelihood.from_log("-x^2-y^2", PLANE)
    assert f.weight(f.likelihood_set(8), given="x not in integers") == 8
