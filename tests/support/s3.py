"""An S3-compatible server of the tests' own: SeaweedFS, on loopback.

`python -m tests.support.s3` installs it ahead of the tests.
"""

import secrets
import shutil
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from pyarrow.fs import AwsStandardS3RetryStrategy, S3FileSystem

from autok_service.launch.process import ManagedProcess
from autok_service.launch.programs import conda_program
from tests.support.stack import free_port

_READY_SECONDS = 120
_REQUEST_SECONDS = 30
_REGION = "us-east-1"
_PARTS = ("master", "volume", "filer", "s3")
_PORTS = [f"{part}.port{kind}" for part in _PARTS for kind in ("", ".grpc")]


def _program():
    return shutil.which("weed") or str(conda_program("seaweedfs", "weed"))


class S3Server:
    """`url` is an empty bucket's. `environment` leads a process to it, and `files` is a client for tests."""

    bucket = "tables"
    url = f"s3://{bucket}"

    def __init__(self, folder):
        self._ports = {name: free_port() for name in _PORTS}
        key, self.secret = secrets.token_hex(8), secrets.token_hex(16)
        endpoint = f"http://127.0.0.1:{self._ports['s3.port']}"
        self.environment = {
            "AWS_ENDPOINT_URL": endpoint,
            "AWS_ACCESS_KEY_ID": key,
            "AWS_SECRET_ACCESS_KEY": self.secret,
            "AWS_REGION": _REGION,
            "AWS_EC2_METADATA_DISABLED": "true",
        }
        command = _command(folder, self._ports)
        self._process = ManagedProcess("weed", command, self.environment, folder / "weed.log")
        self.files = S3FileSystem(
            access_key=key,
            secret_key=self.secret,
            region=_REGION,
            endpoint_override=endpoint,
            allow_bucket_creation=True,
            request_timeout=_REQUEST_SECONDS,
            retry_strategy=AwsStandardS3RetryStrategy(max_attempts=1),
        )

    def start(self):
        """Start it, or start it again with the same files and port. It takes writes on return."""
        self._process.start()
        self._process.wait_until(self._takes_writes, _READY_SECONDS)

    def kill(self):
        self._process.kill()
        for part in _PARTS:  # no option moves these sockets
            Path(f"/tmp/seaweedfs-{part}-grpc-{self._ports[f'{part}.port.grpc']}.sock").unlink(
                missing_ok=True
            )

    def _takes_writes(self):
        probe = f"{self.bucket}/probe"
        try:
            self.files.create_dir(self.bucket)
            for _ in range(2):  # once it has a volume, it holds writes back until it has run for 15 s
                with self.files.open_output_stream(probe) as stream:
                    stream.write(b"probe")
            self.files.delete_file(probe)
        except OSError:
            return False
        return True


def _command(folder, ports):
    options = {
        "dir": folder,
        "ip": "127.0.0.1",
        "ip.bind": "127.0.0.1",
        **ports,
        "master.telemetry": "false",
        "master.peers": "none",  # a lone master need not wait for an election
        "master.volumeSizeLimitMB": 1024,
        "volume.max": 32,
        "filer.localSocket": folder / "filer.sock",
        "s3": "true",
        "s3.port.iceberg": 0,
        "s3.localSocket": folder / "s3.sock",
    }
    return [_program(), "server", *(f"-{name}={value}" for name, value in options.items())]


@contextmanager
def running_s3():
    """Yields an `S3Server`. It takes 15 s to start, so tests share the fixture `s3`."""
    with TemporaryDirectory() as folder:  # pytest's own may have too long a path for a socket
        server = S3Server(Path(folder))
        try:
            server.start()
            yield server
        finally:
            server.kill()


if __name__ == "__main__":
    _program()
