"""The spec's fields that say how a file is read."""

from pydantic import BaseModel, ConfigDict, Field


class ReadOptions(BaseModel):
    """What settles a file that could be read in more than one way."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    sheet: str | None = Field(default=None, description="The workbook sheet to read. Default: the first.")
