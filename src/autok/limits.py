"""How large an input may be."""

from pydantic import BaseModel, PositiveInt


class Limits(BaseModel):
    """Bounds that reading a table enforces."""

    max_upload_bytes: PositiveInt = 512 * 2**20
    max_rows: PositiveInt = 10_000_000
    max_columns: PositiveInt = 10_000
    max_json_depth: PositiveInt = 32
