"""The compose file and the image's commands. No Docker engine is used: the commands run on this machine."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from string import Template

import pytest

from autok import Client
from autok_service.launch.process import ManagedProcess
from autok_service.launch.programs import conda_program
from autok_service.launch.redis_server import DURABLE_OPTIONS, find_redis
from tests.support import blobs_csv, free_port
from tests.support.stack import READY_SECONDS

ROOT = Path(__file__).parents[2]
DOCKERFILE = (ROOT / "Dockerfile").read_text()


@pytest.fixture(scope="module")
def services():
    command = [conda_program("docker-compose"), "--env-file", os.devnull, "config", "--format", "json"]
    return json.loads(subprocess.check_output(command, cwd=ROOT))["services"]


def test_only_the_api_is_published_and_only_on_loopback(services):
    published = [(name, port["host_ip"]) for name, each in services.items() for port in each.get("ports", ())]
    assert published == [("api", "127.0.0.1")]


def test_redis_is_as_durable_as_under_serve(services):
    assert services["redis"]["command"][1:] == list(DURABLE_OPTIONS)
    assert [(volume["type"], volume["target"]) for volume in services["redis"]["volumes"]] == [
        ("volume", "/data")
    ]


def test_one_image_without_root_serves_the_api_and_any_number_of_workers(services):
    assert services["api"]["build"] == services["worker"]["build"]
    assert "container_name" not in services["worker"]
    assert re.findall(r"(?m)^USER (.*)", DOCKERFILE) == ["10001"]


def build_natively(root):
    """Follow the Dockerfile with its folders moved under `root`, and return the image's environment."""
    admitted = re.findall(r"(?m)^!(.*)", (ROOT / ".dockerignore").read_text())
    (root / "bin").mkdir()
    (root / "bin/python").symlink_to(Path(sys.executable).resolve())
    environment = {**os.environ, "PATH": f"{root}/bin:{os.environ['PATH']}"}
    for verb, rest in re.findall(r"(?m)^([A-Z]+) (.*)", re.sub("/(opt|home)/", rf"{root}/\1/", DOCKERFILE)):
        if verb == "WORKDIR":
            folder = Path(rest)
            folder.mkdir(parents=True)
        elif verb == "ENV":
            environment |= dict(pair.split("=", 1) for pair in Template(rest).substitute(environment).split())
        elif verb == "COPY" and not rest.startswith("--from"):
            *sources, target = rest.split()
            for source in sources:
                assert source in admitted
                if (ROOT / source).is_dir():
                    shutil.copytree(
                        ROOT / source, folder / target, ignore=shutil.ignore_patterns("__pycache__")
                    )
                else:
                    shutil.copy(ROOT / source, folder / target)
        elif verb == "RUN" and not rest.startswith("useradd"):
            subprocess.run(rest, shell=True, cwd=folder, env=environment, check=True)
    shutil.rmtree(root / "opt/source")  # the final stage has neither
    shutil.rmtree(root / "opt/uv")
    return environment


@pytest.mark.timeout(1800)
def test_the_images_commands_run_a_job_without_compiling(services, tmp_path):
    environment = build_natively(tmp_path)
    kernels = sorted(Path(environment["NUMBA_CACHE_DIR"]).rglob("*.nbc"))
    assert kernels
    environment["PATH"] += f":{find_redis().parent}"
    api_port, redis_port = str(free_port()), str(free_port())
    moves = {"0.0.0.0": "127.0.0.1", "8000": api_port, "redis:6379": f"127.0.0.1:{redis_port}"}
    moves |= {"redis-server": str(find_redis()), "redis-cli": f"redis-cli -p {redis_port}"}

    def moved(text):
        return re.sub("|".join(map(re.escape, moves)), lambda found: moves[found[0]], text)

    with ExitStack() as running:
        for name in ("redis", "api", "worker"):
            service = services[name]
            command = [moved(word) for word in service["command"]]
            if name == "redis":
                command += ["--bind", "127.0.0.1", "--port", redis_port, "--dir", str(tmp_path)]
            own = environment | {key: moved(value) for key, value in service.get("environment", {}).items()}
            process = ManagedProcess(name, command, own, tmp_path / f"{name}.log")
            running.callback(process.kill)
            process.start()
            kind, *words = map(moved, service["healthcheck"]["test"])
            check = words[0] if kind == "CMD-SHELL" else shlex.join(words)
            process.wait_until(
                lambda check=check, own=own: (
                    not subprocess.run(check, shell=True, env=own, capture_output=True).returncode
                ),
                READY_SECONDS,
            )
        client = running.enter_context(Client(f"http://127.0.0.1:{api_port}"))
        assert client.cluster(blobs_csv()).k == 3
    assert sorted(Path(environment["NUMBA_CACHE_DIR"]).rglob("*.nbc")) == kernels
