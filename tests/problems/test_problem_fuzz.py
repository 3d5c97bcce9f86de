"""Damaged problem files give an answer or `InvalidInput`, and nothing else. FUZZ_ROUNDS lengthens the run."""

import copy
import json
import os
import random
import shutil
import tomllib
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

from exactev import InvalidInput
from exactev.problems import check_file, read_problems, schema, solve_file, write_references
from exactev.problems.validation import validate_problem

STORED = Path(__file__).parent / "files" / "version1.toml"
DOCUMENT = tomllib.loads(STORED.read_text())
ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 250))
MODELS = [
    {"model": "logistic", "arguments": {"y": [0, 1, 0, 1], "predictors": {"x": [1, 2, 3, 4]}, "trials": 2}},
    {"model": "exponential", "arguments": {"x": [1, 2.5], "censored": [True, False], "where": "scale < 9"}},
    {"model": "iid", "arguments": {"density": "r*exp(-r*x)", "data": [1], "space": {"r": "(0, 9)"}, "log": False}},
    {"model": "multinomial", "arguments": {"counts": [1, 2]}},
    {"model": "contingency", "arguments": {"table": [[1, 2], [3, 4]]}},
    {"model": "two_normals", "arguments": {"n": [3, 4], "mean": [1, 2], "sd": [1, 2]}},
]
PROBLEMS = DOCUMENT["problems"] + [{**model, "questions": [{"ask": "maximum"}]} for model in MODELS]
ODD_VALUES = [None, True, 0, -1, 0.5, 1e308, 10**30, float("nan"), float("inf"), [], {}, [[]], [None], {"p": []}]
ODD_VALUES += ["", "p", "oo", "1/0", "$x", "\0", "\ud800", "9^9^9^9", "undefined", "../", "[0, 1]", ["a"], [[1, 0]]]
KEYS = ["for", "against", "null", "given", "of", "level", "claim", "at", "space", "where", "data", "sheet", "x", ""]
FRAGMENTS = [*b"[]{}\",:=.\\#\n\r\t\0\xff'-e9", b"[[", b'"""', b"\\u", b"1e999", b"nan", b"2020-01-02", b"0x"]


def containers(value):
    if isinstance(value, dict | list):
        yield value
        for member in value.values() if isinstance(value, dict) else value:
            yield from containers(member)


def damaged_document(rng):
    problem = copy.deepcopy(rng.choice(PROBLEMS))
    problem["questions"] = [rng.choice(problem["questions"])]
    document = {"version": 1, "problems": [problem]}
    for _ in range(rng.choice((1, 1, 2))):
        holder = rng.choice([each for each in containers(document) if each])
        key = rng.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
        if (roll := rng.random()) < 0.2:
            del holder[key]
        else:
            key = rng.choice(KEYS) if roll < 0.4 and isinstance(holder, dict) else key
            holder[key] = copy.deepcopy(rng.choice(ODD_VALUES))
    return document


def is_well_formed(path):
    try:
        for problem in read_problems(path):
            validate_problem(problem)
    except InvalidInput:
        return False
    return True


def test_damaged_values(tmp_path):
    shutil.copy(STORED.with_name("sleep.csv"), tmp_path)
    published, path, outcomes = Draft202012Validator(schema()), tmp_path / "a.json", set()
    for seed in range(ROUNDS):
        document = damaged_document(random.Random(seed))
        path.write_text(json.dumps(document))
        assert is_well_formed(path) == published.is_valid(document), document
        try:
            write_references(solve_file(path, timeout=1), tmp_path / "a.csv")
            outcomes.add(check_file(path, timeout=1)["status"])
        except InvalidInput as error:
            assert str(error).startswith(str(path))
            outcomes.add("refused")
        except Exception as error:
            pytest.fail(f"{error!r} on {document}")
    assert outcomes >= {"passed", "failed", "refused"}


@pytest.mark.parametrize(
    ("name", "text"), [("a.toml", STORED.read_text()), ("a.json", json.dumps(DOCUMENT))], ids=["toml", "json"]
)
def test_damaged_bytes(tmp_path, name, text):
    outcomes = set()
    for seed in range(ROUNDS):
        rng, content = random.Random(seed), bytearray(text.encode())
        for _ in range(rng.randint(1, 3)):
            start, fragment = rng.randrange(len(content)), rng.choice(FRAGMENTS)
            content[start : start + rng.choice((0, 1, 1, 9))] = [fragment] if isinstance(fragment, int) else fragment
        (tmp_path / name).write_bytes(content)
        outcomes.add(is_well_formed(tmp_path / name))
    assert outcomes == {True, False}
