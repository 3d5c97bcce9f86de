"""Runs trials in other processes, so that a hang or an abort costs one problem and is reported."""

import faulthandler
import multiprocessing
import re
import resource
import signal
import tempfile
import time
import traceback
from multiprocessing.connection import wait

from tests.campaign.fits import Fit, run_fit
from tests.campaign.spelling import text
from tests.campaign.trial import Hang, Report, run_trial

_MEMORY = 4 << 30
_ORACLE_SECONDS = 20
_TRIALS_FOR_EACH_PROCESS = 200  # mpmath's and sympy's tables are dear to fill anew for each problem


def _interrupt(signal_number, frame):
    raise Hang


def _alarm(seconds):
    """Interrupt Python code after this much CPU time, and end a call stuck in C a little later. 0 cancels."""
    signal.setitimer(signal.ITIMER_PROF, seconds)
    limit = int(time.process_time() + (seconds or _ORACLE_SECONDS)) + 2
    resource.setrlimit(resource.RLIMIT_CPU, (limit, resource.getrlimit(resource.RLIMIT_CPU)[1]))


def _work(timeout, pipe, last_words):
    time.monotonic = time.process_time  # timeouts count CPU time, so that the machine's load changes no share
    signal.signal(signal.SIGPROF, _interrupt)
    resource.setrlimit(resource.RLIMIT_AS, (_MEMORY, _MEMORY))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    faulthandler.enable(last_words)
    faulthandler.register(signal.SIGXCPU, last_words, chain=True)
    while True:
        problem = pipe.recv()
        _alarm(0)
        try:
            pipe.send((run_fit if isinstance(problem, Fit) else run_trial)(problem, timeout, _alarm))
        except Exception as error:
            pipe.send(_failure(problem, "ORACLE", repr(error)[:80], traceback.format_exc(-4)))


def _failure(problem, kind, cause, detail=""):
    asked = "" if isinstance(problem, Fit) else f"H1: {text(problem.first)}; "
    return Report(len(problem.space), problem.style, notes=[(kind, cause, f"{problem.source()}  # {asked}{detail}")])


class _Worker:
    def __init__(self, timeout):
        context = multiprocessing.get_context("fork")
        self.pipe, theirs = context.Pipe()
        self.last_words = tempfile.TemporaryFile("w+")  # noqa: SIM115 (closed when the worker retires)
        self.process = context.Process(target=_work, args=(timeout, theirs, self.last_words), daemon=True)
        self.process.start()
        theirs.close()
        self.trials = 0

    def begin(self, index, problem):
        self.index, self.problem, self.trials = index, problem, self.trials + 1
        self.pipe.send(problem)

    def report(self):
        try:
            return self.pipe.recv()
        except (EOFError, ConnectionResetError):
            self.process.join()
            self.last_words.seek(0)
            frames = re.findall(r'File ".*?/((?:exactev|campaign)/.*)", line (\d+) in (\S+)', self.last_words.read())
            places = [f"{path}:{line} {function}" for path, line, function in frames[:8]]
            code = self.process.exitcode
            kind = "HANG" if code == -signal.SIGXCPU else "CRASH"
            return _failure(self.problem, kind, f"exit code {code} in {places[:1]}", " < ".join(places))

    def retire(self):
        self.process.kill()
        self.process.join()
        self.pipe.close()
        self.last_words.close()


def run(problems, jobs, timeout):
    """Takes (index, problem), and yields (index, report) as trials finish. No process is used again after a fault."""
    waiting, running, idle = iter(problems), {}, []
    try:
        while True:
            while len(running) < jobs and (entry := next(waiting, None)) is not None:
                worker = idle.pop() if idle else _Worker(timeout)
                running[worker.pipe] = worker
                worker.begin(*entry)
            if not running:
                return
            for pipe in wait(list(running)):
                report = running[pipe].report()
                worker = running.pop(pipe)
                if report.faults or worker.trials == _TRIALS_FOR_EACH_PROCESS:
                    worker.retire()
                else:
                    idle.append(worker)
                yield worker.index, report
    finally:
        for worker in (*idle, *running.values()):
            worker.retire()
