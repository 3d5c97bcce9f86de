"""Reading problem files, and the commands check and solve."""

import csv
import json
import re
import shutil
import time
import tomllib
from fractions import Fraction
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

from exactev import InvalidInput
from exactev.cli import main
from exactev.common import outputs
from exactev.problems import check_file, parsing, schema, solve_file, write_references
from exactev.problems.summaries import claims_report
from exactev.reports.report import render

STORED = Path(__file__).parent / "files" / "version1.toml"
DOCUMENT = tomllib.loads(STORED.read_text())
COIN = {"likelihood": "p^9*(1-p)^8", "space": "p in [0, 1]"}
WEIGHT = {"ask": "weight", "for": "p > 0.2"}
UNBOUNDED = {"likelihood": "exp(p^2)", "space": "p in reals"}


@pytest.fixture
def save(tmp_path):
    shutil.copy(STORED.with_name("sleep.csv"), tmp_path)

    def saved(content, name="problems.json"):
        content = json.dumps(content) if isinstance(content, dict) else content
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return str(tmp_path / name)

    return saved


def document(*questions, problem=COIN):
    return {"version": 1, "problems": [{**problem, "questions": list(questions or [WEIGHT])}]}


def test_the_stored_file_of_version_1_still_reads():
    checked = check_file(STORED)
    assert [claim["verdict"]["kind"] for claim in checked["claims"]] == ["correct"] * 12
    answers = {(each["problem"], each["question"]): each for each in solve_file(STORED, digits=30)["answers"]}
    assert len(answers) == 13
    assert answers["coin", "1"]["weight"]["exact"] == "75668064257812500000000/827240261886336764177"
    assert answers["coin", "4"]["pieces"][0]["lower"]["decimal"] == "0.292409686695790719614984547168"
    assert Fraction(answers["sleep", "1"]["weight"]["exact"]) == Fraction(6886, 5761) ** 5
    assert answers["3", "2"]["attained"] is False


def test_the_example_in_the_manual(save):
    manual = (Path(__file__).parents[2] / "docs" / "problem-files.md").read_text(encoding="utf-8")
    path = save(re.search(r"```toml\n(.*?)```", manual, re.DOTALL)[1], "fits.toml")
    assert render(claims_report(check_file(path)), "text") in manual


def test_the_published_schema_serves_other_validators():
    Draft202012Validator.check_schema(schema())
    validator = Draft202012Validator(schema())
    assert validator.is_valid(DOCUMENT)
    assert not validator.is_valid(document({"ask": "weight", "for": "p > 0", "level": 8}))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.json", json.dumps(DOCUMENT, separators=(",", ":"), sort_keys=True)),
        ("a.JSON", "\ufeff\r\n" + json.dumps(DOCUMENT, indent="\t").replace("\n", " \r\n")),
        ("a.toml", "\ufeff" + STORED.read_text().replace("\n", "\r\n")),
        ("a.toml", STORED.read_text().replace("\n", " \r\t").replace("ask = ", "ask=")),
    ],
    ids=["compact", "json from windows", "toml from windows", "old mac"],
)
def test_a_file_saved_differently_gives_the_same(save, name, text):
    assert check_file(save(text, name)) == check_file(STORED)


def test_numbers_are_exact_decimals(save):
    text = json.dumps(document({**WEIGHT, "given": "p <= 2/5", "claim": "CLAIM", "rtol": 0}))
    assert check_file(save(text.replace('"CLAIM"', "51.2578125")))["status"] == "passed"
    assert check_file(save(text.replace('"CLAIM"', "51.25781250000000000000001")))["status"] == "failed"


