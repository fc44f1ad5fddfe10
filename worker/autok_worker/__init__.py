"""The Celery worker. Each pool child holds the leases of its tasks, and runs them in child processes."""
