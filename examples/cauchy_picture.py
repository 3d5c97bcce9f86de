"""Draw the README's picture: the Cauchy likelihood of the data -10 and 10, whose 1/8 set has two pieces.

python examples/cauchy_picture.py docs/cauchy.png
"""

import sys

import matplotlib.pyplot as plt

from exactev.models import cauchy

f = cauchy([-10, 10], scale=1)
for piece in f.likelihood_set(8).pieces:
    print("from", piece.lower, "to", piece.upper)

ax = f.plot()
ax.set_title("Cauchy data −10 and 10: the 1/8 set has two pieces")
if len(sys.argv) > 1:
    ax.figure.savefig(sys.argv[1], dpi=120)
plt.close(ax.figure)
