"""The one exception tree."""


class AutokError(Exception):
    """Anything that autok raises on purpose. The message is fit to show to the user."""


class InputError(AutokError, ValueError):
    """The data or the spec cannot be used. `field`, `row` (from 1) and `column` say where."""

    def __init__(
        self, message: str, *, field: str | None = None, row: int | None = None, column: str | None = None
    ) -> None:
        super().__init__(message)
        self.field = field
        self.row = row
        self.column = column


class EmptyTableError(InputError):
    def __init__(self, message: str = "the table has no rows") -> None:
        super().__init__(message, field="data")


class LimitError(InputError):
    """The input is larger than a configured limit allows."""


class StorageError(AutokError):
    """A source or a destination could not be reached. Another try may succeed."""


def is_failure(raised: BaseException) -> bool:
    """Whether code failed, rather than was told to stop. A Rust library's panic is no `Exception`."""
    return isinstance(raised, Exception) or type(raised).__name__ == "PanicException"
