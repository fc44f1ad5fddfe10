"""`autok serve`, `autok api` and `autok worker`."""

import os
from argparse import Namespace

from autok_service.launch.commands import worker_command
from autok_service.launch.folders import default_data_folder
from autok_service.launch.process import NEUTRAL_FOLDER, START_ENVIRONMENT
from autok_service.launch.serving import check_address, serve_until_stopped


def serve(arguments: Namespace) -> None:
    data_folder = arguments.data_dir or default_data_folder()
    serve_until_stopped(
        arguments.host, arguments.port, arguments.allow_open_access, data_folder, arguments.workers
    )


def api(arguments: Namespace) -> None:
    check_address(arguments.host, arguments.port, arguments.allow_open_access)

    from autok_service.api.server import run_api

    os.environ.update({**START_ENVIRONMENT, **os.environ})  # for the process pool, which reads large uploads
    run_api(arguments.host, arguments.port, arguments.allow_open_access)


def worker(arguments: Namespace) -> None:
    command = worker_command(arguments.workers)
    os.chdir(NEUTRAL_FOLDER)
    os.execve(command[0], command, {**START_ENVIRONMENT, **os.environ})
