"""Announce that jobs have ended, by the Standard Webhooks specification.

The script that ends a job also records its delivery. Any API process may then lease the delivery, so one that
is cut short is made again, with the same `webhook-id`.
"""

import asyncio
import random
from contextlib import suppress
from datetime import UTC, datetime
from typing import NamedTuple

import httpx
import orjson
from standardwebhooks import Webhook

from autok.version import __version__
from autok_jobs.connections import AsyncClient
from autok_jobs.errors import REDIS_AWAY
from autok_jobs.logs import log
from autok_jobs.scripts import await_script
from autok_jobs.settings import Settings
from autok_jobs.webhook_urls import why_refused

_POLL_SECONDS = 0.25  # between renewals of the leases, which are also when new deliveries are taken
_ANSWER_SECONDS = 15  # the least that the specification recommends
_MOST_IN_FLIGHT = 1000  # each is only a socket, so a slow receiver's deliveries need not hold up others
_MOST_A_POLL = 25  # starting this many keeps requests waiting for only milliseconds
_LONGEST_PAUSE_SECONDS = 3600
_RETRY_FOR_SECONDS = 86400


class Delivery(NamedTuple):
    id: str  # the job's
    url: str
    kind: str
    status: str
    finished: str
    attempt: int

    def body(self) -> bytes:
        event = {
            "type": f"{self.kind}.{self.status}",
            "timestamp": datetime.fromtimestamp(float(self.finished), UTC),
            "data": {"id": self.id, "status": self.status},
        }
        return orjson.dumps(event, option=orjson.OPT_UTC_Z)


def pause_after(attempt: int) -> float:
    """Seconds until the next attempt: doubling from 1, and spread so that retries do not arrive together."""
    return min(2.0 ** (attempt - 1), _LONGEST_PAUSE_SECONDS) * random.uniform(1, 1.25)


class Webhooks:
    def __init__(self, settings: Settings, redis: AsyncClient) -> None:
        self._settings = settings
        self._redis = redis
        self._in_flight: dict[Delivery, asyncio.Task[None]] = {}
        self._tls = httpx.create_ssl_context()  # made once, since loading the certificates is slow

    async def deliver_forever(self) -> None:
        """Runs until cancelled."""
        try:
            while True:
                with suppress(*REDIS_AWAY):
                    await self._start_due()
                await asyncio.sleep(_POLL_SECONDS)
        finally:
            for task in self._in_flight.values():
                task.cancel()

    async def _start_due(self) -> None:
        held = [(delivery.id, delivery.attempt) for delivery in self._in_flight]
        most = min(_MOST_A_POLL, _MOST_IN_FLIGHT - len(held))
        for fields in await await_script(self._redis, self._settings, "lease_webhooks", held=held, most=most):
            delivery = Delivery(**fields)
            self._in_flight[delivery] = asyncio.create_task(self._attempt(delivery))

    async def _attempt(self, delivery: Delivery) -> None:
        try:
            status, error = await self._send(delivery)
            log("webhook attempt", job_id=delivery.id, attempt=delivery.attempt, status=status)
            outcome = {"id": delivery.id, "attempt": delivery.attempt, "error": error}
            retry_for = 0 if status == httpx.codes.GONE else _RETRY_FOR_SECONDS
            retry = {"pause": pause_after(delivery.attempt), "retry_for": retry_for}
            with suppress(*REDIS_AWAY):  # the lease runs out, and it is sent again
                await await_script(self._redis, self._settings, "settle_webhook", **outcome, **retry)
        finally:
            del self._in_flight[delivery]

    async def _send(self, delivery: Delivery) -> tuple[int | None, str | None]:
        """The receiver's status code if it answered, and what went wrong if anything did."""
        if refused := why_refused(delivery.url, self._settings.webhook_urls):  # the list may have changed
            return None, refused
        body, message_id, now = delivery.body(), f"msg_{delivery.id}", datetime.now(UTC)
        headers = {
            "content-type": "application/json",
            "user-agent": f"autok/{__version__}",
            "webhook-id": message_id,
            "webhook-timestamp": str(int(now.timestamp())),
            "webhook-signature": Webhook(self._settings.webhook_secret).sign(message_id, now, body),
        }
        request = httpx.Request("POST", delivery.url, content=body, headers=headers)
        try:
            # A bare transport knows no redirects, cookies or proxies, and leaves the answer's body unread.
            async with asyncio.timeout(_ANSWER_SECONDS), httpx.AsyncHTTPTransport(self._tls) as transport:
                answer = await transport.handle_async_request(request)
        except TimeoutError:
            return None, f"the receiver did not answer in {_ANSWER_SECONDS} seconds"
        except (httpx.TransportError, OSError) as failure:
            return None, f"the receiver could not be reached ({type(failure).__name__})"
        return (
            answer.status_code,
            None if answer.is_success else f"the receiver answered {answer.status_code}",
        )
