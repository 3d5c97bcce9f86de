"""Normal samples, from data or from their summaries."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq

from exactev.errors import InvalidInput
from exactev.formula import stated
from exactev.formula.graph import Node, name, number
from exactev.models.cells import (
    Cells,
    as_cells,
    has_named_columns,
    is_column,
    levels,
    named_columns,
    refuse_summary_names,
    suffixes,
)
from exactev.models.margins import marked_rows
from exactev.models.model import (
    POSITIVE,
    PROBABILITY,
    PROFILE,
    REAL,
    Model,
    all_equal,
    build,
    check_parameter_count,
    formula,
    opposed,
    ready,
)
from exactev.models.numbers import read_numbers
from exactev.models.sample import Sample, check_lengths
from exactev.models.tables import crossed_names
from exactev.reading.data_read import note_statistics

_EITHER = "give either the data, or all of the summaries n=, mean= and sd="


class Summary(NamedTuple):
    size: int
    mean: fmpq
    scatter: fmpq

    @classmethod
    def of(cls, sample: Sample) -> "Summary":
        if not sample.size:
            raise InvalidInput("a group has no observations; remove it")
        return cls(sample.size, sample.mean("x"), sample.scatter("x", "x"))

    def squares(self, mu: str) -> Node:
        return formula("s + n*(mu - mean)^2", s=self.scatter, n=self.size, mu=name(mu), mean=self.mean)


def normal_density(size: int, squares: Node, sigma: str = "sigma") -> Node:
    """Of `size` residuals with this sum of squares."""
    return formula(
        "exp(-n/2*log(2*pi) - n*log(sigma) - squares/(2*sigma^2))", n=size, squares=squares, sigma=name(sigma)
    )


def _from_data(label: str, x: Any, counts: Any = None) -> Summary:
    return Summary.of(Sample.of(counts, x=read_numbers(label, x)))


def _from_summaries(data: Sequence[Any], n: Any, mean: Any, sd: Any, groups: int | None) -> list[Summary] | None:
    """None if the data themselves are given. sd has the divisor n - 1."""
    if n is mean is sd is None and data[0] is not None:
        return None
    if any(each is None for each in (n, mean, sd)) or any(each is not None for each in data):
        raise InvalidInput(_EITHER)
    given = Sample.of(
        n=read_numbers("n", n).whole(1), mean=read_numbers("mean", mean), sd=read_numbers("sd", sd).not_negative()
    )
    if groups is not None and given.size != groups:
        raise InvalidInput(f"n, mean and sd describe {given.size} samples, but this model has {groups}")
    rows = [(given["n"][i], given["mean"][i], given["sd"][i]) for i in range(given.size)]
    return [Summary(int(size.p), centre, (size - 1) * spread**2) for size, centre, spread in rows]


def _groups(
    groups: Mapping[str, Summary], equal_variances: bool, options: Mapping[str, Any], of: str = "", **details: Any
) -> Model:
    """The keys are the names of the means. `of` follows the names of the statistics of a single sample."""
    for mu, group in groups.items():
        named = {"sample size": group.size, "sample mean": group.mean, "sum of squares about the mean": group.scatter}
        note_statistics(named, f" in group {mu.removeprefix('mu').lstrip('_')}" if len(groups) > 1 else of)
    if equal_variances:
        squares = stated.add(*[group.squares(mu) for mu, group in groups.items()])
        sigmas, likelihood = ["sigma"], normal_density(sum(group.size for group in groups.values()), squares)
    else:
        sigmas = [f"sigma{mu.removeprefix('mu')}" for mu in groups]
        parts = zip(groups.items(), sigmas, strict=True)
        likelihood = stated.mul(*[normal_density(group.size, group.squares(mu), sigma) for (mu, group), sigma in parts])
    if len(groups) > 1:
        details.setdefault("named", _equal_means(list(groups)))
    return build(likelihood, dict.fromkeys(groups, REAL) | dict.fromkeys(sigmas, POSITIVE), options, **details)


def _equal_means(names: Sequence[str]) -> dict[str, Node]:
    return opposed("equal means", "unequal means", all_equal(names))


@ready
def normal(
    x: Any = None, *, counts: Any = None, n: Any = None, mean: Any = None, sd: Any = None, **options: Any
) -> Model:
    """One normal sample."""
    (summary,) = _from_summaries([x, counts], n, mean, sd, 1) or [_from_data("x", x, counts)]
    return _groups({"mu": summary}, True, options)


@ready
def paired(x: Any, y: Any, *, counts: Any = None, **options: Any) -> Model:
    """Pairs whose differences x - y are normal."""
    pairs = Sample.of(counts, x=read_numbers("x", x), y=read_numbers("y", y))
    scatter = pairs.scatter("x", "x") - 2 * pairs.scatter("x", "y") + pairs.scatter("y", "y")
    return _groups(
        {"mu": Summary(pairs.size, pairs.mean("x") - pairs.mean("y"), scatter)},
        True,
        options,
        of=" (of the differences)",
    )


def _by_label(x: Any, group: Any, counts: Any) -> dict[str, Summary]:
    sample, labels = Sample.of(counts, x=read_numbers("x", x)), as_cells("group", group)
    check_lengths(sample["x"].cells, labels)
    sample["x"].cells.refuse_summaries([marked_rows(labels)])
    groups = levels(labels)
    check_parameter_count(len(groups))
    return {label: Summary.of(sample.only(rows)) for label, rows in groups.items()}


@ready
def two_normals(
    x: Any = None,
    y: Any = None,
    *,
    group: Any = None,
    equal_variances: bool = True,
    n: Any = None,
    mean: Any = None,
    sd: Any = None,
    **options: Any,
) -> Model:
    """Two independent normal samples: x and y, or x split by `group`, whose first label has the mean mu1."""
    summaries = _from_summaries([x, y, group], n, mean, sd, 2)
    if summaries is None and (y is None) == (group is None):
        raise InvalidInput("give the second sample as y, or give each x its label in group=")
    if isinstance(y, Cells) and y.are_words():
        raise InvalidInput(f"{y.name} holds no numbers; if it labels the groups, give it as group=")
    if summaries is None:
        summaries = list(_by_label(x, group, None).values()) if y is None else [_from_data("x", x), _from_data("y", y)]
    if len(summaries) != 2:
        raise InvalidInput(f"group must have 2 labels, not {len(summaries)}; one_way takes any number")
    return _groups(dict(zip(("mu1", "mu2"), summaries, strict=True)), equal_variances, options)


def _samples(label: str, samples: Any) -> dict[str, Any]:
    """From named columns or a list of columns, by the name of each one's mean."""
    if has_named_columns(samples):
        columns = named_columns(label, samples)
        refuse_summary_names(label, list(columns))
        return {f"mu_{key}": column for key, column in zip(suffixes(list(columns)), columns.values(), strict=True)}
    if getattr(samples, "ndim", 1) > 1:
        raise InvalidInput(f"the samples in {label} may be the rows or the columns of this array; give a list of them")
    if not is_column(samples) or not all(map(is_column, samples := list(samples))):
        raise InvalidInput(
            f'{label} must hold several samples, as in {{"a": [1, 2], "b": [3, 5]}}, or come with labels'
        )
    return {f"mu{i + 1}": column for i, column in enumerate(samples)}


