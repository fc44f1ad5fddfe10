"""What tests and benchmarks share: real processes on loopback, and small data."""

from tests.support.data import blobs, blobs_csv
from tests.support.stack import Stack, free_port
from tests.support.waiting import wait_for

__all__ = ["Stack", "blobs", "blobs_csv", "free_port", "wait_for"]
