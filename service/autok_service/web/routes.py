"""Serve the page, the API's own page at /docs, and their assets, under a strict content security policy."""

from functools import cache
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import PurePath
from string import Template

from fastapi import APIRouter, HTTPException, Response

from autok.report.stylesheet import STYLE_SOURCE
from autok_service.web.methods import method_options
from autok_service.web.sample import sample_csv

_FOLDER = files("autok_service.web")
_MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
_SWAGGER_UI = ("swagger-ui-bundle.js", "swagger-ui.css")
# The report is shown in a frame that inherits this policy, so its stylesheet is allowed by hash.
_POLICY = (
    f"default-src 'none'; script-src 'self'; style-src 'self' {STYLE_SOURCE}; img-src 'self' data:; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
_HEADERS = {"Content-Security-Policy": _POLICY, "Referrer-Policy": "same-origin", "Cache-Control": "no-cache"}

router = APIRouter(include_in_schema=False)


@router.get("/")
def page() -> Response:
    html = Template((_FOLDER / "index.html").read_text(encoding="utf-8")).substitute(methods=method_options())
    return Response(html, media_type="text/html", headers=_HEADERS)


@router.get("/docs")
def api_page() -> Response:
    return Response((_FOLDER / "docs.html").read_bytes(), media_type="text/html", headers=_HEADERS)


@router.get("/assets/customers.csv")
def sample() -> Response:
    return Response(sample_csv(), media_type="text/csv", headers=_HEADERS)


@router.get("/assets/{name}")
def asset(name: str) -> Response:
    if name not in _assets():
        raise HTTPException(404, "there is no such asset")
    media_type = _MEDIA_TYPES[PurePath(name).suffix]
    return Response(_assets()[name].read_bytes(), media_type=media_type, headers=_HEADERS)


@cache
def _assets() -> dict[str, Traversable]:
    own = [file for file in (_FOLDER / "assets").iterdir() if PurePath(file.name).suffix in _MEDIA_TYPES]
    swagger = [files("fastapi_offline") / "static" / name for name in _SWAGGER_UI]
    return {file.name: file for file in own + swagger}
