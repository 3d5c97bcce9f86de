"""Planning an experiment: which outcomes will be strong evidence, with what chance, and how many trials are needed."""

from exactev.design.design import Chances, Design
from exactev.design.region import Region

__all__ = ["Chances", "Design", "Region"]
