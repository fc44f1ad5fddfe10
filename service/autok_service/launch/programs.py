"""Install a program from conda-forge into the user's cache, with no root and no conda."""

import asyncio
import shutil
import sys
from pathlib import Path

from autok.errors import AutokError
from autok_service.launch.folders import cache_folder, locked

_INSTALL_SECONDS = 600  # for another process to finish its download on a slow network


def conda_program(package: str, name: str | None = None) -> Path:
    """The package's executable, installed on first use. By default it has the package's name."""
    home = cache_folder() / package
    prefix, finished = home / "prefix", home / "installed"
    program = prefix / "bin" / (name or package)
    refusal = f"another process is still installing {package} into {home}"
    with locked(home, _INSTALL_SECONDS, refusal):
        if not (finished.exists() and program.exists()):
            print(f"Installing {package} from conda-forge into {home} (once).", file=sys.stderr)
            shutil.rmtree(prefix, ignore_errors=True)
            try:
                asyncio.run(_install(package, prefix, home / "downloads"))
            except Exception as failure:  # rattler's errors have no common base
                reason = str(failure).partition("\n")[0]
                raise AutokError(f"could not install {package} from conda-forge: {reason}") from failure
            finished.touch()
    return program


async def _install(package: str, prefix: Path, downloads: Path) -> None:
    import rattler

    gateway = rattler.Gateway(cache_dir=downloads)
    machine = rattler.VirtualPackage.detect()
    records = await rattler.solve(["conda-forge"], [package], gateway, virtual_packages=machine)
    await rattler.install(records, prefix, cache_dir=downloads, show_progress=False)
    shutil.rmtree(downloads, ignore_errors=True)
