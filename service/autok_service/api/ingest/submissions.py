"""Check an upload and make it ready to store. This blocks, so it runs in a thread or the process pool."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import IO, NamedTuple, TypeVar

from autok import comparison, pipeline
from autok.comparison import ComparisonSpec
from autok.errors import InputError, LimitError
from autok.model import Model
from autok.read_options import ReadOptions
from autok.spec import Options, Spec
from autok.tables import Encoder, Table, preview, table_to_buffers
from autok_jobs import blobs
from autok_jobs.blobs import Staged
from autok_jobs.datasets import load_table
from autok_jobs.models import load_held, load_previous
from autok_jobs.settings import Settings
from autok_jobs.store import Submission
from autok_jobs.webhook_urls import why_refused
from autok_service.api.ingest.cost import (
    comparison_bytes,
    embedding_seconds,
    least_seconds,
    result_bytes,
    source_bytes,
    unknown_seconds,
)
from autok_service.api.ingest.parsing import parse_job, parse_read_options, parse_source, parse_upload
from autok_service.api.ingest.uploads import SMALL_BYTES, UploadContext

Answer = TypeVar("Answer")

SCORING_FIELDS = (*ReadOptions.model_fields, "source", "destination", "name", "webhook_url")


class NewDataset(NamedTuple):
    table: Staged
    read_options: str
    preview: str


def prepare_job(file: IO[bytes], context: UploadContext) -> Submission:
    parsed = parse_job(file, context)
    if isinstance(parsed, Spec):
        _check_source(context, parsed)
        return _of_source(
            context, parsed, parsed.model_dump_json(exclude_none=True), _followed(context, parsed)
        )
    spec, table, dataset_id = parsed
    _check_webhook(context, spec)
    followed = _followed(context, spec)
    previous = Model.from_json(followed) if followed else None
    data, encoder = _checked(
        context, table, dataset_id, lambda: pipeline.check(table, spec, previous=previous)
    )
    return Submission(
        spec.model_dump_json(exclude_none=True),
        data,
        _read_options(spec),
        _cost(context, spec, table, encoder),
        result_bytes(table.n_rows, len(table.names)),
        webhook_url=spec.webhook_url,
        name=spec.name or None,
        previous=_copy(context, followed),
    )


def prepare_scoring(file: IO[bytes], context: UploadContext, key: str) -> Submission:
    """A job that labels a source with the model in the record at `key`."""
    spec = parse_source(file, context, SCORING_FIELDS)
    if spec.destination is None:
        raise InputError("destination: give the folder to write the labelled rows to", field="destination")
    _check_source(context, spec)
    scored_with, model = load_held(context.settings, key)
    stated = spec.model_dump_json(include=set(SCORING_FIELDS), exclude_none=True)
    return _of_source(context, spec, stated, model)._replace(scored_with=scored_with)


def prepare_comparison(file: IO[bytes], context: UploadContext) -> Submission:
    spec, table, dataset_id = parse_upload(file, context, ComparisonSpec.parse)
    _check_webhook(context, spec)
    data, encoder = _checked(context, table, dataset_id, lambda: comparison.check(table, spec))
    cost = max(_cost(context, spec.run_spec(turn), table, encoder) for turn in range(len(spec.methods)))
    stated = spec.model_dump_json(exclude_none=True)
    return Submission(
        stated,
        data,
        _read_options(spec),
        cost,
        comparison_bytes(spec.total_runs),
        spec.total_runs,
        spec.webhook_url,
    )


def prepare_dataset(file: IO[bytes], context: UploadContext) -> NewDataset:
    options, table, _ = parse_upload(file, context, parse_read_options)
    staged, shown = _stage_while(context, table, lambda: preview(table))
    return NewDataset(staged, _read_options(options), shown.model_dump_json())


def preview_stored(settings: Settings, dataset_id: str) -> bytes:
    return preview(load_table(settings, dataset_id)).model_dump_json().encode()


def _check_webhook(context: UploadContext, spec: Options) -> None:
    if spec.webhook_url is not None and (why := why_refused(spec.webhook_url, context.settings.webhook_urls)):
        raise InputError(f"webhook_url: {why}", field="webhook_url")


def _check_source(context: UploadContext, spec: Spec) -> None:
    if context.in_api_process:
        raise LimitError("a store that is slow to answer must not hold one of the API's threads")
    from autok.streaming import check_urls  # Arrow's file systems stay out of the API's own process

    _check_webhook(context, spec)
    check_urls(spec, context.settings.scope)


def _of_source(context: UploadContext, spec: Spec, stated: str, model: bytes | None) -> Submission:
    settings = context.settings
    return Submission(
        stated,
        None,
        _read_options(spec),
        unknown_seconds(settings.short_job_seconds),
        source_bytes(0 if spec.destination else settings.max_rows),
        webhook_url=spec.webhook_url,
        name=spec.name or None,
        previous=_copy(context, model),
    )


def _copy(context: UploadContext, model: bytes | None) -> Staged | None:
    return blobs.stage(context.settings, model, context.model_key, needs_room=True) if model else None


def _followed(context: UploadContext, spec: Spec) -> bytes | None:
    if spec.previous is None:
        return None
    stored = load_previous(context.settings, context.owner, spec.previous)
    if context.in_api_process and len(stored) > SMALL_BYTES:
        raise LimitError("the previous model is too large to load in the API's process")
    return stored


def _checked(
    context: UploadContext, table: Table, dataset_id: str | None, check: Callable[[], Encoder]
) -> tuple[Staged | str, Encoder]:
    return _stage_while(context, table, check) if dataset_id is None else (dataset_id, check())


def _stage_while(
    context: UploadContext, table: Table, examine: Callable[[], Answer]
) -> tuple[Staged, Answer]:
    """Sending a large table mostly waits on Redis's disk, so it is examined meanwhile."""

    def stage() -> Staged:
        return blobs.stage(context.settings, table_to_buffers(table), context.table_key, needs_room=True)

    if context.in_api_process:
        answer = examine()
        return stage(), answer
    with ThreadPoolExecutor(1) as sender:
        sending = sender.submit(stage)
        answer = examine()
        return sending.result(), answer


def _cost(context: UploadContext, spec: Spec, table: Table, encoder: Encoder) -> float:
    search = least_seconds(spec, table.n_rows, len(table.names), context.settings.short_job_seconds)
    return search + (embedding_seconds(table.n_rows) if encoder.embedding else 0)


def _read_options(options: ReadOptions) -> str:
    return options.model_dump_json(include=set(ReadOptions.model_fields), exclude_none=True)
