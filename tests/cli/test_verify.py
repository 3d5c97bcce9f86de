"""--certificate, verify, and certificates beside reference values."""

import json
from pathlib import Path

import pytest

COIN = '"p^9*(1-p)^8" --space "p in [0,1]"'
PROBLEM = {"likelihood": "p^9*(1-p)^8", "space": "p in [0, 1]"}
QUESTIONS = [{"ask": "weight", "for": "p > 0.2"}, {"ask": "maximum"}, {"ask": "interval", "level": 8}]


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ('weigh --for "p > 0.2"', "log W lies in [4.51601630292956992442"),
        ("maximum --digits 30", "supremum of f lies in [-11.75407331949101149311"),
        ("maximum --local", "strict local maximum"),
        ("interval", "p takes every number from 0.29240968669579071961"),
    ],
)
def test_a_certificate_is_written_and_verified(exactev, command, words):
    assert exactev(f"{command} {COIN} --certificate proof.json").code == 0
    verified = exactev("verify proof.json")
    assert verified.code == 0 and "f(p) = p^9*(1 - p)^8" in verified.out and words in verified.out
    Path("proof.json").write_text(Path("proof.json").read_text().replace("p^9", "p^10"))
    refused = exactev("verify proof.json --format json")
    assert (refused.code, refused.json["status"]) == (1, "failed")


@pytest.mark.parametrize("content", [None, "", "{}", '{"answers": [1]}'])
def test_what_is_no_certificate_exits_with_2(exactev, content):
    if content is not None:
        Path("proof.json").write_text(content)
    outcome = exactev("verify proof.json")
    assert outcome.code == 2 and "proof.json: " in outcome.err


def test_the_answer_stands_without_a_certificate(exactev):
    outcome = exactev('maximum "hyper((x,), (3,), 1)" --space "x in [1,2]" --certificate proof.json')
    assert outcome.code == 3 and "Supremum:" in outcome.out and "only of a rational order" in outcome.err
    assert not Path("proof.json").exists()


def test_an_answer_in_symbols_has_none(exactev):
    outcome = exactev('maximum "p^k" --space "p in [0,1]" --constants "k in 1..oo" --certificate proof.json')
    assert outcome.code == 2 and "--certificate needs numbers" in outcome.err


def test_certificates_beside_reference_values(exactev):
    for questions, code in ((QUESTIONS, 0), ([*QUESTIONS, {"ask": "necessity", "for": "p > 0.2"}], 1)):
        Path("fits.json").write_text(json.dumps({"version": 1, "problems": [{**PROBLEM, "questions": questions}]}))
        assert exactev("solve fits.json --certificates --output values.json").code == 0
        verified = exactev("verify values.json")
        assert (verified.code, verified.out.count("Verified:")) == (code, 3)
    assert "only weights" in json.loads(Path("values.json").read_text())["answers"][3]["undecided"]["certificate"]
    assert exactev("solve fits.json --certificates --output values.csv").code == 2
    assert "certificate" not in exactev("solve fits.json --format json").out
