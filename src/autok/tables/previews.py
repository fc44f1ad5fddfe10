"""Show how a table was read."""

from __future__ import annotations

from pydantic import BaseModel, Field

from autok.notes import Note
from autok.numeric.parallel import map_columns
from autok.tables.encode.encoder import Encoder
from autok.tables.infer.categories import as_levels
from autok.tables.infer.identifiers import Role
from autok.tables.infer.roles import infer_roles
from autok.tables.lazy import pl
from autok.tables.moments import printable
from autok.tables.table import Table

_EXAMPLES, _EXAMPLE_LENGTH = 3, 80  # enough to recognise a column by
_EXAMPLE_ROWS = 20  # searched for examples, as the first cells may be empty or alike


class ColumnPreview(BaseModel):
    """How one column was read."""

    name: str
    role: Role = Field(
        description="Numbers are clustered. Categories and ordered answers describe the clusters, and some "
        "methods cluster them too. Text is clustered if it is named or stands alone. The rest are left "
        "out. A spec's `roles` overrules this."
    )
    reason: str
    prose: bool = Field(
        default=False, description="Whether its values are sentences, and not names or labels."
    )
    missing: int = Field(description="Cells with no usable value.")
    examples: list[str] = Field(description="A few of its first values, as typed.")


class Preview(BaseModel):
    """How a table was read."""

    n_rows: int
    columns: list[ColumnPreview]
    notes: list[Note]
    sheets: list[str] = Field(
        default=[], description="A workbook's visible sheets, in order. Empty for other files."
    )


def preview(table: Table) -> Preview:
    first_rows = table.as_typed(_EXAMPLE_ROWS).numbered_frame(_EXAMPLE_ROWS)
    first_cells = [printable(column).to_list() for column in first_rows]
    columns = []
    for name, column, cells in zip(table.names, infer_roles(table), first_cells, strict=True):
        examples = dict.fromkeys(str(cell)[:_EXAMPLE_LENGTH] for cell in cells if cell not in (None, ""))
        columns.append(
            ColumnPreview(
                name=name,
                role=column.role,
                reason=column.reason,
                prose=column.is_prose,
                missing=column.missing,
                examples=list(examples)[:_EXAMPLES],
            )
        )
    return Preview(n_rows=table.n_rows, columns=columns, notes=table.notes, sheets=list(table.sheets))


def category_columns(table: Table, encoder: Encoder) -> dict[str, pl.Series]:
    """The training table's categories as text, one value for each input row and null where it is missing."""
    levels = map_columns(lambda p: as_levels(table.column(p)), encoder.categories, table.n_rows)
    return {table.names[p]: each for p, each in zip(encoder.categories, levels, strict=True)}
