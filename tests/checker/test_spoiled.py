"""True certificates verify. Spoiled so that their claims are false, or their proofs incomplete, they do not."""

import copy
import random
from fractions import Fraction

import pytest

from exactev.checker import Malformed, Unproved, verify
from exactev.checker.document import LOWER, UPPER
from tests.checker.samples import ANSWERS, STORED, stored

TRUE = stored()


def fails(certificate):
    with pytest.raises(Unproved):
        verify(certificate)


def sides(certificate):
    return [part for part in certificate["proof"].values() if isinstance(part, dict) and "log_lower" in part]


def step_lists(certificate):
    proof = certificate["proof"]
    inside = [each["steps"] for each in proof.get("inside", ())]
    return [
        steps
        for steps in (*[side["upper"] for side in sides(certificate)], *proof.get("outside", ()), *inside)
        if steps
    ]


def moved(text, amount):
    return str(Fraction(text) + amount)


def test_the_stored_certificates_verify_and_use_every_inference():
    assert TRUE.keys() == ANSWERS.keys()
    assert all("\nVerified: " in verify(certificate) for certificate in TRUE.values())
    assert [rule for rule in (*UPPER, *LOWER) if f'["{rule}"' not in STORED.read_text()] == []


@pytest.mark.parametrize("name", TRUE)
def test_a_bound_moved(name):
    """In the claim alone; and in the proof as well, so that only the inferences stand in the way."""
    for key, direction in (("log_lower", 1), ("log_upper", -1)):
        if "oo" not in TRUE[name]["claim"][key]:
            spoiled = copy.deepcopy(TRUE[name])
            spoiled["claim"][key] = moved(spoiled["claim"][key], direction * Fraction(1, 10**19))
            fails(spoiled)
        for place, side in enumerate(sides(TRUE[name])):
            if "oo" not in side["log_lower"] + side["log_upper"]:
                spoiled = copy.deepcopy(TRUE[name])
                for part in (sides(spoiled)[place], spoiled["claim"]):
                    part |= {
                        end: moved(part[end], direction * Fraction(1, 10**19))
                        for end in ("log_lower", "log_upper")
                        if "oo" not in part[end]
                    }
                with pytest.raises(Unproved, match=r"^proof\.\w+\.(lower|upper)"):
                    verify(spoiled)


@pytest.mark.parametrize("name", TRUE)
def test_a_leaf_dropped_or_a_case_left_out(name):
    rng = random.Random(name)
    for place, steps in enumerate(step_lists(TRUE[name])):
        cases = [index for index, step in enumerate(steps) if step[0] in ("split", "sign", "either")]
        for index in [len(steps) - 1, *rng.sample(cases, min(2, len(cases)))]:
            spoiled = copy.deepcopy(TRUE[name])
            del step_lists(spoiled)[place][index]
            fails(spoiled)


@pytest.mark.parametrize("name", [name for name in TRUE if "data" in TRUE[name]["problem"]])
def test_a_datum_changed(name):
    for column in TRUE[name]["problem"]["data"]:
        spoiled = copy.deepcopy(TRUE[name])
        values = spoiled["problem"]["data"][column]
        values[0] = moved(values[0], Fraction(1, 10**8))
        fails(spoiled)


@pytest.mark.parametrize("name", TRUE)
def test_the_proof_of_another_problem(name):
    kind = TRUE[name]["claim"]["kind"]
    for other in [each for key, each in TRUE.items() if key != name and each["claim"]["kind"] == kind][:5]:
        with pytest.raises((Unproved, Malformed)):
            verify({**other, "problem": TRUE[name]["problem"]})


@pytest.mark.parametrize("name", ["two pieces", "whole set", "profile set"])
def test_a_piece_moved_or_left_out(name):
    amount = 1 if name == "whole set" else Fraction(1, 10**15)
    for end in ("lower", "upper"):
        for shift in (-amount, amount):
            spoiled = copy.deepcopy(TRUE[name])
            piece, inside = spoiled["claim"]["pieces"][0], spoiled["proof"]["inside"][0]
            piece[end] = [moved(each, shift) for each in piece[end]]
            if name != "profile set":
                inside["start"], inside["stop"] = piece["lower"][1], piece["upper"][0]
            fails(spoiled)
    spoiled = copy.deepcopy(TRUE[name])
    del spoiled["claim"]["pieces"][0], spoiled["proof"]["inside"][0], spoiled["proof"]["outside"][0]
    fails(spoiled)
