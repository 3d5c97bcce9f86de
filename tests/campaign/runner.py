"""Runs each trial in a process of its own, so that a hang or an abort costs one problem and is reported."""

import faulthandler
import multiprocessing
import re
import resource
import signal
import tempfile
import time
import traceback
from multiprocessing.connection import wait

from tests.campaign.spelling import text
from tests.campaign.trial import Hang, Report, run_trial

_MEMORY = 4 << 30
_ORACLE_SECONDS = 20


def _interrupt(signal_number, frame):
    raise Hang


def _alarm(seconds):
    """Interrupt Python code after this much CPU time, and end a call stuck in C a little later. 0 cancels."""
    signal.setitimer(signal.ITIMER_PROF, seconds)
    limit = int(time.process_time() + (seconds or _ORACLE_SECONDS)) + 2
    resource.setrlimit(resource.RLIMIT_CPU, (limit, resource.getrlimit(resource.RLIMIT_CPU)[1]))


def _work(problem, timeout, pipe, last_words):
    time.monotonic = time.process_time  # timeouts count CPU time, so that the machine's load changes no share
    signal.signal(signal.SIGPROF, _interrupt)
    resource.setrlimit(resource.RLIMIT_AS, (_MEMORY, _MEMORY))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    faulthandler.enable(last_words)
    faulthandler.register(signal.SIGXCPU, last_words, chain=True)
    try:
        pipe.send(run_trial(problem, timeout, _alarm))
    except Exception as error:
        pipe.send(_failure(problem, "ORACLE", repr(error)[:80], traceback.format_exc(-4)))


def _failure(problem, kind, cause, detail=""):
    return Report(
        len(problem.space),
        problem.style,
        notes=[(kind, cause, f"{problem.source()}  # H1: {text(problem.first)}; {detail}")],
    )


def _collect(pipe, process, problem, last_words):
    with pipe, last_words:
        try:
            return pipe.recv()
        except EOFError:
            process.join()
            last_words.seek(0)
            frames = re.findall(r'File ".*?/((?:exactev|campaign)/.*)", line (\d+) in (\S+)', last_words.read())
            places = [f"{path}:{line} {function}" for path, line, function in frames[:8]]
            kind = "HANG" if process.exitcode == -signal.SIGXCPU else "CRASH"
            return _failure(problem, kind, f"exit code {process.exitcode} in {places[:1]}", " < ".join(places))
        finally:
            process.join()


def run(problems, jobs, timeout):
    """Takes (index, problem), and yields (index, report) as trials finish."""
    context = multiprocessing.get_context("fork")
    waiting, running = iter(problems), {}
    while True:
        while len(running) < jobs and (entry := next(waiting, None)) is not None:
            index, problem = entry
            receiver, sender = context.Pipe(duplex=False)
            last_words = tempfile.TemporaryFile("w+")  # noqa: SIM115 (closed when the trial is collected)
            process = context.Process(target=_work, args=(problem, timeout, sender, last_words), daemon=True)
            process.start()
            sender.close()
            running[receiver] = index, process, problem, last_words
        if not running:
            return
        for receiver in wait(list(running)):
            index, *trial = running.pop(receiver)
            yield index, _collect(receiver, *trial)
