"""The Celery queue. A message carries only an id, so a lost or repeated one does no harm."""

import logging
from collections.abc import Iterable, Sequence

from celery import Celery
from kombu import Exchange, Queue
from kombu.exceptions import KombuError

from autok_jobs.errors import REDIS_AWAY
from autok_jobs.logs import describe_fault, log
from autok_jobs.server.url import broker_url
from autok_jobs.settings import Settings

TASK = "autok.run"
QUEUES = ("autok:urgent", "autok:tasks")  # a task that was interrupted goes to the front

Due = Iterable[Sequence[str]]
"""Tasks that a script has queued, as (queue, id)."""


def make_celery(settings: Settings) -> Celery:
    app = Celery("autok", broker=broker_url(settings.redis_url), set_as_current=False)
    app.conf.update(
        accept_content=["json"],
        task_serializer="json",
        task_ignore_result=True,
        # Leases recover tasks. Celery's own redelivery would only add writes and repeats.
        task_queues=[Queue(queue, Exchange(queue), queue, no_ack=True) for queue in QUEUES],
        task_default_queue=QUEUES[-1],
        task_publish_retry_policy={"max_retries": 1, "interval_start": 0},
        broker_connection_retry_on_startup=True,
        broker_channel_error_retry=True,  # such as READONLY, from the old primary after a failover
        broker_connection_max_retries=None,
        broker_transport_options={
            "queue_order_strategy": "priority",
            "priority_steps": [0],
            "ack_emulation": False,  # or it would use keys outside autok's prefix
            "max_retries": 0,
            "socket_timeout": 10,
            "socket_connect_timeout": 2,
        },
        worker_disable_prefetch=True,
        worker_enable_remote_control=False,
    )
    return app


def publish(app: Celery, due: Due) -> None:
    """Tell the workers. If this fails, the sweep finds the messages missing and sends them."""
    try:
        for queue, task_id in due:
            app.send_task(TASK, (task_id,), exchange="", routing_key=queue, queue=queue, ignore_result=True)
    except (KombuError, *REDIS_AWAY) as error:
        log("could not publish a task", logging.WARNING, **describe_fault(error))