def model(name="binomial", **keys):
    return document(problem={"model": name, "arguments": {"k": 1, "n": 2}, **keys})


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"version": 1,\n "problems": [}', r"not valid JSON: .* line 2, column 15"),
        ("", "not valid JSON"),
        ("[]", 'expected an object with "version"'),
        ({"problems": []}, '"version" is missing'),
        ({"version": 2, "tasks": []}, "version: expected 1, .* found 2"),
        ({"version": True, "problems": []}, "version: expected 1"),
        ({"version": 1, "problems": []}, "problems: expected a list of one or more"),
        ('{"version": 1, "problems": [{"id": 1, "id": 2}]}', r"problems\[0\]: the key 'id' is given twice"),
        ('{"version": 1e99999999999999999999}', "version: the exponent .* too large"),
        (document(problem={"likelihood": "p"}), r'problems\[0\]: "space" is missing'),
        (document(problem={**COIN, "log_likelihood": "p"}), "give exactly one of"),
        (document(problem={**COIN, "were": "p < 1"}), "unknown key 'were'.* Did you mean where"),
        (document(problem={**COIN, "space": {"p": [0, 1]}}), r"problems\[0\].space.p: expected a set as text"),
        (document(problem={**COIN, "space": {"p": "[0, "}}), r"problems\[0\].space: "),
        (document(problem={**COIN, "likelihood": "q^2"}), r"problems\[0\]: .*unknown name 'q'"),
        (document(WEIGHT, {"ask": "wieght"}), r"questions\[1\].ask: unknown question .* Did you mean weight"),
        (document({"ask": "weight"}), r'questions\[0\]: "for" is missing'),
        (document({**WEIGHT, "cliam": 3}), r"questions\[0\]: unknown key 'cliam'.* Did you mean claim"),
        (document({**WEIGHT, "level": 8}), "unknown key 'level'"),
        (document({**WEIGHT, "claim": True}), r"questions\[0\].claim: expected a number.* true or false"),
        (document({**WEIGHT, "for": "p >"}), r"problems\[0\].questions\[0\]: "),
        (document({"ask": "interval"}), 'exactly one of "level"'),
        (document({"ask": "interval", "level": 8, "claim": [0.2, 0.7]}), r"claim\[0\]: expected a piece"),
        (model("binomal"), r"problems\[0\].model: there is no model .* Did you mean binomial"),
        (model(space="p in [0, 1]"), '"space" goes with a formula'),
        (model(arguments={"k": 1}), "arguments: missing .* 'n'; binomial takes k, n"),
        (model(arguments={"k": 3, "n": 2}), r"problems\[0\].arguments: .*more than the number of trials"),
        (model(arguments={"k": 1, "n": 2, "timeout": 1}), "an option of the command"),
        (model(data="sleep.csv"), "data: no argument uses the data"),
        (model(data="absent.csv", arguments={"k": "$k", "n": 2}), "data: there is no file"),
        (model(data="sleep.csv", arguments={"k": "$k", "n": 2}), "data: .* has no column 'k'"),
        (json.dumps(document()).encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_malformed_file_gets_the_place_and_the_cause(save, content, message):
    with pytest.raises(InvalidInput, match=f"problems.json.*{message}"):
        solve_file(save(content))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.toml", "version = 1\nproblems = ]", "not valid TOML: .*line 2"),
        ("a.toml", "version = 1\n[[problems]]\nid = 2020-01-02", r"problems\[0\].id: .* date"),
        ("a.txt", "version = 1", "ends in .json or .toml"),
        ("a.json", "[" * 10**6, "nested more than 16"),
        ("a.json", "[" * 17 + "]" * 17, "nested more than 16"),
        ("a.toml", "a = " + "[" * 10**6, "nested more than 16"),
        ("a.toml", "a = " + "{a = " * 10**5, "nested more than 16"),
        ("a.toml", "\n" + "a . 'b'.\"c\"." * 10**5 + "a = 1", "line 2: .*nested more than 16"),
        ("a.json", "9" * 10**6, "more than 4,000 digits"),
        ("a.toml", "version = 0x" + "f" * 10**4, "version: .*more than 4,000 digits"),
        ("a.json", " " * (parsing.MAX_CHARACTERS + 1), "more than 16,000,000 characters"),
    ],
    ids=lambda value: value[:24],
)
def test_past_a_limit_the_refusal_is_quick(save, name, content, message):
    path, started = save(content, name), time.process_time()
    with pytest.raises(InvalidInput, match=message):
        solve_file(path)
    assert time.process_time() - started < 1


@pytest.mark.parametrize(
    ("content", "code", "words"),
    [
        (document({**WEIGHT, "claim": 91.4705}), 0, "1 passed"),
        (document({**WEIGHT, "claim": 91.4705}, {**WEIGHT, "claim": 91}), 1, "1/2:    imprecise: "),
        (document({**WEIGHT, "claim": float("nan")}), 1, "wrong"),
        (document({**WEIGHT, "claim": "undefined"}), 1, "not undefined"),
        (document({**WEIGHT, "claim": "undefined"}, problem=UNBOUNDED), 0, "correct"),
        (document({**WEIGHT, "claim": 1}, problem=UNBOUNDED), 1, "undefined"),
        (document({"ask": "maximum", "claim": {"at": {"p": 0.52941}, "log_likelihood": -11}}), 1, "-11.754"),
        (document(), 2, "claims nothing"),
    ],
)
def test_the_exit_code_of_check(save, capsys, content, code, words):
    assert main(["check", save(content)]) == code
    assert words in "".join(capsys.readouterr())


def test_an_undecided_claim_does_not_pass(save):
    assert main(["check", save(document({**WEIGHT, "claim": 91.4705})), "--timeout", "1e-9"]) == 3


def test_solve_writes_values_that_need_no_exactev(save, tmp_path):
    path = save(document(WEIGHT, {"ask": "maximum"}, {"ask": "interval", "level": 8}, problem={**COIN, "id": "=A1"}))
    for name in ("out.json", "out.csv"):
        assert main(["solve", path, "--digits", "25", "--output", str(tmp_path / name)]) == 0
    weight = json.loads((tmp_path / "out.json").read_text())["answers"][0]["weight"]
    assert Fraction(weight["lower"]) < Fraction(weight["exact"]) < Fraction(weight["upper"])
    assert Fraction(weight["upper"]) - Fraction(weight["lower"]) < Fraction(1, 10**22)
    rows = {row["quantity"]: row for row in csv.DictReader((tmp_path / "out.csv").read_text().splitlines())}
    assert {key: rows["weight"][key] for key in weight} == weight
    assert rows["maximizer1.p"]["exact"] == "9/17"
    assert float(rows["piece1.upper"]["decimal"]) == pytest.approx(0.757495292715153, rel=1e-15)
    assert rows["weight"]["problem"] == "'=A1"


def test_solve_records_what_has_no_answer(save, tmp_path):
    output = tmp_path / "out.csv"
    assert main(["solve", save(document(problem=UNBOUNDED)), "--output", str(output)]) == 4
    assert "1,1,weight,undefined,,,,,," in output.read_text()


def test_solve_never_spoils_a_file(save, tmp_path, monkeypatch):
    good, bad = save(DOCUMENT), save(document({**WEIGHT, "for": "p >"}), "bad.json")
    kept = Path(save("earlier values", "out.json"))
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for source, output in [(bad, kept), (good, good), (good, tmp_path / "sleep.csv"), (good, tmp_path / "no" / "a")]:
        assert main(["solve", source, "--output", str(output)]) == 2

    def fill_disk(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(outputs.os, "fsync", fill_disk)
    with pytest.raises(InvalidInput, match="No space left"):
        write_references({"answers": []}, kept)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
