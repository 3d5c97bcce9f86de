"""A certificate is data: whatever a file holds, the checker ends with a verdict or with the place of the fault."""

import copy
import json
import multiprocessing
import random
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import jsonschema
import pytest

from exactev import certificates, checker
from exactev.checker import Malformed, Unproved, document, verify
from tests.checker.samples import stored
from tests.checker.schema import schema_text

TRUE = stored()
FOLDER = Path(checker.__file__).parent
SCHEMA = Path(certificates.__file__).with_name("certificate-1.schema.json")
JUNK = [
    None,
    True,
    0,
    -1,
    1.5,
    10**30,
    "",
    " ",
    "oo",
    "-oo",
    "nan",
    "1/0",
    "1e999999",
    "x",
    "t",
    "`",
    "\x1b[2J",
    "\ud800",
]
JUNK += [[], {}, [[]], ["range"], ["split", "p"], {"p": "1"}, "0", "-1", "1e400", "log(0)", "9^9^9^9", "p < 1", "²"]
TOKENS = [*"()+-*/^,=<>` 019.e", " and ", " not ", "total(", "piecewise((", "p", "log(", "integer(", "pi", "true"]


def with_problem(**changes):
    return {**TRUE["coin"], "problem": {**TRUE["coin"]["problem"], **changes}}


