"""The commands and their flags."""

from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path
from typing import Any, NoReturn

from autok.comparison import ComparisonSpec
from autok.errors import InputError
from autok.read_options import ReadOptions
from autok.spec import Spec
from autok.version import __version__
from autok_service.cli.spec_flags import add_spec_flags

_TABLE = "A table: CSV, Excel, Parquet, JSON and others. - reads standard input."
_OUTPUT = "Write the rows with their clusters: .csv, .parquet or .xlsx."


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see {self.prog} --help)")


def build_parser() -> ArgumentParser:
    parser = _Parser(prog="autok", description="Cluster a table and find the number of clusters.")
    parser.add_argument("--version", action="version", version=f"autok {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    def command(name: str, operands: str, module: str, summary: str) -> ArgumentParser:
        usage = f"autok {name} {operands}[options]"
        added = commands.add_parser(name, usage=usage, help=summary, description=summary, allow_abbrev=False)
        added.set_defaults(handler=(module, name))
        return added

    cluster = command("cluster", "FILE ", "cluster", "Cluster a file. Needs no server.")
    _add_streamed_table(cluster)
    _add_run_flags(cluster)
    _add_file_flag(cluster, "-o", "--output", help=_OUTPUT)
    _add_file_flag(cluster, "--model", help="Save the fitted model, for autok predict.")
    cluster.add_argument("--publish", metavar="NAME", help="With --url: keep the model there, under a name.")
    add_spec_flags(cluster, Spec)

    predict = command("predict", "MODEL FILE ", "predict", "Assign new rows to a saved model's clusters.")
    _add_model_flags(predict)
    _add_streamed_table(predict)
    _add_json_flag(predict)
    _add_file_flag(predict, "-o", "--output", help=_OUTPUT)
    for name in ("source", "destination"):
        predict.add_argument(f"--{name}", metavar="URL", help=Spec.model_fields[name].description)
    add_spec_flags(predict, ReadOptions)

    sql = command("sql", "MODEL ", "models", "Print one SELECT that labels a table inside your database.")
    _add_model_flags(sql)
    sql.add_argument("--table", default="data", help="The table to label (default: %(default)s).")
    sql.add_argument("--dialect", default="duckdb", help="The database that runs it (default: %(default)s).")

    _add_model_actions(command("models", "ACTION ", "models", "Publish and manage a service's named models."))

    compare = command("compare", "FILE ", "compare", "Compare methods on a file, over many seeds.")
    _add_file_flag(compare, "file", help=_TABLE)
    _add_run_flags(compare)
    add_spec_flags(compare, ComparisonSpec)

    serve = command("serve", "", "service", "Run Redis, the API and workers together.")
    _add_address_flags(serve)
    serve.add_argument(
        "--data-dir", metavar="DIR", type=Path, help="Where jobs are kept (default: ~/.local/share/autok)."
    )
    _add_workers_flag(serve, "--workers")
    _add_address_flags(command("api", "", "service", "Run the API alone, against AUTOK_REDIS_URL."))
    worker = command("worker", "", "service", "Run a worker alone, against AUTOK_REDIS_URL.")
    _add_workers_flag(worker, "--workers", "--concurrency")
    return parser


def _add_model_actions(models: ArgumentParser) -> None:
    actions = models.add_subparsers(title="actions", metavar="ACTION", required=True, prog="autok models")

    def action(name: str, function: str, summary: str, *, named: bool = True) -> ArgumentParser:
        added = actions.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        added.set_defaults(handler=("models", function))
        if named:
            added.add_argument("name", metavar="NAME", help="The model's name.")
        added.add_argument(
            "--url",
            default="http://127.0.0.1:8000",
            help="The service, with its key in AUTOK_API_KEY (default: %(default)s).",
        )
        return added

    action("list", "list_models", "List the newest version of each model.", named=False)
    _add_version_flag(action("show", "show_model", "Show a model's columns and clusters."))

    publish = action("publish", "publish_model", "Store a new version, from a file or a job.")
    source = publish.add_mutually_exclusive_group(required=True)
    source.add_argument("file", metavar="FILE", type=Path, nargs="?", help="From autok cluster --model.")
    source.add_argument("--job", metavar="ID", help="A job that has succeeded on the service.")

    name = action("name", "name_clusters", "Name some of a model's clusters.")
    name.add_argument(
        "names",
        metavar="N=TEXT",
        nargs="+",
        type=_cluster_name,
        help="Such as 0=Regulars. 0= removes a name.",
    )
    _add_version_flag(name)

    save = action("save", "save_model", "Write a model to a file.")
    _add_file_flag(save, "file", help="Where to write its JSON.")
    _add_version_flag(save)
    _add_version_flag(action("delete", "delete_model", "Delete a model."), default="every version")


def _add_model_flags(parser: ArgumentParser) -> None:
    parser.add_argument(
        "model", metavar="MODEL", type=Path, help="A saved model's file or, with --url, a model's name."
    )
    parser.add_argument("--url", help="The service that has the model, with its key in AUTOK_API_KEY.")
    _add_version_flag(parser)


def _add_version_flag(parser: ArgumentParser, default: str = "the newest") -> None:
    parser.add_argument("--version", metavar="N", type=_count, help=f"Of a named model (default: {default}).")


def _add_file_flag(parser: ArgumentParser, *flags: str, **options: Any) -> None:
    parser.add_argument(*flags, metavar="FILE", type=Path, **options)


def _add_streamed_table(parser: ArgumentParser) -> None:
    about = f"{_TABLE} A folder or an s3:// URL of Parquet or CSV may have any size."
    # With nargs="?", Python 3.11 would not find it after a flag.
    parser.add_argument("file", metavar="FILE", type=_path_or_url, help=about).required = False


def _add_json_flag(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="Print the whole result as JSON.")


def _add_run_flags(parser: ArgumentParser) -> None:
    _add_json_flag(parser)
    parser.add_argument("--url", help="Run on this service, with the key in AUTOK_API_KEY if it needs one.")
    _add_file_flag(parser, "--report", help="Write a self-contained HTML report.")


def _add_address_flags(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--host", default="127.0.0.1", help="The address to listen on (default: %(default)s)."
    )
    parser.add_argument(
        "--port", type=_port, default=8000, help="The port to listen on (default: %(default)s)."
    )
    parser.add_argument(
        "--allow-open-access",
        action="store_true",
        help="Listen beyond loopback without AUTOK_API_KEYS. Anyone who can connect then sees every job.",
    )


def _add_workers_flag(parser: ArgumentParser, *flags: str) -> None:
    parser.add_argument(*flags, metavar="N", type=_count, help="Jobs to run at once (default: by the cores).")


def _path_or_url(text: str) -> Path | str:
    return text if text.startswith(("s3://", "file://")) else Path(text)


def _count(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise ArgumentTypeError(f"{text!r} is not a whole number from 1 up")
    return int(text)


def _cluster_name(text: str) -> tuple[int, str]:
    number, equals, name = text.partition("=")
    if not (equals and number.isdecimal()):
        raise ArgumentTypeError(f"{text!r} is not a cluster's number and name, such as 0=Regulars")
    return int(number), name


def _port(text: str) -> int:
    if _count(text) > 65535:
        raise ArgumentTypeError(f"{text} is over 65535")
    return int(text)
