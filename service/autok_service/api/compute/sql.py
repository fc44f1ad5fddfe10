"""A stored model as SQL. This takes up to seconds of pure Python, so it runs in the process pool."""

from autok_jobs.settings import Settings
from autok_service.api.compute.results import models


def stored_as_sql(settings: Settings, key: str, table: str, dialect: str) -> str:
    return models.get(settings, key).to_sql(table, dialect=dialect)
