"""Find or install a real Redis, and run it durably on a private Unix socket."""

import shutil
import socket
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from autok.errors import AutokError
from autok_service.launch.folders import locked
from autok_service.launch.part import Part
from autok_service.launch.programs import conda_program

DURABLE_OPTIONS = (
    *("--appendonly", "yes"),
    *("--appendfsync", "always"),
    *("--save", ""),
    *("--maxmemory-policy", "noeviction"),
    *("--aof-use-rdb-preamble", "no"),  # with a preamble, one server version refuses another's file
)
_LONGEST_SOCKET_PATH = 100
_LOADING_SECONDS = 600


@dataclass(frozen=True)
class RedisServer:
    """A Redis process and its address."""

    part: Part
    socket_path: Path

    @property
    def url(self) -> str:
        return f"unix://{self.socket_path}"

    def start(self) -> None:
        """Start or restart the server, and return once it has loaded its data."""
        self.part.start()
        self.part.wait_until(self.answers, _LOADING_SECONDS)

    def answers(self) -> bool:
        with socket.socket(socket.AF_UNIX) as connection:
            connection.settimeout(5)
            try:
                connection.connect(str(self.socket_path))
                connection.sendall(b"PING\r\n")
                return connection.recv(16).startswith(b"+PONG")
            except OSError:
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
def running_redis(data_folder: Path, options: Sequence[str] = ()) -> Iterator[RedisServer]:
    """Run Redis on the data in `data_folder`, which no second server may open meanwhile."""
    folder = data_folder.absolute() / "redis"
    refusal = f"another autok is using the data folder {data_folder}; stop it, or pass another --data-dir"
    with ExitStack() as cleanup:
        lock = cleanup.enter_context(locked(folder, patience=2, refusal=refusal))
        socket_path = folder / "redis.sock"
        if len(str(socket_path)) > _LONGEST_SOCKET_PATH or quote(str(socket_path)) != str(socket_path):
            private = cleanup.enter_context(tempfile.TemporaryDirectory(prefix="autok-", dir="/tmp"))
            socket_path = Path(private) / "redis.sock"
        address = ("--port", "0", "--unixsocket", str(socket_path), "--unixsocketperm", "700")
        command = (str(find_redis()), *address, "--dir", str(folder), *DURABLE_OPTIONS, *options)
        part = Part("Redis", command, log=folder / "redis.log", inherited_descriptors=(lock,))
        cleanup.callback(part.stop)
        server = RedisServer(part, socket_path)
        server.start()
        yield server
