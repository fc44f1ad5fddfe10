"""Describe what FastAPI cannot see: the handlers read their own bodies, so as to stream them."""

from collections.abc import Container
from typing import Any

from pydantic import BaseModel

from autok_service.api.http.access import PROBES, PUBLIC_PATHS
from autok_service.api.http.problems import ProblemDetails, documented

Document = dict[str, Any]

_ROWS = [[1.0, 1.1], [1.2, 0.9], [0.9, 1.0], [1.1, 1.2], [8.0, 8.1], [8.2, 7.9], [7.9, 8.0], [8.1, 8.2]]
_CSV = "income,spending\n" + "".join(f"{income},{spending}\n" for income, spending in _ROWS)
_CELL = {"type": ["number", "string", "boolean", "null"]}
_FILE = {
    "type": "string",
    "format": "binary",
    "description": "CSV, TSV, xlsx, Parquet, Arrow, JSON, JSON Lines or .npy, gzipped or not.",
}
_SPEC_PART = {"type": "string", "default": "{}", "description": "The JSON form's fields, as JSON."}
_TABLES = {
    "data": {
        "type": "array",
        "minItems": 1,
        "items": {"anyOf": [{"type": "array", "items": _CELL}, {"type": "object"}]},
        "description": "Rows, as arrays or as objects. Give the table in one way only.",
    },
    "dataset_id": {"type": "string", "description": "A stored table, in place of `data`."},
}
SAVED_MODEL = {"type": "object", "description": "A model, as `autok cluster --model` or the API wrote it."}


def takes_json(*schemas: Document) -> Document:
    return {
        "requestBody": {"required": True, "content": {"application/json": {"schema": {"anyOf": [*schemas]}}}}
    }


def takes_a_table(model: type[BaseModel], example: Document, only: Container[str] | None = None) -> Document:
    """The three ways to send a table with `model`'s fields, or with `only` some of them."""
    known = model.model_json_schema()["properties"]
    fields = {name: schema for name, schema in known.items() if only is None or name in only}
    spec = {"type": "object", "properties": fields, "additionalProperties": False}
    examples = {
        "arrays": {"summary": "Rows as arrays", "value": {"data": _ROWS, **example}},
        "objects": {
            "summary": "Rows as objects",
            "value": {"data": [{"income": income, "spending": spending} for income, spending in _ROWS]},
        },
    }
    parts = {"file": _FILE, "spec": _SPEC_PART}
    content = {
        "application/json": {
            "schema": {**spec, "properties": _TABLES | fields},
            "examples": examples,
        },
        "multipart/form-data": {"schema": {**spec, "properties": parts, "required": ["file"]}},
        "text/csv": {"schema": {"type": "string"}, "example": _CSV},
        "application/octet-stream": {"schema": _FILE},
    }
    description = (
        "JSON; or a form with `file` and `spec`; or a file alone, with the fields in the query string."
    )
    return {
        "requestBody": {"required": True, "description": description, "content": content},
        "parameters": [_query_parameter(name, schema) for name, schema in fields.items()],
    }


def header(name: str, description: str) -> Document:
    return {"name": name, "in": "header", "description": description, "schema": {"type": "string"}}


def _query_parameter(name: str, schema: Document) -> Document:
    """A query string has no null, and holds an object as text."""
    choices = [choice for choice in schema.get("anyOf", [schema]) if choice.get("type") != "null"]
    value = {key: part for key, part in choices[0].items() if key not in ("default", "description", "title")}
    if value.get("type") == "object":
        value = {"type": "string"}
    return {"name": name, "in": "query", "description": schema.get("description", ""), "schema": value}


def complete(document: Document, *, keys: bool) -> None:
    """Add the errors that any route can give, and the API key if one is needed."""
    document["components"]["schemas"]["Problem"] = ProblemDetails.model_json_schema()
    if keys:
        document["components"]["securitySchemes"] = {"apiKey": {"type": "http", "scheme": "bearer"}}
    for path, operations in document["paths"].items():
        private = not PUBLIC_PATHS.fullmatch(path)
        for operation in operations.values():
            statuses = [503] * private + ([401] * private if keys else [403] * (path not in PROBES))
            statuses += [404] * ("{" in path) + [422] * ("422" in operation["responses"])
            responses = {str(status): response for status, response in documented(*statuses).items()}
            operation["responses"] = dict(sorted((operation["responses"] | responses).items()))
            if keys and private:
                operation["security"] = [{"apiKey": []}]
    for unused in ("HTTPValidationError", "ValidationError"):
        document["components"]["schemas"].pop(unused, None)
