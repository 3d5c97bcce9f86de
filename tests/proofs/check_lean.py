"""The checks that need Lean. `.ci/lean` runs them; the file's name keeps them out of the ordinary test run."""

import itertools
import random
import shutil
import subprocess
from fractions import Fraction
from pathlib import Path

import pytest

import exactev
from proofs.table import LEAN, lean_claims


def lake(project, *arguments, stdin=None):
    return subprocess.run(
        ["lake", *arguments], cwd=project, input=stdin, capture_output=True, encoding="utf-8", timeout=600
    )


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """A copy of the Lean project, built from nothing."""
    project = tmp_path_factory.mktemp("proofs") / "lean"
    shutil.copytree(LEAN, project, ignore=shutil.ignore_patterns(".lake"))
    build = lake(project, "build")
    assert build.returncode == 0, build.stdout + build.stderr
    return project


def test_the_audit_sees_every_claim(built):
    assert f"audited {len(lean_claims())} claims" in lake(built, "build").stdout


def test_the_kernel_accepts_the_compiled_proofs(built):
    replay = lake(built, "env", "leanchecker", "Evidence")
    assert replay.returncode == 0, replay.stdout + replay.stderr


def added(text, file="Witnesses"):
    return file, "\nend Evidence", f"\n{text}\nend Evidence"


FAULTS = {
    "sorry": (added("theorem planted : 1 = 2 := sorry"), "declaration uses `sorry`"),
    "sorry with its warning silenced": (
        added("set_option warningAsError false in\ntheorem planted : 1 = 2 := sorry"),
        "rests on sorryAx",
    ),
    "axiom": (added("axiom planted : False"), "planted, which is not an allowed axiom"),
    "trust in the compiler": (added("theorem planted : 2 + 2 = 4 := by native_decide"), "not an allowed axiom"),
    "contradictory assumption": (
        ("Claims/LikelihoodSet", "(hk : 1 < k)", "(hk : 1 < k) (_absurd : k < 1)"),
        "meet all its assumptions",
    ),
    "claim without a model": (added("theorem planted (h : 1 < 0) : 1 < 0 := h", "Claims/Coherence"), "has no witness"),
    "0/0 = 0": (("Definitions", "if a = 0 then .fin 1", "if a = 0 then .fin 0"), "ediv 0 0 = Ext.fin 1"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_fails_the_build(built, tmp_path, fault):
    (module, old, new), complaint = FAULTS[fault]
    project = Path(shutil.copytree(built, tmp_path / "lean"))
    file = project / "Evidence" / f"{module}.lean"
    source = file.read_text(encoding="utf-8")
    assert source.count(old) == 1
    file.write_text(source.replace(old, new), encoding="utf-8")
    build = lake(project, "build")
    assert build.returncode != 0
    assert complaint in build.stdout


def cases():
    """Every triple of subsets of three small tables with ties and zeros, then random tables of up to 8 points."""
    for values in [(1, 0), (4, 2, 1), (0, 3, 3)]:
        for masks in itertools.product(range(2 ** len(values)), repeat=3):
            yield *masks, Fraction(2), [Fraction(value) for value in values]
    draw = random.Random(0)
    for _ in range(1000):
        top = draw.choice([3, 12, 10**20])
        values = [Fraction(draw.randint(0, top), draw.randint(1, top)) for _ in range(draw.randint(1, 8))]
        if any(values):
            yield *(draw.getrandbits(len(values)) for _ in "ABR"), 1 + Fraction(draw.randint(1, 12), 4), values


def engine_answers(a, b, r, k, values):
    """The line that Evaluate.lean prints, by the engine."""
    labels = [f"t{i}" for i in range(len(values))]
    f = exactev.Likelihood.from_table(dict(zip(labels, values, strict=True)))
    A, B, R = ({label for i, label in enumerate(labels) if mask >> i & 1} for mask in (a, b, r))
    level = f.hypothesis(f.likelihood_set(k))
    members = sum(2**i for i, label in enumerate(labels) if not f.is_empty(level & f.hypothesis({label})))

    def conditional(question, *hypotheses):
        try:
            return question(*hypotheses, given=R).exact
        except exactev.Undefined:
            return "undefined"

    questions = [(f.likeliness, A), (f.unlikeliness, A), (f.weight, A, B), (f.weight, A)]
    return " ".join(map(str, [members, f.likeliness(A).exact, *(conditional(*each) for each in questions)]))


def test_the_finite_model_agrees_with_the_engine(built):
    problems = list(cases())
    lines = [" ".join(map(str, [*masks_and_level, *values])) for *masks_and_level, values in problems]
    run = lake(built, "env", "lean", "--run", "Evaluate.lean", stdin="\n".join(lines) + "\n")
    assert run.returncode == 0, run.stdout + run.stderr
    assert {"oo", "undefined", "0"} <= set(run.stdout.split())
    for line, problem, answer in zip(lines, problems, run.stdout.splitlines(), strict=True):
        assert engine_answers(*problem) == answer, line
