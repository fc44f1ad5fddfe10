"""Wall-clock time and peak memory. Heavy work runs in a process of its own, so that each peak is its own."""

import multiprocessing
import os
import re
import statistics
import subprocess
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil


class Figure(NamedTuple):
    value: float
    megabytes: float | None = None
    unit: str = "s"


def timed(work, repeats=1):
    """The median seconds of `work()`, and what it last returned."""
    seconds = []
    for _ in range(repeats):
        value = None  # or two results would be in memory at once
        start = time.perf_counter()
        value = work()
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds), value


def measured(work, repeats=1):
    """`timed`, with this process's peak memory so far."""
    seconds, value = timed(work, repeats)
    return Figure(seconds, peak_megabytes()), value


def isolated(function, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
        return fresh.submit(function, *arguments).result()


def compile_kernels():
    from autok.warmup import warm_up

    warm_up()


def peak_megabytes(pid="self"):
    peak = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    return int(peak[1]) / 1024 if peak else 0


def tree_megabytes(processes):
    """The summed peaks of the managed processes and their children. Pages that they share count in each."""
    total = 0
    for process in processes:
        root = psutil.Process(process.popen.pid)
        for member in (root, *root.children(recursive=True)):
            with suppress(FileNotFoundError, ProcessLookupError):
                total += peak_megabytes(member.pid)
    return total


def run_command(command, repeats=1, environment=None):
    """A command's figure, and the last run's output with its messages."""

    def run():
        env = {**os.environ, **(environment or {})}
        with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as child:
            output = child.stdout.read()
            _, status, usage = os.wait4(child.pid, 0)
        if status:
            raise RuntimeError(f"{command} failed: {output.decode()}")
        return usage.ru_maxrss / 1024, output

    seconds, (megabytes, output) = timed(run, repeats)
    return Figure(seconds, megabytes), output.decode()
