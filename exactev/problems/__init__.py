"""Data files, problem files and batches."""

from exactev.problems.batches import Batch, results_to_csv
from exactev.problems.data import read_table
from exactev.problems.references import write_references
from exactev.problems.results import read_results
from exactev.problems.solving import check_file, read_problems, solve_file
from exactev.problems.sources import TableProblems, read_batch
from exactev.problems.validation import schema

__all__ = [
    "Batch",
    "TableProblems",
    "check_file",
    "read_batch",
    "read_problems",
    "read_results",
    "read_table",
    "results_to_csv",
    "schema",
    "solve_file",
    "write_references",
]
