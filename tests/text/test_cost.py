"""A job of text is expected to take as long as embedding does."""

from io import BytesIO

import polars as pl
import pytest

from autok_jobs.settings import Settings
from autok_service.api.ingest.submissions import prepare_comparison, prepare_job
from autok_service.api.ingest.uploads import UploadContext


@pytest.mark.parametrize("prepare", [prepare_job, prepare_comparison])
def test_texts_cost_more_than_the_numbers_beside_them(prepare, redis_url, no_model):
    rows = range(10_000)
    table = pl.DataFrame(
        {"amount": [row % 97 for row in rows], "body": [f"Where is order {row} now?" for row in rows]}
    )

    def cost(column):
        context = UploadContext(Settings(redis_url=redis_url), "", "", [("columns", column)], b"")
        return prepare(BytesIO(table.write_csv().encode()), context).cost

    assert cost("body") > cost("amount") + 3
