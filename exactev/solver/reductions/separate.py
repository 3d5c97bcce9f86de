"""Groups of parameters that nothing ties together."""

from itertools import product

from exactev.budget import check_time
from exactev.formula import stated
from exactev.formula.algebra import add, terms_of
from exactev.formula.graph import INFINITY, Node
from exactev.proof.candidates import Candidate
from exactev.proof.goals import Problem
from exactev.proof.steps import Separation
from exactev.solver.rules import Attempt, Declined, Lemma, rule
from exactev.solver.smooth import Smooth, on_polyhedron


@rule(
    "separation", "On a product of sets, the supremum of a sum of finite terms is the sum of their suprema.", final=True
)
def separation(smooth: Smooth) -> Attempt:
    groups = _independent_groups(smooth)
    if len(groups) < 2:
        return Declined("all the parameters are tied together")
    offers = []
    for group in groups:
        names = tuple(variable for variable in smooth.names if variable in group)
        objective = add(*[term for term in terms_of(smooth.objective) if term.names & group])
        limits = [limit for limit in smooth.constraints if limit.margin.names & group]
        condition = stated.all_of(*[limit.condition() for limit in limits])
        problem = Problem(stated.exp(objective), condition, names, smooth.problem.integers & group)
        part = on_polyhedron(problem, objective, limits) or problem
        if objective.names:
            yield Separation(names)
        offers.append((yield part if objective.names else Lemma(part)))
        if not offers[-1]:
            return []
    constant = add(*[term for term in terms_of(smooth.objective) if not term.names])
    return [_combined(constant, parts) for parts in product(*offers)]


def _independent_groups(smooth: Smooth) -> list[frozenset[str]]:
    groups = [frozenset([variable]) for variable in smooth.names]
    for part in (*terms_of(smooth.objective), *[limit.margin for limit in smooth.constraints]):
        linked = [group for group in groups if not group.isdisjoint(part.names)]
        if len(linked) > 1:
            groups = [group for group in groups if group not in linked] + [frozenset().union(*linked)]
    return groups


def _combined(constant: Node, parts: tuple[Candidate, ...]) -> Candidate:
    check_time()
    values = [part.value for part in parts]
    value = INFINITY if INFINITY in values else add(constant, *values)
    return Candidate(value, (), parts[0].kind).joined(*parts)
