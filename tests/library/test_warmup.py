"""After `warm_up`, no job meets the compiler."""

import subprocess
import sys

SCRIPT = """
import gc, numba, numpy as np, threading
from autok import AutoCluster
from autok.registry import METHODS
from autok.warmup import warm_up

def loaded():
    kernels = [each for each in gc.get_objects() if type(each) is numba.core.registry.CPUDispatcher]
    return {(kernel.__name__, str(types)) for kernel in kernels for types in kernel.signatures}

warm_up()
assert threading.active_count() == 1
before = loaded()
rng = np.random.default_rng(1)
for rows, columns in [(40, 1), (900, 3), (300, 70), (12_000, 9)]:
    X = rng.normal(size=(rows, columns)) + rng.normal(size=(4, columns))[np.arange(rows) % 4] * 5
    X[0, 0] = np.nan
    for name, method in METHODS.items():
        budget = {"max_evaluations": 200} if "max_evaluations" in method.fields else {}
        AutoCluster(method=name, k_max=5, **budget).fit(X).predict(X[:3])
    AutoCluster(k=7, metric="cosine").fit(X)
for objective in METHODS["tlbo"].objectives:
    AutoCluster(method="tlbo", objective=objective, refine=False, max_evaluations=200).fit(X[:500])
    AutoCluster(method="kmeans", objective=objective).fit(X[:500])
assert len(before) > 20
assert loaded() == before, loaded() - before
"""


def test_warm_up_reaches_every_kernel():
    run = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True, check=False)
    assert run.returncode == 0, run.stderr
