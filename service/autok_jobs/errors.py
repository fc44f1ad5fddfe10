"""Why the store refuses a request."""

import redis

from autok.errors import AutokError

REDIS_AWAY = (redis.RedisError, OSError)


class NotFoundError(AutokError):
    """There is no such job, dataset or model, or it belongs to another key."""


class ConflictError(AutokError):
    """The job is not in a state that allows the request."""


class KeyReusedError(AutokError):
    """An Idempotency-Key came again with a different request."""


class QueueFullError(AutokError):
    """As many jobs wait as the settings allow."""


class BusyError(AutokError):
    """Other requests hold the processes that this one may use."""

    def __init__(self) -> None:
        super().__init__("the service is busy with other uploads, exports or reports; try again shortly")


class StorageFullError(AutokError):
    """More data would leave Redis no room to finish the jobs that it has."""


def not_found(kind: str) -> NotFoundError:
    return NotFoundError(f"there is no such {kind}; it may have expired or been deleted")


def refusal(code: str) -> Exception:
    """The error that a script's refusal stands for."""
    return {
        "key_reused": KeyReusedError("this Idempotency-Key was already used for another request"),
        "queue_full": QueueFullError("the queue is full; try again when some jobs have run"),
        "storage_full": StorageFullError("there is no room for this; delete old jobs, datasets or models"),
        "disk_full": StorageFullError("the data's disk is too full; delete old jobs, datasets or models"),
        "no_dataset": not_found("dataset"),
        "no_model": NotFoundError("there is no such model or version; it may have been deleted"),
        "incomplete": redis.ConnectionError("staged chunks were lost"),
    }[code]
