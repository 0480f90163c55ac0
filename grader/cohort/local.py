"""Runs tasks side by side on this machine, each in a process of its own."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence

from grader.cohort.state import State
from grader.course.labs import ROOT

# Called with the key of each task that has ended, whether or not it left a result.
Ended = Callable[[str], None]
Executor = Callable[[State, Sequence[str], Ended], None]

WORKER = [sys.executable, "-P", "-m", "grader.cohort.worker"]
WORKER_VARIABLES = {
    # A cluster's modules provide NumPy through this variable.
    "PYTHONPATH": ":".join(filter(None, [str(ROOT), os.environ.get("PYTHONPATH")])),
    "PYTHONUTF8": "1",
    "OPENBLAS_NUM_THREADS": "1",
}


def _start(state: State, key: str) -> "subprocess.Popen[bytes]":
    with open(state.log(key), "wb") as log:
        return subprocess.Popen(
            [*WORKER, str(state.folder), key],
            env={**os.environ, **WORKER_VARIABLES},
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
        )


def run_locally(jobs: int, state: State, keys: Sequence[str], ended: Ended) -> None:
    waiting = list(reversed(keys))
    running: dict[str, subprocess.Popen[bytes]] = {}
    try:
        while waiting or running:
            while waiting and len(running) < jobs:
                key = waiting.pop()
                running[key] = _start(state, key)
            time.sleep(0.02)
            for key in [key for key, worker in running.items() if worker.poll() is not None]:
                del running[key]
                ended(key)
    finally:
        for worker in running.values():
            worker.terminate()
        for worker in running.values():
            worker.wait()
