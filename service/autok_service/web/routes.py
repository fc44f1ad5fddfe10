"""Serve the page and its assets under a strict content security policy."""

from functools import cache
from importlib.resources import files
from pathlib import PurePath
from string import Template

from fastapi import APIRouter, HTTPException, Response

from autok.registry import METHODS
from autok.report.stylesheet import STYLE_SOURCE
from autok_service.web.sample import sample_csv

_FOLDER = files("autok_service.web")
_MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml", ".csv": "text/csv"}
# The report is shown in a frame that inherits this policy, so its stylesheet is allowed by hash.
_POLICY = (
    f"default-src 'none'; script-src 'self'; style-src 'self' {STYLE_SOURCE}; img-src 'self' data:; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
_HEADERS = {"Content-Security-Policy": _POLICY, "Referrer-Policy": "same-origin", "Cache-Control": "no-cache"}

router = APIRouter(include_in_schema=False)


@router.get("/")
def page() -> Response:
    methods = "".join(
        f"<option{' data-weighs-categories' * method.weighs_categories}>{name}</option>"
        for name, method in METHODS.items()
    )
    html = Template((_FOLDER / "index.html").read_text(encoding="utf-8")).substitute(methods=methods)
    return Response(html, media_type="text/html", headers=_HEADERS)


@router.get("/assets/{name}")
def asset(name: str) -> Response:
    if name not in _assets():
        raise HTTPException(404, "there is no such asset")
    return Response(_assets()[name], media_type=_MEDIA_TYPES[PurePath(name).suffix], headers=_HEADERS)


@cache
def _assets() -> dict[str, bytes]:
    stored = [file for file in (_FOLDER / "assets").iterdir() if PurePath(file.name).suffix in _MEDIA_TYPES]
    return {file.name: file.read_bytes() for file in stored} | {"customers.csv": sample_csv()}