@ready
def one_way(
    x: Any = None,
    group: Any = None,
    *,
    counts: Any = None,
    equal_variances: bool = True,
    n: Any = None,
    mean: Any = None,
    sd: Any = None,
    **options: Any,
) -> Model:
    """Normal groups: x with a label for each value, or x as several samples."""
    if summaries := _from_summaries([x, group, counts], n, mean, sd, None):
        groups = {f"mu{i + 1}": summary for i, summary in enumerate(summaries)}
    elif group is not None:
        groups = {f"mu_{label}": summary for label, summary in _by_label(x, group, counts).items()}
    else:
        groups = {mu: _from_data(f"the sample of {mu}", each, counts) for mu, each in _samples("x", x).items()}
    if len(groups) < 2:
        raise InvalidInput("one_way needs two groups or more; normal takes one")
    return _groups(groups, equal_variances, options)


@ready
def two_way(x: Any, row: Any, column: Any, **options: Any) -> Model:
    """Normal groups crossed by two labels, with a mean for each cell."""
    sample, factors = Sample.of(x=read_numbers("x", x)), [as_cells("row", row), as_cells("column", column)]
    for factor in factors:
        check_lengths(sample["x"].cells, factor)
    rows, columns = ({label: set(places) for label, places in levels(each).items()} for each in factors)
    check_parameter_count(len(rows) * len(columns))
    names, groups = crossed_names("mu", list(rows), list(columns)), {}
    for line, (first, mine) in zip(names, rows.items(), strict=True):
        for mu, (second, theirs) in zip(line, columns.items(), strict=True):
            if not mine & theirs:
                raise InvalidInput(f"no row has both {first} and {second}; use linear for a design with empty cells")
            groups[mu] = Summary.of(sample.only(list(mine & theirs)))
    means = [list(map(name, line)) for line in names]
    parallel = [
        stated.equal(stated.subtract(line[j], line[0]), stated.subtract(means[0][j], means[0][0]))
        for line in means[1:]
        for j in range(1, len(line))
    ]
    named = (
        opposed("no interaction", "interaction", stated.all_of(*parallel))
        | opposed("no row effect", "row effect", stated.all_of(*map(all_equal, zip(*names, strict=True))))
        | opposed("no column effect", "column effect", stated.all_of(*map(all_equal, names)))
    )
    return _groups(groups, True, options, named=named | _equal_means(list(groups)))


