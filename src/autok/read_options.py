"""The spec's fields that say how a file is read."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

DecimalMark = Literal[".", ","]


class ReadOptions(BaseModel):
    """What settles a file that could be read in more than one way."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    sheet: str | None = Field(
        default=None,
        coerce_numbers_to_str=True,
        description="The workbook sheet to read. Default: the first.",
    )
    header: bool | None = Field(
        default=None, description="Whether a file's first row names its columns. Default: detected."
    )
    delimiter: Literal[",", ";", "|", "tab", "space"] | None = Field(
        default=None, description="What separates a text file's columns. Default: detected."
    )
    decimal: DecimalMark | None = Field(
        default=None, description="The decimal mark in numbers such as 1.234 or 1,234. Default: detected."
    )
    encoding: str | None = Field(
        default=None, max_length=40, description="A text file's encoding, such as cp1250. Default: detected."
    )


DETECT = ReadOptions()
