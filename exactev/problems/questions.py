"""The kinds of question in a problem: how each is answered, and how a claim about it is judged."""

from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any

from exactev import testing
from exactev.errors import InvalidInput, Undecided, Undefined
from exactev.evidence import Likelihood, Value
from exactev.reports.answers import likelihood_set_report, supremum_report, weight_report
from exactev.reports.estimates import local_maximum, local_maximum_report, maximum_report, unanswered_maximum_report
from exactev.reports.failures import failure_report
from exactev.reports.report import Report
from exactev.reports.values import Figures
from exactev.testing import Diagnosis, Verdict
from exactev.testing.closeness import DEFAULT_RTOL, Tolerance
from exactev.testing.fits import claimed_errors
from exactev.testing.standard_errors import compare_errors
from exactev.testing.values import compare_log_likelihood
from exactev.testing.verdicts import judging, severity

Question = Mapping[str, Any]


def answer(
    f: Likelihood, question: Question, digits: int, *, full: bool = True, certified: bool = False
) -> dict[str, Any]:
    """The answer as the commands give it in JSON. `full` adds a weight's suprema and a supremum's standard errors."""
    try:
        found, entry = _answered(f, question, digits, full)
    except (Undecided, Undefined) as error:
        return failure_report(error, digits).json
    return _with_certificate(entry, found, digits) if certified and found is not None else entry


def _answered(f: Likelihood, question: Question, digits: int, full: bool) -> tuple[Any, dict[str, Any]]:
    ask = question["ask"]
    if ask == "maximum":
        found, report = _maximum(f, question, digits, full)
        return found, report.json
    if ask == "interval":
        found = f.likelihood_set(**_set_options(f, question))
        return found, likelihood_set_report(found, digits).json
    value: Any = _value(f, question)
    if ask == "weight" and full:
        return value, weight_report(value, digits).json
    figures = Figures.of(value, digits)
    return value, {"status": figures.status, ask: figures.json}


def _with_certificate(entry: dict[str, Any], found: Any, digits: int) -> dict[str, Any]:
    from exactev.certificates import for_display

    try:
        if not hasattr(found, "certificate"):
            raise Undecided("only weights, maxima and intervals have certificates")
        return entry | {"certificate": for_display(found, digits)}
    except Undecided as error:
        return entry | {"certificate": None, "undecided": {**entry.get("undecided", {}), "certificate": str(error)}}


def _maximum(f: Likelihood, question: Question, digits: int, full: bool) -> tuple[Any, Report]:
    hypothesis, given = question.get("for"), question.get("given")
    if question.get("local"):
        local = local_maximum(f, question.get("near"), hypothesis, given)
        return local, local_maximum_report(local, digits)
    try:
        supremum = f.supremum(hypothesis, given=given)
    except Undecided as error:
        return None, unanswered_maximum_report(error, digits)
    return supremum, (maximum_report if full else supremum_report)(supremum, digits)


def _value(f: Likelihood, question: Question) -> Value:
    ask, given = question["ask"], question.get("given")
    if ask == "weight":
        return f.weight(question["for"], question.get("against"), given=given)
    if ask == "statistic":
        return testing.lr_statistic(f, question["null"], given=given)
    measures = {"likeliness": f.likeliness, "unlikeliness": f.unlikeliness, "necessity": f.necessity}
    return measures[ask](question["for"], given=given)


def _set_options(f: Likelihood, question: Question) -> dict[str, Any]:
    if "of" not in question and len(f.names) > 1:
        raise InvalidInput(f'an interval is for one quantity; choose it with "of", such as "{f.names[0]}"')
    return {"k": question.get("level"), **_chosen(question, "support", "confidence", "of", "given")}


def _chosen(question: Question, *keys: str) -> dict[str, Any]:
    return {key: question[key] for key in keys if key in question}


@judging
def judge(f: Likelihood, question: Question) -> Verdict:
    """The verdict on the question's claim."""
    claim, tolerances = question["claim"], _chosen(question, "rtol", "atol")
    if question["ask"] == "maximum":
        return _judge_maximum(f, question, tolerances)
    if question["ask"] == "interval":
        return testing.check_likelihood_set(f, claim, **_set_options(f, question), **tolerances)
    if isinstance(claim, str) and claim == "undefined":
        try:
            return Verdict(Diagnosis.WRONG, f"the value is {_value(f, question).decimal()}, not undefined")
        except Undefined as reason:
            return Verdict(Diagnosis.CORRECT, str(reason))
    return testing.check_value(claim, _value(f, question), **tolerances)


def _judge_maximum(f: Likelihood, question: Question, tolerances: dict[str, Any]) -> Verdict:
    verdicts = []
    for verdict in _parts_of_maximum(f, question, tolerances):
        if not verdict and verdict.kind is not Diagnosis.UNDECIDED:
            return verdict
        verdicts.append(verdict)
    return min(verdicts, key=severity)


def _parts_of_maximum(f: Likelihood, question: Question, tolerances: dict[str, Any]) -> Iterator[Verdict]:
    claim, hypothesis, given = question["claim"], question.get("for"), question.get("given")
    options, is_local = tolerances | _chosen(question, "given"), question.get("local")
    tolerance = Tolerance(question.get("rtol", DEFAULT_RTOL), question.get("atol"))
    local = cache(lambda: local_maximum(f, question.get("near", claim.get("at")), hypothesis, given))
    if "at" in claim:
        check = testing.check_local_maximum if is_local else testing.check_mle
        yield check(f, claim["at"], hypothesis, **options, **_chosen(question, "max_loss"))
    if "log_likelihood" in claim and is_local:
        yield compare_log_likelihood(claim["log_likelihood"], local(), tolerance, tolerance.most_loss(None))
    elif "log_likelihood" in claim:
        yield testing.check_log_likelihood(f, claim["log_likelihood"], hypothesis, **options)
    if "standard_errors" in claim:
        top = local() if is_local else f.supremum(hypothesis, given=given)
        yield compare_errors(claimed_errors(claim["standard_errors"], f), top.standard_errors, tolerance)
