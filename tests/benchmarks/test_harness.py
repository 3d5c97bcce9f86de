"""The benchmark's generators, checks and verdicts. Nothing here depends on how long anything takes."""

import os
import sys
from dataclasses import replace

import pytest

pytest.importorskip("resource", reason="the harness needs fork and CPU timers")

from benchmarks import command, families, growth_suite, peer_suite, routes, timing  # noqa: E402
from benchmarks.checks import around, disagreements, enclosure, is_sharp  # noqa: E402
from benchmarks.peers import PEERS  # noqa: E402
from benchmarks.problems import stored_cases  # noqa: E402
from benchmarks.report import END, START, Ratio, Report, in_the_mean, on_each, speed_up, with_tables  # noqa: E402
from benchmarks.timing import Measurement, Status, measure, run_program  # noqa: E402

CASES = stored_cases("benchmark.json")


@pytest.fixture(autouse=True)
def one_run(monkeypatch):
    monkeypatch.setattr(timing, "MOST_RUNS", 1)


def test_every_case_has_a_family():
    assert list(families.FAMILIES) == list(CASES)


@pytest.mark.parametrize("name", [name for name in CASES if name != "cauchy_loc_500"])
def test_a_family_has_the_shape_of_its_case(name):
    problem, case = families.draw(name, 1), CASES[name]
    assert {str(symbol): str(values) for symbol, values in problem.space.items()} == case["space"]
    assert problem.log_likelihood.free_symbols == set(problem.space)
    assert (problem.hypothesis is not None, problem.where is not None) == ("h1" in case, "where" in case)
    assert len(problem.box) == len(problem.space)
    if problem.start:
        point = dict(zip(problem.space, problem.start, strict=True))
        assert all(constraint.subs(point) <= 0 for constraint in problem.constraints())


def test_the_seed_decides_the_data():
    assert families.draw("cauchy_loc_5", 1) == families.draw("cauchy_loc_5", 1) != families.draw("cauchy_loc_5", 2)


@pytest.mark.parametrize(
    ("who", "name"),
    [("MAiNGO", "two_binom_or"), ("Sollya", "cauchy_loc_5"), ("sympy", "binom_7_10"), ("scipy", "multinom_order")],
)
def test_a_peer_agrees_on_the_same_data_and_not_on_others(who, name):
    if not PEERS[who].is_installed():
        pytest.skip(f"{who} is not installed")
    problem = families.draw(name, 1)
    theirs = PEERS[who].measure(problem)
    assert theirs.answered, theirs
    assert not disagreements({who: theirs.answer, "exactev": problem.solve()})
    shifted = replace(problem, log_likelihood=problem.log_likelihood + families.HALF**7)
    assert disagreements({who: theirs.answer, "exactev": shifted.solve()})


@pytest.mark.parametrize("name", growth_suite.FITS)
def test_a_model_agrees_with_its_reference(name):
    work, reference = growth_suite.FITS[name][0](families.generator(1, name), 100)
    assert not disagreements({"exactev": work(), "numpy": [around(reference, 1e-9)]})


def test_the_routes_agree():
    works = routes.works(routes.one_binomial(families.generator(1, "routes")), "supremum")
    assert list(works) == routes.ROUTES
    assert not disagreements({route: work() for route, work in works.items()})


def test_checks_see_the_thirtieth_digit_and_a_lost_number():
    one, next_to_one = enclosure("1", "1"), enclosure("1." + "0" * 29 + "1", "2")
    assert disagreements({"a": [one], "b": [next_to_one]})
    assert disagreements({"a": [one], "b": [one, one]})
    assert is_sharp(one, 30)
    assert not is_sharp(enclosure("1", "1." + "0" * 28 + "1"), 30)


def test_a_hang_or_a_death_is_reported():
    def spin():
        while True:
            pass

    assert measure(spin, 0.05).status is Status.CUT_OFF
    assert measure(lambda: run_program([sys.executable, "-c", "while True: pass"]), 0.05).status is Status.CUT_OFF
    assert measure(lambda: os._exit(3)).status is Status.FAILED
    assert "ZeroDivisionError" in measure(lambda: 1 / 0).reason


def test_the_clock_sees_work_shorter_than_a_tick():
    assert all(measure(lambda: sum(range(1000))).seconds > 0 for _ in range(3))


def test_verdicts():
    own, cut_off = Measurement(Status.ANSWERED, 1), Measurement(Status.CUT_OFF, 4)
    assert [speed_up(cut_off, own).verdict(least) for least in (2, 5)] == ["met", "not shown"]
    assert speed_up(cut_off, cut_off).verdict(2) == "missed"
    assert on_each("", {"a": Ratio(9), "b": Ratio(1)}, 2)[2:] == ["worst 1× (b); met on 1 of 2", "missed"]
    assert in_the_mean("", {"a": Ratio(9), "b": Ratio(1)}, 2)[2:] == ["3× over 2", "met"]


def test_a_missing_peer_is_no_win(monkeypatch):
    for who, peer in PEERS.items():
        monkeypatch.setitem(PEERS, who, replace(peer, is_installed=lambda: False))
    report = Report(1, ["linkage"])
    peer_suite.run(report)
    assert "| missing |" in report.markdown()
    assert "nothing was compared" in report.markdown()
    assert "| met |" not in report.markdown()


def test_a_disagreement_fails_the_run(monkeypatch, capsys):
    arguments = ["--seed", "1", "--only", "counts"]
    assert command.main(arguments) == 0
    monkeypatch.setattr(growth_suite.Problem, "solve", lambda _: [around(1)])
    assert command.main(arguments) == 1
    assert "### Failures" in capsys.readouterr().out


@pytest.mark.parametrize("arguments", [["--only", "nothing"], ["--seed", "-1"], ["--suite", "wide", "--write-docs"]])
def test_bad_options_are_refused(arguments):
    with pytest.raises(SystemExit, match="2"):
        command.read_options(arguments)


def test_only_the_tables_of_the_page_are_replaced():
    page = command.PAGE.read_text(encoding="utf-8")
    written = with_tables(with_tables(page, "first run"), "second run")
    assert written == f"{page.split(START)[0]}{START}\n\nsecond run\n\n{END}{page.split(END)[1]}"
