"""Read stored tables back."""

from autok.read_options import ReadOptions
from autok.tables import Table, table_from_bytes
from autok_jobs import blobs
from autok_jobs.connections import primary_client
from autok_jobs.errors import not_found
from autok_jobs.record import dataset_key
from autok_jobs.settings import Settings


def load_table(settings: Settings, dataset_id: str) -> Table:
    return table_from_bytes(blobs.load(settings, dataset_key(dataset_id), "table"))


def describe_stored(settings: Settings, owner: str, dataset_id: str) -> tuple[ReadOptions, bool]:
    """The options that a dataset was read with, and whether it is larger than one chunk."""
    client = primary_client(settings.redis_url)
    holder, options, chunks = client.hmget(dataset_key(dataset_id), "owner", "read_options", "table_chunks")
    if holder != owner.encode():
        raise not_found("dataset")
    return ReadOptions.model_validate_json(options), bool(chunks)
