"""One problem put to the engine through its public interface, with every answer held against the oracle."""

import random
import sys
import time
import traceback
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import partial

from exactev import InvalidInput, Likelihood, Undecided, Undefined
from exactev.budget import answering
from tests.campaign import claims, level_sets, refusals
from tests.campaign.oracle import Oracle
from tests.campaign.precise import mp
from tests.campaign.spelling import text
from tests.campaign.sympy_forms import sympy_hypothesis
from tests.campaign.trees import ALWAYS, names_in, tree
from tests.campaign.variants import variant

FAULTS = ("WRONG", "CRASH", "HANG", "LATE", "GUARD", "ORACLE")
_ROUND_VALUES = [Fraction(k, 2) for k in (0, 1, -1, 2, -2)]
_SECONDS_FOR_A_CERTIFICATE = 0.5
_GRACE = 1.0  # seconds past the timeout


@dataclass
class Report:
    """The weight is exact, certified, undefined, invalid or undecided. A note is (kind, cause, detail)."""

    parameters: int
    style: str
    verdict: str = "undecided"
    notes: list = field(default_factory=list)

    @property
    def faults(self):
        return [note for note in self.notes if note[0] in FAULTS]


class Hang(BaseException):
    """Raised by the runner's alarm inside a call that is long past its timeout."""


def _frames(error):
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if "/exactev/" in frame.filename]
    return [f"{frame.filename.split('/exactev/')[-1]}:{frame.lineno} {frame.name}" for frame in frames[::-1]]


def _written(condition):
    return None if condition in (None, ALWAYS) else text(condition)


class Asker:
    """Asks about one problem, and notes what goes wrong with the Python that repeats it."""

    def __init__(self, problem, timeout, report, alarm, stage=""):
        self.problem, self.timeout, self.report, self.alarm, self.stage = problem, timeout, report, alarm, stage
        self.call, self.f = "", None

    def note(self, kind, cause, detail=""):
        self.report.notes.append(
            (kind, cause, f"{self.problem.source()}{self.call}  # timeout {self.timeout:g}; {detail}")
        )

    def record(self, complaints):
        for complaint in complaints:
            self.note(*complaint)

    @contextmanager
    def _timed(self):
        start = time.process_time()
        self.alarm(self.timeout + 3 * _GRACE)
        try:
            yield
        finally:
            self.alarm(0)
            late = time.process_time() - start - self.timeout
            if late > _GRACE and not isinstance(sys.exception(), Hang):
                self.note("LATE", "past the timeout", f"by {late:.1f} s")

    def ask(self, question, part=""):
        """The answer, the error that stands for one, or None after a crash. `part` names a lesser question."""
        try:
            with self._timed():
                return question()
        except Undecided as error:
            kind = "GUARD" if "a fault in exactev" in str(error) else f"undecided {self.stage or part}".strip()
            self.note(kind, str(error), part)
            return error
        except (InvalidInput, Undefined) as error:
            return error
        except (Exception, Hang) as error:
            frames = _frames(error)
            kind = "HANG" if isinstance(error, Hang) else "CRASH"
            self.note(
                kind, f"{type(error).__name__} in {frames[:1]}", f"{part} {str(error)[:200]} {' < '.join(frames[:7])}"
            )
            return None

    def build(self):
        problem = self.problem
        make = Likelihood.from_log if problem.is_log else Likelihood
        space = {name: text(domain) for name, domain in problem.space.items()}
        self.f = self.ask(
            lambda: make(text(problem.formula), space, where=_written(problem.where), timeout=self.timeout)
        )
        return self.f

    def method(self, name, *arguments, **options):
        options = {key: value for key, value in (options | {"given": _written(self.problem.given)}).items() if value}
        self.call = f".{name}({', '.join([*map(repr, arguments), *[f'{k}={v!r}' for k, v in options.items()]])})"
        return self.ask(lambda: getattr(self.f, name)(*arguments, **options))

    def log_bounds(self, answer):
        """Bounds on the logarithm of a value, from the value or from its being undecided."""
        if answer is not None and not isinstance(answer, Exception):
            value = getattr(answer, "value", answer)
            answer = self.ask(lambda: value.bounds(claims.DIGITS))
        if isinstance(answer, Undecided):
            return claims.Enclosure.of(answer.bounds, sharp=False)
        return claims.Enclosure.of(answer, sharp=True) if isinstance(answer, tuple) else None


def _sides(problem):
    return problem.first, problem.second or tree("not", problem.first)


