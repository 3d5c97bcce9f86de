import json

import pytest

from exactev.cli import main

UNIFORM = ["1/t^n", "--space", "t in [m, oo)", "--constants", "n in 1..oo, m in (0, oo)", "--constants", "c in (0, oo)"]


def test_a_weight_is_given_case_by_case(capsys):
    assert main(["weigh", *UNIFORM, "--for", "t <= c", "--format", "json"]) == 0
    answer = json.loads(capsys.readouterr().out)
    assert answer["status"] == "exact"
    assert answer["weight"]["cases"] == [{"if": "c < m", "exact": "0"}, {"if": None, "exact": "(c/m)^n"}]


def test_assuming_removes_a_case(capsys):
    assert main(["maximum", *UNIFORM, "--for", "t > c", "--assuming", "m < c"]) == 0
    assert "sup f = 1/c^n\n" in capsys.readouterr().out


def test_an_undefined_case_gives_its_reason(capsys):
    assert main(["weigh", *UNIFORM, "--for", "t = m", "--given", "t <= c", "--format", "latex"]) == 0
    assert "undefined (the likelihood is nowhere positive under the condition)" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["p", "--space", "p in [0,1]", "--assuming", "c > 0"], "declare them"),
        (["--model", "binomial", "--constants", "c in (0, 1)"], "--model needs numbers"),
    ],
)
def test_options_that_do_not_go_together(capsys, arguments, message):
    assert main(["weigh", *arguments, "--for", "p > 1/2"]) == 2
    assert message in capsys.readouterr().err


def test_a_maximum_has_its_maximizer_and_its_working(capsys):
    sample = ["Product(t*x[i]^(t-1), (i, 1, n))", "--space", "t in (0, oo)", "--constants", "n in 1..oo, x in (0, 1)"]
    assert main(["maximum", *sample, "--explain", "--format", "json"]) == 0
    answer = json.loads(capsys.readouterr().out)
    assert answer["maximizers"] == [
        {"t": {"cases": [{"if": None, "exact": "-n/sum_log_x"}], "where": ["sum_log_x is the sum of log(x[i])"]}}
    ]
    assert "is zero at t = -n/sum_log_x" in answer["explanation"]
