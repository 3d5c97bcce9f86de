"""Every answer says what was read, and reading stays within the timeout."""

import csv
import json
from fractions import Fraction
from pathlib import Path

import pytest

from exactev import Undecided, budget
from exactev import models as m


def test_in_python():
    f = m.one_way([0.5, "-1/3", 4, 2], list("abab"))
    said = "4 rows: x from -1/3 to 4; group with the labels a, b"
    assert str(f.data) == said and f.data.rows == 4
    for answer in (f, f.supremum(), f.weight("equal means"), f.likelihood_set(8, of="mu_a"), f.profile("mu_a")):
        assert answer.data == f.data and said in repr(answer)
    assert str((m.poisson([1, 2]) * m.binomial(1, 3)).data) == "2 rows: x from 1 to 2; exposure = 1; k = 1; n = 3"
    assert str(m.two_normals([1, 2], [3, 4, 6]).data) == "2 columns: x from 1 to 2 in 2 rows; y from 3 to 6 in 3 rows"


def test_a_long_end_is_rounded_outwards():
    (column,) = m.normal([Fraction(10**20 + 1, 10**50), 10**30 + 1]).data.columns
    assert column.range == ("1e-30", "1.0000000000000001e+30")


def test_from_a_file(exactev, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("d.csv").write_text("id;mass\na;1,5\nb;2\nc;6\n")
    said = "3 rows of d.csv: mass from 1.5 to 6"
    for command in ("maximum", "weigh --for 'mu > 0'", "interval --of mu"):
        assert said in exactev(f"{command} --model normal --data d.csv --column mass").out
    read = exactev("maximum --model normal --data d.csv --column mass --format json").json["read"]
    assert read == {"summary": said, "rows": 3, "columns": [{"name": "mass", "rows": 3, "min": "1.5", "max": "6"}]}
    question = {"ask": "maximum", "claim": {"log_likelihood": 0}}
    problem = {"model": "normal", "data": "d.csv", "arguments": {"x": "$mass"}, "questions": [question]}
    Path("p.json").write_text(json.dumps({"version": 1, "problems": [problem]}))
    assert said in exactev("check p.json").out and said in exactev("solve p.json --output r.csv").out
    assert {row["read"] for row in csv.DictReader(Path("r.csv").read_text().splitlines())} == {said}


@pytest.mark.parametrize("model", [m.normal, m.cauchy])
def test_building_is_under_the_timeout(model, monkeypatch):
    ticks = iter(range(10**9))
    monkeypatch.setattr(budget.time, "monotonic", lambda: next(ticks) / 100)
    with pytest.raises(Undecided, match="not built within the timeout of 2 s"):
        model([Fraction(1, k) for k in range(1, 1000)], timeout=2)
