"""The `autok` command."""

import argparse


def main() -> int:
    parser = argparse.ArgumentParser(prog="autok")
    api = parser.add_subparsers(required=True).add_parser("api")
    api.add_argument("--host", default="127.0.0.1")
    api.add_argument("--port", type=int, default=8000)
    api.add_argument("--allow-open-access", action="store_true")
    arguments = parser.parse_args()
    from autok_service.api.server import run_api

    run_api(arguments.host, arguments.port, arguments.allow_open_access)
    return 0
