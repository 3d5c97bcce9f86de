"""Zadeh's example: two doctors disagree, and Dempster's rule makes certain what both think unlikely."""

from fractions import Fraction

from exactev.belief import BeliefFunction

frame = ["meningitis", "concussion", "tumour"]
combined = {}

for confidence in ("0.99", "0.999", "0.999999"):
    doubt = 1 - Fraction(confidence)
    first = BeliefFunction({"meningitis": confidence, "tumour": doubt}, frame)
    second = BeliefFunction({"concussion": confidence, "tumour": doubt}, frame)
    both = combined[confidence] = first.combine(second)
    print(
        f"confidence {confidence}: conflict {first.conflict(second).exact}, "
        f"Bel(tumour) = {both.belief({'tumour'})}, Pl(meningitis) = {both.plausibility({'meningitis'})}"
    )
