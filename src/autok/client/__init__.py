"""Use a running service from Python."""

from autok.client.client import Client, Job
from autok.client.connection import ServiceError
from autok.client.models import NamedModel
from autok.client.work import ScoringJob

__all__ = ["Client", "Job", "NamedModel", "ScoringJob", "ServiceError"]
