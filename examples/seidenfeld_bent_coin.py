"""Seidenfeld's bent coin: pooling two tosses and combining them by Dempster's rule give different support.

The coin's chance of heads is 9/10 or 3/10. It lands heads, then tails.
"""

from exactev import Likelihood
from exactev.belief import compare_pooling

space = {"p": "{0.3, 0.9}"}
head, tail = Likelihood("p", space), Likelihood("1 - p", space)

table = compare_pooling([head, tail], ["p = 0.9", "p = 0.3"])
high, low = table.rows
pooled_ratio = high.pooled_plausibility / low.pooled_plausibility
combined_ratio = high.combined_plausibility / low.combined_plausibility

print(table)
print(f"plausibility ratio: {pooled_ratio.exact} pooled, {combined_ratio.exact} combined")