@ready
def repeated_measures(conditions: Any, **options: Any) -> Model:
    """One column for each condition and one row for each subject; the subjects' own levels are profiled out."""
    is_matrix = isinstance(conditions, np.ndarray) and conditions.ndim == 2
    columns = _samples("conditions", list(conditions.T) if is_matrix else conditions)
    check_parameter_count(len(columns))
    if len(columns) < 2:
        raise InvalidInput("repeated_measures needs two conditions or more")
    sample = Sample.of(**{mu: read_numbers(f"the sample of {mu}", each) for mu, each in columns.items()})
    between_subjects = sum(sample.scatter(a, b) for a in columns for b in columns) / len(columns)
    residual = sum(sample.scatter(mu, mu) for mu in columns) - between_subjects
    shifts = [Summary(sample.size, sample.mean(mu), fmpq(0)).squares(mu) for mu in columns]
    return build(
        normal_density(sample.size * len(columns), stated.add(number(residual), *shifts)),
        dict.fromkeys(columns, REAL) | {"sigma": POSITIVE},
        options,
        kind=PROFILE,
        named=_equal_means(list(columns)),
    )


@ready
def normal_mixture(x: Any, *, counts: Any = None, equal_variances: bool = True, **options: Any) -> Model:
    """A share w of the values is normal about mu1, and the rest about mu2."""
    sample = Sample.of(counts, x=read_numbers("x", x))
    sigmas = ("sigma", "sigma") if equal_variances else ("sigma1", "sigma2")
    mixed = sample.total(
        "log(w*exp(-(x - mu1)^2/(2*s1^2))/s1 + (1 - w)*exp(-(x - mu2)^2/(2*s2^2))/s2)",
        s1=name(sigmas[0]),
        s2=name(sigmas[1]),
    )
    space = {"w": PROBABILITY, "mu1": REAL, "mu2": REAL} | dict.fromkeys(sigmas, POSITIVE)
    return build(formula("exp(mixed - n/2*log(2*pi))", mixed=mixed, n=sample.size), space, options)
