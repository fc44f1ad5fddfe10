"""Check a spec's source and destination before any work is done."""

import secrets
from pathlib import Path

from autok.errors import InputError
from autok.spec import Spec
from autok.storage.destination import Destination
from autok.storage.listing import list_files
from autok.storage.location import Location, Scope


def admit_urls(spec: Spec, scope: Scope) -> tuple[Location, Location | None]:
    if spec.source is None:
        raise InputError("destination: it needs a source", field="destination")
    source = scope.admit(spec.source, "source")
    if spec.destination is None:
        return source, None
    destination = scope.admit(spec.destination, "destination")
    if destination.resolved().lies_under(source.resolved()):
        raise InputError("destination: it must not lie within the source", field="destination")
    return source, destination


def check_urls(spec: Spec, scope: Scope) -> None:
    """Also looks for links in a local folder that leave the scope, and for files in the destination."""
    source, destination = admit_urls(spec, scope)
    if source.scheme == "file" and Path(source.path).is_dir():
        list_files(source, scope)
    if destination:
        Destination(destination, secrets.token_hex(16)).refuse_others()
