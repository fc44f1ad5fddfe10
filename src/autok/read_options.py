"""The spec's fields that say how a file is read."""

from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from autok.errors import InputError

DecimalMark = Literal[".", ","]
MOST_LINES_ABOVE = 1000  # a table; instruments and agencies write pages of comments, but not more


class ReadOptions(BaseModel):
    """What settles a file that could be read in more than one way."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    sheet: str | None = Field(
        default=None,
        coerce_numbers_to_str=True,
        description="The workbook sheet to read. Default: the first that is not empty or a cover page.",
    )
    header: bool | None = Field(
        default=None, description="Whether a file's first row names its columns. Default: detected."
    )
    header_row: int | None = Field(
        default=None,
        ge=1,
        le=MOST_LINES_ABOVE,
        description="The line or sheet row that names the columns, counted from 1. Default: detected.",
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

    @model_validator(mode="after")
    def _refuse_a_row_for_no_header(self) -> Self:
        if self.header_row and self.header is False:
            raise InputError("header_row cannot be given with header set to false", field="header_row")
        return self


DETECT = ReadOptions()
