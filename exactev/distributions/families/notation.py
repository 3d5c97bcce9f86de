"""The text of the functions that many records use."""

LINE, HALF_LINE, UNIT = ("-oo", "oo"), ("0", "oo"), ("0", "1")


def phi(x: str) -> str:
    """The standard normal density."""
    return f"(exp(-({x})^2/2)/sqrt(2*pi))"


def probit(below: str = "P", above: str = "Q") -> str:
    """The normal quantile, from the smaller of the two tails."""
    return f"Piecewise((-sqrt(2)*erfcinv(2*({below})), 2*({below}) < 1), (sqrt(2)*erfcinv(2*({above})), True))"


def gamma_tails(a: str, x: str, rising: bool = True) -> tuple[str, str]:
    """The cdf and sf of a variable that x, a gamma variate of shape a, rises or falls with."""
    lower, upper = (f"({side}gamma({a}, {x})/gamma({a}))" for side in ("lower", "upper"))
    return (lower, upper) if rising else (upper, lower)


def beta_tails(a: str, b: str, x: str, rest: str = "") -> tuple[str, str]:
    """The same for a beta variate. `rest` is 1 - x, written so that it keeps its digits."""
    return f"betainc_regularized({a}, {b}, 0, {x})", f"betainc_regularized({b}, {a}, 0, {rest or f'1 - ({x})'})"


def choose(n: str, k: str) -> str:
    return f"(gamma({n} + 1)/(gamma({k} + 1)*gamma({n} - ({k}) + 1)))"


def cases(condition: str, then: str, otherwise: str) -> str:
    return f"Piecewise(({then}, {condition}), ({otherwise}, True))"
