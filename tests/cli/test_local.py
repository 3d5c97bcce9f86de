"""Local maxima and standard errors, on the command line and in problem files."""

import csv
import json

import pytest

from exactev import Likelihood, Undecided

# Two peaks: log f is x^2 - x^4/2 + x/4, whose slope vanishes near -0.93 and 1.06.
PEAKS = "x^2-x^4/2+x/4"
ON_PEAKS = f"maximum {PEAKS} --log --space 'x in reals' --digits 3"


@pytest.mark.parametrize(("options", "x"), [("", "1.06"), ("--near x=-1", "-0.930"), ("--given x<0", "-0.930")])
def test_a_local_maximum_is_labelled(exactev, options, x):
    answer = exactev(f"{ON_PEAKS} --local {options} --format json").json
    assert answer["point"]["x"]["decimal"] == x and "supremum" not in answer
    assert float(answer["standard_errors"]["x"]["decimal"]) == pytest.approx((6 * float(x) ** 2 - 2) ** -0.5, rel=1e-2)
    assert "local only" in exactev(f"{ON_PEAKS} --local {options}").out


def test_standard_errors_need_an_interior_maximizer(exactev):
    line = "maximum --model binomial --values {} 8 --format json"
    assert exactev(line.format(4)).json["standard_errors"]["p"]["exact"] == "sqrt(2)/8"
    assert exactev(line.format(8)).json["standard_errors"] is None


@pytest.mark.parametrize("options", ["--near x=1", "--local --near y=1", "--local --near x=1,x=2", "--local --explain"])
def test_options_that_do_not_fit(exactev, options):
    assert exactev(f"{ON_PEAKS} {options}").code == 2


def test_a_failed_search_shows_the_best_local_maximum(exactev, monkeypatch):
    def fail(f, *_, **__):
        error = Undecided("no proof")
        error.local = f.local_maximum()
        raise error

    monkeypatch.setattr(Likelihood, "supremum", fail)
    code, out, _ = exactev(ON_PEAKS)
    assert code == 3 and "Best found" in out and "local only" in out
    answer = exactev(f"{ON_PEAKS} --format json").json
    assert (answer["status"], answer["best_local_maximum"]["point"]["x"]["decimal"]) == ("undecided", "1.06")


@pytest.fixture
def saved(tmp_path):
    def save(**question):
        problem = {"log_likelihood": PEAKS, "space": "x in reals", "questions": [{"ask": "maximum", **question}]}
        (tmp_path / "p.json").write_text(json.dumps({"version": 1, "problems": [problem]}))
        return tmp_path / "p.json"

    return save


def test_a_problem_file_asks_for_a_local_maximum(exactev, saved, tmp_path):
    assert exactev(f"solve {saved(local=True, near={'x': -1})} --digits 3 --output {tmp_path}/r.csv").code == 0
    rows = {row["quantity"]: row for row in csv.DictReader((tmp_path / "r.csv").read_text().splitlines())}
    assert (rows["point.x"]["decimal"], rows["standard_errors.x"]["decimal"]) == ("-0.930", "0.560")
    assert "local only" in rows["local_maximum"]["note"]


@pytest.mark.parametrize(
    ("question", "code"),
    [
        ({"local": True, "claim": {"at": {"x": -0.9304}, "standard_errors": {"x": 0.55955}}}, 0),
        ({"local": True, "claim": {"at": {"x": -0.9304}, "log_likelihood": 0.25838}}, 0),
        ({"local": True, "claim": {"at": {"x": -0.9304}, "log_likelihood": 0.3}}, 1),
        ({"local": True, "claim": {"at": {"x": -0.9}}}, 1),
        ({"claim": {"at": {"x": -0.9304}}}, 1),
        ({"claim": {"standard_errors": {"x": 0.46081}}}, 0),
        ({"claim": {"standard_errors": {"x": 0.55955}}}, 1),
        ({"claim": {"standard_errors": {"y": 1}}}, 2),
        ({"local": False, "near": {"x": 1}, "claim": {"at": {"x": 1}}}, 2),
    ],
)
def test_claims_about_local_maxima_and_errors(exactev, saved, question, code):
    assert exactev(f"check {saved(**question)}").code == code