def _check_supremum(asker, rng, hypothesis):
    """Bounds on log sup f, or None if the engine refused or failed."""
    problem = asker.problem
    in_sympy = sympy_hypothesis(rng, hypothesis, problem.space) if rng.random() < 0.2 else None
    answer = asker.method("supremum", text(hypothesis) if in_sympy is None else in_sympy)
    oracle = Oracle(problem, tree("and", hypothesis, problem.given))
    if isinstance(answer, InvalidInput):
        asker.report.verdict = "invalid"
        asker.record(refusals.complaints(problem, str(answer), hypothesis))
    elif isinstance(answer, Undefined):
        asker.note("WRONG", "a supremum is never undefined", str(answer))
    enclosure = asker.log_bounds(answer)
    if enclosure is not None:
        asker.record(claims.supremum(oracle, enclosure, answer if enclosure.sharp else None, asker.ask))
    if enclosure is not None and enclosure.sharp:
        check_certificate(asker, answer, enclosure)
    return enclosure


def check_certificate(asker, answer, enclosure):
    """The checker is a second oracle. The first, which has seen the same enclosure, holds the checker in turn."""

    def certificate():
        with answering(min(asker.timeout, _SECONDS_FOR_A_CERTIFICATE)):
            return answer.certificate()

    found = asker.ask(certificate, "certificate")
    if isinstance(found, dict):
        asker.note("verified", "the checker has proved a supremum")
        ends = [mp.mpf(found["claim"][key].replace("oo", "inf")) for key in ("log_lower", "log_upper")]
        if not enclosure.meets(claims.Enclosure(*ends, sharp=True)):
            asker.note("WRONG", "the checker proves another value", f"{found['claim']}, against {enclosure}")


def _check_weight(asker, top, bottom):
    problem = asker.problem
    weight = asker.method("weight", *[text(side) for side in (problem.first, problem.second) if side])
    if isinstance(weight, Undefined):
        asker.report.verdict = "undefined"
        asker.record(claims.undefined_weight(problem, top, bottom))
    elif (enclosure := asker.log_bounds(weight)) is not None:
        asker.record(claims.ratio(enclosure, top, bottom))
        if enclosure.sharp and top.sharp and bottom.sharp:
            exact = asker.ask(lambda: weight.exact, "exact form")
            is_exact = exact is not None and not isinstance(exact, Exception)
            asker.report.verdict = "exact" if is_exact else "certified"
            asker.record(claims.exact_form(exact, enclosure) if is_exact else [])


def _check_normalised(asker, rng, top):
    """Likeliness and a likelihood set, which both divide by the supremum on the whole space."""
    problem = asker.problem
    asker.stage = "likelihood set"
    whole = asker.log_bounds(asker.method("supremum"))
    if whole is None or not whole.sharp:
        return
    likeliness = asker.log_bounds(asker.method("likeliness", text(problem.first)))
    if likeliness is not None:
        asker.record(claims.ratio(likeliness, top, whole))
    k, subject = rng.choice([1, 2, 8, 32, 10**6]), rng.choice(list(problem.space))
    if len(problem.space) > 1 and rng.random() < 0.3:
        subject = tree(rng.choice("+-*"), *rng.sample(list(problem.space), 2))
    if problem.subject is not None:
        k, subject = rng.choice([2, 8, 8, 32]), problem.subject
    answer = asker.method("likelihood_set", k, of=None if list(problem.space) == [subject] else text(subject))
    if isinstance(answer, Undefined | InvalidInput):
        if whole.is_finite:
            asker.note("WRONG", "a likelihood set is refused", str(answer))
    elif answer is not None and not isinstance(answer, Undecided):
        pieces = asker.ask(lambda: level_sets.pieces_of(answer))
        if isinstance(pieces, list):
            asker.record(level_sets.complaints(problem, subject, pieces, whole, k))
            if problem.subject is not None:
                _check_against_the_profile(asker, pieces, whole, whole.shifted(-mp.log(k)))


