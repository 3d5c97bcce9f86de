import json
import shlex

import pytest

from exactev import InvalidInput, Likelihood
from exactev.belief import compare_pooling, factorises
from exactev.cli import main

UNIT, SQUARE = {"p": "[0, 1]"}, {"p": "[0, 1]", "q": "[0, 1]"}


@pytest.mark.parametrize(
    ("parts", "joint", "space", "verdict"),
    [
        (["p", "1 - p"], "2*p - 2*p^2", UNIT, True),
        (["p", "p"], "p", UNIT, False),
        (["p", "1 - p"], "p*(1 - p)*(1 + p/10^40)", UNIT, False),
        (["p", "1"], "Piecewise((p, p < 1/2), (0, True))", UNIT, False),
        (["p", "1"], "Piecewise((p, p > 0), (1, True))", UNIT, False),
        (["Piecewise((p, p < 1/2), (0, True))", "1"], "p", UNIT, False),
        (["p", "1"], "Piecewise((p, p < 1/2), (2*p, True))", UNIT, False),
        (["exp(-(m-1)^2/2)", "exp(-(m-3)^2/2)"], "exp(-(m-2)^2)", {"m": "reals"}, True),
        (["p*q", "q"], "3*p*q^2", SQUARE, True),
        (["p*q", "q"], "p*q", SQUARE, False),
        (["p", "p"], "p", {"p": "{0, 1}"}, True),
    ],
)
def test_factorises(parts, joint, space, verdict):
    assert factorises([Likelihood(part, space) for part in parts], Likelihood(joint, space)) is verdict


def test_tables_factorise_label_by_label():
    parts = [Likelihood.from_table({"a": 1, "b": 2, "c": 0}), Likelihood.from_table({"c": 1, "b": 3, "a": 1})]
    joints = [{"b": 12, "a": 2, "c": 0}, {"b": 12, "a": 2, "c": 1}, {"b": 12, "a": 3, "c": 0}]
    assert [factorises(parts, Likelihood.from_table(joint)) for joint in joints] == [True, False, False]


def test_labels_stay_text_in_html():
    part = Likelihood.from_table({"<b>": 2, "c": 1})
    html = compare_pooling([part, part], [{"<b>"}])._repr_html_()
    assert "&lt;b&gt;" in html and "<b>" not in html and "<td>3/4</td>" in html


def test_invalid_input():
    f = Likelihood("p", UNIT)
    for parts, hypotheses in (([], ["p > 0"]), (f, ["p > 0"]), (["p"], ["p > 0"]), ([f], "p > 0")):
        with pytest.raises(InvalidInput, match="list of"):
            compare_pooling(parts, hypotheses)
    with pytest.raises(InvalidInput, match="other parameters"):
        factorises([f], Likelihood("p", SQUARE))


def command(capsys, line):
    code = main(["combine", *shlex.split(line)])
    return code, "".join(capsys.readouterr())


def test_the_command(capsys):
    line = "p 1-p --space 'p in [0,1]' --for 'p <= 1/4' --for 'p = 1/2'"
    assert "p <= 1/4    0           1/16          3/4        7/16" in command(capsys, line)[1]
    assert r"0 & \frac{1}{16} & \frac{3}{4} & \frac{7}{16}" in command(capsys, line + " --format latex")[1]
    code, output = command(capsys, line + " --joint p --format json")
    report = json.loads(output)
    assert (code, report["factorises"], report["conflict"]["exact"]) == (0, False, "1/2")
    assert [row["combined_plausibility"]["exact"] for row in report["rows"]] == ["7/16", "1/2"]
    assert report["rows"][0]["pooled_plausibility"]["exact"] == "1/4"


@pytest.mark.parametrize(
    ("line", "code", "shown"),
    [
        ("-p^2 -(p-2)^2 --log --space 'p in reals' --for 'p > 1' --joint -2*(p-1)^2", 0, "the parts multiply"),
        ("p q --space 'p in [0,1]' --for 'p > 0'", 2, "part 2: "),
        ("p 1-p --space 'p in [0,1]'", 2, "--for"),
        ("p 1-p (2*p-1)^2 --space 'p in [0,1]' --for 'p > 0'", 3, "one peak"),
        ("p 1-p --space 'p in {0, 1}' --for 'p > 0'", 4, "conflict is total"),
    ],
)
def test_exit_codes(capsys, line, code, shown):
    found, output = command(capsys, line)
    assert found == code and shown in output
