"""Keep machine code on disk for as long as none of the package's source changes.

numba looks only at a kernel's own file, yet compiles into it the functions and constants of other files.
So its locators, which choose a cache's folder, are extended to name that folder after all the source.
"""

import shutil
import warnings
from collections.abc import Callable
from functools import cache
from hashlib import sha256
from pathlib import Path
from threading import Lock
from typing import Any

import numba
from numba.core import caching

_PACKAGE = Path(__file__).parents[1]
_PREFIX = "kernels-"


@cache
def _source_digest() -> str:
    digest = sha256()
    # An editor's lock file may end in .py too, but is no module and may be unreadable.
    for path in sorted(_PACKAGE.rglob("[!.]*.py"), key=str):
        digest.update(path.read_bytes() + b"\0")
    return digest.hexdigest()[:16]


class _BySource:
    def get_cache_path(self) -> str:
        usual = super().get_cache_path()  # type: ignore[misc]
        return str(Path(usual, _PREFIX + _source_digest()))

    def ensure_cache_path(self) -> None:
        folder = Path(self.get_cache_path())
        if not folder.exists():
            for outdated in set(folder.parent.glob(f"{_PREFIX}*")) - {folder}:  # it may have just been made
                shutil.rmtree(outdated, ignore_errors=True)
        super().ensure_cache_path()  # type: ignore[misc]


class InChosenFolder(_BySource, caching.UserProvidedCacheLocator):  # type: ignore[misc]
    """Under NUMBA_CACHE_DIR."""


class BesideSource(_BySource, caching.InTreeCacheLocator):  # type: ignore[misc]
    """Under __pycache__."""


class InHome(_BySource, caching.UserWideCacheLocator):  # type: ignore[misc]
    """Under the user's cache folder."""


_LOCATORS = ",".join(f"{__name__}.{each.__name__}" for each in (InChosenFolder, BesideSource, InHome))
_choosing = Lock()


def cached_jit(function: Callable[..., Any], **options: Any) -> Any:
    """`numba.njit` with this cache. Its setting is global, so it is put back for other packages' sake."""
    with _choosing:
        theirs, numba.config.CACHE_LOCATOR_CLASSES = numba.config.CACHE_LOCATOR_CLASSES, _LOCATORS
        try:
            return numba.njit(cache=True, **options)(function)
        except RuntimeError:  # no locator found a folder that can be written to
            advice = "autok compiles on every run. Set NUMBA_CACHE_DIR to a folder that it can write to"
            warnings.warn(advice, stacklevel=1)
            return numba.njit(**options)(function)
        finally:
            numba.config.CACHE_LOCATOR_CLASSES = theirs
