"""python -m benchmarks.speed [SHARED] [--only NAME,NAME] [--size FRACTION]"""

import argparse
import os
import platform
import sys
import tempfile
import time
from pathlib import Path

from autok import __version__
from benchmarks import speed
from benchmarks.speed import (
    cold,
    fits,
    growth,
    interfaces,
    load,
    reading,
    reference,
    round_trips,
    streaming,
    texts,
    vectors,
)
from benchmarks.speed.measuring import compile_kernels, isolated
from benchmarks.speed.setting import Setting
from benchmarks.speed.table import markdown

PARTS = {
    "evaluations": reference.evaluations,
    "suite": reference.suite,
    "mixed": reference.mixed,
    "business": reference.business,
    "large": fits.large,
    "categories": fits.categories,
    "kmeans": fits.kmeans,
    "texts": texts.texts,
    "vectors": vectors.beside_evoc,
    "small-job": round_trips.small_job,
    "parquet": round_trips.parquet,
    "throughput": load.throughput,
    "csv": reading.csv,
    "scaling": growth.scaling,
    "methods": growth.methods,
    "cold": cold.cold_start,
    "comparison": round_trips.comparison,
    "streaming": streaming.streaming,
    "upload": load.during_upload,
    "greedy": load.beside_a_greedy_caller,
    "interfaces": interfaces.interfaces,
}
NEED_DATA = ("evaluations", "suite", "mixed", "business")


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=speed.__doc__)
    parser.add_argument("shared", nargs="?", type=Path, help="the folder with data/ and tools/")
    parser.add_argument("--only", type=lambda names: names.split(","), help=f"some of {','.join(PARTS)}")
    parser.add_argument(
        "--size", type=float, default=1, help="scale the inputs; under 1, only to try the parts"
    )
    arguments = parser.parse_args()
    names = arguments.only or list(PARTS)
    if unknown := set(names) - set(PARTS):
        parser.error(f"there is no part {min(unknown)}")
    if arguments.shared is None and set(names) & set(NEED_DATA):
        parser.error(f"{', '.join(NEED_DATA)} need the data folder; name it, or choose parts with --only")

    isolated(compile_kernels)
    rows = []
    try:
        for name in names:
            start = time.perf_counter()
            with tempfile.TemporaryDirectory() as scratch:
                rows += PARTS[name](Setting(Path(scratch), arguments.shared, arguments.size))
            print(f"{name} took {time.perf_counter() - start:.0f} s", file=sys.stderr)
    finally:
        machine = f"{len(os.sched_getaffinity(0))} {platform.machine()} cores"
        print(
            f"autok {__version__}, Python {platform.python_version()}, {machine}, size {arguments.size:g}\n"
        )
        print(markdown(rows))


if __name__ == "__main__":
    main()
