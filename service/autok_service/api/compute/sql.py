"""A stored model as SQL. This takes up to seconds of pure Python, so it runs in the process pool."""

from autok_jobs.settings import Settings
from autok_service.api.compute.results import models


def stored_as_sql(settings: Settings, key: str, table: str, dialect: str) -> str:
    from autok.sql import labelling_select

    model = models.get(settings, key)
    return labelling_select(model.encoder, model.space, model.assigner, model.numbers, table, dialect)
