"""Which rules are tried on each kind of goal, and in what order: the cheapest proof first."""

from exactev.proof.goals import FindPoint, Parametric, Problem, StatedProblem
from exactev.solver.line import Univariate
from exactev.solver.reductions import (
    bracket,
    cells,
    curves,
    eliminate,
    faces,
    integers,
    kinks,
    lattice,
    least_squares,
    levels,
    localise,
    majorant,
    margins,
    nested,
    oscillation,
    periodic,
    profiles,
    relax,
    reparametrise,
    separate,
)
from exactev.solver.rules import Goal, Rules
from exactev.solver.smooth import OnSurface, Smooth
from exactev.solver.terminal import attained_range, critical_points, lagrange, newton, paths, points, search

STRATEGY: dict[str, Rules] = {
    "as stated": (paths.divergent_path, lattice.lattice_cases),
    "find a point": (points.feasibility,),
    "no parameter": (points.evaluation,),
    "one parameter": (
        periodic.period,
        reparametrise.recentring,
        oscillation.oscillation,
        bracket.concave_bracket,
        critical_points.smooth_pieces,
    ),
    "several parameters": (
        levels.level_constraint,
        cells.linear_equation,
        attained_range.sole_extreme_point,
        newton.concave_under_rows,
        kinks.kinks_last,
        nested.nested_maximum_over_kinks,
        cells.greatest_branch,
        oscillation.growing_peaks,
        localise.localisation,
        cells.sign_cells,
        integers.enumeration,
        attained_range.attained_range,
    ),
    "parametric": (
        cells.linear_equation,
        nested.nested_maximum_over_kinks,
        cells.sign_cells,
        integers.enumeration,
    ),
    "smooth, in one parameter": (critical_points.one_piece, cells.restatement),
    "smooth, in several": (
        points.constant,
        margins.unreachable_constraint,
        separate.separation,
        least_squares.normal_equations,
        faces.karush_kuhn_tucker,
        faces.violated_faces,
        eliminate.elimination,
        relax.relaxation,
        newton.concave_maximum,
        nested.nested_maximum,
        curves.curve_shapes,
        profiles.profiling,
        reparametrise.common_scale,
        profiles.monotone_parameter,
        eliminate.elimination_by_cases,
        reparametrise.concave_coordinates,
        reparametrise.distance_to_edge,
        reparametrise.recentring,
        integers.branching,
        majorant.bounds_from_majorant,
        points.subdivision,
        search.concave_block_search,
        search.box_search,
    ),
    "smooth, parametric": (
        points.constant,
        least_squares.normal_equations,
        profiles.profiling,
        profiles.monotone_parameter,
        eliminate.elimination_by_cases,
    ),
    "on a surface": (lagrange.lagrange,),
}


def rules_for(goal: Goal | Univariate) -> Rules:
    match goal:
        case StatedProblem():
            kind = "as stated"
        case FindPoint():
            kind = "find a point"
        case Univariate():
            kind = "one parameter"
        case Parametric():
            kind = "parametric"
        case Problem():
            kind = "several parameters" if goal.names else "no parameter"
        case OnSurface():
            kind = "on a surface"
        case Smooth(problem=Parametric()):
            kind = "smooth, parametric"
        case Smooth():
            kind = "smooth, in several" if len(goal.names) > 1 else "smooth, in one parameter"
    return STRATEGY[kind]
