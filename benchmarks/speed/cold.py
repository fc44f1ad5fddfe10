"""The command's first and second runs on a small file."""

import sys

from benchmarks.speed.measuring import Figure, run_command
from benchmarks.speed.table import Row
from tests.support.command import AUTOK

SWEEP_SCRIPT = """
import sys
import numpy as np
from sklearn.cluster import KMeans
from sklearn.metrics import silhouette_score
from sklearn.preprocessing import scale

X = scale(np.loadtxt(sys.argv[1], delimiter=",", skiprows=1))
print(max(range(2, 31), key=lambda k: silhouette_score(X, KMeans(k, random_state=0).fit_predict(X))))
"""


def cold_start(setting):
    path = setting.table_file(300, 4, ".csv")
    command, new_cache = [AUTOK, "cluster", path], {"NUMBA_CACHE_DIR": str(setting.scratch / "kernels")}
    first, output = run_command(command, environment=new_cache)
    says_so = "compiling" in output
    checks = "says that it is compiling" if says_so else "does not say that it is compiling"
    yield Row(
        "the first `autok cluster`",
        first,
        "a minute",
        Figure(60),
        at_most=1,
        checks=checks,
        checks_hold=says_so,
    )

    later = run_command(command, 5, new_cache)[0]
    script = run_command([sys.executable, "-c", SWEEP_SCRIPT, path], 5)[0]
    yield Row(
        "a later `autok cluster`, 300 x 4", later, "a script with scikit-learn's sweep", script, at_most=1.5
    )