def _check_against_the_profile(asker, pieces, whole, level):
    """The profile reaches the level just on the set, and its supremum just at its maximizers."""
    subject, given, asker.stage = asker.problem.subject, asker.problem.given, "profile"
    where = asker.problem.where if given == ALWAYS else given  # a problem with a subject has at most one of them
    f = Asker(replace(asker.problem, where=where), asker.timeout, asker.report, asker.alarm).build()
    profile = asker.ask(lambda: f.profile(text(subject))) if isinstance(f, Likelihood) else None
    if not isinstance(profile, Likelihood):
        return
    for value, is_listed in level_sets.probes(pieces):
        found = asker.log_bounds(asker.ask(lambda value=value: profile.supremum(f"{profile.names[0]} = {value}")))
        if found is None or not found.sharp:
            return
        if claims.above(level.lower, found.upper) if is_listed else claims.above(found.lower, level.upper):
            asker.note("WRONG", "a likelihood set and its profile disagree", f"at {value}: {found}, level {level}")
            return
    asker.call = f".profile({text(subject)!r}).supremum()"
    top = asker.ask(profile.supremum)
    if top is None or isinstance(top, Exception):
        return
    listed = asker.ask(lambda: ([point[profile.names[0]] for point in top.maximizers], top.isolated))
    for value in _ROUND_VALUES if isinstance(listed, tuple) and (listed[1] or not listed[0]) else ():
        found = asker.log_bounds(asker.ask(lambda value=value: profile.supremum(f"{profile.names[0]} = {value}")))
        if found and found.sharp and found.meets(whole) and not any(abs(float(x) - value) < 1e-9 for x in listed[0]):
            asker.note("WRONG", "a profile's maximizer is not listed", f"{value}")
            return


def _check_routes(asker, rng, expected):
    """Each way of stating the likelihood gives the same answers, in whatever order they are asked for."""
    problem = asker.problem
    space = {name: text(domain) for name, domain in problem.space.items()}
    for route, build in problem.sample.routes(space, asker.timeout).items():
        asker.stage, asker.call = route, f"  # through {route}, as {problem.sample}"
        if isinstance(f := asker.ask(build), InvalidInput):
            asker.note("WRONG", f"refused: {route}", str(f))
        first, second = map(text, _sides(problem))
        questions = [("supremum", first, expected[0]), ("supremum", second, expected[1])]
        questions += [("weight", first, None), ("likeliness", second, None)]
        for method, hypothesis, known in rng.sample(questions, 4) if isinstance(f, Likelihood) else ():
            found = asker.log_bounds(asker.ask(partial(getattr(f, method), hypothesis)))
            if found is not None and method == "weight":
                asker.record(claims.ratio(found, *expected))
            if found is not None and known is not None and not found.meets(known):
                asker.note("WRONG", f"another answer: {route}", f"{hypothesis}: {found}, against {known}")


def _check_again(asker, expected, gain=0):
    """Ask a problem whose suprema are known."""
    if not isinstance(asker.build(), Likelihood):
        if isinstance(asker.f, InvalidInput):
            asker.note("unconfirmed", "only a variant is refused", str(asker.f))
        return
    for hypothesis, known in zip(_sides(asker.problem), expected, strict=True):
        enclosure = asker.log_bounds(asker.method("supremum", text(hypothesis)))
        if enclosure is not None and not enclosure.meets(known.shifted(gain)):
            asker.note("WRONG", f"another answer: {asker.stage}", f"{enclosure}, against {known.shifted(gain)}")
        if enclosure is None or not enclosure.sharp:
            break


def _check_profile(asker, name, top):
    """A hypothesis about one parameter has the same supremum on that parameter's profile."""
    asker.stage = "profile"
    asker.call = f".profile({name!r}).supremum({text(asker.problem.first)!r})"
    enclosure = asker.log_bounds(asker.ask(lambda: asker.f.profile(name).supremum(text(asker.problem.first))))
    if enclosure is not None and not enclosure.meets(top):
        asker.note("WRONG", "another answer: profile", f"{enclosure}, against {top}")


def run_trial(problem, timeout, alarm=lambda seconds: None):
    rng = random.Random(problem.source())
    report = Report(len(problem.space), problem.style)
    asker = Asker(problem, timeout, report, alarm)
    if not isinstance(asker.build(), Likelihood):
        if isinstance(asker.f, InvalidInput):
            report.verdict = "invalid"
            asker.record(refusals.complaints(problem, str(asker.f), ALWAYS))
        return report
    suprema = []
    for hypothesis in _sides(problem):
        suprema.append(_check_supremum(asker, rng, hypothesis))
        if suprema[-1] is None or not suprema[-1].sharp:
            return report
    _check_weight(asker, *suprema)
    if problem.sample is not None:
        _check_routes(Asker(problem, timeout, report, alarm), rng, suprema)
    if problem.subject is not None or rng.random() < (0.5, 0.3, 0.15)[len(problem.space) - 1]:
        _check_normalised(asker, rng, suprema[0])
    if len(problem.space) > len(names := names_in(problem.first)) == 1 and problem.given == ALWAYS:
        _check_profile(asker, *names, suprema[0])
    if rng.random() < 0.5:
        changed, gain = variant(rng, problem)
        _check_again(Asker(changed, timeout, report, alarm, "variant"), suprema, gain)
    if rng.random() < 0.3:
        _check_again(Asker(problem, 10 ** rng.uniform(-3, -1), report, alarm, "hurried"), suprema)
    return report
