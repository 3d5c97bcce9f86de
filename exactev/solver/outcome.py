"""Names that have moved to `exactev.proof`."""

from exactev.proof.candidates import UNREACHED, Candidate, Move, contenders
from exactev.proof.goals import Problem
from exactev.proof.steps import Step

__all__ = ["UNREACHED", "Candidate", "Move", "Problem", "Step", "contenders"]
