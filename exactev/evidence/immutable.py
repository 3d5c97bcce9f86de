"""What likelihoods and results share: they never change."""

from typing import Any


class Immutable:
    """Each public attribute is set once, when the object is made."""

    def __setattr__(self, attribute: str, value: Any) -> None:
        if not attribute.startswith("_") and (attribute in self.__dict__ or hasattr(type(self), attribute)):
            raise AttributeError(f"a {type(self).__name__} cannot be changed; make a new one")
        super().__setattr__(attribute, value)

    def __delattr__(self, attribute: str) -> None:
        raise AttributeError(f"a {type(self).__name__} cannot be changed; make a new one")
