"""The backup and restore steps of docs/operating.md."""

import shutil

from tests.service.calls import ended, read, redis_of, run, submit
from tests.support import Stack, wait_for


def test_a_copy_of_a_running_redis_restores_results_and_queued_jobs(tmp_path):
    log, backup = tmp_path / "redis" / "appendonlydir", tmp_path / "backup"
    with Stack(tmp_path, concurrency=1) as stack:
        http, client = stack.http, redis_of(stack)
        done = run(http, method="kmeans")
        rows = http.get(f"/jobs/{done['id']}/rows").content
        stack.stop("worker")
        queued = submit(http, method="kmeans")

        client.config_set("auto-aof-rewrite-percentage", 0)
        wait_for(lambda: not client.info("persistence")["aof_rewrite_in_progress"])
        shutil.copytree(log, backup)
        client.config_set("auto-aof-rewrite-percentage", 100)

        stack.kill("redis")
        shutil.rmtree(log)
        shutil.copytree(backup, log)
        stack.start("redis")
        stack.start("worker")
        stack.wait_until_ready()
        assert read(http, done["id"]) == done
        assert http.get(f"/jobs/{done['id']}/rows").content == rows
        assert ended(http, queued)["result"]["labels"] == done["result"]["labels"]
