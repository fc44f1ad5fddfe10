"""Why the store refuses a request."""

import redis

from autok.errors import AutokError

REDIS_AWAY = (redis.RedisError, OSError)


class NotFoundError(AutokError):
    """There is no such job or dataset, or it belongs to another key."""


class ConflictError(AutokError):
    """The job is not in a state that allows the request."""


class KeyReusedError(AutokError):
    """An Idempotency-Key came again with a different request."""

    def __init__(self, message: str = "this Idempotency-Key was already used for another request") -> None:
        super().__init__(message)


class QueueFullError(AutokError):
    """As many jobs wait as the settings allow."""

    def __init__(self, message: str = "the queue is full; try again when some jobs have run") -> None:
        super().__init__(message)


class StorageFullError(AutokError):
    """More data would leave Redis no room to finish the jobs that it has."""

    def __init__(self, message: str = "there is no room for this; delete old jobs or datasets") -> None:
        super().__init__(message)


def not_found(kind: str) -> NotFoundError:
    return NotFoundError(f"there is no such {kind}; it may have expired or been deleted")


def raise_refusal(verdict: str) -> None:
    """Raise what a script's verdict stands for, unless it is "ok"."""
    if verdict != "ok":
        raise {
            "key_reused": KeyReusedError(),
            "queue_full": QueueFullError(),
            "storage_full": StorageFullError(),
            "no_dataset": not_found("dataset"),
            "incomplete": redis.ConnectionError("staged chunks were lost"),
        }[verdict]
