"""The families of scipy.stats, under its names and parameters, to any number of proved digits."""

from collections.abc import Callable
from functools import cache
from inspect import Parameter, Signature
from typing import Any

from exactev.budget import DEFAULT_TIMEOUT
from exactev.distributions import families as _families  # noqa: F401 (it fills FAMILIES)
from exactev.distributions.distribution import Distribution
from exactev.distributions.record import FAMILIES, Family
from exactev.errors import InvalidInput
from exactev.reading.names import did_you_mean, shorten

NAMES = tuple(sorted(FAMILIES))
__all__ = ["NAMES", "Distribution", "named"]
__all__ += NAMES


class UnknownFamily(InvalidInput, AttributeError):
    """`hasattr` must see an AttributeError."""


def record_of(name: str) -> Family:
    if not isinstance(name, str) or name not in FAMILIES:
        raise UnknownFamily(
            f"there is no family {shorten(str(name))!r}; exactev.distributions.NAMES lists them"
            + did_you_mean(str(name), FAMILIES)
        )
    return FAMILIES[name]


def named(name: str) -> Callable[..., Distribution]:
    """The family of this name."""
    return _constructor(record_of(name))


@cache
def _constructor(family: Family) -> Callable[..., Distribution]:
    def construct(*parameters: Any, timeout: float | None = DEFAULT_TIMEOUT, **by_name: Any) -> Distribution:
        return Distribution(family, parameters, by_name, timeout)

    defaults = {"loc": 0, "scale": 1}
    kind = Parameter.POSITIONAL_OR_KEYWORD
    shown = [Parameter(key, kind, default=defaults.get(key, Parameter.empty)) for key in family.parameters]
    construct.__name__ = construct.__qualname__ = family.name
    construct.__module__, construct.__doc__ = __name__, f"The distribution that scipy.stats calls {family.name}."
    timeout = Parameter("timeout", Parameter.KEYWORD_ONLY, default=DEFAULT_TIMEOUT)
    construct.__dict__["__signature__"] = Signature([*shown, timeout])
    return construct


def __getattr__(name: str) -> Callable[..., Distribution]:
    globals()[name] = found = named(name)
    return found


def __dir__() -> list[str]:
    return __all__
