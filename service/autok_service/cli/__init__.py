"""The `autok` command."""

from autok_service.cli.entry import main

__all__ = ["main"]
