"""One flag for each field of a spec model, so that the fields are defined once."""

from argparse import SUPPRESS, ArgumentParser, Namespace
from collections.abc import Iterator
from typing import Any, Literal, get_args, get_origin

from pydantic import BaseModel

from autok.read_options import ReadOptions
from autok.registry import METHOD_FIELDS

_OPERANDS = {"previous": "MODEL", "source": "URL", "destination": "URL"}
_SECTIONS = ("what to cluster, and how", "reading the file", "for some methods only")


def add_spec_flags(parser: ArgumentParser, model: type[BaseModel]) -> None:
    """Values stay text: the model converts and checks them, with the messages that every interface gives."""
    general, reading, by_method = map(parser.add_argument_group, _SECTIONS)
    methods_first = sorted(model.model_fields.items(), key=lambda item: not item[0].startswith("method"))
    for name, field in methods_first:
        group = (
            reading if name in ReadOptions.model_fields else by_method if name in METHOD_FIELDS else general
        )
        flag, types = name.replace("_", "-"), list(_types_within(field.annotation))
        choices = [str(choice) for kind in types if get_origin(kind) is Literal for choice in get_args(kind)]
        sentences = [field.description or "", f"Choices: {' '.join(choices)}" * bool(choices)]
        if field.default is not None and "Default" not in sentences[0]:
            default = ",".join(field.default) if isinstance(field.default, list) else field.default
            sentences.append(f"(default: {default})")
        shared: dict[str, Any] = {"default": SUPPRESS, "help": " ".join(sentences).replace("%", "%%")}
        if bool in types:
            group.add_argument(f"--{flag}", nargs="?", const=True, metavar="true|false", **shared)
            opposite = f"The same as --{flag} false."
            group.add_argument(
                f"--no-{flag}", dest=name, action="store_false", default=SUPPRESS, help=opposite
            )
        elif any(get_origin(kind) is dict for kind in types):
            group.add_argument(f"--{flag}", action="append", metavar="A=X,B=Y", **shared)
        elif any(get_origin(kind) is list for kind in types):
            group.add_argument(f"--{flag}", action="append", metavar="A,B", **shared)
        else:
            metavar = "NAME" if choices or str in types else "N" if int in types else "X"
            group.add_argument(f"--{flag}", metavar=_OPERANDS.get(name, metavar), **shared)


def stated_fields(arguments: Namespace, model: type[BaseModel]) -> dict[str, Any]:
    return {name: value for name, value in vars(arguments).items() if name in model.model_fields}


def _types_within(annotation: Any) -> Iterator[Any]:
    yield annotation
    for argument in get_args(annotation):
        yield from _types_within(argument)
