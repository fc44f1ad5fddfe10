"""How large an input may be."""

from pydantic import BaseModel, PositiveInt

from autok.errors import LimitError


class Limits(BaseModel):
    """Bounds that reading a table enforces."""

    max_upload_bytes: PositiveInt = 512 * 2**20
    max_rows: PositiveInt = 10_000_000
    max_columns: PositiveInt = 10_000
    max_json_depth: PositiveInt = 32

    def check_bytes(self, size: int, what: str = "the file") -> None:
        if size > self.max_upload_bytes:
            raise LimitError(f"{what} is over the limit of {self.max_upload_bytes:,} bytes")

    def check_shape(self, rows: int, columns: int) -> None:
        if rows > self.max_rows:
            raise LimitError(f"the table has more rows than the limit of {self.max_rows:,}")
        if columns > self.max_columns:
            raise LimitError(f"the table has more columns than the limit of {self.max_columns:,}")


DEFAULT_LIMITS = Limits()
