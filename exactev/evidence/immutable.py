"""What likelihoods and results share: they never change, and they display in a notebook."""

from importlib import import_module
from typing import Any


def presentation(module: str) -> Any:
    """A module of the layer above, which loads only when something is shown."""
    return import_module(f"exactev.presentation.{module}")


class Immutable:
    """Each public attribute is set once, when the object is made."""

    def __setattr__(self, attribute: str, value: Any) -> None:
        if not attribute.startswith("_") and (attribute in self.__dict__ or hasattr(type(self), attribute)):
            raise AttributeError(f"a {type(self).__name__} cannot be changed; make a new one")
        super().__setattr__(attribute, value)

    def _repr_latex_(self) -> str | None:
        return presentation("notebook").latex_of(self)  # type: ignore[no-any-return]

    def __delattr__(self, attribute: str) -> None:
        raise AttributeError(f"a {type(self).__name__} cannot be changed; make a new one")
