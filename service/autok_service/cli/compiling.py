"""Say so when a run has to wait for the compiler."""

from contextlib import AbstractContextManager
from typing import Any

from numba.core import event

from autok_service.cli.terminal import tell


class _Notice(event.Listener):  # type: ignore[misc]
    given = False

    def on_start(self, _: Any) -> None:
        if not self.given:
            self.given = True
            tell("First run: compiling for this machine, which takes up to a minute. Later runs skip this.")

    def on_end(self, _: Any) -> None:
        pass


def compile_notice() -> AbstractContextManager[object]:
    """numba raises the event only for a kernel that is missing from its disk cache."""
    notice: AbstractContextManager[object] = event.install_listener("numba:compile", _Notice())
    return notice
