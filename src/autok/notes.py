"""How a decision taken for the user is reported."""

from pydantic import BaseModel, Field


class Note(BaseModel, frozen=True):
    """One decision taken for the user."""

    code: str = Field(description="A stable name for programs.", examples=["k_max_reached"])
    message: str = Field(description="The same in plain words.")
    column: str | None = Field(default=None, description="The column that it is about, if any.")
