"""Cached machine code follows all the source. A tiny package with the real decorators stands in for autok."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import autok

DECORATORS = ("numeric/jit.py", "numeric/kernel_cache.py", "methods/evolution/kernel/no_refcount.py")
IMPORTS = """
from autok.methods.evolution.kernel.no_refcount import entry, routine
from autok.numeric.jit import kernel
"""
CALLED = """
CONSTANT = {0}

@kernel
def a_kernel():
    return {0}

@entry
def an_entry():
    return {0}

@routine
def a_routine():
    return {0}
"""
CALLERS = """
from autok.called import CONSTANT, a_kernel, a_routine, an_entry

@kernel
def outer_kernel():
    return a_kernel(), CONSTANT

@entry
def outer_entry():
    return an_entry(), a_routine()
"""
PROGRAM = """
import json, numba
from autok.callers import outer_entry, outer_kernel

assert not numba.config.CACHE_LOCATOR_CLASSES
answers = [*outer_kernel(), *outer_entry()]
print(json.dumps([answers, [bool(each.stats.cache_hits) for each in (outer_kernel, outer_entry)]]))
"""
COMPILED, LOADED = [False, False], [True, True]


@pytest.fixture
def package(tmp_path):
    package = tmp_path / "autok"
    for name in DECORATORS:
        (package / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(Path(autok.__file__).parent / name, package / name)
    (package / "__init__.py").touch()
    (package / "called.py").write_text(IMPORTS + CALLED.format(1))
    (package / "callers.py").write_text(IMPORTS + CALLERS)
    return package


def run(package, **settings):
    environment = os.environ | {"NUMBA_CACHE_DIR": "", "HOME": str(package.parent / "home")}
    environment.pop("XDG_CACHE_HOME", None)
    command = [sys.executable, "-B", "-c", PROGRAM]
    ended = subprocess.run(
        command, cwd=package.parent, env=environment | settings, capture_output=True, text=True
    )
    assert ended.returncode == 0, ended.stderr
    return *json.loads(ended.stdout), ended.stderr


@pytest.mark.parametrize("place", ["autok", "chosen", "home"])
def test_an_edit_in_another_file_compiles_again_and_leaves_no_old_code(package, tmp_path, place):
    settings = {"NUMBA_CACHE_DIR": str(tmp_path / place)} if place == "chosen" else {}
    if place == "home":
        (package / "__pycache__").touch()  # not even root can then make that folder
    assert run(package, **settings) == ([1] * 4, COMPILED, "")
    before = set((tmp_path / place).rglob("*.nbc"))
    assert len(before) == 4

    (package / "called.py").write_text(IMPORTS + "\n" + CALLED.format(2))
    assert run(package, **settings) == ([2] * 4, COMPILED, "")
    assert run(package, **settings) == ([2] * 4, LOADED, "")
    after = set(tmp_path.rglob("*.nbc"))
    assert len(after) == 4
    assert not after & before


def test_with_nowhere_to_write_kernels_still_run(package, tmp_path):
    (package / "__pycache__").touch()
    (tmp_path / "home").touch()
    answers, _, warning = run(package)
    assert answers == [1] * 4
    assert warning.count("NUMBA_CACHE_DIR") == 1
