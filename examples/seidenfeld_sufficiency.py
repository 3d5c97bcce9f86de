"""Seidenfeld on sufficiency: Dempster's rule counts a redundant summary of the data as further evidence.

The number of heads in ten tosses is sufficient, so it gives the support of the whole sequence. Combining it with
other summaries of the same tosses raises that support, though they add nothing.
"""

from functools import reduce
from operator import mul

from exactev import Likelihood
from exactev.belief import compare_pooling

tosses = "HHTHHHTHTH"
space = {"p": "[0, 1]"}
hypotheses = ["p > 1/2"]


def count_of_heads(sequence):
    heads, tails = sequence.count("H"), sequence.count("T")
    return Likelihood(f"binomial({heads + tails}, {heads}) * p^{heads} * (1 - p)^{tails}", space)


whole = reduce(mul, [Likelihood("p" if toss == "H" else "1 - p", space) for toss in tosses])
summaries = [count_of_heads(part) for part in (tosses, tosses[:5], tosses[1::2])]

sufficient = compare_pooling(summaries[:1], hypotheses, joint=whole)
redundant = compare_pooling(summaries, hypotheses, joint=whole)

print(f"The number of heads alone:\n{sufficient}\n")
print(f"With the heads in the first five tosses, and in every second toss:\n{redundant}")
