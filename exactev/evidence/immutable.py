"""What likelihoods and results share: they never change, they display in a notebook, and some explain themselves."""

from functools import cache
from inspect import get_annotations
from typing import Any

from exactev import delegates


class Displayed:
    def _repr_latex_(self) -> str | None:
        return delegates.latex_of(self)


class Explainable:
    def explain(self, format: str = "text") -> str:
        """The working, as "text", "markdown" or "latex"."""
        return delegates.explain(self, format)


class Immutable(Displayed):
    """Each public attribute is set once, when the object is made."""

    def _may_set(self, attribute: str) -> bool:
        return attribute not in self.__dict__ and not hasattr(type(self), attribute)

    def __setattr__(self, attribute: str, value: Any) -> None:
        if attribute[0] != "_" and not self._may_set(attribute):
            raise AttributeError(f"a {type(self).__name__} cannot be changed; make a new one")
        object.__setattr__(self, attribute, value)

    def __delattr__(self, attribute: str) -> None:
        raise AttributeError(f"a {type(self).__name__} cannot be changed; make a new one")


class Sealed(Immutable):
    """It takes no public attribute but those that its class annotates."""

    def _may_set(self, attribute: str) -> bool:
        return attribute not in self.__dict__ and attribute in _annotated(type(self).__mro__)


@cache
def _annotated(classes: tuple[type, ...]) -> frozenset[str]:
    return frozenset(attribute for each in classes for attribute in get_annotations(each))
