"""Cluster or score a table that lies in files, a part at a time."""

from autok.streaming.jobs import cluster_source, score_source
from autok.streaming.running import run_part, work_here
from autok.streaming.urls import check_urls

__all__ = ["check_urls", "cluster_source", "run_part", "score_source", "work_here"]
