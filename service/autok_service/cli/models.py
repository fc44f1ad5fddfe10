"""`autok models …`, which manage a service's named models, and `autok sql`."""

from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from autok.errors import InputError
from autok_service.cli.files import check_files, write
from autok_service.cli.terminal import aligned, show, show_sql

if TYPE_CHECKING:
    from autok.client import Client, NamedModel
    from autok.model import Model


def load_model(arguments: Namespace) -> "Model":
    """The operand MODEL: a file or, with --url, a name on that service."""
    if arguments.url is not None:
        with _connected(arguments) as client:
            return client.model(str(arguments.model), arguments.version).model()
    if arguments.version is not None:
        raise InputError("--version applies to a named model, so it needs --url")
    check_files([arguments.model], {})

    from autok.model import Model

    return Model.load(arguments.model)


def sql(arguments: Namespace) -> None:
    show_sql(load_model(arguments).to_sql(arguments.table, dialect=arguments.dialect))


def list_models(arguments: Namespace) -> None:
    with _connected(arguments) as client:
        rows = [(str(m.version), str(len(m.clusters)), m.created_at[:10], m.name) for m in client.models()]
    show(aligned([("version", "clusters", "published", "name"), *rows]) if rows else ["There are no models."])


def show_model(arguments: Namespace) -> None:
    with _connected(arguments) as client:
        show(_lines(client.model(arguments.name, arguments.version)))


def publish_model(arguments: Namespace) -> None:
    if arguments.file:
        check_files([arguments.file], {})
    with _connected(arguments) as client:
        show(_lines(client.publish(arguments.name, arguments.file or client.job(arguments.job))))


def name_clusters(arguments: Namespace) -> None:
    with _connected(arguments) as client:
        model = client.model(arguments.name, arguments.version)
        model.name_clusters(dict(arguments.names))
    show(_lines(model))


def save_model(arguments: Namespace) -> None:
    path: Path = arguments.file
    check_files([], {"FILE": path})
    with _connected(arguments) as client:
        write(path, [client.model(arguments.name, arguments.version).model().model_dump_json().encode()])
    show([f"Wrote {path}"])


def delete_model(arguments: Namespace) -> None:
    with _connected(arguments) as client:
        client.delete_model(arguments.name, arguments.version)
    which = "every version" if arguments.version is None else f"version {arguments.version}"
    show([f"Deleted {which} of {arguments.name}"])


@contextmanager
def _connected(arguments: Namespace) -> Iterator["Client"]:
    from autok.client import Client  # a model in a file needs no HTTP library

    with Client(arguments.url) as client:
        yield client


def _lines(model: "NamedModel") -> list[str]:
    names = [(str(number), model.cluster_names.get(number, "")) for number in model.clusters]
    heading = f"{model.name}, version {model.version}, published {model.created_at[:10]}"
    return [heading, f"Columns: {', '.join(model.columns)}", "", *aligned([("cluster", "name"), *names])]
