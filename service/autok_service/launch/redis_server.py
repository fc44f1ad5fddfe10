"""Find or install a real Redis, and run it durably on a private Unix socket."""

import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from redis import RedisError

from autok.errors import AutokError
from autok_jobs.connections import blocking_client
from autok_service.launch.ballast import keeping_ballast
from autok_service.launch.folders import locked
from autok_service.launch.process import ManagedProcess
from autok_service.launch.programs import conda_program

DURABLE_OPTIONS = (
    *("--appendonly", "yes"),
    *("--appendfsync", "always"),
    *("--save", ""),
    *("--maxmemory-policy", "noeviction"),
    *("--aof-use-rdb-preamble", "no"),  # with a preamble, one server version refuses another's file
)
_LONGEST_SOCKET_PATH = 100  # the system allows 104 bytes on macOS and 108 on Linux
_LOADING_SECONDS = 600  # replaying a log of many gigabytes takes minutes
_LOCK_SECONDS = 2  # a server that was just killed may still hold the lock


@dataclass(frozen=True)
class RedisServer:
    """A Redis process and its address."""

    process: ManagedProcess
    socket_path: Path
    folder: Path

    @property
    def url(self) -> str:
        return f"unix://{self.socket_path}"

    def start(self) -> None:
        """Start or restart the server, and return once it has loaded its data."""
        self.process.start()
        self.process.wait_until(self.answers, _LOADING_SECONDS)

    def answers(self) -> bool:
        with suppress(RedisError):
            return bool(blocking_client(self.url).ping())
        return False


def find_redis() -> Path:
    """The server on PATH, else conda-forge's."""
    if on_path := shutil.which("redis-server") or shutil.which("valkey-server"):
        return Path(on_path).absolute()
    try:
        return conda_program("redis-server")
    except AutokError as failure:
        raise AutokError(f"{failure}. Install Redis or Valkey, or set AUTOK_REDIS_URL") from failure


@contextmanager
def running_redis(
    data_folder: Path, options: Sequence[str] = (), program: Path | None = None
) -> Iterator[RedisServer]:
    """Run Redis on the data in `data_folder`, which no second server may open meanwhile."""
    folder = data_folder.absolute() / "redis"
    refusal = f"another autok is using the data folder {data_folder}; stop it, or pass another --data-dir"
    with ExitStack() as cleanup:
        lock = cleanup.enter_context(locked(folder, timeout=_LOCK_SECONDS, refusal=refusal))
        cleanup.enter_context(keeping_ballast(folder))
        socket_path = folder / "redis.sock"
        if len(str(socket_path)) > _LONGEST_SOCKET_PATH or quote(str(socket_path)) != str(socket_path):
            private = cleanup.enter_context(tempfile.TemporaryDirectory(prefix="autok-", dir="/tmp"))
            socket_path = Path(private) / "redis.sock"
        address = ("--port", "0", "--unixsocket", str(socket_path), "--unixsocketperm", "700")
        command = (str(program or find_redis()), *address, "--dir", str(folder), *DURABLE_OPTIONS, *options)
        process = ManagedProcess("Redis", command, log=folder / "redis.log", inherited_descriptors=(lock,))
        cleanup.callback(process.stop)
        server = RedisServer(process, socket_path, folder)
        server.start()
        yield server
