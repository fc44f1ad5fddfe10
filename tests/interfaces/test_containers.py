"""The compose file and the image's commands. No Docker engine is used: the commands run on this machine."""

import json
import os
import re
import shlex
import shutil
import stat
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
OWN_FOLDERS = ("PYTHONPATH", "HF_HOME", "HF_HUB_CACHE")  # these would stand in for what the image lacks
QUESTIONS = "question\n" + "".join(
    f"When will you refund the payment for my order {number}?\n"
    f"Why does the app crash on my phone after update {number}?\n"
    for number in range(20)
)


def composed(*options, **environment):
    compose = [conda_program("docker-compose"), "--env-file", os.devnull, *options]
    config = subprocess.check_output(
        [*compose, "config", "--format", "json"], cwd=ROOT, env=os.environ | environment
    )
    return json.loads(config)["services"]


@pytest.fixture(scope="module")
def services():
    return composed()


def test_the_store_is_optional_and_shares_its_keys_with_the_api_and_the_workers(services):
    keys = {"AWS_ACCESS_KEY_ID": "key", "AWS_SECRET_ACCESS_KEY": "secret"}
    settings = keys | {"AUTOK_DATA_URLS": "s3://tables", "AWS_ENDPOINT_URL": "http://s3:8333"}
    with_store = composed("--profile", "s3", **settings)
    assert with_store.keys() - services.keys() == {"s3"}
    assert with_store["s3"]["environment"] == keys
    assert [port["host_ip"] for port in with_store["s3"]["ports"]] == ["127.0.0.1"]
    for name in ("api", "worker"):
        assert settings.items() <= with_store[name]["environment"].items()
        assert services[name]["environment"]["AUTOK_DATA_URLS"] is None


def test_only_the_api_is_published_and_only_on_loopback(services):
    published = [(name, port["host_ip"]) for name, each in services.items() for port in each.get("ports", ())]
    assert published == [("api", "127.0.0.1")]


def test_redis_is_as_durable_as_under_serve(services):
    assert services["redis"]["command"][1:] == list(DURABLE_OPTIONS)
    assert [(volume["type"], volume["target"]) for volume in services["redis"]["volumes"]] == [
        ("volume", "/data")
    ]


@pytest.mark.parametrize("name", ["api", "worker"])
def test_the_disk_of_redis_is_guarded(services, name):
    [volume] = services[name]["volumes"]
    assert (volume["source"], volume["read_only"]) == (services["redis"]["volumes"][0]["source"], True)
    assert volume["target"] == services[name]["environment"]["AUTOK_REDIS_FOLDER"]


def test_one_image_without_root_serves_the_api_and_any_number_of_workers(services):
    assert services["api"]["build"] == services["worker"]["build"]
    assert "container_name" not in services["worker"]
    assert re.findall(r"(?m)^USER (.*)", DOCKERFILE) == ["10001"]
    assert services["api"]["read_only"]
    assert services["worker"]["read_only"]


def in_folder(root, text):
    """The image's paths, moved under `root`."""
    return re.sub(r"/(opt|home|tmp)\b", rf"{root}/\1", text)


def build_natively(root):
    """Follow the Dockerfile with its folders moved under `root`, and return the image's environment."""
    admitted = re.findall(r"(?m)^!(.*)", (ROOT / ".dockerignore").read_text())
    for name in ("bin", "tmp"):
        (root / name).mkdir()
    (root / "bin/python").symlink_to(Path(sys.executable).resolve())
    environment = {name: value for name, value in os.environ.items() if name not in OWN_FOLDERS}
    environment |= {"PATH": f"{root}/bin:{os.environ['PATH']}", "TMPDIR": f"{root}/tmp"}
    for verb, rest in re.findall(r"(?m)^([A-Z]+) (.*)", in_folder(root, DOCKERFILE)):
        if verb == "WORKDIR":
            folder = Path(rest)
            folder.mkdir(parents=True)
        elif verb == "ENV":
            environment |= dict(pair.split("=", 1) for pair in Template(rest).substitute(environment).split())
        elif verb == "COPY" and not rest.startswith("--from"):
            *sources, target = rest.split()
            (folder / target).parent.mkdir(exist_ok=True)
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
    entry_point = root / "opt/entrypoint/autok"
    entry_point.write_text(in_folder(root, entry_point.read_text()))
    shutil.rmtree(root / "opt/source")  # the final stage has neither
    shutil.rmtree(root / "opt/uv")
    return environment


