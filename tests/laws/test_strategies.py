"""The public strategies, and the lists that the exhaustive search runs through."""

import operator
import pickle
from functools import reduce
from itertools import combinations

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from exactev import InvalidInput, strategies
from exactev.common.subsets import Subset, all_partitions, all_subsets, letters

seeded = settings(max_examples=25, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))


@pytest.mark.parametrize(("points", "bell"), [(1, 1), (2, 2), (3, 5), (4, 15), (5, 52)])
def test_every_subset_and_partition_is_listed_once(points, bell):
    frame = letters(points)
    subsets, partitions = list(all_subsets(frame)), list(all_partitions(frame))
    assert len(subsets) == len(set(subsets)) == 2**points
    assert len(partitions) == len({frozenset(cells) for cells in partitions}) == bell


def test_subsets_keep_their_frame():
    A, B = Subset("ab", "abc"), Subset("bc", "abc")
    complements = [~H for H in (A & B, A | B, A - B, A ^ B)]
    assert complements == [{"a", "c"}, set(), {"b", "c"}, {"b"}]
    assert ~pickle.loads(pickle.dumps(A)) == {"c"}
    assert repr(Subset("ca", "abc")) == "{'a', 'c'}"


@seeded
@given(st.data())
def test_partitions_are_partitions(data):
    f = data.draw(strategies.likelihoods())
    cells = [f.hypothesis(cell) for cell in data.draw(strategies.partitions(f))]
    assert f.is_empty(~reduce(operator.or_, cells)) and not any(map(f.is_empty, cells))
    assert all(f.is_empty(A & B) for A, B in combinations(cells, 2))


@seeded
@given(strategies.tables(min_points=2, max_points=3, zeros=False), strategies.priors("abc"))
def test_tables_and_priors_keep_their_promises(table, prior):
    assert len(table) in (2, 3) and min(table.values()) > 0
    assert sum(prior.values()) == 1 and min(prior.values()) > 0


@seeded
@given(strategies.belief_functions("abcd"), strategies.subsets("abcd"))
def test_belief_functions_live_on_their_frame(belief, H):
    assert belief.belief(H) + belief.plausibility(~H) == 1


@pytest.mark.parametrize(
    "call",
    [
        lambda: strategies.tables(min_points=4, max_points=3),
        lambda: strategies.tables(max_points=27),
        lambda: strategies.likelihoods(4),
        lambda: strategies.conditions(["x"], cuts=[]),
        lambda: strategies.belief_functions(()),
    ],
)
def test_impossible_requests_are_refused(call):
    with pytest.raises(InvalidInput):
        call()
