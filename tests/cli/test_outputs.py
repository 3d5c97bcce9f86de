"""No output replaces an input or another output, and what is written is whole and stays text."""

import csv
import json
import os
from pathlib import Path

import pytest

from exactev import InvalidInput
from exactev.common.outputs import replacing
from exactev.problems import Batch, results_to_csv, solve_file, write_references
from exactev.reports.report import Report, render

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs symbolic links and named pipes")

PROBLEM = {"model": "normal", "data": "d.csv", "arguments": {"x": "$x"}, "questions": [{"ask": "maximum"}]}
FILES = {
    "d.csv": "x\n1\n2\n4\n",
    "d.txt": "x\n1\n2\n4\n",
    "f.txt": "p*(1-p)",
    "p.jsonl": "{}\n" + json.dumps(PROBLEM | {"data": {"file": "sub/../d.csv"}}) + "\n",
    "p.json": json.dumps({"version": 1, "problems": [PROBLEM]}),
}


@pytest.fixture(autouse=True)
def inputs_are_kept(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        Path(name).write_text(text)
    os.mkdir("sub")
    os.link("d.csv", "hard.csv")
    for link, target in {"soft.csv": "d.csv", "soft.svg": "d.csv", "here": ".", "later.svg": "w.txt"}.items():
        os.symlink(target, link)
    yield
    assert {name: Path(name).read_text() for name in FILES} == FILES


@pytest.mark.parametrize(
    "line",
    [
        *[f"batch p.jsonl --output r.jsonl --csv {name}" for name in ("d.csv", "hard.csv", "soft.csv", "here/d.csv")],
        "batch p.jsonl --output r.jsonl --csv here/r.jsonl",
        "batch p.jsonl --output p.jsonl",
        "batch p.json --output r.jsonl --csv d.csv",
        "solve p.json --output soft.csv",
        "solve p.json --output sub/../p.json",
        "maximum --model normal --data d.csv --plot soft.svg",
        "maximum --model normal --data d.txt --handout here/d.txt",
        "maximum --formula-file f.txt --space 'p in [0,1]' --handout f.txt",
        "maximum p --space 'p in [0,1]' --handout w.txt --plot later.svg",
    ],
)
def test_a_command_keeps_its_files(exactev, line):
    code, _, err = exactev(line)
    assert code == 2 and "would be lost" in err
    assert not Path("r.jsonl").exists()


def test_the_file_behind_standard_input_is_kept(exactev):
    saved = os.dup(0)
    try:
        with open("d.txt") as file:
            os.dup2(file.fileno(), 0)
            assert "would be lost" in exactev("maximum --model normal --data - --handout d.txt").err
    finally:
        os.dup2(saved, 0)
        os.close(saved)


def test_python_keeps_them_too():
    references = solve_file("p.json")
    Batch(jobs=1).write([PROBLEM], "r.jsonl")
    for name in ("p.json", "soft.csv"):
        with pytest.raises(InvalidInput, match="would be lost"):
            write_references(references, name)
    for name in ("r.jsonl", "hard.csv"):
        with pytest.raises(InvalidInput, match="would be lost"):
            results_to_csv("r.jsonl", name)


def test_a_failed_write_leaves_the_old_file_and_no_draft():
    before = set(os.listdir())
    with pytest.raises(KeyboardInterrupt), replacing(Path("d.csv")) as file:
        file.write("half")
        raise KeyboardInterrupt
    assert set(os.listdir()) == before


@pytest.mark.parametrize("name", ["pipe.jsonl", "pipe.toml"])
def test_a_named_pipe_of_problems_is_refused(exactev, name):
    os.mkfifo(name)
    assert "not an ordinary file" in exactev(f"batch {name} --output r.jsonl").err


def test_a_formula_in_a_csv_cell_stays_text_and_a_number_stays_a_number():
    problem = {"id": " =1", "likelihood": "p/4", "space": "p in [0,1]", "questions": [{"ask": "maximum"}]}
    Path("q.json").write_text(json.dumps({"version": 1, "problems": [problem]}))
    write_references(solve_file("q.json", digits=3), "q.csv")
    row = list(csv.DictReader(Path("q.csv").read_text().splitlines()))[1]
    assert (row["problem"], row["exact"], row["decimal"]) == ("' =1", "'-log(4)", "-1.39")


@pytest.mark.parametrize("label", ["[a]", "*", " [a]", ""])
def test_a_latex_row_is_no_argument_of_the_line_break_before_it(label):
    assert render(Report({}, [("a", ["b"]), (label, ["c"])]), "latex").splitlines()[2].startswith("{}")
