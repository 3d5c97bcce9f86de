"""The work that methods of likelihoods and results hand to a higher layer. `exactev.wiring` supplies each function."""

from collections.abc import Callable
from typing import Any

explain: Callable[[Any, str], str]
latex_of: Callable[[object], str | None]
plot: Callable[..., Any]
symbolic_likelihood: Callable[..., Any]
