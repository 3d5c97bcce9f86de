import shlex
import subprocess
import sys

import pytest

from exactev import models as m

GALLERY = "examples/gallery"
X = [1, -2.5, 4]


@pytest.mark.parametrize(
    ("options", "model", "hypothesis"),
    [
        ("binomial --counts 9 17", lambda: m.binomial(9, 17), "p > 0.2"),
        ("binomial --counts 9,17", lambda: m.binomial(9, 17), "p > 0.2"),
        ("binomial --values n=17 9", lambda: m.binomial(9, 17), "p > 0.2"),
        ("binomial --values 1,2 n=5", lambda: m.binomial([1, 2], 5), "p > 0.2"),
        ("normal --values 1 -2.5 4", lambda: m.normal(X), "mu > 0"),
        ("Cauchy --values -2.5,1,4 --fix scale=1", lambda: m.cauchy(X, scale=1), "loc > 0"),
        ("two-normals --values 1,-2.5,4 5,7", lambda: m.two_normals(X, [5, 7]), "mu1 < mu2"),
        ("poisson --counts 3 --where 'rate < 2'", lambda: m.poisson(3, where="rate < 2"), "rate > 1"),
        ("contingency --counts '2,7;8,2'", lambda: m.contingency([[2, 7], [8, 2]]), "association"),
        ("conditional_odds_ratio --counts 2 7 8 2", lambda: m.conditional_odds_ratio([[2, 7], [8, 2]]), "psi < 1"),
        ("multinomial --counts 9 8 --cell p --cell 1-p --space 'p in [0,1]'", lambda: m.binomial(9, 17), "p > 0.2"),
        ("iid -x/s-log(s) --log --space 's in (0,oo)' --values 1,4", lambda: m.exponential([1, 4]), None),
    ],
)
def test_typed_data(exactev, options, model, hypothesis):
    answer = exactev(f"weigh --model {options} --for '{hypothesis or 's > 1'}' --format json").json
    assert answer["weight"]["decimal"] == model().weight(hypothesis or "scale > 1").decimal(15)


def test_predictors_are_named_after_their_columns(exactev, tmp_path):
    (path := tmp_path / "a b.csv").write_text("y;Dose (mg);2nd\n1;1;0\n2,5;2;1\n2;3;0\n5;4;0\n")
    line = f"maximum --model linear --data {shlex.quote(str(path))} --column y --column 'dose (mg)' --format json"
    assert list(exactev(f"{line} --column 2nd").json["maximizers"][0]) == ["intercept", "Dose_mg", "x2nd", "sigma"]
    assert "b" in exactev(f"{line} --column b=2nd").json["maximizers"][0]


def test_standard_input():
    line = [sys.executable, "-m", "exactev", "weigh", "--model", "normal", "--data", "-", "--for", "mu > 0"]
    done = subprocess.run(line, input=b"1\r\n-2.5\r\n4\r\n", capture_output=True, check=True)
    assert m.normal(X).weight("mu > 0").decimal(15).encode() in done.stdout


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--model binomal --counts 1 2", "Did you mean binomial?"),
        ("--model binomial", "give the data"),
        ("--model binomial --counts 9", "needs n"),
        ("--model binomial --counts 18 17", "k: 18 is impossible"),
        ("--model binomial --counts 1 2 3", "takes 2 without a name"),
        ("--model binomial --counts 1 2 --space 'p in [0,1]'", "does not take --space"),
        ("--model normal --values 1 2 --fix sigma", "--fix takes a name"),
        ("--model normal --values 1 2 --column x", "give one with --data"),
        ("--model normal --data nowhere.csv", "nowhere.csv: cannot be read"),
        (f"--data {GALLERY}/sleep.csv", "--data needs a model"),
        (f"--model normal --data {GALLERY}/sleep.csv", "--column: extra, group, patient"),
        (f"--model normal --data {GALLERY}/sleep.csv --column extra --select group=3", "which holds 1, 2"),
        (f"--model weibull --data {GALLERY}/sleep.csv --column extra", "column 'extra', row 3: -1.6 is impossible"),
    ],
)
def test_refusals(exactev, at_root, options, message):
    outcome = exactev(f"maximum {options}")
    assert outcome.code == 2
    assert message in outcome.err


def test_models_lists_them_all(exactev):
    listed = exactev("models --format json").json["models"]
    assert [entry["name"] for entry in listed] == list(m.MODELS)
    assert "shape, scale" in exactev("models weibull").out


@pytest.mark.parametrize("model", m.MODELS)
def test_the_example_of_each_model_is_answered(exactev, model):
    example = exactev(f"models {model} --format json").json["example"]
    assert exactev(example.removeprefix("exactev ") + " --timeout 10").code == 0


def test_a_column_of_labels_in_place_of_a_sample_names_the_remedy(exactev, tmp_path):
    (tmp_path / "quiz.csv").write_text("gain,section\n1.2,am\n2.4,am\n1.3,pm\n0,pm\n")
    line = f"maximum --model two_normals --data {tmp_path / 'quiz.csv'} --column gain --column"
    assert "give it as group=" in exactev(f"{line} section").err
    assert exactev(f"{line} group=section").code == 0
