"""Prometheus metrics. The jobs' come from Redis, so every API process reports the same."""

from collections.abc import Iterator
from itertools import accumulate
from typing import Any

from prometheus_client import CollectorRegistry, Histogram, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily, Metric
from prometheus_client.registry import Collector

_GAUGES = {
    "queued": ("queue_depth", "Jobs and comparisons that wait for a worker."),
    "oldest_seconds": ("queue_oldest_age_seconds", "How long ago the oldest of them was accepted."),
    "running": ("running_tasks", "Jobs, runs of comparisons and parts of sources that workers hold."),
    "workers": ("live_workers", "Workers that are taking tasks."),
    "slots": ("worker_slots", "Tasks that those workers run at once."),
    "webhooks": ("webhooks_pending", "Endings that their receivers have not yet accepted."),
    "storage_used": ("storage_used_bytes", "Redis's memory, used or reserved for accepted jobs."),
    "storage_limit": ("storage_limit_bytes", "The use past which uploads are refused."),
}
_HISTOGRAMS = {
    "wait": ("job_wait_seconds", "From being accepted to the first start."),
    "run": ("job_duration_seconds", "From the first start to the end."),
}
_KINDS = ("job", "comparison")
_OUTCOMES = ("succeeded", "failed", "canceled")
_RETRY_CAUSES = ("worker_lost", "killed", "crashed", "out_of_memory", "hung", "handed_back", "stepped_aside")


class Metrics(Collector):
    def __init__(self) -> None:
        self._stats: dict[str, Any] | None = None
        self._registry = CollectorRegistry()
        self._registry.register(self)
        self.requests = Histogram(
            "autok_http_request_duration_seconds",
            "This API process's requests.",
            ["method", "route", "status"],
            buckets=(0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10, 60),
            registry=self._registry,
        )

    def render(self, stats: dict[str, Any] | None) -> bytes:
        """`stats` is None while Redis is away."""
        self._stats = stats
        return generate_latest(self._registry)

    def collect(self) -> Iterator[Metric]:
        yield GaugeMetricFamily("autok_redis_up", "Whether Redis answers.", int(self._stats is not None))
        if self._stats is None:
            return
        totals, bounds = self._stats["totals"], [*map(str, self._stats["bounds"]), "+Inf"]
        for source, (name, meaning) in _GAUGES.items():
            yield GaugeMetricFamily(f"autok_{name}", meaning, self._stats[source])
        for source, (name, meaning) in _HISTOGRAMS.items():
            counts = accumulate(totals.get(f"{source}:{bound}", 0) for bound in bounds)
            buckets = list(zip(bounds, counts, strict=True))
            yield HistogramMetricFamily(f"autok_{name}", meaning, buckets, totals.get(f"{source}:sum", 0))

        submitted = CounterMetricFamily("autok_jobs_submitted", "Jobs accepted.", labels=["kind"])
        ended = CounterMetricFamily("autok_jobs_finished", "Jobs ended.", labels=["kind", "status"])
        retries = CounterMetricFamily("autok_job_retries", "Tasks put back in the queue.", labels=["cause"])
        for kind in _KINDS:
            submitted.add_metric([kind], totals.get(f"submitted:{kind}", 0))
            for status in _OUTCOMES:
                ended.add_metric([kind, status], totals.get(f"ended:{kind}:{status}", 0))
        for cause in _RETRY_CAUSES:
            retries.add_metric([cause], totals.get(f"retries:{cause}", 0))
        webhooks = CounterMetricFamily("autok_webhooks_finished", "Deliveries ended.", labels=["status"])
        for status in ("delivered", "failed"):
            webhooks.add_metric([status], totals.get(f"webhooks:{status}", 0))
        yield CounterMetricFamily("autok_parts_finished", "Parts of sources done.", totals.get("parts", 0))
        yield from (submitted, ended, retries, webhooks)