@pytest.fixture(scope="module")
def image(tmp_path_factory):
    """The image's root, where only `tmp` can be written to, and its environment, which has no model hub."""
    root = tmp_path_factory.mktemp("image")
    environment = build_natively(root) | {"HOME": f"{root}/home/autok", "HF_HUB_OFFLINE": "1"}
    # Files are left alone, since uv links them to its cache and so to other environments.
    folders = [path for top in ("opt", "home") for path in (root / top).rglob("*/") if not path.is_symlink()]
    for folder in folders:
        folder.chmod(0o555)
    yield root, environment
    for folder in folders:
        folder.chmod(0o755)


def container_command(arguments):
    # Root may write anywhere, so it takes an ID that has no account and no privileges.
    user = ["unshare", "--map-user=54321", "--map-group=54321"] if os.getuid() == 0 else []
    return [*user, *json.loads(re.search(r"(?m)^ENTRYPOINT (.*)", DOCKERFILE)[1]), *arguments]


@pytest.mark.timeout(1800)
def test_every_user_may_read_the_image(image):
    root, _ = image
    assert [path for path in (root / "opt").rglob("*") if not path.stat().st_mode & stat.S_IROTH] == []


@pytest.mark.timeout(1800)
def test_the_image_says_when_it_has_nowhere_to_write(image):
    root, environment = image
    nowhere = environment | {"XDG_CACHE_HOME": f"{root}/home/autok/cache"}
    ended = subprocess.run(container_command(["worker"]), env=nowhere, capture_output=True, text=True)
    assert ended.returncode == 1
    assert "--tmpfs" in ended.stderr


@pytest.mark.timeout(1800)
def test_the_image_runs_jobs_without_compiling_or_downloading(services, image, tmp_path, monkeypatch):
    for name in OWN_FOLDERS:
        monkeypatch.delenv(name, raising=False)
    root, environment = image
    environment = environment | {"PATH": f"{environment['PATH']}:{find_redis().parent}"}
    api_port, redis_port = str(free_port()), str(free_port())
    moves = {"0.0.0.0": "127.0.0.1", "8000": api_port, "redis:6379": f"127.0.0.1:{redis_port}"}
    moves |= {"/redis-data": str(tmp_path)}
    moves |= {"redis-server": str(find_redis()), "redis-cli": f"redis-cli -p {redis_port}"}

    def moved(text):
        return re.sub("|".join(map(re.escape, moves)), lambda found: moves[found[0]], text)

    with ExitStack() as running:
        for name in ("redis", "api", "worker"):
            service = services[name]
            command = [moved(word) for word in service["command"]]
            if name == "redis":
                command += ["--bind", "127.0.0.1", "--port", redis_port, "--dir", str(tmp_path)]
            else:
                command = container_command(command)
            stated = service.get("environment", {})
            own = environment | {key: moved(value) for key, value in stated.items() if value is not None}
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
        job = client.submit(blobs_csv())
        assert job.wait().k == 3
        assert "<svg" in job.report()
        assert job.rows("xlsx").startswith(b"PK")
        assert client.cluster(QUESTIONS.encode(), method="kmeans", k=2).sizes == [20, 20]
    cached = [path for path in (root / "tmp/cache").rglob("*") if path.is_file()]
    assert {".nbc", ".onnx", ".json"} <= {path.suffix for path in cached}
    assert [path for path in cached if not path.is_symlink()] == []
