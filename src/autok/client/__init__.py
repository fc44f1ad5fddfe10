"""Use a running service from Python."""

from autok.client.client import Client, Job
from autok.client.connection import ServiceError

__all__ = ["Client", "Job", "ServiceError"]
