"""The command lines that start the API and a worker."""

import sys

# -P keeps the current folder, and so the user's own modules, off the import path.
_PYTHON_MODULE = (sys.executable, "-P", "-m")


def api_command(host: str, port: int, allow_open_access: bool = False) -> list[str]:
    access = ["--allow-open-access"] if allow_open_access else []
    return [*_PYTHON_MODULE, "autok_service.cli", "api", "--host", host, "--port", str(port), *access]


def worker_command(concurrency: int | None = None) -> list[str]:
    return [*_PYTHON_MODULE, "autok_worker", *(["--concurrency", str(concurrency)] if concurrency else [])]
