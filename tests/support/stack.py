"""Real Redis, API and worker processes on loopback, each of which can be killed and restarted."""

import socket
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

import httpx
import psutil
import redis

from autok_service.launch.commands import api_command, worker_command
from autok_service.launch.process import ManagedProcess
from autok_service.launch.redis_server import running_redis
from tests.support.waiting import wait_for

READY_SECONDS = 500  # the first worker ever started compiles every kernel


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def status_of(url):
    """The status code of a GET, or None where nothing answers."""
    try:
        return httpx.get(url, trust_env=False, verify=False).status_code
    except httpx.TransportError:
        return None


class Stack:
    """`with Stack(tmp_path, max_rows=10) as stack:` runs a service with AUTOK_MAX_ROWS=10.

    The processes are named "redis", "api", "api2", ..., "worker", "worker2", ... `stack.http` is an
    httpx client for the first API.
    """

    def __init__(
        self,
        folder,
        *,
        apis=1,
        workers=1,
        concurrency=2,
        data_folder=None,
        redis_options=(),
        redis_program=None,
        env=None,
        **settings,
    ):
        self.folder = folder
        self.data_folder = data_folder or folder
        self.processes = {}
        self._ports = {name: free_port() for name in _names("api", apis)}
        self._workers = _names("worker", workers)
        self._concurrency = concurrency
        self._redis_setup = redis_options, redis_program
        self._failovers = 0
        self.environment = {f"AUTOK_{name.upper()}": str(value) for name, value in settings.items()}
        self.environment.update(env or {})
        self.urls = {name: f"http://127.0.0.1:{port}" for name, port in self._ports.items()}
        self.url = self.urls.get("api", "")

    def __enter__(self):
        with ExitStack() as cleanup:
            # A link to the primary's socket stands for the name that a failover moves.
            self._address = Path(cleanup.enter_context(tempfile.TemporaryDirectory()), "primary")
            self._primary = cleanup.enter_context(ExitStack())
            self._use(self._primary.enter_context(running_redis(self.data_folder, *self._redis_setup)))
            self.redis_url = f"unix://{self._address}"
            reach = {"AUTOK_REDIS_URL": self.redis_url, "AUTOK_REDIS_FOLDER": str(self._redis.folder)}
            self.environment = reach | self.environment
            self.http = cleanup.enter_context(httpx.Client(base_url=self.url, timeout=120, trust_env=False))
            cleanup.callback(self.kill_all)
            for name in (*self._workers, *self._ports):
                self.start(name, wait=False)
            self.wait_until_ready()
            self._cleanup = cleanup.pop_all()
        return self

    def __exit__(self, *_):
        self._cleanup.close()

    def start(self, name, wait=True):
        """Start a process, killing it first if it runs. A new name, such as "worker2", adds a worker.

        With `wait`, Redis and an API answer on return; for workers, see `wait_until_ready`.
        """
        if name not in self.processes:
            is_api = name in self._ports
            command = (
                api_command("127.0.0.1", self._ports[name]) if is_api else worker_command(self._concurrency)
            )
            self.processes[name] = ManagedProcess(
                name, command, self.environment, self.folder / f"{name}.log"
            )
        self.processes[name].start()
        if wait:
            self._wait_until_answering(name)

    restart = start

    def kill(self, name):
        """kill -9 the process and its children."""
        self.processes[name].kill()

    def kill_all(self):
        for name in reversed(self.processes):
            self.kill(name)

    def stop(self, name):
        """SIGTERM the process, and wait for it to end."""
        self.processes[name].stop()

    @contextmanager
    def failed_over(self):
        """Promote a new replica. In the block, the old primary stays up as a replica, with its clients."""
        self._failovers += 1
        folder, old = self.data_folder / f"replica{self._failovers}", self._redis
        with self._primary.pop_all():
            new = self._primary.enter_context(running_redis(folder, *self._redis_setup))
            _hand_over(*(redis.Redis.from_url(server.url) for server in (old, new)))
            self._use(new)
            yield old

    def _use(self, server):
        self._redis, self.processes["redis"] = server, server.process
        link = self._address.with_name("next")
        link.symlink_to(server.socket_path)
        link.replace(self._address)

    def process(self, name):
        """The process's main process: `.suspend()`, `.resume()`, `.kill()`, `.children()`."""
        return psutil.Process(self.processes[name].popen.pid)

    def pool_children(self, name="worker"):
        return [child for child in self.process(name).children() if child.status() != psutil.STATUS_ZOMBIE]

    def log(self, name):
        return self.processes[name].log.read_text()

    def wait_until_ready(self):
        """Return once every running API answers and, if a worker runs, says that it is ready."""
        running = [name for name, process in self.processes.items() if process.running]
        for name in running:
            self._wait_until_answering(name)
        worker = next((self.processes[name] for name in running if name.startswith("worker")), None)
        if worker and "api" in running:
            worker.wait_until(lambda: status_of(f"{self.url}/readyz") == 200, READY_SECONDS)

    def _wait_until_answering(self, name):
        if name == "redis":
            self.processes[name].wait_until(self._redis.answers, READY_SECONDS)
        elif name in self.urls:
            self.processes[name].wait_until(
                lambda: status_of(f"{self.urls[name]}/healthz") == 200, READY_SECONDS
            )


def _hand_over(primary, replica):
    for client in (primary, replica):
        client.config_set("bind", "127.0.0.1", "repl-diskless-sync-delay", 0)
        client.config_set("port", free_port())
    replica.replicaof("127.0.0.1", primary.config_get("port")["port"])
    wait_for(lambda: primary.info().get("slave0", {}).get("state") == "online")
    wait_for(lambda: replica.info()["master_link_status"] == "up")
    wait_for(lambda: not any(map(replica.info().get, ("aof_rewrite_scheduled", "aof_rewrite_in_progress"))))
    primary.execute_command("FAILOVER")
    wait_for(lambda: primary.info()["master_failover_state"] == "no-failover")
    assert (primary.info()["role"], replica.info()["role"]) == ("slave", "master")


def _names(kind, count):
    return [kind if number == 1 else f"{kind}{number}" for number in range(1, count + 1)]