def slots(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from slots(value[key])


def mutated(certificate, rng):
    certificate = copy.deepcopy(certificate)
    holder, key = rng.choice(list(slots(certificate)))
    old, kind = holder[key], rng.random()
    if isinstance(old, str) and kind < 0.5:
        place = rng.randrange(len(old) + 1)
        holder[key] = old[:place] + rng.choice(TOKENS) + old[place + rng.randrange(2) :]
    elif kind < 0.85:
        holder[key] = rng.choice(JUNK)
    else:
        del holder[key]
    return certificate


def test_fuzz(count=1000, seed=17):
    rng, outcomes = random.Random(seed), []
    short = [certificate for certificate in TRUE.values() if len(json.dumps(certificate)) < 1300]
    for _ in range(count):
        try:
            outcomes.append(type(verify(mutated(rng.choice(short), rng))))
        except (Malformed, Unproved) as failure:
            assert str(failure).isprintable()
            outcomes.append(type(failure))
    assert min(map(outcomes.count, (Malformed, Unproved, str))) > count / 200


@pytest.mark.parametrize(
    ("certificate", "message"),
    [
        ([], "the certificate: expected an object"),
        ({**TRUE["coin"], "version": 2}, "later checker"),
        ({**TRUE["coin"], "version": True}, "version"),
        (with_problem(note="trust me"), "problem: expected only .* not 'note'"),
        (with_problem(likelihood="p^9*(1-q)"), "problem.likelihood, at character 9: 'q' is no parameter"),
        (with_problem(likelihood="__import__(p)"), "is not a function"),
        (with_problem(likelihood="p\n + 1"), "one line"),
        (with_problem(likelihood="p < 1"), "expected a number"),
        (with_problem(space="p"), "expected a condition"),
        (with_problem(log_likelihood="p"), "either likelihood or log_likelihood"),
        (with_problem(data={"p": ["1"]}), "named once"),
        (with_problem(data={"x": [0.1]}), r"problem.data.x\[0\]: expected a number as text"),
        (with_problem(data={"x": ["1"], "y": ["1", "2"]}, likelihood="total(x*y)"), "all of one length"),
        (with_problem(likelihood="(" * 10**5 + "p"), "nested more than"),
        (with_problem(likelihood="-" * 10**5 + "p"), "nested more than"),
        (with_problem(likelihood="p+" * 10**6 + "p"), "at most 1,000,000 characters"),
        (with_problem(likelihood="1e99999*p"), "exponent up to 400"),
        (with_problem(data={"x": ["1"] * 200}, likelihood="total(x*total(x*total(x*p)))"), "more than 3,000,000"),
        (with_problem(likelihood="piecewise((1, 0 < " * 40 + "p" + " < 2))" * 40), "more than 3,000,000"),
        (with_problem(data={"x": ["1"] * 3000}, likelihood=f"product(x + {'7' * 99_000})"), "more than 3,000,000"),
        (with_problem(parameters=[f"p{k}" for k in range(1001)]), "from 1 to 1,000 names"),
        ({**TRUE["coin"], "proof": {**TRUE["coin"]["proof"], "precision": 10**9}}, "proof.precision"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_fault_is_named_quickly(certificate, message):
    start = time.process_time()
    with pytest.raises(Malformed, match=message):
        verify(certificate)
    assert time.process_time() - start < 2


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "not JSON"),
        (b'{"version": 1,\n}', "line 2"),
        (b"\xff\xfe\xfa", "not JSON"),
        (b"[" * 10**6, "nested too deeply"),
        (b'{"version": ' + b"9" * 10**5 + b"}", "not JSON"),
        (b'{"claim": 1, "claim": 2}', "'claim' is given twice"),
        (b" " * (document.MAX_BYTES + 1), "at most 16,000,000 bytes"),
        (b"[" + b"{}," * 5_000_000, "at most 1,000,000 values"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_is_no_json(content, message):
    with pytest.raises(Malformed, match=message):
        document.load(content)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_as_windows_saves_it(encoding):
    text = certificates.as_json(TRUE["coin"]).replace("\n", "\r\n")
    assert document.load(text.encode(encoding)) == TRUE["coin"]


def with_witness(formula, precision=128):
    certificate = {**TRUE["open end"], "problem": {"parameters": ["p"], "likelihood": formula, "space": "true"}}
    proof = {**certificate["proof"]["supremum"], "lower": ["point", {"p": "1/3"}]}
    return {**certificate, "proof": {"precision": precision, "supremum": proof}}


@pytest.mark.parametrize(
    ("certificate", "place"),
    [
        (with_witness("besselk(999999, 999999 + p)", 20_000), r"proof.supremum.lower \(point\)"),  # within FLINT
        (with_problem(likelihood="p+" * 400_000 + "p"), "reading the certificate"),
    ],
)
def test_costly_work_is_stopped(certificate, place):
    with pytest.raises(Malformed, match=f"^{place}: too costly for a timeout of 1.5 s"):
        checker.verify_within(certificate, timeout=1.5)


@pytest.mark.skipif(not hasattr(signal, "SIGPROF"), reason="needs a timer of CPU time")
@pytest.mark.parametrize("timeout", [0.3, 0, -1, float("nan")])
def test_neither_the_callers_handler_nor_an_odd_timeout_lifts_the_limit(timeout):
    before = signal.signal(signal.SIGPROF, signal.SIG_IGN)
    try:
        with pytest.raises(Malformed, match="reading the certificate: too costly"):
            checker.verify_within(with_problem(likelihood="p+" * 400_000 + "p"), timeout)
    finally:
        signal.signal(signal.SIGPROF, before)


@pytest.mark.parametrize(
    "setting",
    [
        *[f"multiprocessing.set_start_method({method!r})" for method in multiprocessing.get_all_start_methods()],
        "vars(signal).pop('SIGPROF', None)",
    ],
)
def test_each_systems_way_of_starting_a_process(setting, tmp_path):
    """macOS spawns, Python 3.14 has a fork server, and Windows has no timer. The script has no guard on __main__."""
    shutil.copytree(FOLDER, tmp_path / "checker")
    lines = ["import multiprocessing, signal, checker", setting, f"print(checker.verify_within({TRUE['coin']!r}))"]
    (tmp_path / "script.py").write_text("\n".join(lines))
    run = subprocess.run([sys.executable, tmp_path / "script.py"], capture_output=True, text=True)
    assert run.stdout == verify(TRUE["coin"]) + "\n"


@pytest.mark.skipif(not hasattr(signal, "SIGPROF"), reason="needs a timer of CPU time")
def test_deep_nesting_is_not_blamed_on_the_time():
    nested = []
    for _ in range(10**5):
        nested = [nested]
    with pytest.raises(Malformed, match="reading the certificate: nested too deeply"):
        checker.verify_within(with_problem(space=nested))


def test_a_verdict_within_the_time_is_the_same():
    assert checker.verify_within(TRUE["coin"]) == verify(TRUE["coin"])
    with pytest.raises(Unproved, match=r"^proof.numerator.upper\["):
        checker.verify_within(with_problem(likelihood="p^9*(1-p)^7"))
    with pytest.raises(Malformed, match="problem.space"):
        checker.verify_within(with_problem(space="p"))


def test_the_schema_is_the_readers():
    assert SCHEMA.read_text() == schema_text()
    validator = jsonschema.Draft202012Validator(json.loads(schema_text()))
    assert all(validator.is_valid(TRUE[name]) for name in ("coin", "kinks", "joint set", "whole set", "local"))
    assert not validator.is_valid(with_problem(note="trust me"))


def test_the_checker_is_short():
    assert sum(len(path.read_text().splitlines()) for path in FOLDER.glob("*.py")) <= 2500


def test_a_copy_runs_alone(tmp_path):
    shutil.copytree(FOLDER, tmp_path / "checker")
    for package in ("exactev", "numpy", "scipy", "sympy", "mpmath"):
        (tmp_path / f"{package}.py").write_text("raise SystemExit(99)")
    files = {0: TRUE["gamma"], 1: with_problem(likelihood="p^9*(1-p)^7"), 2: {}}
    for code, certificate in files.items():
        (tmp_path / "proof.json").write_text(json.dumps(certificate))
        for timeout in ([], ["9" * 5000]):
            command = [sys.executable, "-m", "checker", "proof.json", *timeout]
            run = subprocess.run(command, cwd=tmp_path, capture_output=True)
            assert (run.returncode, b"Verified" in run.stdout, b"Traceback" in run.stderr) == (code, not code, False)
