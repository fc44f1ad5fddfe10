"""`python -m autok_worker [--concurrency N | --check]`."""

import argparse
import sys

from redis import RedisError

from autok.errors import AutokError
from autok_jobs.leases import Leases
from autok_jobs.settings import Settings

parser = argparse.ArgumentParser(prog="python -m autok_worker", description="Run jobs from AUTOK_REDIS_URL.")
parser.add_argument("--concurrency", type=int, help="jobs to run at once (default: one for each core)")
parser.add_argument(
    "--check", action="store_true", help="exit with 0 if a worker on this host is taking jobs"
)
arguments = parser.parse_args()
try:
    if arguments.check:
        sys.exit(0 if Leases(Settings.load()).host_has_worker() else "no worker on this host is taking jobs")

    from autok_worker.main import run_worker  # late, since a health check must not wait for numba

    sys.exit(run_worker(arguments.concurrency))
except AutokError as error:
    sys.exit(f"autok: {error}")
except RedisError as error:
    sys.exit(f"autok: Redis is not answering ({type(error).__name__})")
