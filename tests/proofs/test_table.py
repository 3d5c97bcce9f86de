"""The Python proofs pass, and the table stays in step with the files."""

import re

import pytest

from proofs import __main__ as command
from proofs.table import LEAN, claims, lean_claims, python_proofs


@pytest.mark.parametrize("name", python_proofs())
def test_proof(name):
    python_proofs()[name]()


def test_the_table_cites_exactly_the_proofs_that_exist():
    assert {name for row in claims() for name in row.python} == set(python_proofs())
    assert {name for row in claims() for name in row.lean} == set(lean_claims())


def test_every_row_has_a_verdict_and_says_what_backs_it():
    assert len(claims()) > 20
    for row in claims():
        assert row.verdict and row.truth, row.claim
        assert row.lean or row.python or "argued in prose only" in row.backing.lower(), row.claim
        if row.verdict.startswith("fails"):
            assert row.python, f"{row.claim} needs a counterexample"


def test_the_audit_imports_every_lean_file():
    files = {".".join(file.relative_to(LEAN).with_suffix("").parts) for file in (LEAN / "Evidence").rglob("*.lean")}
    assert set(re.findall(r"^import (\S+)", (LEAN / "Evidence.lean").read_text(encoding="utf-8"), re.M)) == files


@pytest.mark.parametrize("broken", [None, "bickel.equation_9"])
def test_the_command_prints_the_table_and_fails_with_a_proof(monkeypatch, capsys, broken):
    def fail():
        raise AssertionError

    proofs = {name: fail if name == broken else lambda: None for name in python_proofs()}
    monkeypatch.setattr(command, "python_proofs", lambda: proofs)
    assert command.main() == (1 if broken else 0)
    printed = capsys.readouterr().out
    assert all(row.claim in printed for row in claims())
    assert ("FAILED" in printed) == bool(broken)
