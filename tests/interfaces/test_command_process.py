"""The command as a process: its imports, pipes, terminal and signals."""

import json
import os
import pty
import signal
import subprocess

import pytest

from tests.support.command import AUTOK, autok


def imported_by(*arguments):
    report = autok(*arguments, env={**os.environ, "PYTHONPROFILEIMPORTTIME": "1"}).stderr
    return {line.rpartition("|")[2].strip() for line in report.splitlines()}


@pytest.mark.parametrize("command", [[], ["cluster"], ["serve"]])
def test_help_imports_nothing_heavy(command):
    modules = imported_by(*command, "--help")
    assert "argparse" in modules
    assert not modules & {"numba", "numpy", "polars", "fastapi", "celery"}


def test_clustering_imports_only_what_it_uses(table):
    modules = imported_by("cluster", table)
    assert "numba" in modules
    assert not modules & {"sklearn", "matplotlib", "pandas", "fastapi", "celery", "httpx"}


def test_a_table_comes_from_a_pipe(table):
    assert json.loads(autok("cluster", "-", "--json", input=table.read_text()).stdout)["k"] == 3


def test_only_the_first_run_says_that_it_compiles(table, tmp_path):
    new_cache = {**os.environ, "NUMBA_CACHE_DIR": str(tmp_path / "kernels")}
    assert "compiling" in autok("cluster", table, "--k", 1, env=new_cache).stderr
    assert not autok("cluster", table, "--k", 1, env=new_cache).stderr


def test_a_closed_pipe_is_quiet(table):
    with subprocess.Popen(
        [AUTOK, "cluster", table], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        process.stdout.close()
        assert b"Error" not in process.stderr.read()
    assert process.returncode == 141


@pytest.mark.timeout(120)
@pytest.mark.parametrize("command", [["cluster", "--method"], ["compare", "--methods"]])
def test_a_terminal_gets_a_bar_and_ctrl_c_ends_the_run(table, command):
    screen, terminal = pty.openpty()
    endless = [AUTOK, *command, "tlbo", table, "--max-evaluations", str(10**10), "--report", "report.html"]
    process = subprocess.Popen(endless, stderr=terminal, env={**os.environ, "TERM": "xterm"})
    try:
        shown = b""
        while b"0:00:04" not in shown:
            shown += os.read(screen, 4096)
        process.send_signal(signal.SIGINT)
        while b"autok: interrupted" not in shown:
            shown += os.read(screen, 4096)
        assert process.wait(30) == 130
    finally:
        process.kill()
        os.close(screen)
        os.close(terminal)
    assert b"Traceback" not in shown
    assert list(table.parent.iterdir()) == [table]
